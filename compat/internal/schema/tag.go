package schema

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// options are the parts of a java tag after the name.
type options struct {
	object       bool // declared as Object
	typeVar      bool // declared as a type variable
	bound        bool // declared as a named type variable, whose argument's options are among these
	getter       bool // a Jackson property with no field behind it
	unmodifiable bool // a view of the collection
	extends      bool // the collection that the class extends
	contents     bool // the field by which the class implements Map or List
	declared     string
	property     string // Jackson's name, if it is not the field's
	layout       string
	zone         *time.Location
	traits       objectmapper.Traits

	className string // the option that picked class
	class     classOption

	key, elem []string // left for the keys and the elements to parse
	args      []string // left for a generic struct's fields
}

func splitOptions(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ",")
}

func parseOptions(words []string) (options, error) {
	var o options
	for _, word := range words {
		if err := o.set(word); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (o *options) set(word string) (err error) {
	name, value, _ := strings.Cut(word, "=")
	switch class, isClass := classOptions[word]; {
	case strings.HasPrefix(word, "elem."):
		o.elem = append(o.elem, strings.TrimPrefix(word, "elem."))
	case strings.HasPrefix(word, "key."):
		o.key = append(o.key, strings.TrimPrefix(word, "key."))
	case argumentOption.MatchString(word):
		err = o.addArgument(word)
	case word == boundVariable, word == "wildcard": // Kryo forgets the type arguments of both
		o.bound = true
	case name == "layout":
		o.layout, err = value, CheckLayout(value)
	case name == "zone":
		o.zone, err = ParseZone(value)
	case name == "declared":
		o.declared, err = value, CheckClassName(value)
	case name == "property" && value != "":
		o.property = value
	case setTrait(&o.traits, word):
	case word == "unmodifiable":
		o.unmodifiable = true
	case word == "extends":
		o.extends = true
	case word == "contents":
		o.contents = true
	case word == "object":
		o.object = true
	case word == "typevar":
		o.typeVar = true
	case word == "getter":
		o.getter = true
	case isClass && o.className != "":
		return fmt.Errorf("the tag options %q and %q exclude each other; an option for the elements starts with \"elem.\"", o.className, word)
	case isClass:
		o.className, o.class = word, class
	default:
		return fmt.Errorf("unknown tag option %q; the options are object, typevar, wildcard, getter, unmodifiable, extends, contents, "+
			"string, private, typevar=…, declared=…, property=…, getter=…, gettername=…, param=…, layout=…, zone=…, %s",
			word, strings.Join(slices.Sorted(maps.Keys(classOptions)), ", "))
	}
	return err
}

// CheckLayout refuses a layout with nothing that package time would replace,
// such as Java's "yyyy-MM-dd".
func CheckLayout(layout string) error {
	if time.Unix(0, 0).UTC().Format(layout) == layout {
		return fmt.Errorf("%q is not a layout of package time, such as %q", layout, time.DateTime)
	}
	return nil
}

// ParseZone reads a zone as @JsonFormat has it: GMT+8, GMT+05:30 or Asia/Shanghai.
func ParseZone(name string) (*time.Location, error) {
	if offset, ok := strings.CutPrefix(name, "GMT"); ok && len(offset) > 1 {
		if !strings.Contains(offset, ":") {
			offset += ":00"
		}
		if len(offset) == len("+8:00") {
			offset = offset[:1] + "0" + offset[1:]
		}
		at, err := time.Parse("-07:00", offset)
		if err != nil {
			return nil, fmt.Errorf("%q is not a zone like GMT+8 or GMT+05:30", name)
		}
		_, seconds := at.Zone()
		return time.FixedZone(name, seconds), nil
	}
	return time.LoadLocation(name)
}

// checkFit refuses an option that would have no effect on t.
func (o *options) checkFit(t *Type) error {
	if t.Struct != nil && t.Go.Kind() != reflect.Struct {
		t = t.Struct.Extends.Type
	}
	container := t.Elem != nil
	switch {
	case o.className != "" && o.class.kind != t.Kind && container:
		return fmt.Errorf("the tag option %q does not suit %v; for its elements write \"elem.%[1]s\"", o.className, t.Go)
	case o.className != "" && o.class.kind != t.Kind:
		return fmt.Errorf("the tag option %q does not suit %v", o.className, t.Go)
	case (o.unmodifiable || o.extends || o.contents) && t.Kind != List && t.Kind != Map:
		return fmt.Errorf("the tag options unmodifiable, extends and contents suit a list, a set or a map, not %v", t.Go)
	case o.layout != "" && !t.IsTime():
		return fmt.Errorf("the tag option layout suits time.Time, not %v", t.Go)
	case o.zone != nil && o.layout == "" && t.Kind != Date:
		return errors.New("the tag option zone needs the option layout, except on a Date")
	case o.key != nil && t.Kind != Map:
		return fmt.Errorf("%v has no keys for the tag option \"key.%s\"", t.Go, o.key[0])
	case o.elem != nil && !container && (t.Kind != Object || !o.passesTypeVar()):
		return fmt.Errorf("%v has no elements for the tag option \"elem.%s\"", t.Go, o.elem[0])
	}
	return nil
}

// passesTypeVar reports whether a struct is declared like Box<P>.
func (o *options) passesTypeVar() bool { return slices.Equal(o.elem, []string{"typevar"}) }

// JavaName turns a Go name into Java's style, where an initialism is a word
// like any other: OrderID is orderId, HTTPServer is httpServer, and UserIDs is
// userIds.
func JavaName(goName string) string {
	in := []rune(goName)
	lowerAt := func(i int) bool { return i < len(in) && unicode.IsLower(in[i]) }
	out := make([]rune, len(in))
	for i, r := range in {
		plural := lowerAt(i+1) && in[i+1] == 's' && !lowerAt(i+2)
		startsWord := i > 0 && (!unicode.IsUpper(in[i-1]) || lowerAt(i+1) && !plural)
		if !startsWord {
			r = unicode.ToLower(r)
		}
		out[i] = r
	}
	return string(out)
}
