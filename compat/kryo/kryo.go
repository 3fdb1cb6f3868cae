// Package kryo is the counterpart of Redisson's Kryo5Codec. A Java program that
// sets no codec has used it since Redisson 3.19.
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
//	func (Order) JavaFields() []string {
//		return []string{"long orderId", "String coupon", "Instant dueAt"}
//	}
//
// Kryo writes neither the names nor the types of fields, so a wrong name, or an
// int64 for a Long, could give wrong values unnoticed. JavaFields has Java's own
// declarations, and the codec refuses a struct that differs from them. "rdelay gen"
// writes all of this from the jar.
//
// A sorted collection with a comparator is refused. Java's own Kryo cannot read back an
// EnumMap before Redisson 3.36, nor an unmodifiable view before 3.35.
//
// The types and tag options are listed in docs/java-types.md.
package kryo

import (
	"reflect"
	"strconv"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objstream"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/typed"
	queueformat "github.com/rdelay/rdelay/internal/format"
)

// Option configures a [Codec].
type Option struct{ apply func(*settings) }

type settings struct {
	schema.Rules
	references, uuidFields bool
}

// WithClasses lists the structs and enums that an interface can decode into,
// whether that is T or a field. Pass a zero value of each: Order{} decodes as
// an Order and &Order{} as an *Order.
func WithClasses(classes ...compat.Class) Option {
	return Option{func(s *settings) { s.Classes = append(s.Classes, classes...) }}
}

// WithTag gives T itself the options that a field has in its java tag, such as
// "instant" for a time.Time or "set" for a slice.
func WithTag(options string) Option {
	return Option{func(s *settings) { s.Tag = options }}
}

// WithReferences matches a Kryo5Codec that was made with useReferences. That
// changes the bytes of nearly every value, so both sides must agree on it.
//
// An object that appears twice in a payload decodes as two copies, and a cycle
// is an error.
func WithReferences() Option {
	return Option{func(s *settings) { s.references = true }}
}

// Codec is a [compat.Codec] for Kryo5Codec. It is safe for concurrent use.
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any](opts ...Option) *Codec[T] {
	s := settings{Rules: schema.Rules{Format: compat.FormatKryo, Check: schema.RequireClass}}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(&s)
		}
	}
	return (*Codec[T])(typed.New[T](s.forVersion(0)))
}

func (s settings) forVersion(version int) typed.Format {
	s.Version = version
	f := &format{references: s.references, uuidFields: s.uuidFields}
	mapType := func(goType reflect.Type) (*schema.Schema, error) {
		mapped, err := schema.New(goType, s.Rules)
		f.embedded = objstream.NewEmbedded(mapped)
		return mapped, err
	}
	return typed.Format{
		Family: s.Format, Map: mapType, ForVersion: s.forVersion,
		Encode: f.encode, Decode: f.decode, Try: f.try, Doubt: f.doubt, Describe: f.describe,
	}
}

// format is what encoding and decoding need besides the schema.
type format struct {
	references bool
	uuidFields bool
	doubting   bool // the decoder looks for signs of a mistake
	embedded   *objstream.Embedded
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null gives the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }

// CheckFormat returns an error unless the codec reads a payload from Java, and would
// write its value so that Java reads the same. Opening a queue calls it. It
// also reports two mistakes that Decode lets pass, since their bytes are valid
// strings too: a missing [WithReferences], and a string for a field of type Class.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string { return (*typed.Codec[T])(c).DescribeFormat() }

func (f *format) describe(s *schema.Schema, d *queueformat.Description) {
	if s.Root.Kind > schema.Double { // a box is the same either way
		*d = d.With(queueformat.References, strconv.FormatBool(f.references))
	}
	for t := range s.Types() {
		if t.Kind == schema.UUID {
			*d = d.With(queueformat.UUID, map[bool]string{false: "bytes", true: "fields"}[f.uuidFields])
		}
	}
	d.Layouts = s.Fingerprints()
}

// CanonicalFunc returns nil unless a class has earlier versions. The function rewrites
// a payload in the current one, which is what a queue's Remove and Contains compare.
func (c *Codec[T]) CanonicalFunc() func(payload []byte) ([]byte, error) {
	return (*typed.Codec[T])(c).CanonicalFunc()
}
