package objstream

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

// codec is what encoding and decoding know about one Go type in one format.
type codec struct {
	syntax  Format
	schema  *schema.Schema
	layouts sync.Map // *schema.Struct to *layout
	classes sync.Map // a description's text to its one *class
	named   func() map[string]*schema.Type
}

// New returns a codec for T in the format. Of the rules it takes Classes and Tag.
func New[T any](format Format, rules schema.Rules) *typed.Codec[T] {
	return typed.New[T](newFormat(format, rules))
}

func newFormat(format Format, rules schema.Rules) typed.Format {
	c := &codec{syntax: format}
	c.named = sync.OnceValue(c.namedTypes)
	rules.Format, rules.Check = compat.FormatSerialization, c.check
	if format == River {
		rules.Format = compat.FormatMarshalling
	}
	f := typed.Format{Family: rules.Format, Encode: c.encode, Decode: c.decode, Plain: format.plain}
	f.Tree = func(payload []byte) (any, error) {
		tree, _, err := format.plain(payload)
		return tree, err
	}
	f.Map = func(goType reflect.Type) (_ *schema.Schema, err error) {
		c.schema, err = schema.New(goType, rules)
		return c.schema, err
	}
	f.ForVersion = func(version int) typed.Format {
		earlier := rules
		earlier.Version = version
		return newFormat(format, earlier)
	}
	return f
}

func (c *codec) check(t *schema.Type) error {
	if err := schema.RequireClass(t); err != nil || t.Kind != schema.Object {
		return err
	}
	switch {
	case t.Struct.Record && c.syntax == River:
		return errors.New("JBoss Marshalling 2.0, which Redisson uses, can neither write nor read a record such as " + t.Class)
	case t.Struct.Chain[0].NotSerializable:
		return errNotSerializable(t.Class)
	}
	return nil
}

func errNotSerializable(class string) error {
	return fmt.Errorf("%s does not implement java.io.Serializable", class)
}

func (c *codec) decode(s *schema.Schema, payload []byte, dst reflect.Value) error {
	return read(c.syntax, payload, func(r *reader, v value) error {
		d := decoder{reader: r, codec: c}
		return d.value(s.Root, v, dst)
	})
}

func (c *codec) encode(s *schema.Schema, src reflect.Value) ([]byte, error) {
	return write(c.syntax, func(w *writer) error {
		e := encoder{writer: w, codec: c}
		return e.value(s.Root, src)
	})
}
