// Package search finds text and numbers in payloads, and the strings in a Kryo
// payload whose classes are not known.
package search

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/plain"
)

// distinctiveSize is the size of text that no other values spell by chance, in bytes.
const distinctiveSize = 8

// hiddenText matches what may be part of an enum's name, a time or a UUID.
var hiddenText = regexp.MustCompile(`^([\pL\pN_$]+|[\da-fA-FTZ:.+-]+)$`)

// Term is what to search for. It is safe for concurrent use.
type Term struct {
	// Distinctive says that bytes which spell the term are a sure match.
	Distinctive bool
	// MayHide says that a Kryo object can hold the term without bytes that spell it.
	MayHide bool

	text   string
	bytes  []byte
	number *big.Rat // if the text spells one
	float  float64  // the nearest to it

	kryo     [][]byte // how Kryo can write it
	embedded [][]byte // and Java serialization, to which Kryo leaves some collections
}

// New prepares a search.
func New(text string) *Term {
	t := &Term{text: text, bytes: []byte(text)}
	t.spellText()
	if t.number = exactly(text); t.IsNumber() {
		t.float, _ = t.number.Float64()
		t.spellNumber()
	} else {
		t.Distinctive = len(text) >= distinctiveSize
		t.MayHide = hiddenText.MatchString(text) && uuid.Validate(text) != nil
	}
	return t
}

// exactly returns nil for text that is no number, or too large a one to work on.
func exactly(text string) *big.Rat {
	if _, err := javatext.CanonicalDecimal(text); err != nil || !plain.IsNumber(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// IsNumber reports whether the term can also match a number.
func (t *Term) IsNumber() bool { return t.number != nil }

// InBytes reports whether data has the text, byte for byte.
func (t *Term) InBytes(data []byte) bool { return bytes.Contains(data, t.bytes) }

// InValue reports whether a plain value has a string or a map's key that contains
// the text, or a number that equals it. The names of fields do not count.
func (t *Term) InValue(value any) bool {
	return anyScalar(value, func(scalar any) bool {
		var float float64
		switch scalar := scalar.(type) {
		case string:
			return strings.Contains(scalar, t.text)
		case int64:
			float = float64(scalar)
		case float64:
			float = scalar
		case json.Number:
			float, _ = scalar.Float64()
		default:
			return false
		}
		if !t.IsNumber() || float != t.float { // far cheaper than comparing all the digits
			return false
		}
		number := exactly(fmt.Sprint(scalar))
		return number != nil && number.Cmp(t.number) == 0
	})
}

// InByteArray reports whether a plain value has a byte[], in base64, that contains the text.
func (t *Term) InByteArray(value any) bool {
	return anyScalar(value, func(scalar any) bool {
		text, _ := scalar.(string)
		data, err := base64.StdEncoding.DecodeString(text)
		return err == nil && t.InBytes(data)
	})
}

func anyScalar(value any, matches func(scalar any) bool) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return anyScalar(element, matches) })
	case map[string]any:
		_, isObject := value[plain.ClassKey]
		for key, inner := range value {
			if !isObject && matches(key) || anyScalar(inner, matches) {
				return true
			}
		}
		return false
	}
	return matches(value)
}
