// Package kryo is the counterpart of Redisson's Kryo5Codec with its default
// settings. A Java program that sets no codec has used it since Redisson 3.19.
//
// A struct names its class and mirrors all of that class's fields, inherited
// ones included, except those that are static or transient:
//
//	type Order struct {
//		OrderID int64     // long orderId
//		Coupon  *string   // String coupon, which may be null
//		Due     time.Time `java:"dueAt,instant"` // Instant dueAt
//	}
//
//	func (Order) JavaClass() string { return "com.shop.Order" }
//
// Kryo writes fields in the order of their names, but not the names. Decoding
// fails wherever the bytes contradict the struct, yet a wrong name can swap two
// fields of one type unnoticed. So check each struct once against a payload
// from Java, as the example named Captured does.
//
// The types and tag options are listed in docs/codecs.md.
package kryo

import (
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// Option configures a [Codec].
type Option struct{ apply func(*schema.Rules) }

// WithClasses lists the structs and enums that an interface can decode into,
// whether that is T or a field. Pass a zero value of each: Order{} decodes as
// an Order and &Order{} as an *Order.
func WithClasses(classes ...compat.Class) Option {
	return Option{func(r *schema.Rules) { r.Classes = append(r.Classes, classes...) }}
}

// WithTag gives T itself the options that a field has in its java tag, such as
// "instant" for a time.Time or "set" for a slice.
func WithTag(options string) Option {
	return Option{func(r *schema.Rules) { r.Tag = options }}
}

// Codec is a [compat.Codec] for Kryo5Codec. It is safe for concurrent use.
type Codec[T any] struct {
	schema *schema.Schema
	err    error
}

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any](opts ...Option) *Codec[T] {
	rules := schema.Rules{Check: schema.RequireClass}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&rules)
		}
	}
	s, err := schema.New(reflect.TypeFor[T](), rules)
	return &Codec[T]{schema: s, err: err}
}

// Validate reports whether the codec can carry T, and names the field if it
// cannot. Opening a queue calls it.
func (c *Codec[T]) Validate() error {
	switch {
	case c != nil && c.err != nil:
		return fmt.Errorf("kryo: cannot carry %v: %w", reflect.TypeFor[T](), c.err)
	case c == nil || c.schema == nil:
		return fmt.Errorf("kryo: %w", schema.ErrZeroCodec)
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
		return nil, fmt.Errorf("kryo: encode %v: %w", reflect.TypeFor[T](), err)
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
		err = fmt.Errorf("kryo: decode %v: %w", reflect.TypeFor[T](), err)
		return zero, sniff.Hint(err, payload, sniff.Kryo)
	}
	return value, nil
}
