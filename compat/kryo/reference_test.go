package kryo_test

import (
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/codectest"
	"github.com/rdelay/rdelay/compat/kryo"
)

// pair is the class a.P, whose two fields are declared as an A and a B.
type pair[A, B any] struct {
	A A
	B B
}

func (pair[A, B]) JavaClass() string { return "a.P" }
func (pair[A, B]) JavaFields() []string {
	return []string{codectest.Declared[A]() + " a", codectest.Declared[B]() + " b"}
}

var (
	references = kryo.WithReferences()
	paired     = named(0, "a.P") + "\x01"
	// The object number 1 is a List<String> of "ab", and then comes a reference to it.
	listTwice = paired + named(1, "java.util.ArrayList") + "\x01\x02\x01a\xe2" + "\x01\x01\x03"
)

func TestAnObjectThatAppearsTwiceIsCopied(t *testing.T) {
	got, err := kryo.New[pair[[]string, []string]](references).Decode([]byte(listTwice))
	if err != nil || len(got.B) != 1 || got.B[0] != "ab" || &got.A[0] == &got.B[0] {
		t.Errorf("decoded %v, %v; want two slices of their own", got, err)
	}
	type names []string
	codectest.Decodes(t, kryo.New[pair[[]string, names]](references), listTwice, pair[[]string, names]{[]string{"ab"}, names{"ab"}})
	codectest.Decodes(t, kryo.New[pair[[]string, any]](references), listTwice, pair[[]string, any]{[]string{"ab"}, []string{"ab"}})
	codectest.RefusesPayload(t, kryo.New[pair[[]string, []any]](references), listTwice, "at b", "[]string and as []interface {}")
}

func TestAnEmbeddedStreamIsCopied(t *testing.T) {
	one, err := kryo.New[[]string](references, kryo.WithTag("unmodifiable")).Encode([]string{"x"})
	if err != nil {
		t.Fatal(err)
	}
	inner := "\x01\x02" + string(one[2:]) // its class is the third
	payload := paired + named(1, "a.H") + "\x01" + inner + "\x01\x01\x03"
	want := holder[[]string]{[]string{"x"}}
	codectest.Decodes(t, kryo.New[pair[holder[[]string], *holder[[]string]]](references), payload, pair[holder[[]string], *holder[[]string]]{want, &want})
}

func TestBadReferences(t *testing.T) {
	strs := kryo.New[pair[string, string]](references)
	codectest.RefusesPayload(t, strs, paired+"\x01a\xe2\x09", "at b", "object number 7", "only 2")
	codectest.RefusesPayload(t, strs, paired+"\x02\x00", "at a", "cycle")
	codectest.RefusesPayload(t, kryo.New[pair[string, []byte]](references), paired+"\x01a\xe2\x03", "refers to a java.lang.String", "[B")
	codectest.RefusesPayload(t, kryo.New[string](references), "\x03\x00", "found null")
}

func TestCopiesAreLimited(t *testing.T) {
	// Each list holds the one before it twice, so the last would hold 2^60.
	const levels = 60
	payload := []byte(list + "\x01" + string([]byte{0x80 | (levels + 2)}) + "\x01\x00\x00" + "\x01\x01")
	for level := range byte(levels) {
		payload = append(payload, 1, 0x83, 1, 0, 0, 3+level, 3+level)
	}
	_, err := kryo.New[any](references).Decode(payload)
	codectest.WantError(t, err, "copies", "4 MiB")
}

// These bytes are also those of ordinary strings, which must never be refused.
func TestOddStringsDecodeButAreReported(t *testing.T) {
	text := kryo.New[string]()
	const withReferences = "\x03\x01order-4\xb2"
	codectest.Decodes(t, text, withReferences, "\x01order-42")
	codectest.WantError(t, text.CheckFormat([]byte(withReferences)), "WithReferences")
	codectest.Decodes(t, kryo.New[string](references), withReferences, "order-42")

	class := held + named(1, "demo.User")
	codectest.Decodes(t, kryo.New[holder[string]](), class, holder[string]{"\x01\x01demo.User"})
	codectest.WantError(t, kryo.New[holder[string]]().CheckFormat([]byte(class)), `Class "demo.User"`, "compat.ClassName")
	codectest.Decodes(t, kryo.New[holder[compat.ClassName]](), class, holder[compat.ClassName]{"demo.User"})
	codectest.RefusesPayload(t, kryo.New[holder[string]](), held+named(1, "com.example.shop.orders.model.User"), "compat.ClassName")

	for _, payload := range []string{"\x03order-4\xb2", "\x03\x82\x01", "\x00"} {
		if err := text.CheckFormat([]byte(payload)); err != nil {
			t.Errorf("%q is reported: %v", payload, err)
		}
	}
}

func TestAFieldThatAStringHidesIsReported(t *testing.T) {
	// Java's class has an int of 2 before the string.
	codectest.WantError(t, kryo.New[holder[string]]().CheckFormat([]byte(held+"\x04boo\xeb")), "a field that the struct lacks", "--previous")
	if err := kryo.New[holder[string]]().CheckFormat([]byte(held + "\nboo\xeb")); err != nil {
		t.Errorf("a string that starts with a line break is reported: %v", err)
	}
}

func TestBadClasses(t *testing.T) {
	codec := kryo.New[holder[compat.ClassName]]()
	codectest.RefusesPayload(t, codec, held+named(1, "a b\n"), `"a b\n"`, "not the name")
	codectest.RefusesValue(t, codec, holder[compat.ClassName]{"a/B"}, `"a/B"`)
	codectest.RefusesValue(t, codec, holder[compat.ClassName]{"void"}, "void")

	names := make([]compat.ClassName, 1000)
	for i := range names {
		names[i] = compat.ClassName(strings.Repeat("a", i+1))
	}
	codectest.RefusesValue(t, kryo.New[[]compat.ClassName](), names, "at most 1000 classes")
}
