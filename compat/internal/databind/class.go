package databind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Jackson adds the enum's class to the names of these two.
const (
	enumSetPrefix = "java.util.EnumSet<"
	enumMapPrefix = "java.util.EnumMap<"
)

const orEverything = "or else the mapper has EVERYTHING typing, which needs WithTyping(EverythingAsProperty) or EverythingAsWrapperArray"

var errClassInProperty = errors.New("the class is in a property: JsonJacksonCodec needs no WithTyping, and TypedJsonJacksonCodec needs ClassAsProperty")

// typeID returns the name by which Jackson knows t's class.
func typeID(t *schema.Type) string {
	switch t.Class {
	case schema.RegularEnumSet, schema.JumboEnumSet:
		return enumSetPrefix + t.Elem.Class + ">"
	case schema.EnumMap:
		return enumMapPrefix + t.Key.Class + ",java.lang.Object>"
	default:
		return t.Class
	}
}

// classOfID is the inverse of typeID.
func classOfID(id string) string {
	switch {
	case strings.HasPrefix(id, enumSetPrefix):
		return schema.RegularEnumSet
	case strings.HasPrefix(id, enumMapPrefix):
		return schema.EnumMap
	default:
		return id
	}
}

// unwrap takes apart ["class",body].
func (d *document) unwrap(n Node) (class string, body Node, ok bool) {
	if n.Kind != Array || n.Int != 2 {
		return "", n, false
	}
	items := d.items(n)
	if first := items.next(); first.Kind == String {
		return classOfID(first.Text), items.next(), true
	}
	return "", n, false
}

// cutClassProperty takes apart {"@class":"class",…}.
func (d *document) cutClassProperty(n Node) (class string, body Node, ok bool) {
	class, body, ok = d.cutProperty(classProperty, n)
	return classOfID(class), body, ok
}

// cutProperty takes out of an object the first property of that name that is a
// string or a number.
func (d *document) cutProperty(name string, n Node) (value string, body Node, ok bool) {
	if n.Kind != Object {
		return "", n, false
	}
	items := d.items(n)
	for i := range n.properties() {
		if items.name().Text != name {
			items.skip()
		} else if value := items.next(); value.Kind == String || value.isNumber() && name != classProperty {
			n.class = int32(i + 1)
			return value.text(), n, true
		}
	}
	return "", n, false
}

// isChars reports whether t is char[], which Jackson writes as a string.
func isChars(t *schema.Type) bool { return t.Kind == schema.Array && t.Class == "[C" }

// stripClass checks the class that n names against t, and returns the rest. A
// scalar may come with its class or without, since releases differ on that. For
// the others a surprise means that Java could not read what Encode writes.
func (d *decoder) stripClass(t *schema.Type, open bool, n Node) (Node, error) {
	isObject := t.Kind == schema.Object || t.Kind == schema.Map
	isScalar := t.Kind < schema.List || isChars(t)
	class, body, named := d.unwrap(n)
	switch {
	case isScalar:
	case !d.namesClass(t, open):
		return n, d.checkUnnamed(t, n)
	case isObject && !d.Typing.Wraps():
		class, body, named = d.cutClassProperty(n)
	case !isObject:
		named = named && body.Kind == Array
	}
	switch {
	case named && (t.Kind == schema.List || t.Kind == schema.Map) && !d.schema.Knows(class) && !strings.HasPrefix(class, "["):
		return body, nil // every collection class is written alike
	case named && t.Kind == schema.Date && !d.schema.Knows(class) && !strings.HasPrefix(class, "java."):
		return body, nil // and so is every subclass of Date
	case named:
		_, err := d.schema.Bind(t, class)
		return body, err
	case isScalar:
		return n, nil
	default:
		return n, d.typingError(t, n)
	}
}

// checkUnnamed refuses a wrapper array where the mapper would write no class.
func (d *decoder) checkUnnamed(t *schema.Type, n Node) error {
	switch class, body, named := d.unwrap(n); {
	case !named:
		return nil
	case t.Kind == schema.Object || t.Kind == schema.Map:
		return d.typingError(t, n)
	case t.Kind != schema.Array || body.Kind != Array || d.Typing == objectmapper.Absent || !classLike.MatchString(class):
		return nil
	case class == t.Class:
		return d.advise(fmt.Errorf("the payload names the array's class, so %v is not final", goName(t.Elem)), orEverything)
	default:
		_, err := d.schema.Bind(t, class)
		return err
	}
}

// typingError says which setting would suit a node whose class is not where the
// mapper puts it.
func (d *decoder) typingError(t *schema.Type, n Node) error {
	_, body, wrapped := d.unwrap(n)
	_, _, hasProperty := d.cutClassProperty(n)
	isObject := t.Kind != schema.List && t.Kind != schema.Array
	orTyped := d.jsonAdvice(", and TypedJsonJacksonCodec needs WithTyping(ClassAbsent)")
	switch {
	case isObject && wrapped && body.Kind == Object && !d.Typing.Wraps():
		return errors.New("the class is in a wrapper array" + d.jsonAdvice(", which needs WithTyping(ClassAsWrapperArray)"))
	case isObject && wrapped && body.Kind == Object:
		return d.advise(fmt.Errorf("the payload names a class, so %v is not final", goName(t)), orEverything)
	case isObject && hasProperty && d.Typing.Wraps():
		return errClassInProperty
	case isObject && n.Kind == Object:
		return fmt.Errorf("the payload names no class for %v: a final class needs the method JavaFinal or JavaRecord%s", goName(t), orTyped)
	case !isObject && n.Kind == Array:
		return fmt.Errorf("the payload names no class for %v: an array needs the tag option \"array\"%s", goName(t), orTyped)
	default:
		return unexpected(t, n)
	}
}

// withTypingAdvice adds the likely cause to an error deep inside a payload that
// has class names, which the mapper took for ordinary properties.
func (d *decoder) withTypingAdvice(err error) error {
	if err == nil || d.Typing != objectmapper.Absent {
		return err
	}
	if _, _, named := d.cutClassProperty(d.root); named {
		return fmt.Errorf("%w; %w", err, errClassInProperty)
	}
	return err
}
