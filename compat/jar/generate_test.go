package jar_test

import (
	"archive/zip"
	"encoding/json"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	shopJar   = "../../internal/testbed/shop/testdata/shop.jar"
	userClass = "com/shop/User.class"
)

var shopRoots = []string{"com.shop.Order", "com.shop.User", "com.shop.Event", "com.shop.Catalog"}

func openPaths(tb testing.TB, paths ...string) *jar.Classpath {
	tb.Helper()
	classpath, err := jar.Open(paths...)
	te.OK(tb, err)
	tb.Cleanup(func() { classpath.Close() })
	return classpath
}

func generateFrom(path, class string, opts ...jar.Option) (string, error) {
	classpath, err := jar.Open(path)
	if err != nil {
		return "", err
	}
	defer classpath.Close()
	source, err := classpath.Generate("shop", []string{class}, opts...)
	return string(source), err
}

// mentions ends the test unless the text has each phrase, with any spacing.
func mentions(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Fatalf("missing %q in:\n%s", phrase, text)
		}
	}
}

func refuses(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
	}
	mentions(t, err.Error(), phrases...)
}

func under(prefix string, files shop.Files) shop.Files {
	moved := make(shop.Files)
	for name, data := range files {
		moved[prefix+name] = data
	}
	return moved
}

