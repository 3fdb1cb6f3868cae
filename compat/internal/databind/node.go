// Package databind converts between Go values and the tree that Jackson's
// ObjectMapper writes for their Java counterparts. JSON and MessagePack are two
// spellings of that tree.
package databind

import (
	"math"
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// MaxNodeDepth is how deep a parser must let arrays and objects nest. A class
// wrapper can double each level of a value, and a time can add two more.
const MaxNodeDepth = 2*schema.MaxDepth + 2

// Kind is the sort of a Node.
type Kind uint8

// The kinds, with the field that holds the value.
const (
	Null   Kind = iota
	Bool        // Int, 0 or 1
	Int         // Int
	Float       // Float()
	Double      // Float()
	Number      // Text, in JSON's syntax
	String      // Text
	Binary      // Text
	Array       // Items
	Object      // Items: a String and a value for each property
	End         // no value, but a Lexer's token for a closing bracket
)

var kindNames = [...]string{
	Null: "null", Bool: "a boolean", Int: "a number", Float: "a number", Double: "a number", Number: "a number",
	String: "a string", Binary: "binary data", Array: "an array", Object: "an object",
}

// Node is one value of the tree.
//
// Only the encoder builds Items. In a document that is being decoded, an Array
// or an Object has their number in Int, and the payload from the first on in Text.
type Node struct {
	Kind  Kind
	class int32 // in a document: 1 + the number of the property that named the class
	Int   int64
	Text  string
	Items []Node
}

// BoolNode returns a Bool.
func BoolNode(b bool) Node {
	if b {
		return Node{Kind: Bool, Int: 1}
	}
	return Node{Kind: Bool}
}

// FloatNode returns a Float or a Double.
func FloatNode(kind Kind, f float64) Node {
	return Node{Kind: kind, Int: int64(math.Float64bits(schema.CanonicalFloat(f)))}
}

// StringNode returns a String.
func StringNode(s string) Node { return Node{Kind: String, Text: s} }

// Float returns the value of a Float or a Double.
func (n Node) Float() float64 { return math.Float64frombits(uint64(n.Int)) }

// AppendNumber appends a number as Java prints it.
func (n Node) AppendNumber(dst []byte) []byte {
	switch n.Kind {
	case Int:
		return strconv.AppendInt(dst, n.Int, 10)
	case Float:
		return javatext.AppendFloat(dst, n.Float(), 32)
	case Double:
		return javatext.AppendFloat(dst, n.Float(), 64)
	default:
		return append(dst, n.Text...)
	}
}

// IsFinite is false only for a NaN or an infinity.
func (n Node) IsFinite() bool {
	return n.Kind != Float && n.Kind != Double || !math.IsNaN(n.Float()) && !math.IsInf(n.Float(), 0)
}

func (n Node) isNumber() bool { return n.Kind >= Int && n.Kind <= Number }

// text returns a string's or a number's text.
func (n Node) text() string {
	if n.Kind >= Number {
		return n.Text
	}
	return string(n.AppendNumber(nil))
}
