package classfile

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestEveryPrefixOfAClassIsCutShort(t *testing.T) {
	for name, data := range shop.Classes() {
		te.Must(Parse(data))
		for end := range data {
			if _, err := Parse(data[:end]); !errors.Is(err, errTruncated) {
				t.Fatalf("%d bytes of %s: %v", end, name, err)
			}
		}
	}
}

func TestEnumConstants(t *testing.T) {
	c := te.Must(Parse(shop.Classes()["com/shop/Catalog$Priority.class"]))
	te.Equal(t, "constants", c.Constants, []Constant{
		{Name: "LOW", Class: "com.shop.Catalog$Priority", Values: map[string]any{"code": int64(10)}},
		{Name: "HIGH", Class: "com.shop.Catalog$Priority$1", Values: map[string]any{"code": int64(20)}},
	})
}

func u2s(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.BigEndian.AppendUint16(data, uint16(value))
	}
	return data
}

// assemble returns a class A with the given texts as its constants 3, 4 and so on.
// The rest starts at the count of fields.
func assemble(texts []string, rest ...[]byte) []byte {
	data := append(u2s(0xcafe, 0xbabe, 0, 61, len(texts)+3), tagUTF8, 0, 1, 'A', tagClass, 0, 1)
	for _, text := range texts {
		data = slices.Concat(data, []byte{tagUTF8}, u2s(len(text)), []byte(text))
	}
	return slices.Concat(data, u2s(0, 2, 0, 0), slices.Concat(rest...))
}

func TestASmallFileCannotDescribeAHugeClass(t *testing.T) {
	wide := "La<" + strings.Repeat("*", 60000) + ">;"
	data := assemble([]string{wide}, u2s(60000), slices.Repeat(u2s(0, 1, 3, 0), 60000), u2s(0, 0))
	te.Fails(t, te.ErrOf(Parse(data)), errTooLarge, "32 MiB")
}

func TestDeepAnnotationsAreRefused(t *testing.T) {
	value := append(slices.Repeat([]byte{'[', 0, 1}, 10000), 's', 0, 1)
	attribute := slices.Concat(u2s(1, 4, 1, 1), value)
	data := assemble([]string{"RuntimeVisibleAnnotations", "LA;"}, u2s(0, 0, 1, 3, 0, len(attribute)), attribute)
	if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), "an annotation is nested more than 64") {
		t.Errorf("got %v", err)
	}
}

func FuzzSignature(f *testing.F) {
	f.Add("Ljava/util/Map<TK;+[Ljava/util/List<*>;>.Entry<-La;>;")
	f.Add("<K::Ljava/lang/Comparable<TK;>;V:La;:Lb;>La<TV;>;Lb;")
	f.Fuzz(func(t *testing.T, text string) {
		var asField, asClass input
		if parsed := asField.fieldType(text); asField.err == nil && strings.Count(parsed.String(), "[]") > strings.Count(text, "[") {
			t.Errorf("%q gives %v, with more arrays", text, parsed)
		}
		c := &Class{Super: Named("a"), Interfaces: []*Type{Named("b")}}
		if asClass.classSignature(c, text); !c.Super.Is("a") || !c.Interfaces[0].Is("b") {
			t.Errorf("%q changes the supertypes to %v and %v", text, c.Super, c.Interfaces)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, data := range shop.Classes() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if err != nil {
			return
		}
		c.SerialVersionUID()
		header, err := new(Scanner).Header(data)
		if err != nil || header.Name != c.Name || c.Size > maxSize {
			t.Errorf("%q takes %d bytes, and its header gives %q and %v", c.Name, c.Size, header.Name, err)
		}
	})
}
