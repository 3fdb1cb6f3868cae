// Package classfile reads what a Java class file says about the shape of its
// objects: fields, generic types, annotations and enum constants. It follows
// chapter 4 of the JVM specification, and runs nothing.
package classfile

import "slices"

// Flags are the access flags of a class or a member.
type Flags uint16

// The flags that decide what a codec writes.
const (
	Public    Flags = 0x0001
	Private   Flags = 0x0002
	Static    Flags = 0x0008
	Final     Flags = 0x0010
	Transient Flags = 0x0080
	Interface Flags = 0x0200
	Abstract  Flags = 0x0400
	Synthetic Flags = 0x1000
	Enum      Flags = 0x4000
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// Class is a class, an interface, an enum or a record.
type Class struct {
	Name        string // as Class.getName gives it
	SimpleName  string // as the source gives it; empty for an anonymous class
	Flags       Flags  // as Class.getModifiers gives them
	Params      []Param
	Super       *Type // nil for java.lang.Object
	Interfaces  []*Type
	Fields      []Member // a record's are in the order of its components
	Methods     []Member
	Annotations Annotations
	Constants   []Constant // of an enum, by ordinal

	// Size is about how many bytes of memory the class takes.
	Size int
}

// Param is a type parameter.
type Param struct {
	Name  string
	Bound *Type // the first, to which the parameter erases
}

// Member is a field or a method.
type Member struct {
	Name        string
	Flags       Flags
	Descriptor  string
	Annotations Annotations

	Type   *Type // of a field, with its type arguments
	Erased *Type // of a field, without them
	Value  any   // of a constant field: an int64, a float64 or a string

	// Returns is the field whose value a method returns, if that is all that it does.
	Returns string
	// Text is what an enum's method returns, if that is only joined from pieces.
	Text []Part
	// Params are a method's parameters, if any of them has an annotation.
	Params []Parameter
	// Calls is the method that this one calls on its first argument, if that
	// is all that it does.
	Calls string

	// CodeSize is the number of bytes in a method's body.
	CodeSize int

	code []byte
}

// IsRecord reports whether the class is a record.
func (c *Class) IsRecord() bool { return c.Super != nil && c.Super.Name == "java.lang.Record" }

// IsEnum is true of an enum, but not of the body of one of its constants.
func (c *Class) IsEnum() bool { return c.Super != nil && c.Super.Name == "java.lang.Enum" }

// Field returns the class's own field with that name, or nil.
func (c *Class) Field(name string) *Member {
	return find(c.Fields, func(m Member) bool { return m.Name == name })
}

// Method returns the class's own method with that name and descriptor, or nil.
func (c *Class) Method(name, descriptor string) *Member {
	return find(c.Methods, func(m Member) bool { return m.Name == name && m.Descriptor == descriptor })
}

func find(members []Member, match func(Member) bool) *Member {
	if i := slices.IndexFunc(members, match); i >= 0 {
		return &members[i]
	}
	return nil
}
