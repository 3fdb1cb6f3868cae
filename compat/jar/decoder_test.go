package jar_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func ExampleNewDecoder() {
	decoder := jar.NewDecoder(nil)
	payload, _ := jar.NewEncoder(nil).Encode("lz4+kryo", "java.util.HashMap", `{"order": 88123, "kind": "COUPON"}`)

	decoded, err := decoder.Decode(payload)
	fmt.Println(decoded.Codec, decoded.Class, decoded.Value, err)
	fmt.Println(decoder.Search("88123")(payload))
	// Output:
	// lz4+kryo java.util.HashMap map[kind:COUPON order:88123] <nil>
	// true <nil>
}

type parcel struct {
	Amount  json.Number
	Count   int16
	Created time.Time
	Huge    *big.Int
	ID      int64
	Label   string
	Lines   map[int64]string
	Note    string
	Ratio   float32
	Token   uuid.UUID
	Total   float64
}

func (parcel) JavaClass() string           { return "com.shop.Parcel" }
func (parcel) JavaSerialVersionUID() int64 { return 1 }

func (parcel) JavaFields() []string {
	return []string{
		"BigDecimal amount", "short count", "Date created", "BigInteger huge", "long id", "String label",
		"Map<Long, String> lines", "String note", "float ratio", "UUID token", "double total",
	}
}

var someParcel = parcel{
	Amount: "19.90", Count: 1234, Created: time.UnixMilli(1_800_000_000_123), Huge: big.NewInt(1 << 60), ID: 88123, Label: "order-42",
	Lines: map[int64]string{770_001: "pen"}, Note: "订单 😀 \"quoted\"", Ratio: 0.1, Token: uuid.MustParse("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"), Total: 2500,
}

// parcelCodecs has each codec by the name that the decoder gives it.
func parcelCodecs() map[string]compat.Codec[parcel] {
	codecs := map[string]compat.Codec[parcel]{}
	for name, codec := range map[string]compat.Codec[parcel]{
		"kryo": kryo.New[parcel](), "jackson": jackson.New[parcel](), "msgpack": msgpack.New[parcel](),
		"marshalling": marshalling.New[parcel](), "serialization": serialization.New[parcel](),
	} {
		codecs[name], codecs["lz4+"+name] = codec, compress.LZ4(codec)
		codecs["snappy+"+name], codecs["zstd+"+name] = compress.Snappy(codec), compress.Zstd(codec)
	}
	return codecs
}

func TestAnObjectHasOneValueInEveryCodec(t *testing.T) {
	want := map[string]any{
		"amount": json.Number("19.90"), "count": int64(1234), "created": "2027-01-15T08:00:00.123Z", "huge": int64(1 << 60), "id": int64(88123), "label": "order-42",
		"lines": map[string]any{"770001": "pen"}, "note": someParcel.Note, "ratio": 0.1, "token": someParcel.Token.String(), "total": 2500.0,
	}
	decoder := jar.NewDecoder(nil)
	for name, codec := range parcelCodecs() {
		got, err := decoder.Decode(te.Must(codec.Encode(someParcel)))
		te.Equal(t, "codec and class", got.Codec+" "+got.Class, name+" com.shop.Parcel")
		if !strings.HasSuffix(name, "kryo") {
			te.OK(t, err)
			want := maps.Clone(want)
			switch { // JSON has one kind of number, and MessagePack no decimals
			case strings.HasSuffix(name, "jackson"):
				want["ratio"], want["total"] = json.Number("0.1"), json.Number("2500.0")
			case strings.HasSuffix(name, "msgpack"):
				want["amount"] = 19.9
			}
			te.Equal(t, name, got.Value, any(want))
			continue
		}
		if err == nil || !strings.Contains(err.Error(), "classpath") || got.Value != nil {
			t.Errorf("%s with no classpath: got %v and the error %v", name, got.Value, err)
		}
		for _, text := range []string{"order-42", someParcel.Note} {
			if !slices.Contains(got.Strings, text) {
				t.Errorf("%s: %q is not among %q", name, text, got.Strings)
			}
		}
		if slices.Contains(got.Strings, "java.util.HashMap") {
			t.Errorf("%s: a class is among the strings %q", name, got.Strings)
		}
	}
}

