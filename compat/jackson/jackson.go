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
// # Types
//
// docs/java-types.md lists the types and the common tag options.
//
// Java writes some types without their class when they are the whole payload, and then
// cannot read them back. So these work in a field or a collection, but as the queue's
// own type only with [WithTyping], since TypedJsonJacksonCodec is told the class:
//
//   - enums, final classes and records, and arrays of a final type;
//   - byte, short, char, float and byte[];
//   - Class, Duration and the other classes of java.time;
//   - NaN and the infinities;
//   - a UUID before Redisson 4.2, and a long with Jackson 3.
//
// The classes of java.time need Jackson 3 or [WithJavaTimeModule]. A map's keys can be
// other than strings only where a field declares their class.
//
// # Tag options
//
// Only this package and package msgpack follow these options of the java tag:
//
//   - layout=LAYOUT and zone=ZONE stand for @JsonFormat(pattern, timezone). The layout is
//     one of package time, with no comma. Java reads "hh" with no "a" as the morning, so
//     Encode then refuses an afternoon.
//   - string stands for ToStringSerializer or @JsonFormat(shape = STRING), on a long, a
//     big number or a time.
//   - property=NAME stands for @JsonProperty("NAME") where a json tag would not show it:
//     the java tag gives another name, or NAME is the field's own, which [WithNaming]
//     would change.
//   - param=NAME stands for @JsonProperty("NAME") on the constructor's parameter, as in Kotlin.
//   - getter=METHOD names a getter that gives the field a second name, as isPaid() gives
//     "paid" to isPaid. gettername=NAME overrides that name.
//   - getter, with no value, marks a property that Jackson takes from a method. It is no
//     field, so the other codecs leave it out.
//   - private marks a field with no getter of its own name, which Jackson 3 does not see.
//   - wildcard marks a bound with type arguments. For the List<Long> of
//     Map<String, ? extends List<Long>>, write elem.wildcard.
//   - skip=NAME, on a blank field, lists a property that the struct has no use for.
package jackson

import (
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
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
	syntax := databind.Syntax{Print: printer{escapeSurrogates: !mapper.Jackson3}.print, Text: validText, Lex: lex}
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
