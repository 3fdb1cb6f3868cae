package jackson_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
)

func TestVectors(t *testing.T)     { codectest.Vectors(t, "jackson") }
func TestDamage(t *testing.T)      { codectest.Damage(t, "jackson") }
func TestConcurrency(t *testing.T) { codectest.Concurrency(t, "jackson") }
func FuzzDecode(f *testing.F)      { codectest.Fuzz(f, "jackson") }

// holder is the class a.H, whose one field is declared as a T.
type holder[T any] struct{ Value T }

func (holder[T]) JavaClass() string { return "a.H" }

func held(value string) string { return `{"@class":"a.H","value":` + value + `}` }

type sealed struct{ N int32 }

func (sealed) JavaClass() string { return "a.Sealed" }
func (sealed) JavaRecord()       {}
func (sealed) String() string    { return "sealed" }

var (
	classless = jackson.WithTyping(jackson.ClassAbsent)
	wrapped   = jackson.WithTyping(jackson.ClassAsWrapperArray)
)

func TestUnknownProperties(t *testing.T) {
	const payload = ` { "Value": 1, "more": [{"a": "\""}], "@class": "a.H", "value": 2 } `
	codectest.Decodes(t, jackson.New[holder[int32]](), payload, holder[int32]{2})
	codectest.RefusesPayload(t, jackson.New[holder[int32]](jackson.WithStrictFields()), payload, `no field for the property "Value"`)
}

func TestDecodeReadsOtherSpellings(t *testing.T) {
	id := uuid.UUID{15: 1}
	for _, codec := range []*jackson.Codec[holder[uuid.UUID]]{jackson.New[holder[uuid.UUID]](), jackson.New[holder[uuid.UUID]](jackson.WithUUIDClass())} {
		codectest.Decodes(t, codec, held(`"`+id.String()+`"`), holder[uuid.UUID]{id})
		codectest.Decodes(t, codec, held(`["java.util.UUID","`+id.String()+`"]`), holder[uuid.UUID]{id})
	}
	for _, long := range []string{`5`, `"5"`, `["java.lang.Long",5]`} {
		codectest.Decodes(t, jackson.New[holder[*int64]](), held(long), holder[*int64]{new(int64(5))})
	}
	for _, date := range []string{`1500`, `["java.sql.Timestamp",1500]`, `"1970-01-01T08:00:01.500+08:00"`, `"1970-01-01T00:00:01.500+0000"`} {
		codectest.Decodes(t, jackson.New[holder[time.Time]](), held(date), holder[time.Time]{time.UnixMilli(1500)})
	}
	codectest.Decodes(t, jackson.New[holder[string]](), `{"@class":"a.H","value":"a","value":null}`, holder[string]{})
	codectest.Decodes(t, jackson.New[string](), `"a\uD83D"`, "a\ufffd")
}

func TestDecodeIntoAny(t *testing.T) {
	for payload, want := range map[string]any{
		`null`:                           nil,
		`[1,4294967296,1.0,1e2]`:         []any{int32(1), int64(1 << 32), 1.0, 100.0},
		`18446744073709551616`:           json.Number("18446744073709551616"),
		`["java.lang.Long",5]`:           int64(5),
		`["a.txt","b.txt"]`:              []any{"a.txt", "b.txt"},
		`["com.shop.Status","PAID"]`:     "PAID",
		`{"plain":true}`:                 map[string]any{"plain": true},
		`{"@class":"a.B","n":1}`:         map[string]any{"@class": "a.B", "n": int32(1)},
		`["a.B",{"n":1}]`:                map[string]any{"@class": "a.B", "n": int32(1)},
		`["[La.B;",[{"@class":"a.B"}]]`:  []any{map[string]any{"@class": "a.B"}},
		`{"@class":"a.Sealed","n":1}`:    sealed{1},
		`{"@class":"java.util.TreeMap"}`: map[string]any{},
	} {
		codectest.Decodes(t, jackson.New[any](jackson.WithClasses(sealed{})), payload, want)
	}
	codectest.Decodes[any](t, jackson.New[any](classless), `["java.lang.Long",5]`, []any{"java.lang.Long", int32(5)})
}

