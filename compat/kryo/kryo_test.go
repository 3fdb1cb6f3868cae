package kryo_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
)

func TestVectors(t *testing.T)     { codectest.Vectors(t, "kryo") }
func TestDamage(t *testing.T)      { codectest.Damage(t, "kryo") }
func TestConcurrency(t *testing.T) { codectest.Concurrency(t, "kryo") }
func FuzzDecode(f *testing.F)      { codectest.Fuzz(f, "kryo") }

// holder is the class a.H, whose one field is declared as a T.
type holder[T any] struct{ Value T }

func (holder[T]) JavaClass() string    { return "a.H" }
func (holder[T]) JavaFields() []string { return []string{codectest.Declared[T]() + " value"} }

type link struct{ Next *link }

func (link) JavaClass() string    { return "a.H" }
func (link) JavaFields() []string { return []string{"H next"} }

type color string

func (color) JavaClass() string       { return "a.Color" }
func (color) JavaConstants() []string { return []string{"RED", "GREEN"} }

type level uint8

func (level) JavaClass() string       { return "a.Level" }
func (level) JavaConstants() []string { return []string{"LOW"} }

// named is the first mention of a class.
func named(index byte, class string) string {
	name := []byte(class)
	name[len(name)-1] |= 0x80
	return string([]byte{1, index}) + string(name)
}

var (
	held = named(0, "a.H")
	list = named(0, "java.util.ArrayList")
)

func TestDecodeShowsAWrongStruct(t *testing.T) {
	codectest.RefusesPayload(t, kryo.New[holder[bool]](), held+"\x02", "at value", "0x02", "boolean", "a.H, or a class in it, was different", "--previous")
	codectest.RefusesPayload(t, kryo.New[holder[*int64]](), held+"\x54", "at value", "nullable")
	codectest.RefusesPayload(t, kryo.New[holder[int64]](), held+"\x01\x54", "1 bytes follow")
	codectest.RefusesPayload(t, kryo.New[holder[int32]](), held+"\x80\x80\x80\x80\x10", "2147483648 does not fit in int32")
	codectest.RefusesPayload(t, kryo.New[holder[int64]](), held+"\x80\x00", "needless zero")
	codectest.RefusesPayload(t, kryo.New[holder[string]](), held+"\x83ab", "not a string")
	codectest.RefusesPayload(t, kryo.New[holder[string]](), held+strings.Repeat("a", 32)+"\xe1", "not a string")
	codectest.RefusesPayload(t, kryo.New[holder[string]](), held+"\x82\xff", "malformed character")
	codectest.RefusesPayload(t, kryo.New[holder[color]](), held+"\x03", "ordinal 2", "2 JavaConstants")
	codectest.RefusesPayload(t, kryo.New[holder[time.Time]](), held+"\x01\x05", "class number 5")
	codectest.RefusesPayload(t, kryo.New[holder[[]string]](), held+named(1, "[Ljava.lang.String;")+"\x01", `"array"`)
	codectest.RefusesPayload(t, kryo.New[holder[bool]](), named(0, "a.Other")+"\x01", `"a.Other"`, "a.H", "WithClasses")
	codectest.RefusesPayload(t, kryo.New[int64](), "\x02\x02", "java.lang.Integer", "java.lang.Long")
	codectest.RefusesPayload(t, kryo.New[time.Time](), named(0, "java.time.Instant")+"\x00\x00", `"instant"`)
	codectest.RefusesPayload(t, kryo.New[time.Time](kryo.WithTag("localdate")), named(0, "java.time.LocalDate")+"\x01\x02\x1e", "1-02-30")
	codectest.RefusesPayload(t, kryo.New[time.Time](kryo.WithTag("instant")), named(0, "java.time.Instant")+"\x00\xff\xff\xff\xff\x07", "not an Instant")
}

func TestDecodeRefusesWhatItCannotKnow(t *testing.T) {
	codectest.RefusesPayload(t, kryo.New[any](), held+"\x01", `"a.H"`, "WithClasses")
	codectest.RefusesPayload(t, kryo.New[any](), named(0, "java.util.Locale"), "not supported")
	codectest.RefusesPayload(t, kryo.New[any](), "\x0b\x01", "allowedClasses")
	codectest.RefusesPayload(t, kryo.New[any](), "\x01\x00\x81", "empty name")
	codectest.RefusesPayload(t, kryo.New[[]string](), named(0, "java.util.TreeSet")+"\x01"+named(1, "a.Cmp"), "comparator")
}