func TestSearchNeedsNoClasspath(t *testing.T) {
	codecs := parcelCodecs()
	codecs["references"] = kryo.New[parcel](kryo.WithReferences())
	codecs["JSON in a string"] = compat.InString(kryo.New[string](), compat.JSON[parcel]())
	for text, want := range map[string]bool{
		"order-42": true, "der-4": true, "-42": true, "订单": true, "😀": true, `"quoted"`: true, "pen": true,
		"88123": true, "770001": true, "1234": true, "2500": true, "2500.0": true, "0.1": true, "19.9": true, "19.90": true,
		"1152921504606846976": true, someParcel.Token.String(): true,
		"order-43": false, "ORDER": false, "88124": false, "-88123": false, "19.91": false, "🙂": false,
	} {
		search := jar.NewDecoder(nil).Search(text)
		for name, codec := range codecs {
			found, err := search(te.Must(codec.Encode(someParcel)))
			if te.Equal(t, text+" in "+name, found, want); !strings.HasSuffix(name, "kryo") && name != "references" {
				te.OK(t, err)
			}
		}
	}
}

func TestSearchMissesNoNumberOrTextInKryo(t *testing.T) {
	random, codec, decoder := rand.New(rand.NewPCG(15, 1)), kryo.New[parcel](), jar.NewDecoder(nil)
	for range 300 {
		p := parcel{ID: int64(random.Uint64()) >> random.IntN(64), Count: int16(random.Uint32()), Total: random.NormFloat64()}
		p.Label = strings.Repeat("x", random.IntN(40)) + strconv.FormatUint(random.Uint64(), 36)
		p.Amount = json.Number(fmt.Sprintf("%d.%d0", random.IntN(1e6)-5e5, random.IntN(100)))
		payload := te.Must(codec.Encode(p))
		for _, value := range []any{p.ID, p.Count, p.Total, p.Amount, p.Label, p.Label[len(p.Label)-4:]} {
			if found, _ := decoder.Search(fmt.Sprint(value))(payload); !found {
				t.Fatalf("%v is not found in %+v", value, p)
			}
		}
	}
}

func TestSearchSaysWhereItIsNotSure(t *testing.T) {
	// The code ends in 0xb6, and the ID is 0xc0 0x01. Together they spell 12315.
	byChance := te.Must(kryo.New[labelled]().Encode(labelled{Code: "order-46", ID: 96}))
	for text, want := range map[string]string{
		"12315": "guess", "96": "guess", "der-4": "guess", "order-46": "yes", "com.shop.Labelled": "yes",
		"1297": "no", "order-47": "no", someParcel.Token.String(): "no",
		"COUPON": "unknown", "待支付": "unknown", "2027-01-15": "unknown", "f81d4fae-7dec": "unknown",
	} {
		found, err := jar.NewDecoder(nil).Search(text)(byChance)
		answers := map[[2]bool]string{{true, true}: "yes", {true, false}: "guess", {false, true}: "no", {false, false}: "unknown"}
		if te.Equal(t, text, answers[[2]bool{found, err == nil}], want); err != nil && !strings.Contains(err.Error(), "classpath") {
			t.Errorf("%s: %v names no cure", text, err)
		}
	}
}

func TestADecodedPayloadIsNeverMatchedByChance(t *testing.T) {
	for _, codec := range []string{"kryo", "msgpack", "marshalling", "serialization"} {
		// 55 is the byte of "7", and so is -28 in Kryo.
		payload := te.Must(jar.NewEncoder(nil).Encode(codec, "java.util.HashMap", `{"a": 55, "b": -28}`))
		te.Equal(t, "7 in "+codec, te.Must(jar.NewDecoder(nil).Search("7")(payload)), false)
		te.Equal(t, "55 in "+codec, te.Must(jar.NewDecoder(nil).Search("55")(payload)), true)
	}
	bytes := te.Must(serialization.New[[]byte]().Encode([]byte("id=7")))
	te.Equal(t, "in a byte[]", te.Must(jar.NewDecoder(nil).Search("d=7")(bytes)), true)
}

