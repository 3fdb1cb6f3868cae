// Package marshalling is the counterpart of Redisson's MarshallingCodec, which
// writes JBoss Marshalling's River format and was the default from Redisson
// 3.13 to 3.18.
//
// It carries four classes:
//
//	string  String
//	int64   Long
//	int32   Integer
//	[]byte  byte[]
//
// A pointer to one of these can also be null, and an any can be each of them.
// Objects are not supported. To share them, have Java offer JSON text and read
// it with [compat.InString], or give the Java queue another codec.
package marshalling

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

var errUnsupported = errors.New("only String, Long, Integer and byte[] are supported; " +
	"have Java offer JSON text and read it with compat.InString, or give the Java queue another codec, such as Kryo5Codec")

// Codec is a [compat.Codec] for MarshallingCodec. It is safe for concurrent use.
type Codec[T any] struct {
	schema *schema.Schema
	err    error
}

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any]() *Codec[T] {
	goType := reflect.TypeFor[T]()
	if goType.Kind() == reflect.Struct || goType.Kind() == reflect.Pointer && goType.Elem().Kind() == reflect.Struct {
		return &Codec[T]{err: errUnsupported} // whatever else is wrong with its fields
	}
	s, err := schema.New(goType, schema.Rules{Check: func(t *schema.Type) error {
		switch t.Kind {
		case schema.String, schema.Long, schema.Int, schema.Bytes, schema.Interface:
			return nil
		default:
			return errUnsupported
		}
	}})
	return &Codec[T]{schema: s, err: err}
}

// Validate reports whether the codec can carry T. Opening a queue calls it.
func (c *Codec[T]) Validate() error {
	switch {
	case c != nil && c.err != nil:
		return fmt.Errorf("marshalling: cannot carry %v: %w", reflect.TypeFor[T](), c.err)
	case c == nil || c.schema == nil:
		return fmt.Errorf("marshalling: %w", schema.ErrZeroCodec)
	}
	return nil
}

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	payload, err := encode(c.schema, reflect.ValueOf(&value).Elem())
	if err != nil {
		return nil, fmt.Errorf("marshalling: encode %v: %w", reflect.TypeFor[T](), err)
	}
	return payload, nil
}

// Decode reads one whole payload. Java's null gives the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) {
	var value, zero T
	if err := c.Validate(); err != nil {
		return zero, err
	}
	if err := decode(c.schema, payload, reflect.ValueOf(&value).Elem()); err != nil {
		err = fmt.Errorf("marshalling: decode %v: %w", reflect.TypeFor[T](), err)
		return zero, sniff.Hint(err, payload, sniff.Marshalling)
	}
	return value, nil
}
