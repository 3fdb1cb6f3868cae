package kryo_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
)

// declarations is what the JavaFields of the structs below return.
var declarations []string

type (
	one[T any] struct{ Value T }
	asObject   struct {
		Value string `java:",object"`
	}
	asVariable[T any] struct {
		Value T `java:",typevar"`
	}
	asSet struct {
		Value []string `java:",set"`
	}
	asArray struct {
		Value []int64 `java:",array"`
	}
	box[T any] struct {
		Value T `java:",typevar"`
	}
	undeclared struct{ ID int64 }
	heir       struct {
		Item
		Note string
	}
)

func (one[T]) JavaClass() string        { return "a.One" }
func (asObject) JavaClass() string      { return "a.One" }
func (asVariable[T]) JavaClass() string { return "a.One" }
func (asSet) JavaClass() string         { return "a.One" }
func (asArray) JavaClass() string       { return "a.One" }
func (box[T]) JavaClass() string        { return "a.Outer$Box" }
func (undeclared) JavaClass() string    { return "a.Undeclared" }
func (heir) JavaClass() string          { return "a.Heir" }

func (one[T]) JavaFields() []string        { return declarations }
func (asObject) JavaFields() []string      { return declarations }
func (asVariable[T]) JavaFields() []string { return declarations }
func (asSet) JavaFields() []string         { return declarations }
func (asArray) JavaFields() []string       { return declarations }
func (box[T]) JavaFields() []string        { return []string{"T value"} }

func validate[T any](declared ...string) error {
	declarations = declared
	return kryo.New[T]().Validate()
}

func TestAStructThatMatchesItsJavaFieldsIsAccepted(t *testing.T) {
	for i, err := range []error{
		validate[one[int64]]("long value"),
		validate[one[*int64]]("  java.lang.Long   value "),
		validate[one[[]byte]]("byte[] value"),
		validate[one[[]int64]]("Collection<Long> value"),
		validate[one[map[string][]Item]]("Map<String,List<? extends com.shop.Item>> value"),
		validate[one[[]any]]("List value"),
		validate[one[[]any]]("List<?> value"),
		validate[one[any]]("Event value"),
		validate[one[Item]]("Object value"), // Kryo names a class that is not final either way
		validate[one[color]]("Color value"),
		validate[one[box[string]]]("Outer.Box<String> value"),
		validate[asObject]("Serializable value"),
		validate[asVariable[string]]("Payload value"),
		validate[asSet]("Set<String> value"),
		validate[asArray]("long[] value"),
	} {
		if err != nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestAStructThatDiffersFromItsJavaFieldsIsRefused(t *testing.T) {
	for advice, err := range map[string]error{
		"int64 stands for long, not Long; use *int64":      validate[one[int64]]("Long value"),
		"*int64 stands for Long, not long; use int64":      validate[one[*int64]]("long value"),
		"int64 stands for long, not int; use int32":        validate[one[int64]]("int value"),
		"int32 stands for Integer, not Long":               validate[one[map[string][]int32]]("Map<String, List<Long>> value"),
		"not Integer; use *int32":                          validate[one[map[int64]string]]("Map<Integer, String> value"),
		"with the tag option instant":                      validate[one[time.Time]]("Instant value"),
		"use json.Number":                                  validate[one[float64]]("BigDecimal value"),
		"use the tag option set":                           validate[one[[]string]]("Set<String> value"),
		"drop the tag option that picks its class":         validate[asSet]("List<String> value"),
		"use a slice with the tag option array":            validate[one[[]int64]]("long[] value"),
		"use a slice without the tag option array":         validate[asArray]("List<Long> value"),
		"stands for long, not Long":                        validate[asArray]("Long[] value"),
		"use a map":                                        validate[one[[]string]]("Map<String, String> value"),
		"not Object; add the tag option object":            validate[one[string]]("Object value"),
		"String, not Object":                               validate[one[[]string]]("List value"),
		"drop the tag option object":                       validate[asObject]("String value"),
		"drop the tag option typevar":                      validate[asVariable[string]]("String value"),
		"a type variable needs the tag option typevar":     validate[one[string]]("T value"),
		"add the tag option wildcard":                      validate[one[[][]int64]]("List<? extends List<Long>> value"),
		"where Java has String; use string":                validate[one[any]]("String value"),
		"stands for Item, not Order":                       validate[one[Item]]("Order value"),
		`"Box<Long> value", but the field Value differs`:   validate[one[box[string]]]("Box<Long> value"),
		`"Box value", but the field Value differs`:         validate[one[box[string]]]("Box value"),
		`has "int retries", but the struct has no field`:   validate[one[int64]]("long value", "int retries"),
		`has "long value", but the struct has no field`:    validate[one[int64]]("long value", "long value"),
		`has the field Value, but its JavaFields has no`:   validate[one[int64]](),
		"Value needs the tag `java:\"VALUE\"`":             validate[one[int64]]("long VALUE"),
		`"private long value" is not a type and a name`:    validate[one[int64]]("private long value"),
		`"long value;" is not a type and a name`:           validate[one[int64]]("long value;"),
		`"List<Long value" is not a type and a name`:       validate[one[[]int64]]("List<Long value"),
		"undeclared needs a method JavaFields":             validate[one[[]undeclared]]("List<Undeclared> value"),
		"heir needs a method JavaFields of its own, since": validate[heir](),
	} {
		codectest.WantError(t, err, advice)
	}
}

func TestMissingJavaFieldsGivesBothWaysToGetThem(t *testing.T) {
	ways := []string{"rdelay gen --classpath app.jar --package main a.Undeclared", "func (undeclared) JavaFields() []string"}
	codectest.WantError(t, kryo.New[undeclared]().Validate(), ways...)
	codectest.WantError(t, kryo.New[any](kryo.WithClasses(undeclared{})).Validate(), ways...)
	codectest.RefusesValue(t, kryo.New[any](), any(undeclared{}), ways...)
}
