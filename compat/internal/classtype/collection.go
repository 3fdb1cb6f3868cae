package classtype

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

func (m *Mapper) array(t *schema.Type, at place) error {
	array, err := parseName(t.Class)
	if err != nil {
		return err
	}
	if t.Final, err = m.loader.Finality(array); err != nil {
		return err
	}
	// An array knows its component class at run time, but not that class's arguments.
	elem := at.inner(cmp.Or(at.meant.Elem, array.Elem), array.Elem)
	if m.view != javaclass.Kryo && at.meant.Elem != nil {
		elem.known = elem.meant
	}
	t.Kind, t.Go = schema.Array, reflect.TypeFor[[]any]()
	m.convertElements(t, at)
	t.Elem = m.slot(elem)
	return nil
}

// subclass maps a class that extends or implements a collection, where only its
// contents are written.
func (m *Mapper) subclass(t *schema.Type, c *javaclass.Class, at place) error {
	field, err := c.ContentsField()
	if err != nil && m.encoding {
		return err
	}
	levels, _ := m.levels(c, at)
	meant := classfile.Object
	for _, l := range levels {
		if slices.Contains(l.State, field) {
			meant = substitute(field.Type, l.meant)
		} else if l.Parent == nil && c.Extends() != nil {
			meant, t.Base = substitute(l.Super, l.meant), l.Super.Name
		}
	}
	t.Final = c.IsFinal()
	return m.collection(t, c.CollectionKind(), meant, at)
}

// collection maps a List or a Map whose contents are meant to be the arguments of
// a type.
func (m *Mapper) collection(t *schema.Type, kind schema.Kind, meant *classfile.Type, at place) error {
	known := meant
	if m.view == javaclass.Kryo { // it goes by the field's own arguments, whatever the class
		known = at.known
	}
	t.Kind, t.Go, t.Raw = kind, reflect.TypeFor[[]any](), t
	if kind == schema.List {
		m.convertElements(t, at)
	} else {
		t.Go = reflect.TypeFor[map[string]any]()
		m.convertEntries(t, at)
	}
	if err := m.contents(t, meant, known, at); err != nil {
		return err
	}
	if family := schema.Collections[t.Class].Family; m.standIns != nil || family == schema.Singleton || family == schema.Empty || family == schema.KeySet {
		t.Raw = &schema.Type{Kind: kind, Go: t.Go, Class: t.Class, Dynamic: t.Dynamic}
		return m.contents(t.Raw, meant, classfile.Object, at)
	}
	return nil
}

func (m *Mapper) contents(t *schema.Type, meant, known *classfile.Type, at place) error {
	count := 1
	if t.Kind == schema.Map {
		count = 2
	}
	argument := func(i int) place {
		of := func(generic *classfile.Type) *classfile.Type {
			if len(generic.Args) != count {
				return classfile.Object
			}
			return generic.Args[i]
		}
		return at.inner(of(meant), of(known))
	}
	enumOnly := m.encoding && schema.Collections[t.Class].Family == schema.OfEnum
	if first := argument(0); enumOnly || m.encoding && t.Kind == schema.Map {
		key, err := m.key(first)
		switch {
		case err != nil:
			return err
		case enumOnly && key.Kind != schema.Enum:
			return fmt.Errorf("%s does not name its enum", javaclass.Printable(meant.String()))
		case t.Kind == schema.List:
			return m.enumSet(t, key)
		}
		t.Key, t.Go = new(*key), reflect.MapOf(key.Go, reflect.TypeFor[any]())
		t.Key.Dynamic = nil // the encoders sort the keys, so they must be plain Go values
	} else if t.Kind == schema.Map {
		t.Key = m.slot(first)
	}
	t.Elem = m.slot(argument(count - 1))
	return nil
}

func (m *Mapper) enumSet(t, enum *schema.Type) error {
	const regularSize = 64
	if t.Elem = enum; len(enum.Constants) > regularSize {
		t.Class = schema.JumboEnumSet
	}
	return nil
}

// key returns the type of a map's keys, for encoding. JSON has only strings for
// them, so that is what an Object is taken for.
func (m *Mapper) key(at place) (*schema.Type, error) {
	class := at.meant.ClassName()
	if schema.IsOpen(class) {
		class = schema.String.Class()
	}
	unfit := fmt.Errorf("a map's key must be a string, an integer, an enum or a UUID, not %s", javaclass.Printable(class))
	if javaclass.Scalar(class) == nil {
		if c, err := m.loader.Load(class); err != nil || !c.IsEnum() {
			return nil, unfit
		}
	}
	exact, _ := m.isExact(at.known)
	at.open = !exact
	t, err := m.concrete(class, at)
	if err == nil && !t.Kind.IsKey() {
		return nil, unfit
	}
	return t, err
}

func (m *Mapper) convertElements(t *schema.Type, at place) {
	m.convert(t, at, reflect.Value.Interface, func(value any) (reflect.Value, error) {
		elements, ok := value.([]any)
		if !ok {
			return reflect.Value{}, misfit(value, t, "an array")
		}
		if i := slices.Index(elements, nil); i >= 0 && t.Elem.Primitive {
			return reflect.Value{}, schema.InElement(i, errPrimitiveNull)
		}
		return reflect.ValueOf(elements), nil
	})
}

func (m *Mapper) convertEntries(t *schema.Type, at place) {
	m.convert(t, at, reflect.Value.Interface, func(value any) (reflect.Value, error) {
		object, ok := value.(map[string]any)
		if !ok {
			return reflect.Value{}, misfit(value, t, "an object")
		}
		entries := reflect.MakeMapWithSize(t.Go, len(object))
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if name == plain.ClassKey {
				continue // it has picked the map's class
			}
			key, err := plain.Parse(t.Key, name)
			if err != nil {
				return entries, fmt.Errorf("the key %w", err)
			}
			entries.SetMapIndex(key, reflect.ValueOf(new(object[name])).Elem())
		}
		return entries, nil
	})
}

func misfit(value any, t *schema.Type, want string) error {
	return fmt.Errorf("%s does not fit %s, which takes %s", plain.Describe(value), t.Class, want)
}
