//go:build integration

package codecs

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// peerClasspath has the peer's classes and the libraries that they use.
func peerClasspath(tb testing.TB) *jar.Classpath {
	tb.Helper()
	classes := javapeer.Compile(tb, javapeer.Redisson3_52, "peer").Classes()
	classpath := te.Must(jar.Open(classes, te.Must(javapeer.FetchJars(javapeer.Redisson3_52))+"/*"))
	tb.Cleanup(func() { classpath.Close() })
	return classpath
}

// Java serialization names each field, so it shows what a Kryo object must decode to.
func TestKryoObjectsDecodeWithTheirClasses(t *testing.T) {
	t.Parallel()
	decoder := jar.NewDecoder(peerClasspath(t))
	described := map[string]compat.Decoded{}
	for c, payload := range corpus.Vectors(t, "serialization") {
		described[c.Name] = te.Must(decoder.Decode(payload))
	}
	compared := 0
	for c, payload := range corpus.Vectors(t, "kryo") {
		got, err := decoder.Decode(payload)
		if err != nil {
			t.Errorf("%s in %s: %v", c.Name, c.Setup.Name, err)
			continue
		}
		want, ok := described[c.Name]
		if !ok || c.Shape.Unordered() {
			continue
		}
		compared++
		if diff := cmp.Diff(want.Value, got.Value); diff != "" {
			t.Errorf("%s in %s (-serialization +kryo):\n%s", c.Name, c.Setup.Name, diff)
		}
	}
	if compared < 100 {
		t.Errorf("only %d cases were compared", compared)
	}
}

// saysTooLittle lists the shapes whose JSON does not tell Java's classes, as where
// an Object holds a Long, or does not keep all of the value.
var saysTooLittle = strings.Fields("set map longKeys anything shadow farTimes farDates oddAmounts loose listTask enumSet view jdkValues")

// spelledOut has the JSON for cases that need the classes of their scalars.
var spelledOut = map[string]string{
	"retriedTask/0": `{"payload": {"@class": "java.lang.Long", "@value": 1}, "attempt": 2}`,
	"times/1": `{"at": "2024-02-29T13:00:00.000000001+01:00", "day": "2024-02-29", "local": "2024-02-29T12:00:00.12",
		"boxedDay": {"@class": "java.time.LocalDate", "@value": "1970-01-01"},
		"history": ["1970-01-01T00:00:00Z", "1969-12-31T23:59:55Z", "2024-02-29T12:00:00Z", "2024-02-29T12:00:00.000001Z", "2024-02-29T12:00:00.1Z", null]}`,
}

// encoderNames has the encoder's name for the setups that have one.
var encoderNames = map[string]string{
	"kryo": "kryo", "kryo-references": "kryo-references", "marshalling": "marshalling", "serialization": "serialization",
	"jackson": "jackson", "msgpack": "msgpack", "jackson-4.2": "jackson-uuid", "msgpack-4.2": "msgpack-uuid", "jackson3": "jackson3",
}

func TestJavaReadsObjectsMadeFromJSON(t *testing.T) {
	t.Parallel()
	classpath := peerClasspath(t)
	decoder, encoder := jar.NewDecoder(classpath), jar.NewEncoder(classpath)
	values := map[string]compat.Decoded{}
	for c, payload := range corpus.Vectors(t, "kryo") {
		if c.Flavor == corpus.Usual && !slices.Contains(saysTooLittle, c.Shape.Name) {
			values[c.Name] = te.Must(decoder.Decode(payload))
		}
	}
	for _, release := range []javapeer.Release{javapeer.Redisson3_52, javapeer.Redisson4_8} {
		java := startPeer(t, release)
		for _, setup := range corpus.Setups {
			if encoderNames[setup.Name] == "" || setup.Releases[len(setup.Releases)-1] != string(release) {
				continue
			}
			for c := range corpus.Cases(setup) {
				value, ok := values[c.Name]
				if !ok || value.Class == "" || c.Shape.JavaLossy(setup) || value.Text != nil {
					continue
				}
				text, ok := spelledOut[c.Name]
				if !ok {
					text = string(te.Must(json.Marshal(value.Value)))
				}
				payload, err := encoder.Encode(encoderNames[setup.Name], value.Class, text)
				if err == nil {
					err = java.decode(t, c, payload)
				}
				if err != nil {
					t.Errorf("%s in %s: %.200v", c.Name, setup.Name, err)
				}
			}
		}
	}
}

