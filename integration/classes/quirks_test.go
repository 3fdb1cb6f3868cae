//go:build integration

package classes

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/integration/classes/testdata/go/odd"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// codecsFor has the codecs for T by the names that the peer knows.
func codecsFor[T any]() map[string]compat.Codec[T] {
	return map[string]compat.Codec[T]{
		"Kryo5Codec": kryo.New[T](), "references": kryo.New[T](kryo.WithReferences()),
		"SerializationCodec": serialization.New[T](), "MarshallingCodec": marshalling.New[T](),
	}
}

func TestOtherClassesDecodeAsTheDeclaredType(t *testing.T) {
	for release, codecs := range map[javapeer.Release][]string{
		javapeer.Redisson3_21: {"Kryo5Codec"}, // writes a view as a plain collection
		javapeer.Redisson3_52: {"Kryo5Codec", "references", "SerializationCodec", "MarshallingCodec"},
		javapeer.Redisson4_8:  {"Kryo5Codec", "references"}, // writes a key set as its map
	} {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			java := start(t, release, "quirks", openJDK)
			classpath := te.Must(jar.Open(compile(t, release, "quirks").Classes()))
			defer classpath.Close()
			for _, codec := range codecs {
				t.Run(codec, func(t *testing.T) {
					testShipments(t, java, codec, jar.NewDecoder(classpath))
					testEvent(t, java, codec)
				})
			}
		})
	}
}

// openJDK lets a codec reach the JDK's private fields, as on Java 8.
var openJDK = javapeer.WithJVMFlags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--add-opens=java.base/java.util=ALL-UNNAMED")

func testShipments(t *testing.T, java peer, codec string, untyped compat.Decoder) {
	for _, sample := range []string{"hutool", "subclasses", "synchronized", "checked", "keySet", "empty keySet", "empty kotlin"} {
		want := odd.Shipment{
			At: time.UnixMilli(1_800_000_000_123).UTC(), Counts: map[string]int64{"a": 1}, Rows: [][]string{{"x"}, nil, {}},
			Seen: []int64{1, 2}, Tags: []string{"new", "gift"}, Trailer: "end",
		}
		if strings.HasPrefix(sample, "empty") {
			want.Counts, want.Seen, want.Tags = map[string]int64{}, []int64{}, []string{}
		}
		payload := java.encode(t, codec, sample)
		got, err := codecsFor[odd.Shipment]()[codec].Decode(payload)
		te.OK(t, err)
		te.Equal(t, sample, got, want)

		// The command and the inspector have only the jar.
		if sample != "subclasses" {
			plain, err := untyped.Decode(payload)
			te.OK(t, err)
			fields := plain.Value.(map[string]any)
			te.Equal(t, sample+" with no struct", []any{fields["at"], len(fields["seen"].([]any)), fields["trailer"]},
				[]any{"2027-01-15T08:00:00.123Z", len(want.Seen), "end"})
		}
	}
}

func testEvent(t *testing.T, java peer, name string) {
	codec, payload := codecsFor[odd.OrderPlaced]()[name], java.encode(t, name, "event")
	event := te.Must(codec.Decode(payload))
	te.Equal(t, "the event", []int64{*event.OrderID, event.Timestamp}, []int64{42, 1_800_000_000_123})
	te.Equal(t, "its bytes", te.Must(codec.Encode(event)), payload)
	event.OrderID, event.Timestamp = new(int64(7)), 8
	te.Equal(t, "Go's event in Java", java.decode(t, name, te.Must(codec.Encode(event))), "7 8")
}

func TestTheUUIDOfRedisson3_19_0(t *testing.T) {
	t.Parallel()
	java := start(t, javapeer.Redisson3_19, "quirks", openJDK)
	want := odd.Ticket{ID: uuid.MustParse("123e4567-e89b-42d3-a456-426614174000"), Note: "window seat"}
	usual, fields := kryo.New[odd.Ticket](), kryo.New[odd.Ticket](kryo.WithUUIDFields())

	payload := java.encode(t, "Kryo5Codec", "ticket")
	te.Equal(t, "the ticket", te.Must(fields.Decode(payload)), want)
	te.Equal(t, "its bytes", te.Must(fields.Encode(want)), payload)
	te.Equal(t, "Go's ticket in Java", java.decode(t, "Kryo5Codec", te.Must(fields.Encode(want))), want.ID.String()+" window seat")
	if _, err := usual.Decode(payload); err == nil || !strings.Contains(err.Error(), "needs kryo.WithUUIDFields") {
		t.Errorf("without the option: %v", err)
	}
}

func TestTheLZ4CodecV2OfRedisson3_24(t *testing.T) {
	t.Parallel()
	java := start(t, javapeer.Redisson3_24, "quirks")
	codec, text := compress.LZ4Frame(kryo.New[string]()), strings.Repeat("order-42, ", 1000)

	payload := java.encode(t, "LZ4CodecV2", "text")
	te.Equal(t, "the format", compat.Detect(payload), compat.FormatLZ4Frame)
	te.Equal(t, "Java's text in Go", te.Must(codec.Decode(payload)), text)
	for _, text := range []string{"a", text, strings.Repeat("x", 4<<20-10)} {
		if got := java.decode(t, "LZ4CodecV2", te.Must(codec.Encode(text))); got != text {
			t.Errorf("Java reads %d characters of %d", len(got), len(text))
		}
	}
	if _, err := compress.LZ4(kryo.New[string]()).Decode(payload); err == nil || !strings.Contains(err.Error(), "compress.LZ4Frame") {
		t.Errorf("with compress.LZ4: %v", err)
	}
}
