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

func (b *builder) object(t *Type, raw bool, args []string) (err error) {
	if t.Class, err = classOf(t.Go); err != nil {
		return err
	}
	zero := reflect.New(t.Go).Interface()
	_, final := zero.(compat.FinalClass)
	_, record := zero.(compat.Record)
	t.Kind, t.Final = Object, final || record

	key := structKey{t.Go, raw, strings.Join(args, ",")}
	if t.Struct = b.structs[key]; t.Struct != nil {
		return nil
	}
	s := &Struct{Record: record, Chain: []Level{newLevel(t.Go, t.Class)}}
	t.Struct, b.structs[key] = s, s
	if s.TypeName, err = typeNameOf(t.Go); err != nil {
		return err
	}

	// Kryo writes a record's components by their erased classes.
	erased := record && !b.rules.Properties
	inside := place{raw: erased, unbound: raw || erased, unboxed: true, args: typeArgs{args, raw || erased}}
	if err := b.fields(s, 0, t.Go, nil, inside); err != nil {
		return err
	}
	if t.Class == "" && len(s.Declared) == 0 && t.Go.NumField() > 0 {
		return fmt.Errorf("no Java type matches %v, which has no exported fields", t.Go)
	}
	return s.sort(b.rules.Properties)
}

func newLevel(goType reflect.Type, class string) Level {
	level := Level{Class: class}
	if serializable, ok := reflect.TypeAssert[compat.Serializable](reflect.New(goType)); ok {
		level.UID, level.HasUID = serializable.JavaSerialVersionUID(), true
	}
	return level
}

// fields adds to s the fields of a struct, which belong to the given level of
// its chain, and those of the structs that it embeds.
func (b *builder) fields(s *Struct, level int, goType reflect.Type, index []int, at place) error {
	if err := b.register(goType); err != nil {
		return err
	}
	s.parts = append(s.parts, part{goType, index})
	for f := range goType.Fields() {
		name, tag, skip := b.name(f)
		tag, f.Index = at.args.apply(tag), slices.Concat(index, f.Index)
		_, isScalar := scalarKind(f.Type)
		var err error
		switch embedded := f.Anonymous && name == "" && !isScalar; {
		case skip:
		case f.Name == "_":
			err = s.Chain[level].mark(tag)
		case embedded && f.Type.Kind() == reflect.Pointer:
			err = fmt.Errorf("a superclass is embedded by value, not as %v", f.Type)
		case embedded && f.Type.Kind() == reflect.Struct:
			if err := b.inherit(s, level, goType, f, tag, at); err != nil {
				return err
			}
		case f.IsExported():
			err = b.field(s, level, Field{Name: cmp.Or(name, JavaName(f.Name)), Index: f.Index, Traits: traitsOf(f, name)}, f.Type, tag, at)
		case f.Tag.Get("java") != "":
			err = errors.New("a field with a java tag must be exported")
		}
		if err != nil {
			return InField(f.Name, err)
		}
	}
	return nil
}

func (b *builder) field(s *Struct, level int, f Field, goType reflect.Type, tag []string, at place) (err error) {
	if f.Type, err = b.build(goType, tag, at); err != nil {
		return err
	}
	switch f.Contents = slices.Contains(tag, "contents") && f.Type.IsPlain() && f.Type.Elem != nil; {
	case !slices.Contains(tag, "extends"):
		s.Declared = append(s.Declared, f)
		s.Chain[level].Fields = append(s.Chain[level].Fields, f)
	case s.Extends != nil:
		return errors.New("two fields have the tag option extends")
	default:
		s.Extends = &Field{Type: f.Type, Index: f.Index}
	}
	return nil
}

// mark reads the tag of a blank field, which describes the class itself. A
// method could not: Go would promote it to the subclasses.
func (l *Level) mark(tag []string) error {
	for _, option := range tag {
		switch property, skips := strings.CutPrefix(option, "skip="); {
		case skips:
			l.Skipped = append(l.Skipped, property)
		case option == "notserializable":
			l.NotSerializable = true
		case option == "writeobject":
			l.WritesObject = true
		default:
			return fmt.Errorf("unknown tag option %q; those of a blank field are notserializable, writeobject and skip=…", option)
		}
	}
	return nil
}

// register notes the classes that a struct lists for its fields.
func (b *builder) register(goType reflect.Type) error {
	lister, ok := reflect.TypeAssert[compat.PolymorphicClass](reflect.New(goType))
	if !ok {
		return nil
	}
	for _, class := range lister.JavaFieldClasses() {
		if class == nil {
			return fmt.Errorf("JavaFieldClasses of %v lists nil; give a zero value of each type", goType)
		}
		if !slices.ContainsFunc(b.classes, func(c compat.Class) bool { return reflect.TypeOf(c) == reflect.TypeOf(class) }) {
			b.classes = append(b.classes, class)
		}
	}
	return nil
}

func (b *builder) inherit(s *Struct, level int, sub reflect.Type, super reflect.StructField, tag []string, at place) (err error) {
	if at.args, err = superclassArgs(tag); err != nil {
		return InField(super.Name, err)
	}
	subClass, _ := classOf(sub) // a failure here was reported with the outermost struct
	superClass, _ := classOf(super.Type)
	if superClass != "" && superClass == subClass {
		return fmt.Errorf("%v needs a JavaClass method of its own; it has that of the embedded %v", sub, super.Type)
	}
	if err := b.checkRestriction(super.Type); err != nil {
		return err
	}
	if superClass != "" {
		level, s.Chain = len(s.Chain), append(s.Chain, newLevel(super.Type, superClass))
	}
	// "class Sub extends Super<String>" binds the variable for good, while a
	// generic subclass hands on its own.
	at.unbound = at.unbound && strings.HasSuffix(sub.Name(), "]")
	return b.fields(s, level, super.Type, super.Index, at)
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
	o, _ := parseOptions(typeArgs{}.apply(tag)) // build reports any error
	name = cmp.Or(o.property, name)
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
	return nil
}
