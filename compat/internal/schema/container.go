package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// container maps a slice or a map.
func (b *builder) container(t *Type, o options, at place) error {
	if o.class.kind == Array && t.Go.Kind() == reflect.Slice {
		return b.array(t, o, at)
	}
	class, err := classOf(t.Go)
	switch {
	case err != nil:
		return err
	case class == "":
		return b.collection(t, o, at)
	default:
		return b.namedCollection(t, class, o, at)
	}
}

// collection maps a slice or a map to one of the JDK's classes.
func (b *builder) collection(t *Type, o options, at place) error {
	switch isMap := t.Go.Kind() == reflect.Map; {
	case isMap && t.Go.Elem() == reflect.TypeFor[struct{}]() || !isMap && o.className == "set":
		t.Kind, t.Class, t.Declared = List, hashSet, "java.util.Set"
	case isMap:
		t.Kind, t.Class, t.Declared = Map, hashMap, "java.util.Map"
	default:
		t.Kind, t.Class, t.Declared = List, arrayList, "java.util.List"
	}
	if o.class.kind == t.Kind && o.className != "set" {
		t.Class, t.Declared = o.class.class, o.class.class
	}
	if err := b.contents(t, o, at); err != nil {
		return err
	}
	if err := t.settleEnumClass(); err != nil {
		return err
	}
	if o.unmodifiable {
		t.becomeView()
	}
	t.Raw = t
	if at.raw || b.rules.Properties {
		return nil
	}
	raw := *t
	t.Raw, raw.Raw, at.raw = &raw, &raw, true
	return b.contents(&raw, o, at)
}

// settleEnumClass checks an EnumSet or an EnumMap, and picks the former's class.
func (t *Type) settleEnumClass() error {
	switch {
	case t.Class == EnumMap && t.Key.Kind != Enum:
		return fmt.Errorf("the keys of an EnumMap are enums, not %v", t.Key.Go)
	case t.Class != RegularEnumSet:
		return nil
	case t.Elem.Kind != Enum || t.Elem.adapter != nil:
		return fmt.Errorf("the elements of an EnumSet are enums, not %v", t.Elem.declared())
	case len(t.Elem.Constants) > 64:
		t.Class = JumboEnumSet
	}
	t.Declared = "java.util.EnumSet"
	return nil
}

// IsEnumSet reports whether t is an EnumSet, or a view of one.
func (t *Type) IsEnumSet() bool {
	class := cmp.Or(t.Base, t.Class)
	return t.Kind == List && (class == RegularEnumSet || class == JumboEnumSet)
}

// becomeView wraps the collection as Collections.unmodifiableList and its kin do.
func (t *Type) becomeView() {
	iface := "List"
	if t.Kind == Map {
		iface = "Map"
	} else if strings.HasSuffix(t.Class, "Set") {
		iface = "Set"
	}
	t.Base, t.Class, t.Declared = t.Class, unmodifiable+iface, "java.util."+iface
	if iface == "List" && t.Base != linkedList {
		t.Class = unmodifiable + "RandomAccessList"
	}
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

func (b *builder) key(goType reflect.Type, tag []string, at place) (*Type, error) {
	t, err := b.build(goType, tag, at)
	if err != nil {
		return nil, err
	}
	if t.Pointer || t.adapter != nil || !t.Kind.IsKey() {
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
	elemOptions, _ := parseOptions(o.elem) // build has reported any error
	switch elem, declared := t.Elem, elemOptions.declared; {
	case elem.Primitive && elem.Kind == Byte:
		return errors.New("byte[] is []byte with no tag option")
	case elem.Primitive:
		t.Class = "[" + scalars[elem.Kind].descriptor
	case declared != "" && declared[0] == '[':
		t.Class = "[" + declared
	case declared != "":
		t.Class = "[L" + declared + ";"
	case elem.Kind == Interface && !elem.IsAny(), !elem.Open && (elem.Kind == List || elem.Kind == Map):
		return fmt.Errorf("an array of %v needs the class of its component, as in the tag option elem.declared=java.util.List", elem.Go)
	case elem.Open:
		t.Class = "[Ljava.lang.Object;"
	case elem.Kind == Array || elem.Kind == Bytes:
		t.Class = "[" + elem.Class
	default:
		t.Class = "[L" + elem.Class + ";"
	}
	return nil
}
