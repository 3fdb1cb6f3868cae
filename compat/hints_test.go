package compat_test

import (
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
)

// hint checks, on a payload that Redisson wrote, that the wrong codec gives the
// advice and that the codec which follows it reads the payload.
func hint[W, R any](t *testing.T, setup, vector string, wrong compat.Codec[W], advice string, right compat.Codec[R]) {
	t.Helper()
	payload := corpus.Vector(t, setup, vector)
	codectest.RefusesPayload(t, wrong, string(payload), advice)
	if _, err := right.Decode(payload); err != nil {
		t.Errorf("%s in %s, after following %q: %v", vector, setup, advice, err)
	}
}

// Mirrors of classes in the corpus, some of them wrong on purpose.
type (
	item struct {
		SKU   string
		Count int32
	}
	someOrder[Parent, Quantity any] struct {
		ParentID Parent
		Quantity Quantity
		Items    []item
	}
	shoutedOrder struct {
		Customer string `java:"CUSTOMER"`
	}
	spelledOrder struct {
		Customer string `java:"customer"`
	}
	staleItem  struct{}
	finalItem  struct{}
	plainMoney struct{ Cents int64 }
	finalMoney struct{ Cents int64 }

	event       struct{ ID int64 }
	flatShipped struct{ ID int64 }
	shipped     struct {
		event
		Carrier string
	}

	datedTimes struct{ Day, Local time.Time }
	localTimes struct {
		Day   time.Time `java:",localdate"`
		Local time.Time `java:",localdatetime"`
	}
	plainFormats struct{ Created time.Time }
	plainDay     struct {
		Day time.Time `java:",localdate"`
	}
	dottedDay struct {
		Day time.Time `java:",localdate,layout=02.01.2006"`
	}
	listFields  struct{ Ints []int32 }
	arrayFields struct {
		Ints []int32 `java:",array"`
	}
	attributes map[string]any

	jdkValues[Class any] struct {
		Big     *big.Int
		Bigs    []*big.Int
		Boxed   *big.Int `java:",object"`
		Letters []uint16 `java:",array"`
		Type    Class
		Types   []compat.ClassName
		Unit    compat.TimeUnit
	}
)

func (item) JavaClass() string            { return "com.shop.Item" }
func (staleItem) JavaClass() string       { return "com.shop.Item" }
func (finalItem) JavaClass() string       { return "com.shop.Item" }
func (someOrder[P, Q]) JavaClass() string { return "com.shop.Order" }
func (shoutedOrder) JavaClass() string    { return "com.shop.Order" }
func (spelledOrder) JavaClass() string    { return "com.shop.Order" }
func (plainMoney) JavaClass() string      { return "com.shop.Money" }
func (finalMoney) JavaClass() string      { return "com.shop.Money" }
func (event) JavaClass() string           { return "com.shop.Event" }
func (flatShipped) JavaClass() string     { return "com.shop.Shipped" }
func (shipped) JavaClass() string         { return "com.shop.Shipped" }
func (datedTimes) JavaClass() string      { return "com.shop.Times" }
func (localTimes) JavaClass() string      { return "com.shop.Times" }
func (plainFormats) JavaClass() string    { return "com.shop.Dates" }
func (plainDay) JavaClass() string        { return "com.shop.Formatted" }
func (dottedDay) JavaClass() string       { return "com.shop.Formatted" }
func (listFields) JavaClass() string      { return "com.shop.ArrayFields" }
func (arrayFields) JavaClass() string     { return "com.shop.ArrayFields" }
func (attributes) JavaClass() string      { return "com.shop.Attributes" }
func (jdkValues[C]) JavaClass() string    { return "com.shop.JdkValues" }
func (item) JavaFields() []string         { return []string{"String sku", "int count"} }
func (staleItem) JavaFields() []string    { return nil }

func (jdkValues[C]) JavaFields() []string {
	return []string{
		"BigInteger big", "List<BigInteger> bigs", "Object boxed", "char[] letters",
		codectest.Declared[C]() + " type", "List<Class<?>> types", "TimeUnit unit",
	}
}

