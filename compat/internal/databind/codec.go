package databind

import (
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// Syntax is a spelling of the tree.
type Syntax struct {
	Name    string         // starts each error
	Formats []sniff.Format // the payloads that need no hint about another codec
	Print   func(Node) ([]byte, error)
	Parse   func([]byte) (Node, error)
}

// Codec is the whole of a codec but its options and its syntax.
type Codec[T any] struct {
	mapper Mapper
	syntax Syntax
	schema *schema.Schema
	err    error
}

// New maps T. If optionErr is not nil, it is what Validate reports.
func New[T any](mapper Mapper, syntax Syntax, optionErr error) *Codec[T] {
	c := &Codec[T]{mapper: mapper, syntax: syntax, err: optionErr}
	if c.err != nil {
		return c
	}
	rules := schema.Rules{Properties: true, Classes: mapper.Classes, Tag: mapper.Tag, Check: c.mapper.check}
	if c.schema, c.err = schema.New(reflect.TypeFor[T](), rules); c.err == nil {
		c.err = mapper.checkRoot(c.schema)
	}
	return c
}

// Validate reports whether the codec can carry T.
func (c *Codec[T]) Validate() error {
	switch {
	case c.err != nil:
		return fmt.Errorf("%s: cannot carry %v: %w", c.syntax.Name, reflect.TypeFor[T](), c.err)
	case c.schema == nil:
		return schema.ErrZeroCodec
	}
	return nil
}

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	e := encoder{Mapper: &c.mapper, schema: c.schema}
	var payload []byte
	tree, err := e.root(reflect.ValueOf(&value).Elem())
	if err == nil {
		payload, err = c.syntax.Print(tree)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: encode %v: %w", c.syntax.Name, reflect.TypeFor[T](), err)
	}
	return payload, nil
}

// Decode reads one whole payload.
func (c *Codec[T]) Decode(payload []byte) (T, error) {
	var value, zero T
	if err := c.Validate(); err != nil {
		return zero, err
	}
	tree, err := c.syntax.Parse(payload)
	if err == nil {
		d := decoder{Mapper: &c.mapper, schema: c.schema}
		err = d.value(c.schema.Root, false, tree, reflect.ValueOf(&value).Elem())
	}
	if err != nil {
		err = fmt.Errorf("%s: decode %v: %w", c.syntax.Name, reflect.TypeFor[T](), err)
		return zero, sniff.Hint(err, payload, c.syntax.Formats...)
	}
	return value, nil
}