// A map from outside must not get to choose the class that Java instantiates.
func TestClassKeyOfAMapIsOnlyData(t *testing.T) {
	codectest.RefusesValue(t, jackson.New[map[string]any](), map[string]any{"@class": "a.B"}, "may not choose the class")
	codectest.Encodes(t, jackson.New[map[string]any](), map[string]any{"@class": "first"}, `{"@class":"java.util.HashMap","@class":"first"}`)
}

func TestDecodeSaysWhichSettingFits(t *testing.T) {
	codectest.RefusesPayload(t, jackson.New[holder[int32]](), `{"value":1}`, "JavaFinal", "ClassAbsent")
	codectest.RefusesPayload(t, jackson.New[holder[int32]](), `["a.H",{"value":1}]`, "ClassAsWrapperArray")
	codectest.RefusesPayload(t, jackson.New[holder[int32]](classless), `["a.H",{"value":1}]`, "ClassAsWrapperArray")
	codectest.RefusesPayload(t, jackson.New[holder[int32]](wrapped), held("1"), "in a property")
	codectest.RefusesPayload(t, jackson.New[sealed](wrapped), `["a.Sealed",{}]`, "not final")
	codectest.RefusesPayload(t, jackson.New[holder[[]string]](), held(`["a","b"]`), "at value", `"array"`)
	codectest.RefusesPayload(t, jackson.New[holder[[]string]](), held(`["[Ljava.lang.Object;",[]]`), `"array"`)
	codectest.RefusesPayload(t, jackson.New[holder[time.Time]](), held(`"2024-02-29 12:00:00"`), "WithDateFormat")
	codectest.RefusesPayload(t, jackson.New[holder[int32]](), `{"@class":"a.Other"}`, `"a.Other"`, "WithClasses")
	stringer := jackson.New[holder[fmt.Stringer]](jackson.WithClasses(sealed{}))
	codectest.RefusesPayload(t, stringer, held(`{"@class":"a.Other"}`), `"a.Other"`, "not registered")
	codectest.RefusesPayload(t, stringer, held(`["java.lang.Long",1]`), "int64 does not implement fmt.Stringer")
	codectest.RefusesPayload(t, stringer, held(`{}`), "names no class")
}

func TestBadInput(t *testing.T) {
	codectest.RefusesPayload(t, jackson.New[holder[int8]](), held("300"), "at value", "300 does not fit in int8")
	codectest.RefusesPayload(t, jackson.New[holder[int64]](), held(strings.Repeat("9", 1<<16)), "does not fit in int64")
	codectest.RefusesPayload(t, jackson.New[holder[int64]](), held("1.5"), "not an integer")
	codectest.RefusesPayload(t, jackson.New[holder[float32]](), held("1e39"), "does not fit in float32")
	codectest.RefusesPayload(t, jackson.New[holder[json.Number]](), held("1e999999999"), "1000 digits")
	codectest.RefusesPayload(t, jackson.New[holder[string]](), held("1"), "found a number where string")
	codectest.RefusesPayload(t, jackson.New[holder[uint16]](), held(`"ab"`), "not one char")
	codectest.RefusesPayload(t, jackson.New[holder[uuid.UUID]](), held(`"x"`), "not a UUID")
	codectest.RefusesPayload(t, jackson.New[holder[[]byte]](), held(`"*"`), "base64")
	codectest.RefusesPayload(t, jackson.New[map[int32]bool](classless), `{"x":true}`, "a key", `"x"`)
	codectest.RefusesPayload(t, jackson.New[string](), "\"\xff\"", "UTF-8")
	codectest.RefusesPayload(t, jackson.New[int64](), "\x09\x32", "compat/kryo")
	for _, depth := range []int{101, 5000} {
		codectest.RefusesPayload(t, jackson.New[any](), strings.Repeat("[", depth)+strings.Repeat("]", depth), "100 levels")
	}
	codectest.RefusesPayload(t, jackson.New[any](), strings.Repeat("[", 1<<20), "max depth")

	javaTime := func(tag string) *jackson.Codec[time.Time] {
		return jackson.New[time.Time](classless, jackson.WithJavaTimeModule(), jackson.WithTag(tag))
	}
	codectest.RefusesPayload(t, javaTime("localdate"), `[2023,2,29]`, "2023-02-29")
	codectest.RefusesPayload(t, javaTime("localdate"), `[2023,2]`, "found an array")
	codectest.RefusesPayload(t, javaTime("instant"), `1.0000000001`, "not an Instant")
	codectest.RefusesPayload(t, javaTime("instant"), `-1.5`, "before 1970")
	codectest.RefusesValue(t, javaTime("instant"), time.Unix(-1, 1), "before 1970")
}