func (finalItem) JavaFinal()                  {}
func (finalMoney) JavaFinal()                 {}
func (staleItem) JavaSerialVersionUID() int64 { return 2 }
func (s shipped) String() string              { return s.Carrier }

type order = someOrder[*int64, int32]

func TestHintsAboutTypes(t *testing.T) {
	array, instant := kryo.WithTag("array"), kryo.WithTag("instant")
	hint(t, "kryo", "stringArray/0", kryo.New[[]string](), `an array needs the tag option "array"`, kryo.New[[]string](array))
	hint(t, "kryo", "list/0", kryo.New[[]string](array), `a collection needs no tag option "array"`, kryo.New[[]string]())
	hint(t, "kryo", "instant/0", kryo.New[time.Time](), `needs the tag option "instant"`, kryo.New[time.Time](instant))
	hint(t, "kryo", "zoned/0", kryo.New[time.Time](instant), `the tag option "zoneddatetime"`, kryo.New[time.Time](kryo.WithTag("zoneddatetime")))
	hint(t, "kryo", "date/0", kryo.New[time.Time](instant), "a Date needs no tag option", kryo.New[time.Time]())
	hint(t, "kryo", "date/0", kryo.New[int64](), "its Go type is time.Time", kryo.New[time.Time]())
	hint(t, "kryo", "int32/1", kryo.New[int64](), "its Go type is int32", kryo.New[int32]())
	hint(t, "kryo", "uuid/0", kryo.New[string](), "its Go type is uuid.UUID", kryo.New[uuid.UUID]())
	hint(t, "kryo", "className/0", kryo.New[string](), "its Go type is compat.ClassName", kryo.New[compat.ClassName]())
	hint(t, "kryo", "duration/0", kryo.New[int64](), "its Go type is time.Duration", kryo.New[time.Duration]())
	hint(t, "kryo", "attributes/0", kryo.New[map[string]any](), "list that in WithClasses", kryo.New[map[string]any](kryo.WithClasses(attributes{})))
	hint(t, "kryo", "anything/3", kryo.New[any](), "not registered with WithClasses", kryo.New[any](kryo.WithClasses(item{})))
	hint(t, "jackson", "event/0", jackson.New[event](), "use an interface and WithClasses", jackson.New[fmt.Stringer](jackson.WithClasses(shipped{})))
}

func TestHintsAboutKryosReferences(t *testing.T) {
	references := kryo.WithReferences()
	// This one decodes, with the marks of references inside its string.
	codectest.WantError(t, kryo.New[item]().CheckFormat(corpus.Vector(t, "kryo-references", "anything/3")), "needs kryo.WithReferences")
	hint(t, "kryo-references", "string/13", kryo.New[string](), "needs kryo.WithReferences", kryo.New[string](references))
	hint(t, "kryo-references", "list/0", kryo.New[[]string](), "needs kryo.WithReferences", kryo.New[[]string](references))
	hint(t, "kryo", "anything/3", kryo.New[item](references), "leave out kryo.WithReferences", kryo.New[item]())
	hint(t, "kryo", "string/2", kryo.New[string](references), "leave out kryo.WithReferences", kryo.New[string]())
}

