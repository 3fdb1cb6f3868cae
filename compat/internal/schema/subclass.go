package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
)

// This file maps the classes that extend or implement a collection. Kryo and
// Jackson write only their elements, under the class's own name. Marshalling and
// Java serialization write their fields, like any other object's.

// class maps a struct.
func (b *builder) class(t *Type, o options, at place) error {
	if f, tag, ok := contentsField(t.Go, typeArgs{o.args, at.raw}); ok && !b.rules.serial() {
		return b.collectionStruct(t, f, tag, o, at)
	}
	return b.object(t, at.raw || o.passesTypeVar() && at.unbound, o.args)
}

// contentsField finds the field with the tag option extends or contents, which
// may be a superclass's.
func contentsField(goType reflect.Type, args typeArgs) (field reflect.StructField, tag []string, ok bool) {
	for f := range goType.Fields() {
		_, rest, _ := strings.Cut(f.Tag.Get("java"), ",")
		tag := args.apply(splitOptions(rest))
		if f.IsExported() && (slices.Contains(tag, "extends") || slices.Contains(tag, "contents")) {
			return f, tag, true
		}
		if f.Anonymous && f.Type.Kind() == reflect.Struct {
			if inherited, tag, ok := contentsField(f.Type, typeArgs{words: tag}); ok {
				inherited.Index = slices.Concat(f.Index, inherited.Index)
				return inherited, tag, true
			}
		}
	}
	return field, nil, false
}

// collectionStruct maps a struct to the collection in one of its fields.
func (b *builder) collectionStruct(t *Type, f reflect.StructField, tag []string, o options, at place) error {
	class, err := classOf(t.Go)
	if err != nil {
		return err
	}
	if !b.rules.Properties { // Kryo takes the type arguments for those of a plain list or map
		tag = slices.DeleteFunc(tag, func(word string) bool { return word == "elem."+boundVariable || word == "key."+boundVariable })
	}
	inner, err := parseOptions(tag)
	switch kind := f.Type.Kind(); {
	case err != nil:
		return InField(f.Name, err)
	case class == "":
		return fmt.Errorf("%v needs a method JavaClass() string that names its Java class", t.Go)
	case kind != reflect.Map && kind != reflect.Slice || f.Type == scalars[Bytes].goType || inner.class.kind == Array:
		return InField(f.Name, errors.New("the tag options extends and contents suit a list, a set or a map"))
	}
	owner := t.Go
	t.adapter = t.adapter.then(fieldAdapter(t, f.Index))
	t.Go, t.Pointer = f.Type, false
	if inner.contents { // the field's own class is not written
		inner.unmodifiable = false
		if Collections[inner.class.class].Family != Mutable {
			inner.className, inner.class = "", classOption{}
		}
	}
	at.unbound = at.raw || o.passesTypeVar() && at.unbound
	if err := b.subclass(t, owner, class, inner, at); err != nil {
		return InField(f.Name, err)
	}
	return nil
}

// namedCollection maps a slice or map type that has a JavaClass method.
func (b *builder) namedCollection(t *Type, class string, o options, at place) error {
	zero := reflect.New(t.Go).Interface()
	if collection, ofJDK := Collections[class]; ofJDK {
		if o.className == "" && collection.Family <= Sorted {
			o.class = classOption{collection.Kind, class}
		}
		return b.collection(t, o, at)
	}
	if sub, ok := zero.(compat.CollectionClass); ok {
		base := Collections[sub.JavaExtends()]
		if base.Kind == 0 || base.Family > Sorted || (base.Kind == Map) != isMapType(t.Go) {
			return fmt.Errorf("JavaExtends of %v returns %q, which is not a collection of the JDK that suits it", t.Go, sub.JavaExtends())
		}
		o.className, o.class = "", classOption{base.Kind, sub.JavaExtends()}
	}
	if !b.rules.serial() {
		return b.subclass(t, t.Go, class, o, at)
	}
	base := &Type{Go: t.Go}
	if err := b.collection(base, o, place{raw: true, unbound: at.unbound, nestings: at.nestings}); err != nil {
		return err
	}
	level := newLevel(t.Go, class)
	_, t.Final = zero.(compat.FinalClass)
	t.Kind, t.Class, t.Struct = Object, class, &Struct{Chain: []Level{level}, Extends: &Field{Type: base}}
	return nil
}

func isMapType(goType reflect.Type) bool {
	return goType.Kind() == reflect.Map && goType.Elem() != reflect.TypeFor[struct{}]()
}

// subclass makes t a List or a Map of the given class, for which owner stands.
func (b *builder) subclass(t *Type, owner reflect.Type, class string, o options, at place) error {
	// Jackson finds the elements' class in the class's declaration. Kryo looks
	// only at the type arguments of the field's.
	if generic := strings.HasSuffix(owner.Name(), "]"); !generic {
		at.raw, at.unbound = !b.rules.Properties, false
	}
	if err := b.collection(t, o, at); err != nil {
		return err
	}
	if Collections[t.Class].Family > Sorted {
		return fmt.Errorf("no class can extend %s", t.Class)
	}
	_, final := reflect.TypeAssert[compat.FinalClass](reflect.New(owner))
	base := t.Class
	for _, t := range []*Type{t, t.Raw} {
		t.Base, t.Class, t.Declared, t.Final = base, class, class, final
	}
	return nil
}
