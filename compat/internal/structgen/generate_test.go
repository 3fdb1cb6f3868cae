package structgen_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/structgen"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// stubs has what the generated source uses of each package. Reading the real ones
// would take seconds.
var stubs = map[string]string{
	"time": "type Time struct{}",
	"json": "type Number string",
	"compat": `type Class interface{ JavaClass() string }; type Versions struct{ Previous []Class; Write Class }
		type Format int; const (FormatKryo Format = iota; FormatJackson; FormatMsgPack; FormatMarshalling; FormatSerialization)`,
}

type stubImporter struct{}

func (stubImporter) Import(name string) (*types.Package, error) {
	return typeCheck(name, fmt.Sprintf("package %s; %s", path.Base(name), stubs[path.Base(name)]))
}

func typeCheck(name, source string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return nil, err
	}
	return (&types.Config{Importer: stubImporter{}}).Check(name, files, []*ast.File{file}, nil)
}

// source is generated Go that compiles, with single spaces.
type source string

func generate(t *testing.T, files shop.Files, options structgen.Options, classes ...string) source {
	t.Helper()
	options.Package = "shop"
	for _, class := range classes {
		options.Classes = append(options.Classes, "com.shop."+class)
	}
	text, err := structgen.Generate(codectest.Loader(t, files), options)
	te.OK(t, err)
	if _, err := typeCheck("shop", string(text)); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return source(strings.Join(strings.Fields(string(text)), " "))
}

// has checks for each phrase, or for its absence if it starts with "no ".
func (s source) has(t *testing.T, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text, absent := strings.CutPrefix(phrase, "no "); strings.Contains(string(s), text) == absent {
			t.Errorf("want %s in:\n%s", phrase, s)
		}
	}
}

func changed(class, from, to string) shop.Files {
	return shop.Classes().Replace("com/shop/"+class+".class", from, to)
}

func TestTheGoTypeOfEachDeclaration(t *testing.T) {
	for descriptor, want := range map[string]string{
		"J":                      "ID int64 `json:\"id\"`",
		"[B":                     "ID []byte `json:\"id\"`",
		"[[I":                    "ID [][]int32 `json:\"id\" java:\",array,elem.array\"`",
		"Ljava/time/LocalDate;":  "ID *time.Time `json:\"id\" java:\",localdate\"`",
		"Ljava/util/Deque;":      "ID []any `json:\"id\" java:\",linkedlist,declared=java.util.Deque\"`",
		"Ljava/util/TreeMap;":    "ID map[string]any `json:\"id\" java:\",treemap,key.object\"`",
		"Ljava/lang/Number;":     "ID any `json:\"id\" java:\",declared=java.lang.Number\"`",
		"Lcom/shop/Catalog$Box;": "ID *Box[any] ",
	} {
		generate(t, changed("User", "Ljava/lang/Long;", descriptor), structgen.Options{}, "User").has(t, want)
	}
}

func TestNamesThatCollide(t *testing.T) {
	generate(t, shop.Classes(), structgen.Options{}, "Order").has(t, "type Item struct")
	generate(t, shop.Classes(), structgen.Options{}, "Order", "Catalog").has(t, "type OrderItem struct", "type CatalogItem struct", "no type Item ")
	generate(t, changed("User", "name", "javaFields"), structgen.Options{}, "User").has(t, "JavaFields2 *string")
	generate(t, changed("User", "name", "ID"), structgen.Options{}, "User").has(t, "ID2 *string `json:\"ID\" java:\"ID")
}

func TestTheBodyOfAnEnumsConstant(t *testing.T) {
	generate(t, shop.Classes(), structgen.Options{}, "Catalog.Priority").has(t, `[]string{"LOW", "HIGH{}"}`)
	generate(t, codectest.WithKotlinEnum(), structgen.Options{}, "Catalog.Priority").has(t, `[]string{"LOW", "HIGH{HIGH}"}`)
}

func TestAnEventEmbedsEventObject(t *testing.T) {
	generate(t, changed("User", "java/lang/Object", "java/util/EventObject"), structgen.Options{}, "User").
		has(t, "type User struct { EventObject ", "func (EventObject) JavaSerialVersionUID() int64 { return 5516075349620653480 }")
}

func withPrevious(t *testing.T, releases ...shop.Files) (options structgen.Options) {
	for _, files := range releases {
		options.Previous = append(options.Previous, codectest.Loader(t, files))
	}
	return options
}

func TestOnlyAChangedClassGetsAPreviousType(t *testing.T) {
	plain := generate(t, shop.Classes(), structgen.Options{}, "Order")
	te.Equal(t, "with the same classes", generate(t, shop.Classes(), withPrevious(t, shop.Classes()), "Order"), plain)

	generate(t, shop.Classes(), withPrevious(t, changed("Order$Item", "count", "units")), "Order").has(t,
		"func (Item) JavaVersions() compat.Versions { return compat.Versions{Previous: []compat.Class{ItemPrevious{}}} }",
		`"String sku", "int units"`, "no OrderPrevious")
	generate(t, shop.Classes(), withPrevious(t, changed("Status", "CLOSED", "DONE")), "Order").has(t,
		`[]compat.Class{StatusPrevious("")}`, `[]string{"NEW", "PAID", "DONE"}`, "no StatusPreviousDone")
}

func TestAChangedSuperclassChangesItsSubclasses(t *testing.T) {
	generate(t, shop.Classes(), withPrevious(t, changed("Entity", "id", "key")), "Order").has(t,
		"type OrderPrevious struct { EntityPrevious[*int64] ", "Items []*Item ", "[]compat.Class{EntityPrevious[K]{}}")
}

func TestSeveralReleasesAndTheOneToWrite(t *testing.T) {
	options := withPrevious(t, changed("User", "name", "nick"), changed("Status", "CLOSED", "DONE"))
	options.WriteVersion = new(1)
	generate(t, shop.Classes(), options, "User", "Status").has(t,
		"{UserPrevious{}, User{}}, Write: UserPrevious{}}", `{Status(""), StatusPrevious2("")}, Write: Status("")}`)

	options.Package, options.Classes, options.WriteVersion = "shop", []string{"com.shop.User"}, new(3)
	codectest.WantError(t, te.ErrOf(structgen.Generate(codectest.Loader(t, shop.Classes()), options)), "no previous version 3")
}

func TestClassesThatOnlyOneReleaseHas(t *testing.T) {
	without := func(files shop.Files, class string) shop.Files {
		delete(files, "com/shop/Event$"+class+".class")
		return files
	}
	options := withPrevious(t, without(changed("Event", "orderId", "order"), "Shipped"))
	options.Subclasses = true
	generate(t, without(shop.Classes(), "Refunded"), options, "Catalog", "Event").has(t,
		"EventClasses = []compat.Class{Shipped{}, RefundedPrevious{}}", "type RefundedPrevious struct { EventPrevious ",
		"func (RefundedPrevious) isAnyEvent()", "func (Shipped) JavaVersions()")

	options = structgen.Options{Package: "shop", Classes: []string{"com.shop.User"}, Previous: []*javaclass.Loader{codectest.Loader(t, shop.Files{})}}
	codectest.WantError(t, te.ErrOf(structgen.Generate(codectest.Loader(t, shop.Classes()), options)), "previous classes", "no com.shop.User")
}
