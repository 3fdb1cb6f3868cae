// Package jackson is the counterpart of Redisson's JSON codecs.
//
// "rdelay gen --queue" works out the options from the items in a queue. By hand,
// start from the app's codec. With no options, this one matches JsonJacksonCodec
// up to Redisson 4.1:
//
//	JsonJacksonCodec since 4.2      WithUUIDClass()
//	JsonJackson3Codec               WithJackson3()
//	TypedJsonJacksonCodec           WithTyping(ClassAbsent)
//	the same in 4.2.0 to 4.3.1      WithTyping(ClassAbsent), WithTypedUUIDClass()
//	TypedJsonJackson3Codec          WithJackson3(), WithTyping(ClassAbsent)
//	StringCodec, and a mapper       WithPlainMapper()
//
// Then add an option for each setting of the app's ObjectMapper:
//
//	activateDefaultTyping           WithTyping
//	setPropertyNamingStrategy       WithNaming
//	setDateFormat                   WithDateFormat
//	setTimeZone                     WithZone
//	JavaTimeModule                  WithJavaTimeModule
//	LocalDateTimeSerializer, …      WithTimeFormat
//	ToStringSerializer              WithNumbersAsStrings
//	WRITE_ENUMS_USING_…             WithEnums
//
// A struct names its class with a JavaClass method, and needs only the fields
// that Go cares about. Java removes an item by comparing bytes, though, so for
// that the struct must have them all.
//
// The types and tag options are listed in docs/java-types.md.
package jackson

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/sniff"
	"github.com/rdelay/rdelay/compat/internal/typed"
)

// Codec is a [compat.Codec] for JsonJacksonCodec and its kin. It is safe for
// concurrent use.
type Codec[T any] typed.Codec[T]

var _ compat.Codec[string] = (*Codec[string])(nil)

// New returns a codec for T. If T is not supported or an option is wrong, each
// method says why.
func New[T any](opts ...Option) *Codec[T] {
	var mapper databind.Mapper
	for _, opt := range opts {
		mapper.Apply(databind.Option(opt))
	}
	return (*Codec[T])(typed.New[T](mapper.Format(databind.Syntax{
		Name:  "jackson",
		Own:   []sniff.Format{sniff.Jackson, sniff.JSON},
		Print: printer{escapeSurrogates: !mapper.Jackson3}.print,
		Text:  validText,
		Lex:   lex,
	})))
}

// Validate reports whether the codec can carry T, and if not, why. Opening a
// queue calls it.
func (c *Codec[T]) Validate() error { return (*typed.Codec[T])(c).Validate() }

// Encode returns the bytes that Java writes for the same value.
func (c *Codec[T]) Encode(value T) ([]byte, error) { return (*typed.Codec[T])(c).Encode(value) }

// Decode reads one whole payload. Java's null, and a property that is missing,
// give the zero value.
func (c *Codec[T]) Decode(payload []byte) (T, error) { return (*typed.Codec[T])(c).Decode(payload) }
