package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// classOf returns the name that a type's JavaClass method gives, or "" if it
// has none.
func classOf(goType reflect.Type) (name string, err error) {
	class, ok := reflect.TypeAssert[compat.Class](reflect.New(goType))
	if !ok {
		return "", nil
	}
	// A method promoted from an embedded pointer has no receiver here.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("JavaClass fails on a zero %v; embed structs by value: %v", goType, cause)
		}
	}()
	if name = class.JavaClass(); !className.MatchString(name) {
		return "", fmt.Errorf("JavaClass of %v returns %q, which is not a name like \"com.shop.Order\"", goType, name)
	}
	return name, nil
}

func (b *builder) object(t *Type, raw bool) (err error) {
	if t.Class, err = classOf(t.Go); err != nil {
		return err
	}
	zero := reflect.New(t.Go).Interface()
	_, final := zero.(compat.FinalClass)
	_, record := zero.(compat.Record)
	t.Kind, t.Final = Object, final || record

	key := structKey{t.Go, raw}
	if t.Struct = b.structs[key]; t.Struct != nil {
		return nil
	}
	s := &Struct{Record: record}
	t.Struct, b.structs[key] = s, s

	// Kryo writes a record's components by their erased classes.
	erased := record && !b.rules.Properties
	if s.Declared, err = b.fields(t.Go, nil, place{raw: erased, unbound: raw || erased, unboxed: true}); err != nil {
		return err
	}
	if t.Class == "" && len(s.Declared) == 0 && t.Go.NumField() > 0 {
		return fmt.Errorf("no Java type matches %v, which has no exported fields", t.Go)
	}
	return s.sort(b.rules.Properties)
}

// fields lists the fields of a struct and of those that it embeds.
func (b *builder) fields(goType reflect.Type, index []int, at place) ([]Field, error) {
	var fields []Field
	for f := range goType.Fields() {
		name, tag, skip := b.name(f)
		f.Index = slices.Concat(index, f.Index)
		_, isScalar := scalarKind(f.Type)
		switch embedded := f.Anonymous && name == "" && !isScalar; {
		case skip:
		case embedded && f.Type.Kind() == reflect.Pointer:
			return nil, InField(f.Name, fmt.Errorf("a superclass is embedded by value, not as %v", f.Type))
		case embedded && f.Type.Kind() == reflect.Struct:
			inherited, err := b.inherit(goType, f, tag, at)
			if err != nil {
				return nil, err
			}
			fields = append(fields, inherited...)
		case f.IsExported():
			t, err := b.build(f.Type, tag, at)
			if err != nil {
				return nil, InField(f.Name, err)
			}
			fields = append(fields, Field{Name: cmp.Or(name, javaName(f.Name)), Type: t, Index: f.Index})
		case f.Tag.Get("java") != "":
			return nil, InField(f.Name, errors.New("a field with a java tag must be exported"))
		}
	}
	return fields, nil
}

func (b *builder) inherit(sub reflect.Type, super reflect.StructField, tag []string, at place) ([]Field, error) {
	if tag != nil {
		return nil, InField(super.Name, fmt.Errorf("a superclass takes no tag option, but has %q", tag[0]))
	}
	subClass, _ := classOf(sub) // a failure here was reported with the outermost struct
	if superClass, _ := classOf(super.Type); superClass != "" && superClass == subClass {
		return nil, fmt.Errorf("%v needs a JavaClass method of its own; it has that of the embedded %v", sub, super.Type)
	}
	// "class Sub extends Super<String>" binds the variable for good, while a
	// generic subclass hands on its own.
	at.unbound = at.unbound && strings.HasSuffix(sub.Name(), "]")
	return b.fields(super.Type, super.Index, at)
}

// name reads a field's tags. The name is empty if they give none.
func (b *builder) name(f reflect.StructField) (name string, tag []string, skip bool) {
	name, rest, _ := strings.Cut(f.Tag.Get("java"), ",")
	tag = splitOptions(rest)
	if !b.rules.Properties {
		return name, tag, name == "-" || slices.Contains(tag, "getter")
	}
	if name == "" {
		name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
	}
	return name, tag, name == "-"
}

// sort orders the fields as Java does. Where a subclass repeats the name of an
// inherited field, its own comes first; as a property, it hides the other.
func (s *Struct) sort(properties bool) error {
	s.Fields = slices.SortedStableFunc(slices.Values(s.Declared), func(a, b Field) int {
		return cmp.Or(javatext.Compare(a.Name, b.Name), cmp.Compare(len(a.Index), len(b.Index)))
	})
	for i := 1; i < len(s.Fields); i++ {
		if a, b := s.Fields[i-1], s.Fields[i]; a.Name == b.Name && len(a.Index) == len(b.Index) {
			return fmt.Errorf("two fields have the Java name %q", a.Name)
		}
	}
	if properties {
		s.Fields = slices.CompactFunc(s.Fields, func(a, b Field) bool { return a.Name == b.Name })
	}
	s.ByName = make(map[string]*Field, len(s.Fields))
	for i := range s.Fields {
		s.ByName[s.Fields[i].Name] = &s.Fields[i]
	}
	return nil
}
