// Package search finds text and numbers in payloads, and the strings in a Kryo
// payload whose classes are not known.
package search

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/plain"
)

// Term is what to search for. It is safe for concurrent use.
type Term struct {
	text   string
	bytes  []byte
	number any // an int64 or a float64, if the text spells one

	kryo     [][]byte // how Kryo can write it
	embedded [][]byte // and Java serialization, to which Kryo leaves some collections
}

// New prepares a search.
func New(text string) *Term {
	t := &Term{text: text, bytes: []byte(text)}
	t.spellText()
	if text != "" && text == strings.TrimSpace(text) && strings.ContainsAny(text[:1], "-0123456789") && json.Valid(t.bytes) {
		t.number = plain.Number(text)
		t.spellNumber()
	}
	return t
}

// IsNumber reports whether the term can also match a number.
func (t *Term) IsNumber() bool { return t.number != nil }

// InBytes reports whether data has the text, byte for byte.
func (t *Term) InBytes(data []byte) bool { return bytes.Contains(data, t.bytes) }

// InValue reports whether a plain value has a string or a map's key that contains
// the text, or a number that equals it. The names of fields do not count.
func (t *Term) InValue(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.Contains(value, t.text)
	case int64:
		return t.number == value || t.number == float64(value)
	case float64:
		n, isInteger := t.number.(int64)
		return t.number == value || isInteger && float64(n) == value
	case []any:
		return slices.ContainsFunc(value, t.InValue)
	case map[string]any:
		_, isObject := value[plain.ClassKey]
		for key, inner := range value {
			if !isObject && strings.Contains(key, t.text) || t.InValue(inner) {
				return true
			}
		}
	}
	return false
}