func TestDecodeRefusesHostileSizes(t *testing.T) {
	const huge = "\xff\xff\xff\xff\x07"
	codectest.RefusesPayload(t, kryo.New[[]byte](), named(0, "[B")+huge, "length of 2147483646")
	codectest.RefusesPayload(t, kryo.New[string](), "\x03\xff\xff\xff\xff\x0f", "length of 2147483646")
	codectest.RefusesPayload(t, kryo.New[any](), named(0, "[J")+huge, "length of 2147483646")
	codectest.RefusesPayload(t, kryo.New[any](), named(0, "java.util.HashMap")+huge, "length of 2147483646")
	codectest.RefusesPayload(t, kryo.New[any](), list+"\xff\xff\xff\xff\x0f\x00", "length of 2147483646")
	codectest.RefusesPayload(t, kryo.New[any](), named(0, "[B")+strings.Repeat("\xff", 9), "too large")
	codectest.RefusesPayload(t, kryo.New[json.Number](), named(0, "java.math.BigDecimal")+"\x02\x01"+huge, "1000 digits")
	codectest.RefusesPayload(t, kryo.New[json.Number](), named(0, "java.math.BigDecimal")+"\x81\x80\x40"+strings.Repeat("7", 1<<20+1), "1000 digits")
	// Each of these lists claims 8,000 nulls in three bytes.
	codectest.RefusesPayload(t, kryo.New[any](), list+"\xc1\x7d\x01\x00\x00"+strings.Repeat("\xc1\x7d\x00", 8000), "more elements")
	codectest.RefusesPayload(t, kryo.New[link](), held+strings.Repeat("\x01\x00", 1<<19), "100 levels")
	codectest.RefusesPayload(t, kryo.New[link](), held+strings.Repeat("\x01\x00", 100)+"\x00", "100 levels")
}

func TestNullIsTheZeroValue(t *testing.T) {
	codectest.Decodes(t, kryo.New[int64](), "\x00", 0)
	codectest.Decodes(t, kryo.New[holder[string]](), held+"\x80", holder[string]{})
	codectest.Decodes(t, kryo.New[holder[link]](), held+"\x00", holder[link]{})
	codectest.Encodes(t, kryo.New[*link](), nil, "\x00")
}

func TestUnsignedEnum(t *testing.T) {
	codectest.Encodes(t, kryo.New[holder[level]](), holder[level]{0}, held+"\x01")
	codectest.Decodes(t, kryo.New[holder[*level]](), held+"\x01", holder[*level]{new(level(0))})
}

func TestDecodeReplacesHalfASurrogatePair(t *testing.T) {
	codectest.Decodes(t, kryo.New[string](), "\x03\x83a\xed\xa0\xbd", "a\ufffd")
}

func TestEncodeRefusesBadValues(t *testing.T) {
	loop := &link{}
	loop.Next = loop
	codectest.RefusesValue(t, kryo.New[*link](), loop, "next.next", "holds itself")
	codectest.RefusesValue(t, kryo.New[[]string](), []string{"a", "\xff"}, "[1]", "UTF-8")
	codectest.RefusesValue(t, kryo.New[holder[[]color]](), holder[[]color]{[]color{"BLUE"}}, "value[0]", `"BLUE"`)
	codectest.RefusesValue(t, kryo.New[map[string]any](), map[string]any{"n": 1}, `["n"]`, "int32")
	codectest.RefusesValue(t, kryo.New[level](), 1, "1 is not an ordinal of a.Level")
	codectest.RefusesValue(t, kryo.New[json.Number](), "1,5", `"1,5"`)
	codectest.RefusesValue(t, kryo.New[time.Time](), time.Date(300_000_000, 1, 1, 0, 0, 0, 0, time.UTC), "beyond the range")
	codectest.RefusesValue(t, kryo.New[[]any](), make([]any, 2000), "more elements")
}

func TestEachMethodReportsABadType(t *testing.T) {
	type unnamed struct{ A string }
	codec := kryo.New[holder[unnamed]](kryo.Option{})
	codectest.WantError(t, codec.Validate(), "at Value", "JavaClass")
	codectest.RefusesValue(t, codec, holder[unnamed]{}, "JavaClass")
	codectest.RefusesPayload(t, codec, "\x00", "JavaClass")
	codectest.RefusesValue(t, new(kryo.Codec[string]), "", "not made by New")
}
