package classpath_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const user = "com/shop/User.class"

func open(t *testing.T, entries ...string) *classpath.Path {
	t.Helper()
	path, err := classpath.Open(entries...)
	te.OK(t, err)
	t.Cleanup(func() { te.OK(t, path.Close()) })
	return path
}

// userWith returns the class User with another name for its second field, by which
// a test tells the copies apart.
func userWith(field string) []byte { return shop.Classes().Replace(user, "name", field)[user] }

func libraryWith(field string) []byte { return shop.Files{user: userWith(field)}.Zip(zip.Deflate) }

func folder(t *testing.T, files shop.Files) string {
	dir := t.TempDir()
	for name, data := range files {
		te.OK(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
		te.OK(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return dir
}

func TestTheClassThatJavaWouldLoadWins(t *testing.T) {
	const versions, manifest = "META-INF/versions/", "META-INF/MANIFEST.MF"
	multiRelease := []byte("Multi-Release: true\r\n")
	for name, entries := range map[string][]string{
		"the first jar":    {shop.Save(t, libraryWith("wins")), shop.Save(t, libraryWith("loses"))},
		"a folder first":   {folder(t, shop.Files{user: userWith("wins")}), shop.Save(t, libraryWith("loses"))},
		"by name in lib/*": {filepath.Join(folder(t, shop.Files{"b.jar": libraryWith("loses"), "a.jar": libraryWith("wins")}), "*")},
		"Spring Boot's own classes": {
			shop.Files{"BOOT-INF/classes/" + user: userWith("wins"), "BOOT-INF/lib/a.jar": libraryWith("loses")}.Jar(t),
		},
		"a war's library": {shop.Files{"WEB-INF/lib/a.jar": libraryWith("wins")}.Jar(t), shop.Save(t, libraryWith("loses"))},
		"the latest release, by number": {shop.Files{
			manifest: multiRelease, user: userWith("loses"), versions + "9/" + user: userWith("loses"), versions + "17/" + user: userWith("wins"),
		}.Jar(t)},
		"no release without the manifest's word": {shop.Files{user: userWith("wins"), versions + "17/" + user: userWith("loses")}.Jar(t)},
	} {
		class, err := open(t, entries...).Load("com.shop.User")
		te.OK(t, err)
		te.Equal(t, name, class.Fields[1].Name, "wins")
	}
}

func TestAMissingClass(t *testing.T) {
	path := open(t, shop.Classes().Jar(t))
	te.Fails(t, te.ErrOf(path.Load("com.shop.Usr")), classpath.ErrMissing, `"com.shop.Usr"`)
	te.Equal(t, "Has", []bool{path.Has("com.shop.Order$Item"), path.Has("com.shop.Order.Item")}, []bool{true, false})
	for asked, want := range map[string]string{"user": "com.shop.User", "com/shop/User.class": "com.shop.User", "Shipped": "com.shop.Event$Shipped", "Usr": ""} {
		te.Equal(t, "the class similar to "+asked, path.Similar(asked), want)
	}
}

func TestSubtypesAreIndirectSortedAndNamed(t *testing.T) {
	files := shop.Classes().Replace("com/shop/Event$Shipped.class", "com/shop/Event", "com/shop/Event$Refunded")
	path := open(t, files.Jar(t))
	te.Equal(t, "of Event", te.Must(path.Subtypes("com.shop.Event")), []string{"com.shop.Event$Refunded", "com.shop.Event$Shipped"})
	te.Equal(t, "of Refunded", te.Must(path.Subtypes("com.shop.Event$Refunded")), []string{"com.shop.Event$Shipped"})
	te.Equal(t, "of an enum with an anonymous body", len(te.Must(path.Subtypes("com.shop.Catalog$Priority"))), 0)
}

func TestADamagedClassFailsOnlyWhatReadsIt(t *testing.T) {
	files := shop.Classes()
	files[user] = files[user][:20]
	path := open(t, files.Jar(t))
	te.OK(t, te.ErrOf(path.Load("com.shop.Order")))
	codectest.WantError(t, te.ErrOf(path.Load("com.shop.User")), user, "app.jar", "cut short")
	codectest.WantError(t, te.ErrOf(path.Subtypes("com.shop.Event")), user)
}

func TestEntriesThatAreNoClasspath(t *testing.T) {
	dir := folder(t, shop.Files{user: userWith("name")})
	codectest.WantError(t, te.ErrOf(classpath.Open(filepath.Join(dir, user))), "is one class; give the folder")
	te.Fails(t, te.ErrOf(classpath.Open(filepath.Join(dir, "none.jar"))), os.ErrNotExist)
	codectest.WantError(t, te.ErrOf(open(t, filepath.Join(dir, "com")).Load("shop.User")), "where packages start")
}
