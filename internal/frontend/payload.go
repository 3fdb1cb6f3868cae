package frontend

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/fault"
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
	return describe(payload, decoded, err)
}

// Line returns a payload's codec, and the payload cut to a width. What a search matched
// comes first if it would be cut off.
func Line(decoder compat.Decoder, payload []byte, m Matcher, width int) (codec, line string) {
	limit := LineLimit
	limit.Value = max(limit.Value, len(payload)) // what Redis sends is in proportion to the wait
	decoded, err := limit.Decode(decoder, payload)
	if errors.Is(err, fault.ErrTooLarge) && decoded.Text == nil && decoded.Class == "" {
		return decoded.Codec, "(too large for a line; --json decodes it)"
	}
	line = describe(payload, decoded, err).String()
	if Shorten(line, width) != line {
		var fields []string
		for _, field := range m.Fields(decoded.Value) {
			fields = append(fields, field.String())
		}
		if fields != nil {
			line = strings.Join(fields, ", ") + " in " + line
		} else {
			line = Excerpt(line, m.Text)
		}
	}
	return decoded.Codec, Shorten(line, width)
}

// Limit bounds the work on a payload of which only the start is shown. Both sizes are
// without compression.
type Limit struct {
	Expanded int
	Value    int // of a structure, which takes many times its size in memory
}

// The limits for a line of a list, and for an item's own page.
var (
	LineLimit = Limit{Expanded: 256 << 10, Value: 64 << 10}
	PageLimit = Limit{Expanded: 16 << 20, Value: 1 << 20}
)

// Decode fails with [fault.ErrTooLarge] past the limit. Of a decoder that is not package
// jar's it can limit only the stored size.
func (l Limit) Decode(decoder compat.Decoder, payload []byte) (compat.Decoded, error) {
	type limited interface {
		DecodeUpTo(payload []byte, maxExpanded, maxValue int) (compat.Decoded, error)
	}
	if decoder, ok := decoder.(limited); ok {
		return decoder.DecodeUpTo(payload, l.Expanded, l.Value)
	}
	if len(payload) > l.Value {
		return compat.Decoded{Codec: compat.Detect(payload).String()}, fault.ErrTooLarge
	}
	return decoder.Decode(payload)
}

func describe(payload []byte, decoded compat.Decoded, err error) Payload {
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