func TestEncodeRefusesBadValues(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	codectest.RefusesValue(t, jackson.New[map[string]any](), loop, "holds itself")
	codectest.RefusesValue(t, jackson.New[map[string]bool](), map[string]bool{"\xff": true}, `["\xff"]`, "UTF-8")
	codectest.RefusesValue(t, jackson.New[holder[uint16]](), holder[uint16]{0xd800}, "surrogate")
	codectest.RefusesValue(t, jackson.New[json.Number](), "1e1000", "1000 digits")
	codectest.RefusesValue[any](t, jackson.New[any](), sealed{}, "outermost a.Sealed")
	codectest.RefusesValue(t, jackson.New[float64](), math.NaN(), "NaN", "String")
	codectest.RefusesValue(t, jackson.New[time.Time](jackson.WithJackson3()), time.Date(1500, 1, 1, 0, 0, 0, 0, time.UTC), "1583")
}

func TestValidate(t *testing.T) {
	type unnamed struct{ A string }
	type event struct {
		At time.Time `java:",instant"`
	}
	if err := jackson.New[unnamed](classless, jackson.Option{}).Validate(); err != nil {
		t.Error(err)
	}
	codectest.WantError(t, jackson.New[unnamed]().Validate(), "JavaClass")
	codectest.WantError(t, jackson.New[event](classless).Validate(), "at At", "WithJavaTimeModule")
	codectest.WantError(t, jackson.New[uuid.UUID]().Validate(), "WithUUIDClass")
	codectest.WantError(t, jackson.New[fmt.Stringer](jackson.WithClasses(sealed{})).Validate(), "outermost a.Sealed")
	codectest.WantError(t, jackson.New[string](jackson.WithTyping(0)).Validate(), "ClassAbsent, not 0")
	codectest.WantError(t, jackson.New[string](jackson.WithDateFormat("yyyy-MM-dd HH:mm:ss", time.UTC)).Validate(), time.DateTime)
	codectest.WantError(t, jackson.New[string](jackson.WithDateFormat(time.DateTime, nil)).Validate(), "zone")
	codectest.WantError(t, jackson.New[string](jackson.WithZone(jackson.Zone("Mars/Olympus"))).Validate(), "WithZone", "tzdata")
	codectest.WantError(t, jackson.New[string](jackson.WithNaming(9)).Validate(), "9 is not a Naming")
	codectest.WantError(t, jackson.New[string](jackson.WithTimeFormat(9, time.DateOnly)).Validate(), "not 9")
	codectest.WantError(t, jackson.New[event](classless, jackson.WithTimeFormat(jackson.Instant, "2006-01-02 03:04")).Validate(), "12 hours")
	codectest.WantError(t, jackson.New[struct{ Username, UserName string }](classless, jackson.WithNaming(jackson.LowerCase)).Validate(), `both userName and username`)
	codectest.WantError(t, jackson.New[holder[computed]](jackson.WithJackson3()).Validate(), "toString()", "WithEnums(EnumName)")
	codectest.RefusesValue(t, (*jackson.Codec[string])(nil), "", "not made by New")
}

// computed is an enum whose toString() gen could not work out.
type computed string

func (computed) JavaClass() string       { return "a.Computed" }
func (computed) JavaConstants() []string { return []string{"A"} }
func (computed) JavaToString() []string  { return nil }