func TestALongDecimalIsANumberInEveryCodec(t *testing.T) {
	const digits = "1234567890.12345678901234"
	for _, codec := range []string{"kryo", "jackson", "marshalling", "serialization"} { // MessagePack cannot write it
		payload := te.Must(jar.NewEncoder(nil).Encode(codec, "java.util.HashMap", `{"n": {"@class": "java.math.BigDecimal", "@value": `+digits+`}}`))
		te.Equal(t, codec, te.Must(jar.NewDecoder(nil).Decode(payload)).Value, any(map[string]any{"n": json.Number(digits)}))
		te.Equal(t, "found", te.Must(jar.NewDecoder(nil).Search(digits+"0")(payload)), true)
		te.Equal(t, "its neighbour", te.Must(jar.NewDecoder(nil).Search(digits+"1")(payload)), false)
	}
}

type labelled struct {
	Code string
	ID   int64
}

func (labelled) JavaClass() string    { return "com.shop.Labelled" }
func (labelled) JavaFields() []string { return []string{"String code", "long id"} }

type view struct {
	IDs []int64 `java:"ids,unmodifiable"`
}

func (view) JavaClass() string    { return "com.shop.View" }
func (view) JavaFields() []string { return []string{"List<Long> ids"} }

func TestSearchFindsNumbersThatKryoLeavesToJavaSerialization(t *testing.T) {
	payload := te.Must(kryo.New[view]().Encode(view{[]int64{88123, math.MinInt64}}))
	for text, want := range map[string]bool{"88123": true, "-9223372036854775808": true, "88124": false} {
		found, _ := jar.NewDecoder(nil).Search(text)(payload)
		te.Equal(t, text, found, want)
	}
}

func TestScalarsAndNulls(t *testing.T) {
	decoder := jar.NewDecoder(nil)
	for payload, want := range map[string]string{
		"\x09\xf6\xe0\x0a":                "kryo java.lang.Long 88123",
		"\x05\x01":                        "kryo java.lang.Boolean true",
		"\x04\xcd\xcc\x8c\x3f":            "kryo java.lang.Float 1.1",
		"\x03\x01order-4\xb2":             `kryo java.lang.String "order-42"`, // with useReferences
		"\x03\x01\x83订单":                  `kryo java.lang.String "订单"`,
		"\x03{\"a\":1\xfd":                `kryo java.lang.String {"a":1}`,
		"\x03{\"a\":\xb1":                 `kryo java.lang.String "{\"a\":1"`,
		"\x05":                            "msgpack  5",
		"\xff":                            "msgpack  -1",
		`["java.lang.Long",7]`:            "jackson java.lang.Long 7",
		`["java.util.Date",0]`:            `jackson java.util.Date "1970-01-01T00:00:00Z"`,
		`["java.math.BigDecimal","1.50"]`: "jackson java.math.BigDecimal 1.50",
		`["a","b"]`:                       `json  ["a","b"]`,
		`[1e400,0.10,1e2]`:                `json  [1e400,0.10,1e2]`,
		`[1234567890.12345678901234]`:     `json  [1234567890.12345678901234]`,
		"42":                              `text  "42"`,
		"\x00":                            "kryo  null",
		"\x04\x01":                        "marshalling  null",
		"\xac\xed\x00\x05\x70":            "serialization  null",
		"\xc0":                            "msgpack  null",
		"null":                            "text  null",
	} {
		got, err := decoder.Decode([]byte(payload))
		te.OK(t, err)
		te.Equal(t, strconv.Quote(payload), fmt.Sprintf("%s %s %s", got.Codec, got.Class, te.Must(json.Marshal(got.Value))), want)
	}
}

func TestWhatJavaWroteDecodesWithNoClasspath(t *testing.T) {
	decoder := jar.NewDecoder(nil)
	for _, pkg := range []string{"kryo", "jackson", "msgpack", "marshalling", "serialization"} {
		for c, payload := range corpus.Vectors(t, pkg) {
			got, err := decoder.Decode(payload)
			isText := got.Text != nil && (pkg == "jackson" || len(payload) <= 2) // "A" is also MessagePack's 65
			isFloat := pkg == "marshalling" && len(payload) == 5                 // and any four bytes after a 4 are Kryo's Float
			if got.Codec != pkg && !isText && !isFloat && string(payload) != "\x00" {
				t.Errorf("%s in %s is taken for %s", c.Name, c.Setup.Name, got.Codec)
			}
			if err != nil && (pkg != "kryo" || got.Class == "" || !strings.Contains(err.Error(), "classpath")) {
				t.Errorf("%s in %s: %v", c.Name, c.Setup.Name, err)
			}
		}
	}
}

