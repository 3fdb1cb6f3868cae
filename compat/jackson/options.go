package jackson

import (
	"fmt"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// Option configures a [Codec].
type Option databind.Option

func option(apply func(*databind.Mapper)) Option { return Option(databind.NewOption(apply)) }

// Typing is where a mapper puts class names.
type Typing int

const (
	// ClassAsProperty is {"@class":"com.shop.Order",…}, from a mapper with
	// activateDefaultTyping(…, NON_FINAL, As.PROPERTY).
	ClassAsProperty Typing = Typing(objectmapper.Property)
	// ClassAsWrapperArray is ["com.shop.Order",{…}], from a mapper with
	// activateDefaultTyping(…, NON_FINAL).
	ClassAsWrapperArray Typing = Typing(objectmapper.WrapperArray)
	// ClassAbsent is plain {…}, from a mapper with no default typing. Structs
	// then need no JavaClass method.
	ClassAbsent Typing = Typing(objectmapper.Absent)
	// EverythingAsProperty is [ClassAsProperty] with EVERYTHING in place of
	// NON_FINAL, as Kotlin's final classes need.
	EverythingAsProperty Typing = Typing(objectmapper.EverythingProperty)
	// EverythingAsWrapperArray is the same for [ClassAsWrapperArray].
	EverythingAsWrapperArray Typing = Typing(objectmapper.EverythingWrapperArray)
)

// WithTyping matches TypedJsonJacksonCodec, which leaves class names to its
// mapper; given none, it writes none. Do not use it for JsonJacksonCodec, which
// imposes its own typing on any mapper: like [ClassAsProperty], but with each
// Long wrapped in its class.
func WithTyping(typing Typing) Option {
	return option(func(m *databind.Mapper) {
		if typing < ClassAsProperty || typing > EverythingAsWrapperArray {
			m.Err = fmt.Errorf("WithTyping takes a constant such as ClassAbsent, not %d", typing)
		}
		m.Typing = objectmapper.Typing(typing)
	})
}

// WithJackson3 matches JsonJackson3Codec, or TypedJsonJackson3Codec together
// with [WithTyping]. Jackson 3 writes dates as ISO 8601, knows java.time, calls
// an enum's toString(), and names a private field after its getter.
func WithJackson3() Option {
	return option(func(m *databind.Mapper) { m.Jackson3 = true })
}

// WithUUIDClass writes a UUID as ["java.util.UUID","…"], as JsonJacksonCodec
// does since Redisson 4.2. Earlier releases write the bare string, and neither
// reads the other's form. Decode reads both.
func WithUUIDClass() Option {
	return option(func(m *databind.Mapper) { m.UUIDClass = true })
}

// WithTypedUUIDClass writes a UUID as ["java.util.UUID","…"] even with
// [ClassAbsent], where [WithUUIDClass] has no effect. TypedJsonJacksonCodec
// requires that in Redisson 4.2.0 to 4.3.1, and rejects it up to 4.1.0 and since
// 4.6.1. Like Java, it leaves the class out where only Object is declared.
func WithTypedUUIDClass() Option {
	return option(func(m *databind.Mapper) { m.TypedUUID = true })
}

// WithPlainMapper matches an ObjectMapper of Jackson 2 that Redisson has not
// configured, as when the app offers the mapper's text through StringCodec. It
// goes by getters, writes nulls, and names no classes unless [WithTyping] says so.
func WithPlainMapper() Option {
	return option(func(m *databind.Mapper) { m.PlainMapper = true })
}

// WithoutNulls matches JsonInclude.Include.NON_NULL in a mapper that would write
// nulls: that of [WithPlainMapper], or of [WithJackson3] with [WithTyping].
func WithoutNulls() Option {
	return option(func(m *databind.Mapper) { m.OmitNulls = true })
}

// Naming is one of Jackson's PropertyNamingStrategies.
type Naming int

// The strategies, each with its name for the field orderId.
const (
	SnakeCase      = Naming(objectmapper.SnakeCase)      // order_id
	UpperSnakeCase = Naming(objectmapper.UpperSnakeCase) // ORDER_ID
	UpperCamelCase = Naming(objectmapper.UpperCamelCase) // OrderId
	LowerCase      = Naming(objectmapper.LowerCase)      // orderid
	KebabCase      = Naming(objectmapper.KebabCase)      // order-id
	LowerDotCase   = Naming(objectmapper.LowerDotCase)   // order.id
)

// WithNaming matches setPropertyNamingStrategy. As in Java, it leaves alone a name
// that an annotation gives: that of the tag option property, and a json tag's that
// is not the Java field's own.
func WithNaming(naming Naming) Option {
	return option(func(m *databind.Mapper) { m.Naming = objectmapper.Naming(naming) })
}

// WithoutParameterNames matches a mapper of Jackson 2 that has neither
// ParameterNamesModule nor KotlinModule. It writes a field under its own name, and
// not under that of the tag option param. Decode reads both.
func WithoutParameterNames() Option {
	return option(func(m *databind.Mapper) { m.NoParameterNames = true })
}

// EnumForm is how a mapper writes an enum's constant, unless an annotation says how.
type EnumForm int

// The forms.
const (
	EnumName     = EnumForm(objectmapper.EnumName)     // the default of Jackson 2
	EnumToString = EnumForm(objectmapper.EnumToString) // WRITE_ENUMS_USING_TO_STRING, the default of Jackson 3
	EnumOrdinal  = EnumForm(objectmapper.EnumOrdinal)  // WRITE_ENUMS_USING_INDEX
)

// WithEnums matches a mapper that does not write enums as its release does by
// default. For [EnumToString], see [compat.StringerEnum].
func WithEnums(form EnumForm) Option {
	return option(func(m *databind.Mapper) { m.Enums = objectmapper.EnumForm(form) })
}

// Numbers is a set of Java's types. Join them with |.
type Numbers int

// The types.
const (
	Long          = Numbers(objectmapper.Long)          // Long.class
	PrimitiveLong = Numbers(objectmapper.PrimitiveLong) // Long.TYPE
	BigDecimal    = Numbers(objectmapper.BigDecimal)
	BigInteger    = Numbers(objectmapper.BigInteger)
)

// WithNumbersAsStrings matches a mapper that has ToStringSerializer for those types.
// Decode reads both forms.
func WithNumbersAsStrings(types Numbers) Option {
	return option(func(m *databind.Mapper) { m.Strings |= objectmapper.Numbers(types) })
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
