package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// Mapper returns the settings of a Jackson or MessagePack codec, and nil for another.
func (s *Schema) Mapper() *objectmapper.Settings { return s.rules.Mapper }

// setTrait reads a tag option that only Jackson follows, and reports whether word is one.
func setTrait(traits *objectmapper.Traits, word string) bool {
	switch name, value, _ := strings.Cut(word, "="); {
	case word == "private":
		traits.Private = true
	case word == "string":
		traits.AsString = true
	case value == "":
		return false
	case name == "getter":
		traits.Getter = value
	case name == "gettername":
		traits.GetterName = value
	case name == "param":
		traits.Param = value
	default:
		return false
	}
	return true
}

// TraitOptions is the inverse of setTrait.
func TraitOptions(traits objectmapper.Traits) (options []string) {
	for _, option := range [][2]string{{"getter=", traits.Getter}, {"gettername=", traits.GetterName}, {"param=", traits.Param}} {
		if option[1] != "" {
			options = append(options, option[0]+option[1])
		}
	}
	if traits.Private {
		options = append(options, "private")
	}
	if traits.AsString {
		options = append(options, "string")
	}
	return options
}

// traitsOf returns those of a field whose property has the given name. A name
// other than the Java field's can only come from an annotation.
func traitsOf(f reflect.StructField, name string) objectmapper.Traits {
	javaName, tag, _ := strings.Cut(f.Tag.Get("java"), ",")
	o, _ := parseOptions(typeArgs{}.apply(splitOptions(tag))) // build reports any error
	o.traits.Fixed = o.property != "" || name != "" && name != javaName && name != JavaName(f.Name)
	return o.traits
}

func typeNameOf(goType reflect.Type) (*compat.TypeName, error) {
	class, ok := reflect.TypeAssert[compat.NamedClass](reflect.New(goType))
	if !ok {
		return nil, nil
	}
	name := class.JavaTypeName()
	if name.Name == "" || name.Include < compat.AsProperty || name.Include > compat.AsWrapperArray || name.Include <= compat.AsExistingProperty && name.Property == "" {
		return nil, fmt.Errorf("JavaTypeName of %v needs a Name, and a Property or a wrapper to hold it", goType)
	}
	return &name, nil
}

// SetToString gives an enum the texts of compat.StringerEnum.
func (t *Type) SetToString(texts []string) error {
	if texts != nil && len(texts) != len(t.Constants) {
		return fmt.Errorf("%v has %d JavaConstants, but %d texts in JavaToString", t.Go, len(t.Constants), len(texts))
	}
	t.toString = &Type{Go: t.Go, jsonOrdinals: make(map[string]int)}
	for ordinal, text := range texts {
		t.toString.Constants = append(t.toString.Constants, Constant{JSON: text})
		t.toString.jsonOrdinals[text] = ordinal
	}
	return nil
}

// JSONView returns the enum whose Constants and OrdinalOfJSON say what a mapper writes.
func (t *Type) JSONView(callsToString bool) (*Type, error) {
	switch {
	case !callsToString || t.toString == nil:
		return t, nil
	case len(t.toString.jsonOrdinals) != len(t.Constants):
		return nil, fmt.Errorf("the mapper writes the toString() of %s, which is not known for each constant, or is the same for two; "+
			"if it writes their names, use WithEnums(EnumName)", t.Class)
	}
	return t.toString, nil
}

// Subtypes returns the classes with a TypeName that an interface can hold, where
// Java's declaration has @JsonTypeInfo.
func (s *Schema) Subtypes(iface *Type) ([]*Type, error) {
	switch {
	case iface.Dynamic != nil && iface.Dynamic.Subtypes != nil:
		return iface.Dynamic.Subtypes()
	case iface.IsAny():
		return nil, nil
	}
	return slices.DeleteFunc(slices.Clone(s.Registered), func(t *Type) bool {
		return t.Struct == nil || t.Struct.TypeName == nil || !t.Implements(iface)
	}), nil
}

// Walk calls visit for each type that the schema can hold, until that fails.
func (s *Schema) Walk(visit func(*Type) error) error {
	seen := make(map[*Struct]bool)
	var walk func(*Type) error
	walk = func(t *Type) error {
		if t == nil || seen[t.Struct] {
			return nil
		}
		if err := visit(t); err != nil {
			return err
		}
		if t.Struct == nil {
			if err := walk(t.Key); err != nil {
				return err
			}
			return walk(t.Elem)
		}
		seen[t.Struct] = true
		for _, f := range t.Struct.Fields {
			if err := walk(f.Type); err != nil {
				return InField(t.Go.FieldByIndex(f.Index).Name, err)
			}
		}
		return nil
	}
	for _, t := range slices.Concat([]*Type{s.Root}, s.Registered) {
		if err := walk(t); err != nil {
			return err
		}
	}
	return nil
}
