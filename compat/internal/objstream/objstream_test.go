package objstream_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/serialization"
)

const magic = "\xac\xed\x00\x05"

type (
	link     struct{ Next *link }
	noUID    struct{ N int32 }
	notAtAll struct {
		_ struct{} `java:",notserializable"`
	}
)

func (link) JavaClass() string           { return "a.L" }
func (link) JavaSerialVersionUID() int64 { return 1 }
func (noUID) JavaClass() string          { return "a.N" }
func (notAtAll) JavaClass() string       { return "a.X" }
func (noUID) JavaFields() []string       { return []string{"int n"} }
func (notAtAll) JavaFields() []string    { return nil }

// described is the description of a class with the UID 1, in Java serialization.
func described(name string, flags byte, fields ...string) string {
	return "r\x00" + string([]byte{byte(len(name))}) + name + "\x00\x00\x00\x00\x00\x00\x00\x01" +
		string([]byte{flags, 0, byte(len(fields))}) + strings.Join(fields, "") + "x"
}

var (
	serialLink = magic + "s" + described("a.L", 2, "L\x00\x04nextt\x00\x05La/L;") + "p"
	riverLink  = "\x04\x04\x09>\x03a.L\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x01>\x04next\x16\x00\x16"
)

func TestTheHandMadePayloadsAreSound(t *testing.T) {
	codectest.Encodes(t, serialization.New[link](), link{}, serialLink+"p")
	codectest.Encodes(t, marshalling.New[link](), link{}, riverLink+"\x01")
}

func TestDepthIsLimited(t *testing.T) {
	for _, depth := range []int{100, 1 << 16} {
		codectest.RefusesPayload(t, serialization.New[link](), serialLink+strings.Repeat("sq\x00~\x00\x00", depth)+"p", "100 levels")
		codectest.RefusesPayload(t, marshalling.New[link](), riverLink+strings.Repeat("\x04\x3b\xff", depth)+"\x01", "100 levels")
	}
	codectest.RefusesPayload(t, serialization.New[any](), magic+"s"+strings.Repeat(described("a.L", 2), 1<<12), "superclasses")
	codectest.RefusesPayload(t, marshalling.New[any](), "\x04\x41"+strings.Repeat("\x0d", 1<<16), "dimensions")

	loop := &link{}
	loop.Next = loop
	codectest.RefusesValue(t, serialization.New[*link](), loop, "holds itself")
	codectest.RefusesValue(t, marshalling.New[*link](), loop, "holds itself")
}

func TestBadReferences(t *testing.T) {
	codectest.RefusesPayload(t, serialization.New[link](), serialLink+"q\x00~\x00\x02", "at next", "cycle")
	codectest.RefusesPayload(t, serialization.New[link](), serialLink+"q\x00~\x00\x09", "object number 9", "only 3")
	codectest.RefusesPayload(t, marshalling.New[link](), riverLink+"\x39\xff", "at next", "cycle")
	codectest.RefusesPayload(t, marshalling.New[link](), riverLink+"\x04\x3b\x00", "class number")
	codectest.RefusesPayload(t, serialization.New[any](), magic+"s"+described("a.L", 2)+"q\x00~\x00\x00", "its own superclass")
	codectest.RefusesPayload(t, marshalling.New[any](), "\x04\x7d\x39\xff", "100 levels") // a view of itself
}

func TestCopiesAreLimited(t *testing.T) {
	// Each list holds the one before it twice, so the last would hold 2^60.
	doubling := "\x04\x53\x3d\x5a" + "\x52\x5a" + strings.Repeat("\x53\x02\x5a\x39\xfe\x39\xfe", 60)
	const copies = "\x04\x55\x7f\xff\xff\xff\x7b\x01" // Collections.nCopies
	for _, payload := range []string{doubling, copies} {
		_, err := marshalling.New[any]().Decode([]byte(payload))
		codectest.WantError(t, err, "copies", "4 MiB")
	}
}

func TestLengthsAreNotTrusted(t *testing.T) {
	codectest.RefusesPayload(t, serialization.New[string](), magic+"|\x7f\xff\xff\xff\xff\xff\xff\xff", "beyond the 0 bytes")
	codectest.RefusesPayload(t, serialization.New[any](), magic+"u"+described("[J", 2)+"p\x7f\xff\xff\xff", "length of 2147483647")
	codectest.RefusesPayload(t, marshalling.New[any](), "\x04\x55\x7f\xff\xff\xff\x5a", "length of 2147483647")
	codectest.RefusesPayload(t, marshalling.New[any](), "\x04\x04\x09>\x01a\x00\x00\x00\x00\x00\x00\x00\x01\x7f\xff\xff\xff", "beyond the 0 bytes")
	codectest.RefusesPayload(t, marshalling.New[any](), "\x04\x54\x07\xd0\x5a"+strings.Repeat("\x04\x15\x07\x00\x00\x00\x01a", 2000), "more than 1000 classes")
}

func TestWhatOnlyJavaCanRead(t *testing.T) {
	codectest.RefusesPayload(t, serialization.New[link](), magic+"s"+described("a.L", 0x0c)+"px", "Externalizable")
	codectest.RefusesPayload(t, serialization.New[any](), magic+"s"+described("java.net.URL", 2)+"p", `"java.net.URL"`, "not supported")
	codectest.RefusesPayload(t, serialization.New[compat.ClassName](), magic+"v"+described("a\n", 0)+"p", `"a\n"`)
}

func TestWhatJavaWouldRefuse(t *testing.T) {
	codectest.RefusesValue(t, serialization.New[noUID](), noUID{}, "a.N", "JavaSerialVersionUID")
	codectest.WantError(t, serialization.New[notAtAll]().Validate(), "a.X", "Serializable")
	view := kryo.WithTag("unmodifiable") // Kryo leaves it to Java serialization
	codectest.RefusesValue(t, kryo.New[[]noUID](view), []noUID{{}}, "[0]", "JavaSerialVersionUID")
	codectest.RefusesValue(t, kryo.New[[]notAtAll](view), []notAtAll{{}}, "[0]", "Serializable")
	codectest.RefusesValue(t, marshalling.New[[]*string](marshalling.WithTag("treeset")), []*string{nil}, "cannot hold null")
}

// odd travels as a Long, and fails on an even one.
type odd struct{ n int64 }

var errEven = errors.New("even")

func (o odd) MarshalJava() (int64, error) { return o.n, (&odd{}).UnmarshalJava(o.n) }

func (o *odd) UnmarshalJava(n int64) error {
	if o.n = n; n%2 == 0 {
		return errEven
	}
	return nil
}

func TestErrorsOfAMarshalerAreWrapped(t *testing.T) {
	codec := marshalling.New[odd]()
	if _, err := codec.Encode(odd{2}); !errors.Is(err, errEven) {
		t.Errorf("Encode gave %v", err)
	}
	if _, err := codec.Decode([]byte("\x04\x4c\x00\x00\x00\x00\x00\x00\x00\x02")); !errors.Is(err, errEven) {
		t.Errorf("Decode gave %v", err)
	}
	codectest.Decodes(t, codec, "\x04\x01", odd{}) // null calls neither
}
