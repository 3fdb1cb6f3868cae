package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat"
)

// place is what Java knows about a value from its surroundings. Generics are
// erased, so a List<String> is known as such only where a field declares it.
type place struct {
	open     bool     // declared as Object
	raw      bool     // the type arguments are unknown
	unbound  bool     // the type variables of the enclosing class are unknown
	unboxed  bool     // a field or an array's element, which can be a primitive
	nestings int      // of collections, to stop at a type like "type T []T"
	args     typeArgs // of the struct whose field this is
}

type structKey struct {
	goType reflect.Type
	raw    bool
	args   string
}

// builder maps Go types. It remembers structs, since they may refer to
// themselves.
type builder struct {
	rules     *Rules
	structs   map[structKey]*Struct
	histories map[reflect.Type]history
	classes   []compat.Class // those of the rules, and then those that structs list
}

func newBuilder(rules *Rules) *builder {
	return &builder{rules: rules, structs: make(map[structKey]*Struct), histories: make(map[reflect.Type]history), classes: slices.Clone(rules.Classes)}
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
	if t.adapter, err = findAdapter(t); err != nil {
		return nil, err
	}
	if t.adapter != nil {
		at.nestings++
	}
	t.Open = at.open || o.object || o.typeVar && at.unbound
	t.TypeVar, t.asObject = o.typeVar || o.bound, o.object
	// Kryo resolves a type variable to a class and no further.
	at.raw = at.raw || t.Open || t.TypeVar && !b.rules.Properties

	described, err := b.useVersion(t)
	if err != nil {
		return nil, err
	}
	if err := b.checkRestriction(described); err != nil {
		return nil, err
	}
	if err := b.classify(t, described, o, at); err != nil {
		return nil, err
	}
	boxed := t.Pointer || t.adapter != nil && t.adapter.pointer
	t.Primitive = t.Kind <= Double && at.unboxed && !boxed && !t.Open && !t.TypeVar
	if o.object || t.TypeVar || t.Kind == Interface {
		t.Declared = objectClass
	}
	t.Declared = cmp.Or(o.declared, t.Declared, t.Class)
	if err := o.checkFit(t); err != nil {
		return nil, err
	}
	return t, b.rules.Check(t)
}

func (b *builder) checkRestriction(goType reflect.Type) (err error) {
	restricted, ok := reflect.TypeAssert[compat.RestrictedClass](reflect.New(goType))
	if !ok {
		return nil
	}
	class, err := classOf(goType)
	if err != nil {
		return err
	}
	if reason := restricted.JavaUnsupported(b.rules.Format); reason != "" {
		return fmt.Errorf("this codec cannot carry %s: %s", class, reason)
	}
	return nil
}

func (b *builder) classify(t *Type, described reflect.Type, o options, at place) error {
	if _, scalar := scalarKind(t.Go); o.args != nil && (scalar || t.Go.Kind() != reflect.Struct) {
		return fmt.Errorf("%v has no type arguments for the tag option %q", t.Go, o.args[0])
	}
	if kind, ok := scalarKind(t.Go); ok {
		return scalarType(t, described, kind, o)
	}
	switch t.Go.Kind() {
	case reflect.Struct:
		return b.class(t, o, at)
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

func scalarType(t *Type, described reflect.Type, kind Kind, o options) error {
	switch zero := reflect.New(described).Interface().(type) {
	case compat.Enum:
		return enumType(t, zero)
	case compat.Class:
		return fmt.Errorf("%v has a JavaClass method, so as an enum it needs JavaConstants() []string too", t.Go)
	}
	t.Kind, t.Class = kind, kind.Class()
	if kind == Date && o.class.kind >= Date && o.class.kind <= ZonedDateTime {
		t.Kind, t.Class = o.class.kind, o.class.class
	}
	t.Final = t.Kind != Decimal && t.Kind != BigInteger && t.Kind != Date
	return nil
}

func (b *builder) polymorphic(t *Type) error {
	t.Kind, t.Erased, t.Open = Interface, t.Open, true
	if t.Pointer {
		return fmt.Errorf("no Java type matches %v: an interface needs no pointer", t.declared())
	}
	fits := func(class compat.Class) bool { return reflect.TypeOf(class).Implements(t.Go) }
	if !t.IsAny() && !slices.ContainsFunc(b.classes, fits) {
		return fmt.Errorf("no registered class implements %v: list its classes with WithClasses", t.Go)
	}
	return nil
}
