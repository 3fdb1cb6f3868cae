package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat"
)

// place is what Java knows about a value from its surroundings. Generics are
// erased, so a List<String> is known as such only where a field declares it.
type place struct {
	open     bool // declared as Object
	raw      bool // the type arguments are unknown
	unbound  bool // the type variables of the enclosing class are unknown
	unboxed  bool // a field or an array's element, which can be a primitive
	nestings int  // of collections, to stop at a type like "type T []T"
}

type structKey struct {
	goType reflect.Type
	raw    bool
}

// builder maps Go types. It remembers structs, since they may refer to
// themselves.
type builder struct {
	rules   *Rules
	structs map[structKey]*Struct
}

func newBuilder(rules *Rules) *builder {
	return &builder{rules: rules, structs: make(map[structKey]*Struct)}
}

func (b *builder) build(goType reflect.Type, tag []string, at place) (*Type, error) {
	if at.nestings > MaxDepth {
		return nil, fmt.Errorf("%v holds itself without end", goType)
	}
	o, err := parseOptions(tag)
	if err != nil {
		return nil, err
	}
	t := &Type{Go: goType, Layout: o.layout, Zone: o.zone}
	if goType.Kind() == reflect.Pointer {
		t.Go, t.Pointer = goType.Elem(), true
	}
	t.Open = at.open || o.object || o.typeVar && at.unbound
	// Kryo resolves a type variable to a class and no further.
	at.raw = at.raw || t.Open || o.typeVar && !b.rules.Properties

	if err := b.classify(t, o, at); err != nil {
		return nil, err
	}
	t.Primitive = t.Kind <= Double && at.unboxed && !t.Pointer && !t.Open && !o.typeVar
	if err := o.checkFit(t); err != nil {
		return nil, err
	}
	return t, b.rules.Check(t)
}

func (b *builder) classify(t *Type, o options, at place) error {
	if kind, ok := scalarKind(t.Go); ok {
		return scalarType(t, kind, o)
	}
	switch t.Go.Kind() {
	case reflect.Struct:
		return b.object(t, at.raw || o.passesTypeVar() && at.unbound)
	case reflect.Slice, reflect.Map:
		return b.container(t, o, at)
	case reflect.Interface:
		return b.polymorphic(t)
	case reflect.Int, reflect.Uint, reflect.Uint8, reflect.Uint32, reflect.Uint64:
		if enum, ok := reflect.TypeAssert[compat.Enum](reflect.New(t.Go)); ok {
			return enumType(t, enum)
		}
		return fmt.Errorf("no one Java type matches %v: use int32 for an int, int64 for a long or int8 for a byte", t.Go)
	default:
		return fmt.Errorf("no Java type matches %v", t.declared())
	}
}

func scalarKind(goType reflect.Type) (Kind, bool) {
	for kind := Decimal; kind <= Date; kind++ {
		if goType == scalars[kind].goType {
			return kind, true
		}
	}
	for kind := Boolean; kind <= String; kind++ {
		if goType.Kind() == scalars[kind].goType.Kind() {
			return kind, true
		}
	}
	return Bytes, goType.Kind() == reflect.Slice && goType.Elem() == reflect.TypeFor[byte]()
}

func scalarType(t *Type, kind Kind, o options) error {
	switch zero := reflect.New(t.Go).Interface().(type) {
	case compat.Enum:
		return enumType(t, zero)
	case compat.Class:
		return fmt.Errorf("%v has a JavaClass method, so as an enum it needs JavaConstants() []string too", t.Go)
	case *time.Duration:
		return errors.New("no Java type matches time.Duration: use int64, in the unit that Java counts in")
	}
	t.Kind, t.Class = kind, kind.Class()
	if kind == Date && o.class.kind >= Date && o.class.kind <= LocalDateTime {
		t.Kind, t.Class = o.class.kind, o.class.class
	}
	t.Final = t.Kind != Decimal && t.Kind != Date
	return nil
}

