package objstream

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// classKind says how the instances of a class are written.
type classKind uint8

const (
	plainClass          classKind = iota // has no instances in a stream
	serializableClass                    // fields
	writeObjectClass                     // fields, then custom data
	externalizableClass                  // custom data alone
	enumClass
	arrayClass
)

// class is a class description.
type class struct {
	name   string
	uid    int64
	fields []field // in the order of the stream
	super  *class  // nil if the superclass is not Serializable
	kind   classKind

	// For reading.
	height  int    // of the chain of superclasses, once the description is whole
	checked bool   // the name can be a Go value
	array   *class // the array of this class, once it is needed

	// For writing.
	signatures []string // the declared type of each field
	component  *class   // of an array
}

// ancestor returns the class or the superclass with that name, or nil.
func (c *class) ancestor(name string) *class {
	for c != nil && c.name != name {
		c = c.super
	}
	return c
}

// field is a field in a class description.
type field struct {
	name string
	code byte // the letter of a primitive, or objectCode
}

const objectCode = 'L'

// primitive describes one of Java's primitive types.
type primitive struct {
	name string
	kind schema.Kind
	size int
}

// primitives is indexed by the letters of the JVM's type descriptors.
var primitives = [256]primitive{
	'Z': {"boolean", schema.Boolean, 1},
	'B': {"byte", schema.Byte, 1},
	'S': {"short", schema.Short, 2},
	'C': {"char", schema.Char, 2},
	'I': {"int", schema.Int, 4},
	'J': {"long", schema.Long, 8},
	'F': {"float", schema.Float, 4},
	'D': {"double", schema.Double, 8},
}

// primitiveCodes has the letter of each kind up to schema.Double.
var primitiveCodes = [...]byte{
	schema.Boolean: 'Z', schema.Byte: 'B', schema.Short: 'S', schema.Char: 'C',
	schema.Int: 'I', schema.Long: 'J', schema.Float: 'F', schema.Double: 'D',
}

// primitiveCode returns the letter of a type such as "int", or objectCode.
func primitiveCode(name string) byte {
	for _, code := range primitiveCodes[schema.Boolean:] {
		if primitives[code].name == name {
			return code
		}
	}
	return objectCode
}

// elementCode returns the code of an array's elements.
func (c *class) elementCode() byte {
	if len(c.name) == 2 && primitives[c.name[1]].size > 0 {
		return c.name[1]
	}
	return objectCode
}

// arrayName returns what Class.getName gives for an array of the named class.
func arrayName(component string) string {
	switch code := primitiveCode(component); {
	case code != objectCode:
		return "[" + string(code)
	case strings.HasPrefix(component, "["):
		return "[" + component
	default:
		return "[L" + component + ";"
	}
}

// componentName undoes arrayName.
func componentName(array string) string {
	name := array[1:]
	if len(name) == 1 && primitives[name[0]].size > 0 {
		return primitives[name[0]].name
	}
	if inner, ok := strings.CutPrefix(name, "L"); ok {
		return strings.TrimSuffix(inner, ";")
	}
	return name
}
