package jackson

import (
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Option configures a [Codec].
type Option struct{ apply func(*databind.Mapper) }

// Typing is where a mapper puts class names.
type Typing int

const (
	// ClassAsProperty is {"@class":"com.shop.Order",…}, from a mapper with
	// activateDefaultTyping(…, NON_FINAL, As.PROPERTY).
	ClassAsProperty Typing = Typing(databind.Property)
	// ClassAsWrapperArray is ["com.shop.Order",{…}], from a mapper with
	// activateDefaultTyping(…, NON_FINAL).
	ClassAsWrapperArray Typing = Typing(databind.WrapperArray)
	// ClassAbsent is plain {…}, from a mapper with no default typing. Structs
	// then need no JavaClass method.
	ClassAbsent Typing = Typing(databind.Absent)
)

// WithTyping matches TypedJsonJacksonCodec, which leaves class names to its
// mapper; given none, it writes none. Do not use it for JsonJacksonCodec, which
// imposes its own typing on any mapper: like [ClassAsProperty], but with each
// Long wrapped in its class.
func WithTyping(typing Typing) Option {
	return Option{func(m *databind.Mapper) {
		if typing < ClassAsProperty || typing > ClassAbsent {
			m.Err = fmt.Errorf("WithTyping takes ClassAsProperty, ClassAsWrapperArray or ClassAbsent, not %d", typing)
		}
		m.Typing = databind.Typing(typing)
	}}
}

// WithJackson3 matches JsonJackson3Codec, or TypedJsonJackson3Codec together
// with [WithTyping]. Jackson 3 writes dates as ISO 8601, knows java.time, and
// leaves out private fields that have no getter.
func WithJackson3() Option {
	return Option{func(m *databind.Mapper) { m.Jackson3 = true }}
}

// WithUUIDClass writes a UUID as ["java.util.UUID","…"], as JsonJacksonCodec
// does since Redisson 4.2. Earlier releases write the bare string, and neither
// reads the other's form. Decode reads both.
func WithUUIDClass() Option {
	return Option{func(m *databind.Mapper) { m.UUIDClass = true }}
}

// WithTypedUUIDClass writes a UUID as ["java.util.UUID","…"] even with
// [ClassAbsent], where [WithUUIDClass] has no effect. TypedJsonJacksonCodec
// requires that in Redisson 4.2.0 to 4.3.1, and rejects it up to 4.1.0 and since
// 4.6.1. Like Java, it leaves the class out where only Object is declared.
func WithTypedUUIDClass() Option {
	return Option{func(m *databind.Mapper) { m.TypedUUID = true }}
}

// WithDateFormat matches a mapper that writes a Date as text, by a layout of
// package time and in the given zone. Java's "yyyy-MM-dd HH:mm:ss" is
// [time.DateTime]. A mapper that only disables WRITE_DATES_AS_TIMESTAMPS has the
// layout "2006-01-02T15:04:05.000-07:00" in UTC.
//
// Such a mapper writes the classes of java.time as ISO 8601.
func WithDateFormat(layout string, zone *time.Location) Option {
	return Option{func(m *databind.Mapper) {
		if err := schema.CheckLayout(layout); err != nil {
			m.Err = fmt.Errorf("WithDateFormat: %w", err)
		} else if zone == nil {
			m.Err = errors.New("WithDateFormat needs a zone, such as time.UTC")
		}
		m.DateLayout, m.Zone = layout, zone
	}}
}

// WithJavaTimeModule matches a Jackson 2 mapper that has JavaTimeModule, without
// which it cannot write the classes of java.time, such as Instant and Duration.
func WithJavaTimeModule() Option {
	return Option{func(m *databind.Mapper) { m.JavaTime = true }}
}

// WithStrictFields makes Decode fail on a property that the struct lacks.
func WithStrictFields() Option {
	return Option{func(m *databind.Mapper) { m.Strict = true }}
}

// WithClasses lists the structs and enums that an interface can decode into,
// whether that is T or a field. Pass a zero value of each: Order{} decodes as
// an Order and &Order{} as an *Order.
func WithClasses(classes ...compat.Class) Option {
	return Option{func(m *databind.Mapper) { m.Classes = append(m.Classes, classes...) }}
}

// WithTag gives T itself the options that a field has in its java tag, such as
// "set" for a slice.
func WithTag(options string) Option {
	return Option{func(m *databind.Mapper) { m.Tag = options }}
}