func TestHintsAboutJackson(t *testing.T) {
	var (
		absent   = jackson.WithTyping(jackson.ClassAbsent)
		property = jackson.WithTyping(jackson.ClassAsProperty)
		wrapper  = jackson.WithTyping(jackson.ClassAsWrapperArray)
		javaTime = jackson.WithJavaTimeModule()
	)
	hint(t, "typed", "order/0", jackson.New[order](), "needs WithTyping(ClassAbsent)", jackson.New[order](absent))
	hint(t, "typed", "order/0", jackson.New[order](wrapper), "needs WithTyping(ClassAbsent)", jackson.New[order](absent))
	hint(t, "typed", "list/0", jackson.New[[]string](), "needs WithTyping(ClassAbsent)", jackson.New[[]string](absent))
	for _, wrong := range []jackson.Option{{}, absent, property} {
		hint(t, "typed-wrapper", "order/0", jackson.New[order](wrong), "needs WithTyping(ClassAsWrapperArray)", jackson.New[order](wrapper))
	}
	for _, wrong := range []jackson.Option{absent, wrapper} {
		hint(t, "jackson", "order/0", jackson.New[order](wrong), "JsonJacksonCodec needs no WithTyping", jackson.New[order]())
		hint(t, "typed-property", "order/0", jackson.New[order](wrong), "needs ClassAsProperty", jackson.New[order](property))
	}
	hint(t, "typed-property", "money/0", jackson.New[plainMoney](property), "needs the method JavaFinal", jackson.New[finalMoney](property))
	hint(t, "typed-wrapper", "itemArray/0", jackson.New[[]finalItem](wrapper), `the tag option "array"`, jackson.New[[]item](wrapper, jackson.WithTag("array")))
	hint(t, "typed-wrapper", "itemArray/0", jackson.New[[]finalItem](wrapper, jackson.WithTag("array")), "compat_test.finalItem is not final", jackson.New[[]item](wrapper, jackson.WithTag("array")))
	hint(t, "typed-wrapper", "list/0", jackson.New[[]string](wrapper, jackson.WithTag("array")), `needs no tag option "array"`, jackson.New[[]string](wrapper))
	hint(t, "jackson", "arrays/1", jackson.New[listFields](), `an array needs the tag option "array"`, jackson.New[arrayFields]())
	hint(t, "msgpack", "arrays/1", msgpack.New[listFields](), `an array needs the tag option "array"`, msgpack.New[arrayFields]())

	hint(t, "typed-property", "times/1", jackson.New[datedTimes](property), `the tag option "localdate"`, jackson.New[localTimes](property, javaTime))
	hint(t, "typed-property", "times/2", jackson.New[datedTimes](property), `the tag option "localdatetime"`, jackson.New[localTimes](property, javaTime))
	hint(t, "jackson3", "times/1", jackson.New[datedTimes](jackson.WithJackson3()), `the tag option "localdate"`, jackson.New[localTimes](jackson.WithJackson3()))
	hint(t, "jackson3", "times/2", jackson.New[datedTimes](jackson.WithJackson3()), `the tag option "localdatetime"`, jackson.New[localTimes](jackson.WithJackson3()))
	hint(t, "typed-property", "instant/0", jackson.New[time.Time](property), `the tag option "instant"`, jackson.New[time.Time](property, javaTime, jackson.WithTag("instant")))
	hint(t, "jackson-iso", "formatted/0", jackson.New[plainDay](javaTime), "the tag option layout", jackson.New[dottedDay](javaTime))
	hint(t, "typed-wrapper", "dates/1", jackson.New[plainFormats](wrapper), "WithDateFormat", jackson.New[plainFormats](wrapper, jackson.WithDateFormat(time.DateTime, time.UTC)))
}

func TestHintsAboutFields(t *testing.T) {
	hint(t, "kryo", "anything/3", kryo.New[staleItem](), "the jar that Java runs now as --classpath", kryo.New[item]())
	hint(t, "kryo", "jdkValues/1", kryo.New[jdkValues[string]](), `the Class "com.shop.Item", which is a compat.ClassName`, kryo.New[jdkValues[compat.ClassName]]())
	hint(t, "marshalling", "order/0", marshalling.New[someOrder[int64, int32]](), "for a java.lang.Long use *int64", marshalling.New[order]())
	hint(t, "serialization", "order/0", serialization.New[someOrder[*int64, *int32]](), "primitive int, which is int32 in Go", serialization.New[order]())
	hint(t, "serialization", "order/0", serialization.New[someOrder[*int64, int64]](), "primitive int, which is int32 in Go", serialization.New[order]())
	hint(t, "serialization", "order/0", serialization.New[someOrder[int32, int32]](), "its Go type is *int64", serialization.New[order]())
	hint(t, "serialization", "order/0", serialization.New[shoutedOrder](), "the tag `java:\"customer\"`", serialization.New[spelledOrder]())
	hint(t, "marshalling", "event/0", marshalling.New[flatShipped](), "each superclass is an embedded struct", marshalling.New[shipped]())
	hint(t, "serialization", "anything/3", serialization.New[staleItem](), "serialVersionUID 1, but JavaSerialVersionUID returns 2", serialization.New[item]())
}
