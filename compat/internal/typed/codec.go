// Package typed is the generic layer that the codecs for Java objects share. It
// turns a T into a reflect.Value, and gives errors their context.
package typed

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/internal/format"
)

// Format is the part of a codec that does not depend on its type.
type Format struct {
	Family compat.Format // whose name starts each error
	Map    func(reflect.Type) (*schema.Schema, error)
	Encode func(*schema.Schema, reflect.Value) ([]byte, error)
	Decode func(*schema.Schema, []byte, reflect.Value) error
	// Doubt, if not nil, finds signs that a payload of this format was written
	// with other settings or classes than the codec has. The value is scratch.
	Doubt func(*schema.Schema, []byte, reflect.Value) error
	// Plain, if not nil, decodes a payload with no schema, as package plain has it.
	Plain func([]byte) (value any, class string, err error)
	// Tree reads a payload for package proof. Kryo has none: its payloads mean nothing
	// without a schema, and its decoder refuses any spelling that it would not write.
	Tree func([]byte) (any, error)
	// Describe, if not nil, adds the settings and layouts that shape a schema's payloads.
	Describe func(*schema.Schema, *format.Description)
	// ForVersion returns the format for an earlier version of the classes. It is nil if
	// the format's schemas have none.
	ForVersion func(version int) Format
	// Try, if not nil, is Decode without the search for advice, which takes time.
	Try func(*schema.Schema, []byte, reflect.Value) error
}

// own returns the formats of the payloads that need no hint about another codec.
func (f Format) own() []sniff.Format {
	if f.Family == compat.FormatJackson {
		return []sniff.Format{sniff.Jackson, sniff.JSON}
	}
	return []sniff.Format{sniff.Format(f.Family)}
}

// Codec carries a T in a Format. Each public codec is defined as one, and a nil
// or zero one fails rather than panics.
type Codec[T any] struct {
	format   Format
	schema   *schema.Schema
	versions *versions // nil unless a class has changed
	err      error
}

// New maps T. If that fails, each method says why.
func New[T any](format Format) *Codec[T] {
	s, err := format.Map(reflect.TypeFor[T]())
	var vs *versions
	if err == nil {
		vs, err = newVersions(reflect.TypeFor[T](), version{format, s})
	}
	if err != nil {
		return &Codec[T]{err: fmt.Errorf("%s: cannot carry %v: %w", format.Family, reflect.TypeFor[T](), err)}
	}
	return &Codec[T]{format: format, schema: s, versions: vs}
}

// Validate reports whether the codec can carry T.
func (c *Codec[T]) Validate() error {
	if c == nil || c.schema == nil && c.err == nil {
		return errors.New("compat: the codec was not made by New")
	}
	return c.err
}

// Encode returns the payload for a value.
func (c *Codec[T]) Encode(value T) ([]byte, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	payload, err := c.encode(reflect.ValueOf(&value).Elem())
	if err != nil {
		return nil, fmt.Errorf("%s: encode %v: %w", c.format.Family, reflect.TypeFor[T](), err)
	}
	return payload, nil
}

func (c *Codec[T]) encode(value reflect.Value) ([]byte, error) {
	if c.versions != nil {
		return c.versions.encode(value)
	}
	return c.format.Encode(c.schema, value)
}

// Decode returns the value in a payload, and never a part of one.
func (c *Codec[T]) Decode(payload []byte) (T, error) {
	value, _, err := c.decode(payload)
	return value, err
}

// decode also returns the version of the classes that the payload has.
func (c *Codec[T]) decode(payload []byte) (_ T, version int, err error) {
	var value, zero T
	if err := c.Validate(); err != nil {
		return zero, 0, err
	}
	if dst := reflect.ValueOf(&value).Elem(); c.versions != nil {
		version, err = c.versions.decode(payload, dst)
	} else {
		err = c.format.Decode(c.schema, payload, dst)
	}
	if err != nil {
		err = fmt.Errorf("%s: decode %v: %w", c.format.Family, reflect.TypeFor[T](), err)
		return zero, 0, sniff.Hint(err, payload, c.format.own()...)
	}
	return value, version, nil
}
