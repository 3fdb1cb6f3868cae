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
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/compat/internal/typed"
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
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any](opts ...Option) *Codec[T] {
	rules := schema.Rules{Format: compat.FormatKryo, Check: schema.RequireClass}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&rules)
		}
	}
	mapType := func(goType reflect.Type) (*schema.Schema, error) { return schema.New(goType, rules) }
	format := typed.Format{Name: "kryo", Own: []sniff.Format{sniff.Kryo}, Map: mapType, Encode: encode, Decode: decode}
	return (*Codec[T])(typed.New[T](format))
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null gives the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }
