// Package schema works out which Java class a Go type stands for. It does so
// once for each type, and for all the object codecs, which only decide how the
// result is spelled.
package schema

import (
	"reflect"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// Kind is the sort of Java type that a Go type stands for.
type Kind uint8

// The kinds. Those up to Double have a primitive form.
const (
	Boolean Kind = iota + 1
	Byte
	Short
	Char
	Int
	Long
	Float
	Double
	String
	Bytes
	Decimal
	UUID
	BigInteger
	ClassName
	Duration
	Date
	Instant
	LocalDate
	LocalDateTime
	LocalTime
	OffsetDateTime
	ZonedDateTime
	Enum
	List // any Collection, Sets included
	Array
	Map
	Object
	Interface // the class is known only from the value or the payload
)

// Type is a Go type in one place, such as a field or a list's element. The
// place matters, because Java writes a class name only where the declaration
// does not imply it.
//
// Where the Go type is a compat.Marshaler, Go and Pointer describe the type that
// it travels as. Resolve and Fill convert, so every value must pass through
// them, a primitive too.
type Type struct {
	Kind    Kind
	Go      reflect.Type // without the pointer, if there is one
	Pointer bool

	Class     string // the class of the values; empty for an unnamed struct or an interface
	Declared  string // the erased class in the declaration, boxed if Primitive
	Final     bool   // the class has no subclasses
	Primitive bool   // declared as long rather than Long, and so on
	Open      bool   // declared as Object, or as something that erases to it
	Erased    bool   // of an Interface, which is always Open: Java too knows it only as Object
	Versioned bool   // the class has earlier versions
	TypeVar   bool   // declared as a type variable

	Key, Elem *Type // of a Map; Elem also of a List or an Array
	Raw       *Type // of a List or a Map: the same, with open keys and elements
	// Base is the JDK's class that a List or a Map extends, or that it is an
	// unmodifiable view of. It is empty for the others.
	Base string

	Struct    *Struct        // of an Object
	Constants []Constant     // of an Enum, by ordinal
	Layout    string         // of a time: the tag's layout, for text formats
	Zone      *time.Location // of a time: the tag's zone, if any

	Dynamic *Dynamic // of a type that was made from a class file

	ordinals, jsonOrdinals map[string]int
	toString               *Type // of an Enum that overrides toString(): the constants as a mapper that calls it has them
	adapter                *adapter
	asObject               bool // has the tag option object
}

// Struct is the inside of a class.
type Struct struct {
	Record   bool
	Fields   []Field          // sorted by name
	Declared []Field          // in the Go struct's order
	TypeName *compat.TypeName // if the class has @JsonTypeInfo

	// Chain has the class and then each of its superclasses. An embedded struct
	// that names no class counts as part of the one that embeds it.
	Chain []Level
	// Extends is the List or Map of the JDK above the last of Chain, if any. It
	// has no name. Only Marshalling and Java serialization see such a class as
	// an Object; for the other codecs it is a List or a Map with a Base.
	Extends *Field

	parts        []part        // the Go struct, then those that it embeds
	declarations []declaration // for Kryo, one for each of Declared
}

// Level is one class in a chain of superclasses.
type Level struct {
	Class           string
	UID             int64 // the serialVersionUID, if HasUID
	HasUID          bool
	NotSerializable bool
	WritesObject    bool     // has a writeObject method that only calls defaultWriteObject
	Fields          []Field  // that this class declares, in the Go struct's order
	Skipped         []string // the properties that Jackson may write, and the struct has no use for
}

// Field is a Java field, or a Jackson property.
type Field struct {
	Name  string
	Type  *Type
	Index []int // for reflect.Value.FieldByIndex
	// Contents says that the class implements Map or List by this field.
	Contents bool
	Traits   objectmapper.Traits
}

// Value returns the field of v. The Extends of a map or slice type is v itself.
func (f *Field) Value(v reflect.Value) reflect.Value {
	if len(f.Index) == 0 {
		return v
	}
	return v.FieldByIndex(f.Index)
}

// Constant is one constant of an enum.
type Constant struct {
	Name  string
	Class string // the enum's own, unless the constant has a body
	JSON  string // what Jackson writes, which is usually Name: a string's text, or digits
	// Numeric says that Jackson writes JSON as a number.
	Numeric bool
}

// IsTime reports whether the Go type is time.Time.
func (t *Type) IsTime() bool { return t.Kind >= Date && t.Kind <= ZonedDateTime }

// IsJavaTime reports whether the class is one of package java.time, other than
// Duration.
func (t *Type) IsJavaTime() bool { return t.Kind >= Instant && t.Kind <= ZonedDateTime }

// IsAny reports whether the Go type is the empty interface.
func (t *Type) IsAny() bool { return t.Kind == Interface && t.Go.NumMethod() == 0 }

// Implements reports whether the Go type can be stored in an Interface.
func (t *Type) Implements(iface *Type) bool { return t.declared().Implements(iface.Go) }

// declared returns the Go type as it was written, pointer and all.
func (t *Type) declared() reflect.Type {
	if t.adapter != nil {
		return t.adapter.declared()
	}
	if t.Pointer {
		return reflect.PointerTo(t.Go)
	}
	return t.Go
}