func TestJSONThatDoesNotFitItsClass(t *testing.T) {
	t.Parallel()
	encoder := jar.NewEncoder(peerClasspath(t))
	for want, request := range map[string][3]string{
		`has no field "orderID"`:                        {"kryo", "com.shop.Order", `{"orderID":1}`},
		"at orderId: a primitive cannot be null":        {"jackson", "com.shop.Order", `{"orderId":null}`},
		`at items[0].count: "two" does not fit`:         {"serialization", "com.shop.Order", `{"items":[{"count":"two"}]}`},
		`"LOST" is not a constant of com.shop.Status`:   {"kryo", "com.shop.Order", `{"status":"LOST"}`},
		"an array does not fit com.shop.Order":          {"msgpack", "com.shop.Order", `[]`},
		"at first: com.shop.Event cannot be carried":    {"kryo", "com.shop.Envelope", `{"first":{}}`},
		"com.shop.Item is not a com.shop.Event":         {"kryo", "com.shop.Envelope", `{"first":{"@class":"com.shop.Item"}}`},
		`the key "x" does not fit java.lang.Long`:       {"kryo", "com.shop.Containers", `{"byId":{"x":null}}`},
		"there is com.shop.Order":                       {"kryo", "shop.Order", `{}`},
		"cannot read a record":                          {"marshalling", "com.shop.Point", `{}`},
		"written without its class":                     {"jackson", "com.shop.Money", `{}`},
		"it does not implement java.io.Serializable":    {"serialization", "com.shop.Model", `{}`},
		"at ints[1]: a primitive cannot be null":        {"kryo", "com.shop.ArrayFields", `{"ints":[1,null]}`},
		`@class is "a.B", but the class must be com.sh`: {"kryo", "com.shop.Finals", `{"price":{"@class":"a.B"}}`},
	} {
		if _, err := encoder.Encode(request[0], request[1], request[2]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", request, err, want)
		}
	}
}

func FuzzDecodeWithClasses(f *testing.F) {
	for _, payload := range corpus.Vectors(f, "kryo") {
		if len(payload) < 1500 {
			f.Add(payload)
		}
	}
	classpath := peerClasspath(f)
	decoder, encoder := jar.NewDecoder(classpath), jar.NewEncoder(classpath)
	f.Fuzz(func(t *testing.T, payload []byte) {
		got, err := decoder.Decode(payload)
		text, jsonErr := json.Marshal(got.Value)
		if jsonErr != nil || err != nil && got.Value != nil {
			t.Fatalf("got %+v with the errors %v and %v", got, err, jsonErr)
		}
		for _, codec := range []string{"kryo", "jackson", "marshalling"} {
			if again, err := encoder.Encode(codec, got.Class, string(text)); err == nil {
				if _, err := decoder.Decode(again); err != nil && len(again) > 1 {
					t.Fatalf("%s in %s cannot be read back: %v", text, codec, err)
				}
			}
		}
	})
}

func BenchmarkDecoder(b *testing.B) {
	c := corpus.Find("kryo", "order")
	payload := te.Must(c.Shape.Codec(c.Setup).Encode(c.Value))
	for name, classpath := range map[string]*jar.Classpath{"bare": nil, "classpath": peerClasspath(b)} {
		decoder := jar.NewDecoder(classpath)
		for _, text := range []string{"88123", "coupon"} {
			b.Run("search "+text+"/"+name, func(b *testing.B) {
				for search := decoder.Search(text); b.Loop(); {
					_, _ = search(payload)
				}
			})
		}
		b.Run("decode/"+name, func(b *testing.B) {
			for b.Loop() {
				_, _ = decoder.Decode(payload)
			}
		})
	}
	b.Run("decode/struct", func(b *testing.B) {
		for codec := c.Shape.Codec(c.Setup); b.Loop(); {
			_, _ = codec.Decode(payload)
		}
	})
}
