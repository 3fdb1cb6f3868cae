package codectest

import (
	"reflect"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Declared returns the Java type of a field whose Go type is T, for the JavaFields
// of a generic struct that stands for many classes.
func Declared[T any]() string {
	for name, kind := range schema.Primitives {
		if reflect.TypeFor[T]() == schema.Natural(kind.Class()).Go {
			return name
		}
	}
	return Boxed[T]()
}

// Boxed is Declared for a collection's elements.
func Boxed[T any]() string { return boxed(reflect.TypeFor[T]()) }

func boxed(goType reflect.Type) string {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if class, ok := reflect.TypeAssert[compat.Class](reflect.New(goType)); ok {
		return class.JavaClass()
	}
	for kind := schema.Boolean; kind <= schema.Date; kind++ {
		if kind != schema.Bytes && goType == schema.Natural(kind.Class()).Go {
			return kind.Class()
		}
	}
	switch {
	case goType == reflect.TypeFor[[]byte]():
		return "byte[]"
	case goType.Kind() == reflect.Slice:
		return "List<" + boxed(goType.Elem()) + ">"
	case goType.Kind() == reflect.Map:
		return "Map<" + boxed(goType.Key()) + ", " + boxed(goType.Elem()) + ">"
	default:
		return "Object"
	}
}
