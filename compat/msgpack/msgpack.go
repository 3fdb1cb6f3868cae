// Package msgpack is the counterpart of Redisson's MsgPackJacksonCodec, which
// writes what JsonJacksonCodec does, class names and all, as MessagePack.
//
// A struct names its class with a JavaClass method, and needs only the fields
// that Go cares about. Java removes an item by comparing bytes, though, so for
// that the struct must have them all.
//
// It has the types and tag options of package jackson, with the same limits on the
// queue's own type, except that:
//
//   - byte[], NaN and the infinities work as the queue's own type too;
//   - the classes of java.time, such as Instant and Duration, do not work at all;
//   - a BigInteger has at most 64 bits;
//   - a BigDecimal is written as an integer or a double, so 19.90 comes back as 19.9. One
//     with too many digits is an error, as in Java.
package msgpack

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

// Option configures a [Codec].
type Option databind.Option

func option(apply func(*databind.Mapper)) Option { return Option(databind.NewOption(apply)) }

// WithUUIDClass writes a UUID together with its class name, as Redisson does
// since 4.2. Earlier releases write the bare string, and neither reads the
// other's form. Decode reads both.
func WithUUIDClass() Option {
	return option(func(m *databind.Mapper) { m.UUIDClass = true })
}

// WithStrictFields makes Decode fail on a property that the struct lacks.
func WithStrictFields() Option {
	return option(func(m *databind.Mapper) { m.Strict = true })
}

// WithClasses lists the structs and enums that an interface can decode into,
// whether that is T or a field. Pass a zero value of each: Order{} decodes as
// an Order and &Order{} as an *Order.
func WithClasses(classes ...compat.Class) Option {
	return option(func(m *databind.Mapper) { m.Classes = append(m.Classes, classes...) })
}

// WithTag gives T itself the options that a field has in its java tag, such as
// "set" for a slice.
func WithTag(options string) Option {
	return option(func(m *databind.Mapper) { m.Tag = options })
}

// Codec is a [compat.Codec] for MsgPackJacksonCodec. It is safe for concurrent use.
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported, each method says why.
func New[T any](opts ...Option) *Codec[T] {
	var mapper databind.Mapper
	for _, opt := range opts {
		mapper.Apply(databind.Option(opt))
	}
	mapper.MessagePack = true
	syntax := databind.Syntax{Print: pack, Text: copyPayload, Lex: lex}
	return (*Codec[T])(typed.New[T](mapper.Format(syntax)))
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null, and a property that is missing,
// give the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }

// CheckFormat returns an error unless the codec reads a payload from Java, and would
// write its value so that Java reads the same. Opening a queue calls it.
func (c *Codec[T]) CheckFormat(payload []byte) error {
	return (*typed.Codec[T])(c).CheckFormat(payload)
}

// DescribeFormat returns the codec's format, as a queue's record keeps it.
func (c *Codec[T]) DescribeFormat() string { return (*typed.Codec[T])(c).DescribeFormat() }
