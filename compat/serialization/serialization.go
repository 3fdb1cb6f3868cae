// Package serialization is the counterpart of Redisson's SerializationCodec,
// which is Java's own ObjectOutputStream.
//
// It takes the same types as package kryo. "rdelay gen" writes the structs from
// a jar:
//
//	type Order struct {
//		OrderID  int64  // long orderId
//		ParentID *int64 // Long parentId
//		Customer string // String customer
//	}
//
//	func (Order) JavaClass() string           { return "com.shop.Order" }
//	func (Order) JavaSerialVersionUID() int64 { return 1 }
//
// The payload names its fields, so the struct needs only those that Go uses.
// Another class, type of field or serialVersionUID is an error. An object that
// appears twice decodes as two copies, and a cycle is an error.
//
// Java refuses an object with the wrong serialVersionUID, so a struct without
// that method can be decoded but not encoded. A record needs none.
//
// Decoding only fills the Go types that the program gave. It never loads or runs
// anything that a payload names.
//
// The class must be Serializable, and must not write a format of its own. A blank field
// describes the class itself, here and in package marshalling:
//
//	_ struct{} `java:",notserializable"` // a superclass that is not Serializable
//	_ struct{} `java:",writeobject"`     // its writeObject method only writes its fields
//
// The types and the other tag options are listed in docs/java-types.md.
package serialization

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objstream"
	"github.com/rdelay/rdelay/compat/internal/schema"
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

// Codec is a [compat.Codec] for SerializationCodec. It is safe for concurrent use.
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any](opts ...Option) *Codec[T] {
	var rules schema.Rules
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&rules)
		}
	}
	return (*Codec[T])(objstream.New[T](objstream.Serialization, rules))
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns a payload that Java reads as the same value. Equal values give
// equal bytes, and those are Java's own except where docs/codecs.md says not.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null gives the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }

// CheckFormat returns an error unless the codec reads a payload from Java, and would
// write its value so that Java reads the same. Opening a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string { return (*typed.Codec[T])(c).DescribeFormat() }

// CanonicalFunc returns nil unless a class has earlier versions. The function rewrites
// a payload in the current one, which is what a queue's Remove and Contains compare.
func (c *Codec[T]) CanonicalFunc() func(payload []byte) ([]byte, error) {
	return (*typed.Codec[T])(c).CanonicalFunc()
}
