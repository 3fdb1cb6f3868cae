package javaclass

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// InJDK reports whether a class is the JDK's own, and so on no classpath.
func InJDK(class string) bool { return strings.HasPrefix(class, "java.") }

// Scalar returns the type of a class of the JDK that holds one value, or nil.
func Scalar(class string) *schema.Type {
	if t := schema.Natural(class); t != nil && t.Kind <= schema.Enum && t.Class == class {
		return t
	}
	return nil
}

// CollectionOf describes a collection of the JDK that a declaration names. The kind
// is 0 for another class.
func CollectionOf(class string) schema.Collection { return schema.Declarable[class] }

// Contents returns the type arguments of a collection of the JDK, which are
// Object if the declaration has none. A list has no key.
func Contents(t *classfile.Type) (key, elem *classfile.Type) {
	switch isMap := CollectionOf(t.Name).Kind == schema.Map; {
	case isMap && len(t.Args) == 2:
		return t.Args[0], t.Args[1]
	case isMap:
		return classfile.Object, classfile.Object
	case len(t.Args) == 1:
		return nil, t.Args[0]
	default:
		return nil, classfile.Object
	}
}

// jdkEnums are those that payloads often hold, beside TimeUnit.
var jdkEnums = map[string][]string{
	"java.time.DayOfWeek":    {"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"},
	"java.math.RoundingMode": {"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"},
}

func jdkEnum(name string) *classfile.Class {
	c := &classfile.Class{
		Name:       name,
		SimpleName: name[strings.LastIndexByte(name, '.')+1:],
		Flags:      classfile.Public | classfile.Final | classfile.Enum,
		Super:      classfile.Named("java.lang.Enum"),
	}
	for _, constant := range jdkEnums[name] {
		c.Constants = append(c.Constants, classfile.Constant{Name: constant, Class: name})
	}
	return c
}

// EventObject is the superclass of Spring's events. Its one field is transient.
const EventObject = "java.util.EventObject"

func eventObject() *classfile.Class {
	return &classfile.Class{
		Name:       EventObject,
		SimpleName: "EventObject",
		Flags:      classfile.Public,
		Super:      classfile.Object,
		Interfaces: []*classfile.Type{classfile.Named("java.io.Serializable")},
		Fields: []classfile.Member{{
			Name: "serialVersionUID", Flags: classfile.Static | classfile.Final, Descriptor: "J", Value: int64(5516075349620653480),
			Type: &classfile.Type{Kind: classfile.KindPrimitive, Name: "long"},
		}},
	}
}
