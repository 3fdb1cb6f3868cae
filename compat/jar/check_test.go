package jar_test

import (
	"encoding/json"
	"fmt"
	"log"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// User was written for a class whose id and age have since become a Long and an Integer.
type User struct {
	ID   int64
	Name string
	Age  int32
}

func (User) JavaClass() string    { return "com.shop.User" }
func (User) JavaFields() []string { return []string{"long id", "String name", "int age"} }

func ExampleCheck() {
	classpath, err := jar.Open(shopJar)
	if err != nil {
		log.Fatal(err)
	}
	defer classpath.Close()

	fmt.Println(jar.Check(classpath, kryo.New[User]()))
	// Output:
	// jar: the Go types differ from Java's classes:
	// com.shop.User.age: Java has Integer, but jar_test.User.Age has int32, which stands for int; use *int32
	// com.shop.User.id: Java has Long, but jar_test.User.ID has int64, which stands for long; use *int64
}

func checkInEveryCodec[T any](t *testing.T, classpath *jar.Classpath) {
	t.Helper()
	for _, codec := range []compat.Codec[T]{kryo.New[T](), jackson.New[T](), msgpack.New[T](), marshalling.New[T](), serialization.New[T]()} {
		te.OK(t, jar.Check(classpath, codec))
	}
}

func TestGeneratedStructsPassTheCheck(t *testing.T) {
	classpath := openPaths(t, shopJar)
	checkInEveryCodec[shop.Order](t, classpath)
	checkInEveryCodec[[]*shop.User](t, classpath)
	te.OK(t, jar.Check(classpath, kryo.New[shop.AnyEvent](kryo.WithClasses(shop.EventClasses...))))
	te.OK(t, jar.Check(classpath, kryo.New[shop.Catalog]()))
	te.OK(t, jar.Check(classpath, serialization.New[shop.Catalog]()))
	te.OK(t, jar.Check(classpath, jackson.New[shop.Catalog](jackson.WithJavaTimeModule())))
}

// handOrder is right for Kryo, though it is flat and has no pointers but one.
type (
	handOrder struct {
		ID        *int64
		Customer  string
		Total     json.Number
		Status    shop.Status
		CreatedAt time.Time
		Tags      map[string]struct{}
		Items     []handItem
		Attempts  int32
	}
	handItem struct {
		SKU   string
		Count int32
	}
)

func (handOrder) JavaClass() string   { return "com.shop.Order" }
func (handItem) JavaClass() string    { return "com.shop.Order$Item" }
func (handItem) JavaFinal()           {}
func (handItem) JavaFields() []string { return []string{"String sku", "int count"} }

func (handOrder) JavaFields() []string {
	return []string{
		"Long id", "String customer", "BigDecimal total", "Status status", "Date createdAt", "Set<String> tags", "List<Item> items", "int attempts",
	}
}

func TestEachCodecHasItsOwnViewOfAClass(t *testing.T) {
	classpath := openPaths(t, shopJar)
	te.OK(t, jar.Check(classpath, kryo.New[handOrder]()))
	refuses(t, jar.Check(classpath, jackson.New[handOrder]()),
		`has no property "customer" for jar_test.handOrder.Customer`, `has no field named "customer_name"`,
		`has no property "attempts"`, `@JsonFormat gives the layout "2006-01-02 15:04:05" and the zone "GMT+8"`)
	refuses(t, jar.Check(classpath, serialization.New[handOrder]()),
		"its serialVersionUID is 42, but jar_test.handOrder has no method", "its Serializable classes are [com.shop.Order com.shop.Entity]")
}

type (
	sloppyOrder struct {
		ID        *int64
		Customer  *string `java:",object"`
		Total     float64
		Status    sloppyStatus
		CreatedAT time.Time `java:"createdat"`
		Tags      []string
		Items     []sloppyItem
		Attempts  *int32
		Owner     string
	}
	sloppyItem   struct{ SKU string }
	sloppyStatus string

	sloppyCatalog struct {
		LastChange *shop.Box[time.Time]
		ByPriority map[string][]int32 `java:",elem.set"`
		Attributes map[string]any
		Names      *shop.Page[int64]
		Featured   []shop.CatalogItem
		Cause      *shop.Event
		Extra      string
	}
)

func (sloppyOrder) JavaClass() string        { return "com.shop.Order" }
func (sloppyItem) JavaClass() string         { return "com.shop.Order$Item" }
func (sloppyCatalog) JavaClass() string      { return "com.shop.Catalog" }
func (sloppyStatus) JavaClass() string       { return "com.shop.Status" }
func (sloppyStatus) JavaConstants() []string { return []string{"PAID", "NEW{}", "OPEN"} }
func (sloppyItem) JavaFields() []string      { return []string{"String sku"} }

func (sloppyCatalog) JavaFields() []string {
	return []string{
		"Box<Date> lastChange", "Map<String, Set<Integer>> byPriority", "Map<String, Object> attributes", "Page<Long> names",
		"List<Item> featured", "Event cause", "String extra",
	}
}

func (sloppyOrder) JavaFields() []string {
	return []string{
		"Long id", "Object customer", "double total", "Status status", "Date createdat", "List<String> tags", "List<Item> items",
		"Integer attempts", "String owner",
	}
}

func TestCheckNamesEachDifference(t *testing.T) {
	classpath := openPaths(t, shopJar)
	refuses(t, jar.Check(classpath, kryo.New[sloppyOrder]()),
		"Order.customer: Java has String", "must not have the tag option object",
		"Order.total: Java has BigDecimal, but jar_test.sloppyOrder.Total has float64, which stands for double; use json.Number",
		"Order.attempts: Java has int, but jar_test.sloppyOrder.Attempts has *int32, which stands for Integer; use int32",
		"Order.tags: Java has Set<String>", "it needs the tag option set",
		"Java spells it createdAt", "sloppyOrder.Owner; it is static or transient",
		"Order$Item: is final, so jar_test.sloppyItem needs the method JavaFinal", "Order$Item.count: Java has int, but jar_test.sloppyItem has no field",
		"Status.NEW: has the ordinal 0, but 1", "make it com.shop.Status$1", "Status.CLOSED: the JavaConstants", `has no constant "OPEN"`)
	refuses(t, jar.Check(classpath, kryo.New[sloppyCatalog]()),
		"Box.value: Java has Instant", "with the tag option instant",
		"byPriority: Java has Catalog.Priority", "byPriority: Java has Long", "attributes: Java has Catalog.Attributes",
		"Page: Java has String", "use a slice with the tag option array", "no object has that abstract class",
		"extra: Java has Object", "needs the tag option object or typevar")
}

func TestCheckShowsThatAClassHasChanged(t *testing.T) {
	renamed := openPaths(t, shop.Classes().Replace(userClass, "name", "nick").Jar(t))
	refuses(t, jar.Check(renamed, kryo.New[shop.User]()), `User.nick: Java has String`, `has no field "name" for shop.User.Name`)
	refuses(t, jar.Check(renamed, marshalling.New[shop.User]()), fmt.Sprint("but Go has ", shop.User{}.JavaSerialVersionUID()))

	widened := openPaths(t, shop.Classes().Replace(userClass, "Ljava/lang/Integer;", "Ljava/lang/Long;").Jar(t))
	refuses(t, jar.Check(widened, msgpack.New[shop.User]()), "User.age: Java has Long", "use *int64")

	removed := openPaths(t, shop.Files{}.Jar(t))
	refuses(t, jar.Check(removed, kryo.New[shop.User]()), `"com.shop.User" is not on the classpath`)
}

type userName struct{ Name string }

func (userName) JavaClass() string    { return "com.shop.User" }
func (userName) JavaFields() []string { return []string{"String name"} }

func TestOmittedFields(t *testing.T) {
	classpath, omitted := openPaths(t, shopJar), []string{"com.shop.User.id", "com.shop.User.age"}
	te.OK(t, jar.Check(classpath, jackson.New[userName](), omitted...))
	refuses(t, jar.Check(classpath, jackson.New[userName](), omitted[0], "com.shop.User.aeg"), "User.age: Java has Integer", "aeg: is given as omitted")
	refuses(t, jar.Check(classpath, kryo.New[userName](), omitted...), "Kryo cannot skip a field")
}

func TestCheckRefusesWhatItCannotCheck(t *testing.T) {
	classpath := openPaths(t, shopJar)
	refuses(t, jar.Check(classpath, compat.JSON[User]()), "Check takes a codec of package kryo")
	refuses(t, jar.Check(classpath, kryo.New[int]()), "cannot carry int")
	refuses(t, jar.Check(nil, kryo.New[User]()), "not made by Open")
	refuses(t, jar.Check(classpath, jackson.New[struct{ Name string }](jackson.WithTyping(jackson.ClassAbsent))), "needs a method JavaClass")
}