func TestPayloadsThatCannotBeRead(t *testing.T) {
	lz4 := compress.LZ4(compat.Bytes(), compress.WithMaxSize(32<<20))
	decoder := jar.NewDecoder(nil)
	for want, payload := range map[string][]byte{
		"bytes that remain":    te.Must(serialization.New[parcel]().Encode(someParcel))[:200],
		"the limit is":         te.Must(lz4.Encode(make([]byte, 17<<20))),
		"compressed more than": te.Must(lz4.Encode(te.Must(lz4.Encode(te.Must(lz4.Encode([]byte("text"))))))),
		"levels deep":          []byte(strings.Repeat("[", 500) + strings.Repeat("]", 500)),
	} {
		_, decodeErr := decoder.Decode(payload)
		found, searchErr := decoder.Search("absent")(payload)
		for _, err := range []error{decodeErr, searchErr} {
			if err == nil || !strings.Contains(err.Error(), want) || found {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}

	raw := []byte("\xff\xfeorder-42")
	if got, err := decoder.Decode(raw); err == nil || got.Codec != "unknown" {
		t.Errorf("raw bytes give %+v and the error %v", got, err)
	}
	te.Equal(t, "found in raw bytes", te.Must(decoder.Search("order-42")(raw)), true)
}

func TestEncoderWritesStringsInEveryCodec(t *testing.T) {
	encoder, decoder := jar.NewEncoder(nil), jar.NewDecoder(nil)
	for _, codec := range encoder.Codecs() {
		got := te.Must(decoder.Decode(te.Must(encoder.Encode(codec, "", "订单 42"))))
		te.Equal(t, codec, got.Value, any("订单 42"))
		outer, _, compressed := strings.Cut(codec, "+")
		te.Equal(t, codec+" is compressed", strings.HasPrefix(got.Codec, outer+"+"), compressed)
	}
}

func TestEncoderNamesWhatIsWrong(t *testing.T) {
	for want, request := range map[string][3]string{
		`there is no codec "gzip+kryo"`:     {"gzip+kryo", "", "text"},
		"text stores no objects":            {"lz4+text", "java.lang.Long", "1"},
		"only with its class":               {"kryo", "com.shop.Order", "{}"},
		"is not the name of a Java class":   {"kryo", "com/shop/Order", "{}"},
		"not JSON: at byte 3":               {"kryo", "java.lang.Long", "1 2"},
		"which takes an integer of 32 bits": {"kryo", "java.lang.Integer", "3000000000"},
		`like "2027-01-05"`:                 {"kryo", "java.time.LocalDate", `"05.01.2027"`},
		"java.net.URL cannot be carried":    {"jackson", "java.util.HashMap", `{"k":{"@class":"java.net.URL"}}`},
		"not valid UTF-8":                   {"kryo", "", "\xff"},
		"levels deep":                       {"kryo", "java.util.ArrayList", strings.Repeat("[", 500) + strings.Repeat("]", 500)},
	} {
		if _, err := jar.NewEncoder(nil).Encode(request[0], request[1], request[2]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want an error with %q", request, err, want)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for _, codec := range parcelCodecs() {
		f.Add(te.Must(codec.Encode(someParcel)), "88123")
	}
	for _, pkg := range []string{"kryo", "marshalling", "serialization"} {
		for _, payload := range corpus.Vectors(f, pkg) {
			if len(payload) < 300 {
				f.Add(payload, "1.5e3")
			}
		}
	}
	decoder := jar.NewDecoder(nil)
	f.Fuzz(func(t *testing.T, payload []byte, text string) {
		got, err := decoder.Decode(payload)
		if _, jsonErr := json.Marshal(got.Value); jsonErr != nil || got.Codec == "" || err != nil && got.Value != nil {
			t.Fatalf("got %+v with the errors %v and %v", got, err, jsonErr)
		}
		if _, searchErr := decoder.Search(text)(payload); err == nil && searchErr != nil {
			t.Fatalf("it decodes, but cannot be searched: %v", searchErr)
		}
	})
}
