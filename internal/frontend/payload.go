package frontend

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
)

var bareDecoder = sync.OnceValue(func() compat.Decoder { return jar.NewDecoder(nil) })

// Payload is a payload as listings have it.
type Payload struct {
	Codec       string          `json:"codec"`
	Class       string          `json:"class,omitempty"`
	Text        *string         `json:"text,omitempty"`  // if it is text, JSON or a string of a known codec
	Value       json.RawMessage `json:"value,omitempty"` // if it can be decoded
	Strings     []string        `json:"strings,omitempty"`
	DecodeError string          `json:"decode_error,omitempty"`
	Base64      []byte          `json:"payload_base64"`
}

// Describe decodes a payload. A nil decoder is one with no classpath.
func Describe(decoder compat.Decoder, payload []byte) Payload {
	decoded, err := cmp.Or(decoder, bareDecoder()).Decode(payload)
	described := Payload{
		Codec: decoded.Codec, Class: decoded.Class, Text: decoded.Text, Strings: decoded.Strings, Base64: append([]byte{}, payload...),
	}
	if err == nil {
		var value string
		if value, err = JSON(decoded.Value); err == nil {
			described.Value = []byte(value)
		}
	}
	if err != nil {
		described.DecodeError = err.Error()
	}
	return described
}

// String returns the payload on one line, in full and safe for a terminal.
func (p Payload) String() string {
	switch {
	case p.Text != nil:
		return Printable(*p.Text)
	case p.Value != nil:
		return p.withClass(string(p.Value))
	case p.Class != "":
		words := []string{Printable(p.Class)}
		for _, text := range p.Strings {
			words = append(words, strconv.QuoteToGraphic(text))
		}
		return strings.Join(words, " ")
	default:
		return strconv.QuoteToASCII(string(p.Base64))
	}
}

// withClass names an object's class last, so that a cell that is cut still shows fields.
func (p Payload) withClass(value string) string {
	fields, isObject := strings.CutSuffix(value, "}")
	if !isObject || p.Class == "" || strings.HasPrefix(p.Class, "java.") {
		return value
	}
	if fields != "{" {
		fields += ","
	}
	class, _ := JSON(p.Class) // a string cannot fail
	return fields + `"@class":` + class + "}"
}
