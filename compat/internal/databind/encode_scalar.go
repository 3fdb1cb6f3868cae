package databind

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func stringNode(s string) (Node, error) {
	if !utf8.ValidString(s) {
		return Node{}, javatext.ErrNotUTF8
	}
	return StringNode(s), nil
}

func (e *encoder) long(t *schema.Type, n int64) Node {
	if e.asString || t.Primitive && e.Strings&objectmapper.PrimitiveLong != 0 || !t.Primitive && e.Strings&objectmapper.Long != 0 {
		return StringNode(strconv.FormatInt(n, 10))
	}
	return Node{Kind: Int, Int: n}
}

// number writes a number of a class that the mapper may have as a string.
func (e *encoder) number(class objectmapper.Numbers, text string) Node {
	if e.asString || e.Strings&class != 0 {
		return StringNode(text)
	}
	return Node{Kind: Number, Text: text}
}

func (e *encoder) decimal(text string) (Node, error) {
	d, err := javatext.ParseDecimal(text)
	if err != nil {
		return Node{}, err
	}
	if e.UsesGetters() || e.Strings&objectmapper.BigDecimal != 0 { // only Redisson asks for plain numbers
		text = d.String()
	} else {
		text = d.Plain()
	}
	if len(text) > javatext.MaxDigits { // also the longest number that Jackson reads
		return Node{}, javatext.ErrDecimalSize
	}
	return e.number(objectmapper.BigDecimal, text), nil
}

func (e *encoder) bigInteger(v reflect.Value) (Node, error) {
	n, err := schema.BigInt(v)
	if err != nil {
		return Node{}, err
	}
	if e.MessagePack && !n.IsInt64() && !n.IsUint64() {
		return Node{}, errors.New("a BigInteger in MessagePack is limited to 64 bits")
	}
	return e.number(objectmapper.BigInteger, n.String()), nil
}

// chars writes a char[].
func (e *encoder) chars(t *schema.Type, v reflect.Value) (Node, error) {
	units := make([]uint16, v.Len())
	for i := range units {
		char, elem, err := e.schema.Resolve(t.Elem, v.Index(i))
		if err != nil {
			return Node{}, schema.InElement(i, err)
		}
		if char != nil {
			units[i] = uint16(elem.Uint())
		}
	}
	text := utf16.Decode(units)
	if !slices.Equal(utf16.Encode(text), units) {
		return Node{}, errors.New("a char[] holds half of a surrogate pair")
	}
	return StringNode(string(text)), nil
}