func enumType(t *Type, enum compat.Enum) (err error) {
	if zero := reflect.Zero(t.Go); zero.Kind() != reflect.String && !zero.CanInt() && !zero.CanUint() {
		return fmt.Errorf("the enum %v must be a string or an integer", t.Go)
	}
	if t.Class, err = classOf(t.Go); err != nil {
		return err
	}
	t.Kind, t.ordinals = Enum, make(map[string]int)
	bodies := 0
	for ordinal, name := range enum.JavaConstants() {
		name, hasBody := strings.CutSuffix(name, "{}")
		if _, twice := t.ordinals[name]; twice || name == "" {
			return fmt.Errorf("the constant %q of %v is empty or listed twice", name, t.Go)
		}
		constant := Constant{Name: name, Class: t.Class}
		if hasBody {
			bodies++
			constant.Class += "$" + strconv.Itoa(bodies)
		}
		t.ordinals[name] = ordinal
		t.Constants = append(t.Constants, constant)
	}
	if len(t.Constants) == 0 {
		return fmt.Errorf("the enum %v lists no constants", t.Go)
	}
	t.Final = bodies == 0
	return nil
}

func (b *builder) polymorphic(t *Type) error {
	t.Kind, t.Open = Interface, true
	if t.Pointer {
		return fmt.Errorf("no Java type matches %v: an interface needs no pointer", t.declared())
	}
	fits := func(class compat.Class) bool { return reflect.TypeOf(class).Implements(t.Go) }
	if !t.IsAny() && !slices.ContainsFunc(b.rules.Classes, fits) {
		return fmt.Errorf("no registered class implements %v: list its classes with WithClasses", t.Go)
	}
	return nil
}

func (b *builder) container(t *Type, o options, at place) error {
	isMap := t.Go.Kind() == reflect.Map
	switch {
	case isMap && t.Go.Elem() == reflect.TypeFor[struct{}]():
		t.Kind, t.Class = List, classOptions["set"].class
	case isMap:
		t.Kind, t.Class = Map, classOptions["hashmap"].class
	case o.class.kind == Array:
		return b.array(t, o, at)
	default:
		t.Kind, t.Class = List, classOptions["arraylist"].class
	}
	if o.class.kind == t.Kind {
		t.Class = o.class.class
	}
	if err := b.contents(t, o, at); err != nil {
		return err
	}
	t.Raw = t
	if at.raw || b.rules.Properties {
		return nil
	}
	raw := *t
	t.Raw, raw.Raw, at.raw = &raw, &raw, true
	return b.contents(&raw, o, at)
}

func (b *builder) contents(t *Type, o options, at place) (err error) {
	inside := place{open: at.raw, unbound: at.unbound, nestings: at.nestings + 1}
	switch {
	case t.Go.Kind() == reflect.Slice:
		t.Elem, err = b.build(t.Go.Elem(), o.elem, inside)
	case t.Kind == List:
		t.Elem, err = b.key(t.Go.Key(), o.elem, inside)
	default:
		if t.Key, err = b.key(t.Go.Key(), o.key, inside); err == nil {
			t.Elem, err = b.build(t.Go.Elem(), o.elem, inside)
		}
	}
	return err
}

// key allows the types that have both an order and a text form, so that a map
// is written the same way each time and by each codec.
func (b *builder) key(goType reflect.Type, tag []string, at place) (*Type, error) {
	t, err := b.build(goType, tag, at)
	if err != nil {
		return nil, err
	}
	if t.Pointer || !slices.Contains([]Kind{Byte, Short, Int, Long, String, UUID, Enum}, t.Kind) {
		return nil, fmt.Errorf("a map's key must be a string, a signed integer, an enum or a UUID, not %v", goType)
	}
	return t, nil
}

func (b *builder) array(t *Type, o options, at place) (err error) {
	// An array knows its component class at run time, but not that class's arguments.
	inside := place{raw: at.raw || !b.rules.Properties, unbound: at.unbound, unboxed: true, nestings: at.nestings + 1}
	if t.Elem, err = b.build(t.Go.Elem(), o.elem, inside); err != nil {
		return err
	}
	t.Kind, t.Final = Array, t.Elem.Final && !t.Elem.Open
	switch elem := t.Elem; {
	case elem.Primitive && (elem.Kind == Byte || elem.Kind == Char):
		return errors.New("byte[] is []byte with no tag option, and char[] is not supported")
	case elem.Primitive:
		t.Class = "[" + scalars[elem.Kind].descriptor
	case elem.Kind == Interface && !elem.IsAny(), !elem.Open && (elem.Kind == List || elem.Kind == Map):
		return fmt.Errorf("an array of %v is not supported, since the Java name of its component is unknown", elem.Go)
	case elem.Open:
		t.Class = "[Ljava.lang.Object;"
	case elem.Kind == Array || elem.Kind == Bytes:
		t.Class = "[" + elem.Class
	default:
		t.Class = "[L" + elem.Class + ";"
	}
	return nil
}
