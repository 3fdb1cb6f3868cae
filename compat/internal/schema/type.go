// Package schema works out which Java class a Go type stands for. It does so
// once for each type, and for all the object codecs, which only decide how the
// result is spelled.
package schema

import (
	"reflect"
	"time"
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
	Date
	Instant
	LocalDate
	LocalDateTime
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
type Type struct {
	Kind    Kind
	Go      reflect.Type // without the pointer, if there is one
	Pointer bool

	Class     string // the class of the values; empty for an unnamed struct or an interface
	Final     bool   // the class has no subclasses
	Primitive bool   // declared as long rather than Long, and so on
	Open      bool   // declared as Object, or as something that erases to it

	Key, Elem *Type // of a Map; Elem also of a List or an Array
	Raw       *Type // of a List or a Map: the same, with open keys and elements

	Struct    *Struct        // of an Object
	Constants []Constant     // of an Enum, by ordinal
	Layout    string         // of a time: the tag's layout, for text formats
	Zone      *time.Location // of a time: the tag's zone, if any

	ordinals map[string]int
}

// Struct is the inside of a class.
type Struct struct {
	Record   bool
	Fields   []Field // sorted by name
	Declared []Field // in the Go struct's order
	ByName   map[string]*Field
}

// Field is a Java field, or a Jackson property.
type Field struct {
	Name  string
	Type  *Type
	Index []int // for reflect.Value.FieldByIndex
}

// Constant is one constant of an enum.
type Constant struct {
	Name  string
	Class string // the enum's own, unless the constant has a body
}

// IsTime reports whether the Go type is time.Time.
func (t *Type) IsTime() bool { return t.Kind >= Date && t.Kind <= LocalDateTime }

// IsJavaTime reports whether the class is one of package java.time.
func (t *Type) IsJavaTime() bool { return t.Kind >= Instant && t.Kind <= LocalDateTime }

// IsAny reports whether the Go type is the empty interface.
func (t *Type) IsAny() bool { return t.Kind == Interface && t.Go.NumMethod() == 0 }

// Implements reports whether the Go type can be stored in an Interface.
func (t *Type) Implements(iface *Type) bool { return t.declared().Implements(iface.Go) }

// declared returns the Go type as it was written, pointer and all.
func (t *Type) declared() reflect.Type {
	if t.Pointer {
		return reflect.PointerTo(t.Go)
	}
	return t.Go
}
