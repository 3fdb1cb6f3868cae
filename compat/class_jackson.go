package compat

// StringerEnum is an enum that overrides toString(), which Jackson 3 writes in
// place of a constant's name.
type StringerEnum interface {
	Enum
	// JavaToString is [JSONEnum]'s JavaJSONValues for a mapper that calls
	// toString(), but with no quotes. Nil says that the texts are not known, and
	// the codec for such a mapper then refuses the enum.
	JavaToString() []string
}

// NamedClass is a struct whose class has or inherits Jackson's @JsonTypeInfo.
//
//	// @JsonTypeInfo(use = Id.NAME, property = "type"), and @JsonTypeName("card")
//	func (Card) JavaTypeName() compat.TypeName {
//		return compat.TypeName{Name: "card", Property: "type"}
//	}
type NamedClass interface {
	Class
	// JavaTypeName returns what Jackson writes in place of the class's name.
	JavaTypeName() TypeName
}

// TypeName is how @JsonTypeInfo marks the objects of one class.
type TypeName struct {
	Name     string
	Include  Inclusion
	Property string // that holds Name, unless Include is a wrapper
}

// Inclusion is where a [TypeName] stands, as in JsonTypeInfo.As.
type Inclusion int

// The inclusions.
const (
	AsProperty         Inclusion = iota // {"type":"card",…}
	AsExistingProperty                  // the same, but the property is one of the class's own
	AsWrapperObject                     // {"card":{…}}
	AsWrapperArray                      // ["card",{…}]
)
