// Package objectmapper describes a Jackson ObjectMapper: the settings that change
// what it writes, and the names that they give to a class's properties. The codecs,
// the generator and the check of structs all go by it.
package objectmapper

// Settings are those of an ObjectMapper and of the Redisson codec around it. The
// zero value is JsonJacksonCodec as it comes, up to Redisson 4.1.
type Settings struct {
	MessagePack bool `json:"messagePack,omitzero"` // has binary values, and Redisson lets nobody replace its mapper
	Jackson3    bool `json:"jackson3,omitzero"`
	// PlainMapper is a mapper of Jackson 2 that Redisson has not configured, as when
	// the app offers its text through StringCodec.
	PlainMapper bool `json:"plainMapper,omitzero"`

	Typing    Typing `json:"typing,omitzero"`
	UUIDClass bool   `json:"uuidClass,omitzero"`
	TypedUUID bool   `json:"typedUUID,omitzero"` // UUIDClass, even if Typing is Absent

	Naming Naming `json:"naming,omitzero"`
	// NoParameterNames says that the mapper cannot tell which field a constructor's
	// parameter stands for, so that an annotation there renames nothing.
	NoParameterNames bool     `json:"noParameterNames,omitzero"`
	OmitNulls        bool     `json:"omitNulls,omitzero"`
	Enums            EnumForm `json:"enums,omitzero"`
	Strings          Numbers  `json:"strings,omitzero"` // the numbers that are written as strings

	JavaTime   bool                `json:"javaTime,omitzero"`
	Timestamps bool                `json:"timestamps,omitzero"` // WRITE_DATES_AS_TIMESTAMPS in Jackson 3
	Millis     bool                `json:"millis,omitzero"`     // no WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS
	DateLayout string              `json:"dateLayout,omitzero"` // of setDateFormat
	DateZone   string              `json:"dateZone,omitzero"`   // of that format; if empty, Zone
	Layouts    [TimeClasses]string `json:"layouts,omitzero"`    // by TimeClass
	Zone       string              `json:"zone,omitzero"`       // of setTimeZone
}

// Typing is how a mapper writes class names.
type Typing int

// The typings. With any but Stock, Java is told the class of the outermost value.
const (
	Stock        Typing = iota // Redisson's own: as Property, but Jackson 2 also wraps each Long
	Property                   // {"@class":"com.shop.Order",…}
	WrapperArray               // ["com.shop.Order",{…}]
	Absent
	EverythingProperty // final classes too
	EverythingWrapperArray
)

// Wraps reports whether an object's class stands before it, in an array of two.
func (t Typing) Wraps() bool { return t == WrapperArray || t == EverythingWrapperArray }

// NamesFinal reports whether final classes are named too.
func (t Typing) NamesFinal() bool { return t == EverythingProperty || t == EverythingWrapperArray }

// EnumForm is how a mapper writes a constant that has no annotation.
type EnumForm int

// The forms.
const (
	DefaultEnums EnumForm = iota // EnumName in Jackson 2, and EnumToString in Jackson 3
	EnumName
	EnumToString
	EnumOrdinal
)

// Numbers is a set of Java's types.
type Numbers int

// The numbers that apps have written as strings, for the sake of JavaScript.
const (
	Long Numbers = 1 << iota
	PrimitiveLong
	BigDecimal
	BigInteger
)

// TimeClass is a class of package java.time.
type TimeClass int

// The classes, in the order of their kinds in package schema.
const (
	Instant TimeClass = iota
	LocalDate
	LocalDateTime
	LocalTime
	OffsetDateTime
	ZonedDateTime

	TimeClasses = iota
)

// ISODate is the layout of a Date in Jackson 2 without WRITE_DATES_AS_TIMESTAMPS.
const ISODate = "2006-01-02T15:04:05.000-07:00"

// UsesGetters reports whether the mapper has Jackson's own rule for which members
// it sees. In Jackson 2, Redisson replaces that with every field, and no getter
// but those like isPaid().
func (s *Settings) UsesGetters() bool { return s.Jackson3 || s.PlainMapper }

// WritesNulls is false where Redisson has configured the mapper.
func (s *Settings) WritesNulls() bool { return s.UsesGetters() && s.Typing != Stock && !s.OmitNulls }

// UsesToString reports whether an enum's text comes from toString(). With
// EnumOrdinal, the keys of a map still have one.
func (s *Settings) UsesToString() bool {
	return s.Enums == EnumToString || s.Jackson3 && s.Enums != EnumName
}
