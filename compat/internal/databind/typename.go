package databind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// A class with @JsonTypeInfo is marked as that says, whatever the mapper's typing.
// Only where Java declares Object does the mapper still decide.

func typeNameOf(t *schema.Type) *compat.TypeName {
	if t.Kind != schema.Object {
		return nil
	}
	return t.Struct.TypeName
}

// seesTypeInfo reports whether the annotation of a value's class counts where
// declared is its type.
func (m *Mapper) seesTypeInfo(declared *schema.Type) bool {
	switch {
	case declared.Kind != schema.Interface:
		return !declared.Open
	case declared.Dynamic != nil:
		return declared.Dynamic.Subtypes != nil
	}
	return !declared.IsAny() && (!declared.Erased || m.Typing == objectmapper.Absent)
}

func (e *encoder) named(t *schema.Type, v reflect.Value) (Node, error) {
	n, err := e.body(t, v)
	if err != nil {
		return n, err
	}
	name := t.Struct.TypeName
	switch name.Include {
	case compat.AsWrapperObject:
		return Node{Kind: Object, Items: []Node{StringNode(name.Name), n}}, nil
	case compat.AsWrapperArray:
		return Node{Kind: Array, Items: []Node{StringNode(name.Name), n}}, nil
	case compat.AsExistingProperty:
		for i := 0; i < len(n.Items); i += 2 {
			switch value := &n.Items[i+1]; {
			case n.Items[i].Text != name.Property:
				continue
			case value.Kind == Null || value.Kind == String && value.Text == "":
				*value = StringNode(name.Name)
			case value.text() != name.Name:
				return n, fmt.Errorf("the property %s is %.80q, but Java knows a %s by %q", name.Property, value.text(), t.Class, name.Name)
			}
			return n, nil
		}
	case compat.AsProperty:
	}
	n.Items = slices.Insert(n.Items, 0, StringNode(name.Property), StringNode(name.Name))
	return n, nil
}

// cutTypeName takes the name out of a value that has it where form does.
func (d *document) cutTypeName(form *compat.TypeName, n Node) (name string, body Node, ok bool) {
	switch form.Include {
	case compat.AsWrapperArray:
		return d.unwrap(n)
	case compat.AsWrapperObject:
		if items := d.items(n); n.Kind == Object && n.Int == 2 {
			return items.next().Text, items.next(), true
		}
		return "", n, false
	case compat.AsExistingProperty:
		name, _, ok = d.cutProperty(form.Property, n)
		return name, n, ok
	default:
		return d.cutProperty(form.Property, n)
	}
}

// named decodes a value of one of the classes, which all have a TypeName.
func (d *decoder) named(t *schema.Type, classes []*schema.Type, n Node, v reflect.Value) error {
	name, body, ok := d.cutTypeName(classes[0].Struct.TypeName, n)
	if !ok {
		return fmt.Errorf("found %s with no type name where JavaTypeName of %s puts one", kindNames[n.Kind], goName(classes[0]))
	}
	for _, class := range classes {
		if class.Struct.TypeName.Name == name {
			return d.fill(t, class, body, v)
		}
	}
	return fmt.Errorf("the payload has the type name %.80q, which no class for %v has; to take several, use an interface and WithClasses", name, t.Go)
}

// subtypes returns the classes that a value's type name chooses from, if it has one.
func (m *Mapper) subtypes(s *schema.Schema, t *schema.Type) ([]*schema.Type, error) {
	if !m.seesTypeInfo(t) {
		return nil, nil
	}
	if t.Kind != schema.Interface {
		if typeNameOf(t) == nil {
			return nil, nil
		}
		return []*schema.Type{t}, nil
	}
	if classes, ok := m.named.Load(t); ok {
		return classes.([]*schema.Type), nil
	}
	classes, err := s.Subtypes(t)
	if err != nil {
		return nil, err
	}
	for i, class := range classes {
		for _, other := range classes[:i] {
			a, b := class.Struct.TypeName, other.Struct.TypeName
			if a.Name == b.Name || a.Include != b.Include || a.Property != b.Property {
				return nil, fmt.Errorf("no type name tells %s from %s: theirs must differ, and stand in the same place", other.Class, class.Class)
			}
		}
	}
	m.named.Store(t, classes)
	return classes, nil
}
