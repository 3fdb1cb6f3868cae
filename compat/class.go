package compat

// Class is a Go type that stands for a Java class. The object codecs call its
// methods once, on a zero value.
type Class interface {
	// JavaClass returns what Class.getName does in Java, such as
	// "com.shop.Order", or "com.shop.Order$Item" for a nested class.
	JavaClass() string
}

// DeclaredClass is a struct that lists its class's fields. Kryo requires that, and
// checks the struct against the list: its payloads have no names or types of fields,
// so an int64 for a Long would give wrong values. "rdelay gen" writes the method.
type DeclaredClass interface {
	// JavaFields returns Java's own declarations in any order, such as "Long id"
	// and "List<Item> items". Leave out the modifiers, the static and transient
	// fields, and the inherited ones that an embedded struct lists.
	JavaFields() []string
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
	// of a constant that has a body, because its class is then another. The
	// compiler numbers those classes from 1; "HIGH{3}" gives another number,
	// and "HIGH{HIGH}" the name that Kotlin gives the class.
	JavaConstants() []string
}

// JSONEnum is an enum that Jackson writes as something other than the names of
// its constants, because of @JsonValue or @JsonProperty.
type JSONEnum interface {
	Enum
	// JavaJSONValues gives each constant's JSON text, a string or an integer,
	// in the order of JavaConstants: `"paid"` or `2`.
	JavaJSONValues() []string
}

// Serializable is a type that stands for a class that implements
// java.io.Serializable, as MarshallingCodec and SerializationCodec require.
//
// An embedded struct stands for a superclass, which has a UID of its own. Go
// promotes the method, so a subclass that lacks it gets its superclass's UID.
type Serializable interface {
	Class
	// JavaSerialVersionUID returns the class's serialVersionUID. If the class
	// declares none, "rdelay gen" and the JDK's serialver compute it.
	JavaSerialVersionUID() int64
}

// CollectionClass is a map or slice type that stands for a subclass of one of
// the JDK's collections. Without JavaExtends, such a type is taken to extend
// HashMap, ArrayList or HashSet.
//
//	// class Attributes extends LinkedHashMap<String, Object> {}
//	type Attributes map[string]any
//
//	func (Attributes) JavaClass() string   { return "com.shop.Attributes" }
//	func (Attributes) JavaExtends() string { return "java.util.LinkedHashMap" }
type CollectionClass interface {
	Class
	// JavaExtends returns the name of the JDK's class.
	JavaExtends() string
}

// PolymorphicClass is a struct with fields of interface types. It lists the
// classes that they can hold, which saves giving each codec a WithClasses.
type PolymorphicClass interface {
	Class
	// JavaFieldClasses returns a zero value of each struct and enum.
	JavaFieldClasses() []Class
}

// RestrictedClass is a type that some codecs must refuse, because Java writes
// its class in a way of its own, as with a custom serializer.
type RestrictedClass interface {
	Class
	// JavaUnsupported returns the reason why the codec of a format cannot carry
	// the class, or "" if it can.
	JavaUnsupported(Format) string
}

// Marshaler is a Go type that travels as J, a type that the codecs support. A
// decimal type can so stand for BigDecimal, by way of [encoding/json.Number].
// A field's tag options apply to J.
//
// Java's null decodes to the zero value, with no call of UnmarshalJava. A nil
// pointer encodes as null, and so does a J that stands for null.
type Marshaler[J any] interface {
	MarshalJava() (J, error)
	// UnmarshalJava has a pointer receiver, and is called on a zero value.
	UnmarshalJava(J) error
}
