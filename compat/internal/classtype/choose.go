package classtype

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// valueKey holds a value that is no object, beside the name of its class.
const valueKey = "@value"

// unwrap returns the 1 of {"@class": "java.lang.Long", "@value": 1}, and any other value as it is.
func unwrap(value any) any {
	if object, _ := value.(map[string]any); len(object) == 2 && object[plain.ClassKey] != nil && object[valueKey] != nil {
		return object[valueKey]
	}
	return value
}

// classFor picks the class of a JSON value that is declared as t.
func (m *Mapper) classFor(t *classfile.Type, value any) (string, error) {
	object, _ := value.(map[string]any)
	if named, ok := object[plain.ClassKey]; ok {
		class, isText := named.(string)
		if !isText {
			return "", fmt.Errorf("%s takes the name of a class, not %s", plain.ClassKey, plain.Describe(named))
		}
		return class, m.checkNamed(class, t)
	}
	switch collection := javaclass.CollectionOf(t.Name); {
	case t.Name == "java.lang.Iterable":
		return schema.CollectionClass(schema.List, ""), nil
	case schema.IsOpen(t.Name):
		class := classByShape(value)
		if !fitsOpen(class, t.Name) {
			return "", fmt.Errorf("%s does not say which %s it is; give its class in %s, and itself in %s", plain.Describe(value), t.Name, plain.ClassKey, valueKey)
		}
		return class, nil
	case collection.Family == schema.Abstract:
		return schema.CollectionClass(collection.Kind, collection.Option), nil
	case collection.Kind == 0 && schema.Collections[t.Name].Kind != 0:
		return "", fmt.Errorf("a %s can be decoded, but not encoded", t.Name)
	default:
		return t.ClassName(), nil
	}
}

// checkNamed refuses a class that Java could not store where t is declared.
func (m *Mapper) checkNamed(class string, t *classfile.Type) error {
	if schema.Natural(class) != nil {
		if c := schema.Collections[class]; c.Family > schema.Sorted || c.Kind != 0 && c.Option == "" || class != t.ClassName() && !fitsOpen(class, t.Name) {
			return fmt.Errorf("a %s cannot be written where %s is declared", class, javaclass.Printable(t.ClassName()))
		}
		return nil
	}
	c, err := m.loader.Load(class)
	if err != nil {
		return err
	}
	kind := javaclass.CollectionOf(t.Name).Kind
	if t.Is(classfile.Object.Name) || c.Is(t.Name) || t.Name == "java.io.Serializable" && c.IsSerializable() ||
		(t.Name == "java.util.Map" || t.Name == "java.util.List") && c.CollectionKind() == kind {
		return nil
	}
	return fmt.Errorf("%s is not a %s", class, javaclass.Printable(t.ClassName()))
}

// classByShape returns the class that Jackson would read a value as.
func classByShape(value any) string {
	switch value := value.(type) {
	case bool:
		return schema.Boolean.Class()
	case json.Number:
		return classOfNumber(value.String())
	case []any:
		return schema.CollectionClass(schema.List, "")
	case map[string]any:
		return schema.CollectionClass(schema.Map, "")
	default:
		return schema.String.Class()
	}
}

func classOfNumber(text string) string {
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case strings.ContainsAny(text, ".eE"):
		return schema.Double.Class()
	case err != nil:
		return schema.BigInteger.Class()
	case n != int64(int32(n)):
		return schema.Long.Class()
	default:
		return schema.Int.Class()
	}
}

// fitsOpen reports whether a class of the JDK is one of an open type's.
func fitsOpen(class, open string) bool {
	t := schema.Natural(class)
	switch open {
	case classfile.Object.Name, "java.io.Serializable":
		return true
	case "java.lang.Comparable":
		return t.Kind < schema.List && t.Kind != schema.Bytes && t.Kind != schema.ClassName
	case "java.lang.CharSequence":
		return t.Kind == schema.String
	case "java.lang.Number":
		return t.Kind <= schema.Double && t.Kind != schema.Boolean && t.Kind != schema.Char || t.Kind == schema.Decimal || t.Kind == schema.BigInteger
	case "java.time.temporal.Temporal", "java.time.temporal.TemporalAccessor":
		return t.IsJavaTime()
	default:
		return false
	}
}
