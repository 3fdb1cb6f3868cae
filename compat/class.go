package compat

// Class is a Go type that stands for a Java class. The object codecs call its
// methods once, on a zero value.
type Class interface {
	// JavaClass returns what Class.getName does in Java, such as
	// "com.shop.Order", or "com.shop.Order$Item" for a nested class.
	JavaClass() string
}

// FinalClass is a struct that stands for a class declared final. Java leaves
// the name of such a class out wherever the declaration implies it.
type FinalClass interface {
	Class
	// JavaFinal only marks the type; it is never called.
	JavaFinal()
}

// Record is a struct that stands for a Java record. Declare its fields in the
// order of the record's components.
type Record interface {
	Class
	// JavaRecord only marks the type; it is never called.
	JavaRecord()
}

// Enum is a string or integer type that stands for a Java enum. A string holds
// the constant's name, or "" for null. An integer holds its ordinal.
type Enum interface {
	Class
	// JavaConstants lists the names in Java's order. Append "{}" to the name
	// of a constant that has a body, because its class is then another.
	JavaConstants() []string
}
