package frontend

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/expression"
)

const (
	maxMatchedFields = 3
	maxMatchedValue  = 60 // characters
	// excerptLead is how many bytes an excerpt keeps before what was sought.
	excerptLead = 24
)

// Matcher finds the fields for which a search picked a payload, since a line has room
// for only a few. The zero value finds none.
type Matcher struct {
	Text string // that the payload contains

	paths [][]string // that the expression names
}

// NewMatcher takes a valid selector.
func NewMatcher(s admin.Selector) Matcher {
	m := Matcher{Text: s.Contains}
	if s.Where != "" {
		if where, err := expression.Compile(s.Where, time.UTC); err == nil {
			m.paths = where.Paths()
		}
	}
	return m
}

// MatchedField is a field as a line shows it.
type MatchedField struct {
	Path  string // as in items[2].sku
	Value string // JSON, which may be cut at both ends
}

func (f MatchedField) String() string { return Printable(f.Path) + ": " + f.Value }

// Fields returns the first field of a decoded value that has the text, and then those that
// the expression names.
func (m Matcher) Fields(value any) (fields []MatchedField) {
	add := func(path string, value any) {
		if path == "" || len(fields) == maxMatchedFields || slices.ContainsFunc(fields, func(f MatchedField) bool { return f.Path == path }) {
			return
		}
		if text, ok := value.(string); ok {
			value = Shorten(Excerpt(text, m.Text), maxMatchedValue)
		}
		text, _ := JSON(value) // a decoded value cannot fail
		fields = append(fields, MatchedField{path, Shorten(text, maxMatchedValue+3)})
	}
	if m.Text != "" {
		// Only text payloads match by a part of a number or by a field's name, so those come second.
		_ = firstField("", "", value, m.holds, add) || firstField("", "", value, m.spells, add)
	}
	for _, path := range m.paths {
		if found, ok := valueAt(value, path); ok {
			add(strings.ReplaceAll(strings.Join(path, "."), "."+expression.AnyElement, expression.AnyElement), found)
		}
	}
	return fields
}

func (m Matcher) holds(_ string, value any) bool {
	switch value := value.(type) {
	case map[string]any, []any, bool, nil:
		return false
	case string:
		return strings.Contains(value, m.Text)
	}
	number, _ := strconv.ParseFloat(fmt.Sprint(value), 64)
	sought, err := strconv.ParseFloat(m.Text, 64)
	// Neighbouring IDs of 64 bits are one float.
	return err == nil && number == sought && (max(number, -number) < 1<<53 || fmt.Sprint(value) == m.Text)
}

func (m Matcher) spells(name string, value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return strings.Contains(name, m.Text)
	}
	return strings.Contains(name, m.Text) || strings.Contains(fmt.Sprint(value), m.Text)
}

func firstField(path, name string, value any, matches func(name string, value any) bool, use func(path string, value any)) bool {
	if matches(name, value) {
		use(strings.TrimPrefix(path, "."), value)
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Sorted(maps.Keys(value)), func(key string) bool { return firstField(path+"."+key, key, value[key], matches, use) })
	case []any:
		for i, element := range value {
			if firstField(path+"["+strconv.Itoa(i)+"]", "", element, matches, use) {
				return true
			}
		}
	}
	return false
}

// valueAt gives a list for a path that goes through one.
func valueAt(value any, path []string) (any, bool) {
	if len(path) == 0 {
		return value, true
	}
	if list, ok := value.([]any); ok && path[0] == expression.AnyElement {
		var found []any
		for _, element := range list {
			if inner, ok := valueAt(element, path[1:]); ok {
				found = append(found, inner)
			}
		}
		return found, found != nil
	}
	object, _ := value.(map[string]any)
	if inner, ok := object[path[0]]; ok {
		return valueAt(inner, path[1:])
	}
	return nil, false
}

// Excerpt drops the start of a text if what was sought comes much later.
func Excerpt(text, sought string) string {
	start := strings.Index(text, sought) - excerptLead
	if start < excerptLead/2 {
		return text
	}
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	return "…" + text[start:]
}
