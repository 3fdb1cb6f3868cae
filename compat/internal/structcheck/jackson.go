package structcheck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// properties pairs a struct's fields with a class's properties, both under the
// names that the codec's mapper gives them.
func (c *checker) properties(t *schema.Type, class *javaclass.Class, scopes map[*javaclass.Class]site) {
	fields := slices.Clone(t.Struct.Fields)
	for i, f := range fields {
		fields[i].Name = c.mapper.Names(f.Name, f.Traits).Written[0]
	}
	has := func(name string) bool {
		return slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Name == name })
	}
	var properties []javaclass.Property
	for _, p := range c.loader.Properties(class) {
		if p.Name == "" {
			continue
		}
		names := c.mapper.Names(p.Name, p.Traits)
		if p.Name = names.Written[0]; names.Hidden && !has(p.Name) {
			continue
		}
		properties = append(properties, p)
		// A struct may have a field of its own for the getter's copy.
		if second := names.Written[len(names.Written)-1]; second != p.Name && has(second) {
			p.Name, p.Field = second, nil
			if p.Type.Kind == classfile.KindPrimitive {
				p.Type = classfile.Named(schema.Primitives[p.Type.Name].Class())
			}
			properties = append(properties, p)
		}
	}
	// A subclass's field hides one of the same name.
	slices.Reverse(properties)
	slices.SortStableFunc(properties, func(a, b javaclass.Property) int { return cmp.Compare(a.Name, b.Name) })
	c.fields(t, class, fields, slices.CompactFunc(properties, func(a, b javaclass.Property) bool { return a.Name == b.Name }), scopes)
	c.typeName(t, class)
}

func (c *checker) typeName(t *schema.Type, class *javaclass.Class) {
	theirs, obstacle := class.TypeName()
	switch ours := t.Struct.TypeName; {
	case obstacle != "", ours == theirs, ours != nil && theirs != nil && *ours == *theirs:
	case theirs == nil:
		c.report(class.Name, "has no @JsonTypeInfo, so %v must not have the method JavaTypeName", t.Go)
	case ours == nil && !class.NamesSubtypes() && !class.IsFinal() && c.mapper.Typing != objectmapper.Absent && !c.mapper.Typing.Wraps():
		// The mapper's own typing writes the same.
	default:
		c.report(class.Name, "has @JsonTypeInfo, so %v needs a method JavaTypeName that returns %s", t.Go, typeNameSource(theirs))
	}
}

func typeNameSource(name *compat.TypeName) string {
	return fmt.Sprintf("%.300s", fmt.Sprintf("%#v", *name))
}

// needsInterface reports whether a Go any stands where Jackson writes type names.
func (c *checker) needsInterface(t *schema.Type, java *classfile.Type, at site) bool {
	if c.view != javaclass.Jackson || !t.IsAny() || at.open || java.Kind != classfile.KindClass {
		return false
	}
	class, err := c.loader.Load(java.Name)
	return err == nil && class.NamesSubtypes()
}

// jsonConstants compares what the mapper writes for each constant of an enum.
func (c *checker) jsonConstants(t *schema.Type, class *javaclass.Class) {
	values, _ := class.JSONValues() // the obstacle has been reported
	if c.mapper.Enums == objectmapper.EnumOrdinal && values == nil {
		return // the ordinals have been compared
	}
	method := "JavaJSONValues"
	if texts, differs := c.loader.ToStrings(class); differs && c.mapper.UsesToString() {
		if values, method = nil, "JavaToString"; texts == nil { // the struct's own list is all there is to go by
			if view, _ := t.JSONView(true); view == t {
				c.report(class.Name, "the mapper calls its toString(), so %v needs the method JavaToString", t.Go)
			}
			return
		}
		for _, text := range texts {
			values = append(values, quoted(text))
		}
	}
	view, err := t.JSONView(c.mapper.UsesToString())
	for ordinal, constant := range class.Constants {
		position, missing := t.OrdinalOf(constant.Name)
		if err != nil || missing != nil {
			continue
		}
		want, ours := quoted(constant.Name), view.Constants[position]
		if values != nil {
			want = values[ordinal]
		}
		if got := choose(ours.Numeric, ours.JSON, quoted(ours.JSON)); got != want {
			c.report(class.Name+"."+javaclass.Printable(constant.Name), "Jackson writes %s, but %v has %s; see %s", javaclass.Printable(want), t.Go, got, method)
		}
	}
}
