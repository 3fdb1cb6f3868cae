package databind

import (
	"errors"
	"reflect"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func stringNode(s string) (Node, error) {
	if !utf8.ValidString(s) {
		return Node{}, javatext.ErrNotUTF8
	}
	return StringNode(s), nil
}

func constantNode(c schema.Constant) Node {
	if c.Numeric {
		return Node{Kind: Number, Text: c.JSON}
	}
	return StringNode(c.JSON)
}

func (e *encoder) decimal(text string) (Node, error) {
	d, err := javatext.ParseDecimal(text)
	if err != nil {
		return Node{}, err
	}
	if e.Jackson3 {
		text = d.String()
	} else {
		text = d.Plain()
	}
	if len(text) > javatext.MaxDigits { // also the longest number that Jackson reads
		return Node{}, javatext.ErrDecimalSize
	}
	return Node{Kind: Number, Text: text}, nil
}

func (e *encoder) bigInteger(v reflect.Value) (Node, error) {
	n, err := schema.BigInt(v)
	if err != nil {
		return Node{}, err
	}
	if e.MessagePack && !n.IsInt64() && !n.IsUint64() {
		return Node{}, errors.New("a BigInteger in MessagePack is limited to 64 bits")
	}
	return Node{Kind: Number, Text: n.String()}, nil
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

func (e *encoder) enumSet(t *schema.Type, v reflect.Value) (Node, error) {
	ordinals, err := e.schema.EnumSetOrdinals(t, v)
	n := Node{Kind: Array, Items: make([]Node, len(ordinals))}
	for i, ordinal := range ordinals {
		n.Items[i] = constantNode(t.Elem.Constants[ordinal]) // the set names their class
	}
	return n, err
}
