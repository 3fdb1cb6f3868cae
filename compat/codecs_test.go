package compat_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
)

func TestSimpleCodecVectors(t *testing.T) { codectest.Vectors(t, "compat") }
func FuzzSimpleCodecs(f *testing.F)       { codectest.Fuzz(f, "compat") }

func TestSimpleCodecsRefuseBadInput(t *testing.T) {
	codectest.RefusesPayload(t, compat.Integer(), "2147483648", "int32", "out of range")
	codectest.RefusesPayload(t, compat.Long(), strings.Repeat("9", 1<<16), "int64", "out of range")
	codectest.RefusesPayload(t, compat.Long(), "", "invalid syntax")
	codectest.RefusesPayload(t, compat.Long(), "1.5", `"1.5"`)
	codectest.RefusesPayload(t, compat.Long(), "\x09\x54", `"\tT"`, "compat/kryo")
	codectest.RefusesPayload(t, compat.Double(), "1e999", "out of range")
	codectest.RefusesPayload(t, compat.String(), "\xff", "UTF-8", "compat.Bytes")
	codectest.RefusesValue(t, compat.String(), "\xff", "UTF-8", "compat.Bytes")
	codectest.RefusesValue(t, compat.String(), "\x04\x3e\x01a", "compat.Bytes")
}

func TestJSON(t *testing.T) {
	type note struct {
		Text string `json:"text"`
	}
	codectest.Encodes(t, compat.JSON[note](), note{"<é>"}, `{"text":"<é>"}`)
	codectest.Decodes(t, compat.JSON[note](), `{"text":"a","more":1}`, note{"a"})
	codectest.RefusesValue(t, compat.JSON[float64](), math.NaN(), "float64", "NaN")
	codectest.RefusesPayload(t, compat.JSON[note](), `{"text":"a"}x`, "after top-level value")
	codectest.RefusesPayload(t, compat.JSON[int64](), "\x09\x32", "compat/kryo")
	codectest.RefusesPayload(t, compat.JSON[any](), strings.Repeat("[", 1<<20), "max depth")
}

func TestInString(t *testing.T) {
	codec := compat.InString(marshalling.New[string](), compat.JSON[[]int]())
	codectest.Encodes(t, codec, []int{1, 2}, "\x04\x3e\x05[1,2]")
	codectest.Decodes(t, codec, "\x04\x3e\x05[1,2]", []int{1, 2})
	codectest.RefusesPayload(t, codec, "\x04\x3e\x04[1,2", "inside the string", "unexpected end")
	codectest.RefusesPayload(t, codec, "[1,2]", "marshalling", "compat.JSON")

	type validator interface{ Validate() error }
	if err := codec.(validator).Validate(); err != nil {
		t.Error(err)
	}
	codectest.WantError(t, compat.InString(compat.String(), jackson.New[int]()).(validator).Validate(), "int32")
	broken := compat.InString(nil, compat.Long())
	codectest.WantError(t, broken.(validator).Validate(), "nil codec")
	codectest.RefusesValue(t, broken, 1, "nil codec")
	codectest.RefusesPayload(t, broken, "1", "nil codec")
}

func TestDetect(t *testing.T) {
	for payload, want := range map[string]string{
		"":                          "text",
		"order 42\n":                "text",
		"订单":                        "text",
		"42":                        "text",
		"\"\"\v":                    "text",
		"{not json":                 "text",
		` {"a":1}`:                  "json",
		`["a.txt","b"]`:             "json",
		`"quoted"`:                  "json",
		`["java.lang.Long",5]`:      "jackson",
		`{"@class":"a.B"}`:          "jackson",
		"\x09\x32":                  "kryo",
		"\x04\x04\x09\x00":          "marshalling",
		"\xac\xed\x00\x05t\x00\x00": "serialization",
		"\x00\xff":                  "unknown",
		"\xa5four":                  "unknown",
	} {
		if got := compat.Detect([]byte(payload)).String(); got != want {
			t.Errorf("Detect(%q) = %s, want %s", payload, got, want)
		}
	}
	if got := compat.Format(-1).String(); got != "Format(-1)" {
		t.Errorf("an invalid format prints as %q", got)
	}
}

func TestDetectKnowsWhatJavaWrote(t *testing.T) {
	for pkg, want := range map[string]compat.Format{"kryo": compat.FormatKryo, "marshalling": compat.FormatMarshalling, "msgpack": compat.FormatMsgPack} {
		for c, payload := range corpus.Vectors(t, pkg) {
			// One byte says too little, five can be Kryo's Float, and MessagePack's short strings can be text.
			if got := compat.Detect(payload); got != want && len(payload) > 1 && (got != compat.FormatKryo || len(payload) != 5) && (pkg != "msgpack" || got != compat.FormatText) {
				t.Errorf("%s in %s is taken for %v", c.Name, c.Setup.Name, got)
			}
		}
	}
}

func FuzzDetect(f *testing.F) {
	for _, seed := range []string{"\x04\x40\xff\xff\xff\xff.", "\x03ab\xe3", "\xdb\x00\x00\x00\x01a", `{"a":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		if compat.Detect(payload) == compat.FormatJSON && !json.Valid(payload) {
			t.Errorf("%q is taken for JSON", payload)
		}
	})
}

func TestEachCodecNamesTheOthers(t *testing.T) {
	codecs := map[string]compat.Codec[string]{
		"compat.String":      compat.String(),
		"compat/jackson":     jackson.New[string](),
		"compat/kryo":        kryo.New[string](),
		"compat/marshalling": marshalling.New[string](),
		"compat/msgpack":     msgpack.New[string](),
	}
	for writer, from := range codecs {
		payload, err := from.Encode("order-42")
		if err != nil {
			t.Fatal(err)
		}
		for reader, to := range codecs {
			if reader != writer && (reader != "compat.String" || writer != "compat/jackson") { // JSON is text
				codectest.RefusesPayload(t, to, string(payload), "looks like", writer)
			}
		}
	}
}

// flat is an object of ten fields.
type flat struct {
	OrderID   int64
	UserID    int64
	Customer  string
	Address   string
	Currency  string
	Quantity  int32
	Attempt   int32
	Total     float64
	Paid      bool
	CreatedAt time.Time
}

func (flat) JavaClass() string           { return "com.shop.Order" }
func (flat) JavaSerialVersionUID() int64 { return 1 }

func (flat) JavaFields() []string {
	return []string{
		"long orderId", "long userId", "String customer", "String address", "String currency",
		"int quantity", "int attempt", "double total", "boolean paid", "Date createdAt",
	}
}

func BenchmarkFlatObject(b *testing.B) {
	value := flat{1_000_042, 7, "Ada Lovelace", "12 St James's Square, London", "GBP", 3, 1, 19.9, true, time.UnixMilli(1_700_000_000_000).UTC()}
	for _, c := range []struct {
		name  string
		codec compat.Codec[flat]
	}{
		{"kryo", kryo.New[flat]()}, {"jackson", jackson.New[flat]()}, {"msgpack", msgpack.New[flat]()},
		{"marshalling", marshalling.New[flat]()}, {"serialization", serialization.New[flat]()}, {"encoding-json", compat.JSON[flat]()},
	} {
		payload, err := c.codec.Encode(value)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c.name+"/encode", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.codec.Encode(value); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(c.name+"/decode", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got, err := c.codec.Decode(payload); err != nil || got != value {
					b.Fatal(got, err)
				}
			}
		})
	}
}