func TestEveryPackagingGivesTheSameSource(t *testing.T) {
	withLibrary := func(root string) shop.Files {
		own := shop.Classes()
		library := shop.Files{"com/shop/Entity.class": own["com/shop/Entity.class"], userClass: []byte("hidden by the program's own")}
		delete(own, "com/shop/Entity.class")
		files := under(root+"/classes/", own)
		files[root+"/lib/base.jar"] = library.Zip(zip.Deflate)
		return files
	}
	unpacked := func(files shop.Files) string {
		dir := filepath.Join(t.TempDir(), "my classes")
		te.OK(t, os.CopyFS(dir, te.Must(zip.OpenReader(files.Jar(t)))))
		return dir
	}
	versioned := shop.Classes()
	versioned["META-INF/MANIFEST.MF"] = []byte("Manifest-Version: 1.0\r\nMulti-Release: true\r\n")
	versioned["META-INF/versions/17/"+userClass], versioned[userClass] = versioned[userClass], []byte("for Java 8")

	fromMac, metadata := withLibrary("WEB-INF"), []byte("\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X")
	fromMac["__MACOSX/WEB-INF/classes/com/shop/._User.class"], fromMac["WEB-INF/lib/._base.jar"] = metadata, metadata

	want := string(te.Must(os.ReadFile("../../internal/testbed/shop/structs.go")))
	for name, path := range map[string]string{
		"jar":              shopJar,
		"folder":           unpacked(shop.Classes()),
		"star":             filepath.Join(filepath.Dir(shopJar), "*"),
		"Spring Boot":      shop.Save(t, withLibrary("BOOT-INF").Zip(zip.Store)),
		"launch script":    shop.Save(t, append([]byte("#!/bin/bash\nexec java -jar $0\n"), withLibrary("BOOT-INF").Zip(zip.Store)...)),
		"war":              withLibrary("WEB-INF").Jar(t),
		"unpacked war":     unpacked(withLibrary("WEB-INF")),
		"several releases": versioned.Jar(t),
		"from a Mac":       fromMac.Jar(t),
		"star from a Mac":  filepath.Join(unpacked(shop.Files{"a.jar": shop.Classes().Zip(zip.Store), "._a.jar": metadata}), "*"),
	} {
		source, err := openPaths(t, path).Generate("shop", shopRoots, jar.WithSubclasses())
		if diff := cmp.Diff(want, string(source)); err != nil || diff != "" {
			t.Errorf("%s: %v; run go generate if this is intended (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestGeneratedStructsWorkWithEncodingJSON(t *testing.T) {
	text := `{"id":7,"customer_name":"ann","total":19.90,"status":"NEW","createdAt":"2026-01-02T03:04:05Z","tags":["a"],"items":[{"sku":"b","count":2}]}`
	var order shop.Order
	te.OK(t, json.Unmarshal([]byte(text), &order))
	te.Equal(t, "the JSON", string(te.Must(json.Marshal(order))), text)
}

func TestATypeArgumentKeepsItsClass(t *testing.T) {
	at := time.Unix(1_800_000_000, 123).UTC() // a Date would lose the nanoseconds
	want := shop.Catalog{LastChange: &shop.Box[*time.Time]{Value: &at, History: []*time.Time{&at}, Next: &shop.Box[*time.Time]{Value: &at}}}
	for _, codec := range []compat.Codec[shop.Catalog]{kryo.New[shop.Catalog](), serialization.New[shop.Catalog]()} {
		if diff := cmp.Diff(want, te.Must(codec.Decode(te.Must(codec.Encode(want))))); diff != "" {
			t.Errorf("%T (-want +got):\n%s", codec, diff)
		}
	}
}

func TestGenerateOptions(t *testing.T) {
	source := te.Must(generateFrom(shopJar, "com.shop.User", jar.WithNullAsZero()))
	mentions(t, source, "ID *int64", "Name string")

	source = te.Must(generateFrom(shopJar, "com.shop.Catalog"))
	mentions(t, source, "Cause any", "No class in this file can be its com.shop.Event")

	source = te.Must(generateFrom(shopJar, "com.shop.Event", jar.WithSubclasses(), jar.Without("com.shop.Event.Shipped")))
	mentions(t, source, "EventClasses = []compat.Class{Refunded{}}")

	source = te.Must(generateFrom(shopJar, "com.shop.Catalog.Account", jar.Without("com.shop.Catalog.Profile.locale")))
	mentions(t, source, `case compat.FormatKryo: return "the struct omits the field locale"`)

	source = te.Must(generateFrom(shopJar, "com.shop.Catalog$Signed"))
	mentions(t, source, `compat.FormatSerialization: return "its writeObject method writes data of its own"`)
}

func TestGenerateNamesWhatItCannotCarry(t *testing.T) {
	for class, phrases := range map[string][]string{
		"com.shop.Catalog.Account": {"com.shop.Catalog$Account.profile > com.shop.Catalog$Profile.locale: java.util.Locale cannot be carried"},
		"com.shop.Catalog.Nest":    {"Nest.next", "grow with each level"},
		"com.shop.order":           {"not on the classpath", "there is com.shop.Order"},
		"com/shop/Order.class":     {"there is com.shop.Order"},
		"":                         {"is not a name like"},
	} {
		refuses(t, te.ErrOf(generateFrom(shopJar, class)), phrases...)
	}
	for missing, phrase := range map[string]string{"Status": "com.shop.Order.status: ", "Entity": "com.shop.Order extends com.shop.Entity: "} {
		files := shop.Classes()
		delete(files, "com/shop/"+missing+".class")
		refuses(t, te.ErrOf(generateFrom(files.Jar(t), "com.shop.Order")), phrase+`the class "com.shop.`+missing+`" is not on the classpath`)
	}
	refuses(t, te.ErrOf(generateFrom(shopJar, "com.shop.User", jar.Without("com.shop.User.nme"))), "nothing to omit is called")
	refuses(t, te.ErrOf(openPaths(t, shopJar).Generate("my-shop", shopRoots)), "not a name for a Go package")
}

func TestNamesFromAJarStayText(t *testing.T) {
	for _, name := range []string{"a`b", `a"b`, "a\nvar X int", "a */ b", "` } ; func init() {} //", "a\x1b[2J", "\u202e", "%s%d", `a\`} {
		files := shop.Classes().Replace(userClass, "name", name).Replace("com/shop/Order.class", "customer_name", name).
			Replace("com/shop/Status.class", "PAID", name)
		for _, class := range []string{"com.shop.User", "com.shop.Order"} {
			plain := te.Must(parser.ParseFile(token.NewFileSet(), "", te.Must(generateFrom(shopJar, class)), 0))
			source := te.Must(generateFrom(files.Jar(t), class))
			file := te.Must(parser.ParseFile(token.NewFileSet(), "", source, 0))
			te.Equal(t, "declarations with the name "+name, len(file.Decls), len(plain.Decls))
			te.Equal(t, "comments with the name "+name, len(file.Comments), len(plain.Comments))
			te.Equal(t, "has control codes", strings.ContainsAny(source, "\x1b\u202e"), false)
		}
	}
}
