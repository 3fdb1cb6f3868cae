package structcheck

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// object checks the fields of a struct, and those that it inherits.
func (c *checker) object(t *schema.Type, class *javaclass.Class, java *classfile.Type, at site) {
	scopes := c.scopes(class, java, at)
	if c.view == javaclass.Serial {
		c.levels(t, class, scopes)
		return
	}
	if c.view == javaclass.Jackson {
		c.properties(t, class, scopes)
		return
	}
	var properties []javaclass.Property
	for level := range class.Chain() {
		properties = append(properties, state(level)...)
	}
	c.fields(t, class, t.Struct.Fields, properties, scopes)
}

func state(class *javaclass.Class) (properties []javaclass.Property) {
	for _, f := range class.State {
		properties = append(properties, javaclass.Property{Owner: class, Field: f, Type: f.Type, Implicit: f.Name, Name: f.Name})
	}
	return properties
}

// fields pairs the two lists by name. Of equal names, both have the subclass's first.
func (c *checker) fields(t *schema.Type, class *javaclass.Class, fields []schema.Field, properties []javaclass.Property, scopes map[*javaclass.Class]site) {
	fields = slices.Clone(fields)
	for _, p := range properties {
		at := scopes[p.Owner]
		at.where, at.unboxed = p.Owner.Name+"."+javaclass.Printable(p.Implicit), p.Field != nil
		i := slices.IndexFunc(fields, func(f schema.Field) bool { return f.Name == p.Name })
		if i < 0 {
			c.lacking(t, p, at.where)
			continue
		}
		if p.Obstacle != "" {
			c.report(at.where, "this codec cannot carry it: it %s", p.Obstacle)
		}
		at.field, at.layout, at.zone = goField(t, fields[i]), p.Layout, p.Zone
		c.match(fields[i].Type, p.Type, at)
		fields = slices.Delete(fields, i, i+1)
	}
	for _, f := range fields {
		c.report(class.Name, "has no %s %q for %s%s", choose(c.view == javaclass.Jackson, "property", "field"), f.Name, goField(t, f), whyNot(class, f.Name))
	}
}

func goField(t *schema.Type, f schema.Field) string {
	name, _, _ := strings.Cut(t.Go.String(), "[")
	if t.Go.Kind() != reflect.Struct {
		return name
	}
	return name + "." + t.Go.FieldByIndex(f.Index).Name
}

func (c *checker) lacking(t *schema.Type, p javaclass.Property, where string) {
	switch omitted := c.omitted.Match(where); {
	case omitted && c.view == javaclass.Kryo:
		c.report(where, "Kryo cannot skip a field, so %v needs it", t.Go)
	case !omitted && p.Field != nil: // a getter holds nothing of its own
		c.report(where, "Java has %s, but %v has no field named %.200q", javaclass.Printable(p.Type.String()), t.Go, p.Name)
	}
}

// whyNot explains a Go field whose name is nearly right.
func whyNot(class *javaclass.Class, name string) string {
	for level := range class.Chain() {
		for _, f := range level.Fields {
			switch {
			case !strings.EqualFold(f.Name, name):
			case f.Flags.Has(classfile.Static | classfile.Transient):
				return "; it is static or transient"
			case f.Name != name:
				return "; Java spells it " + javaclass.Printable(f.Name)
			}
		}
	}
	return ""
}

// levels checks class by class, as Marshalling and Java serialization write an object.
func (c *checker) levels(t *schema.Type, class *javaclass.Class, scopes map[*javaclass.Class]site) {
	if !class.IsSerializable() {
		c.report(class.Name, "this codec cannot carry it: it is not Serializable")
		return
	}
	var ours, theirs []string
	for _, level := range t.Struct.Chain {
		if !level.NotSerializable {
			ours = append(ours, level.Class)
		}
	}
	for super := range class.Chain() {
		if !super.IsSerializable() {
			break
		}
		theirs = append(theirs, super.Name)
		if i := slices.IndexFunc(t.Struct.Chain, func(l schema.Level) bool { return l.Class == super.Name }); i >= 0 {
			c.level(t, t.Struct.Chain[i], super)
			c.fields(t, super, t.Struct.Chain[i].Fields, state(super), scopes)
		}
	}
	if !slices.Equal(ours, theirs) {
		c.report(class.Name, "its Serializable classes are %s, but %v and the structs that it embeds stand for %s", theirs, t.Go, ours)
	}
	at := scopes[class.Top()]
	at.where, at.field = class.Name, t.Go.String()
	switch base := class.Extends(); {
	case base != nil && t.Struct.Extends == nil:
		c.report(class.Name, "extends %s, but %v has no field with the tag option extends", base.Name, t.Go)
	case base == nil && t.Struct.Extends != nil:
		c.report(class.Name, "extends no collection, but %v does", t.Go)
	case base != nil && base.Name != t.Struct.Extends.Type.Class:
		c.report(class.Name, "extends %s, but %v extends %s", base.Name, t.Go, t.Struct.Extends.Type.Class)
	case base != nil:
		c.contents(t.Struct.Extends.Type, base, at)
	}
}

func (c *checker) level(t *schema.Type, level schema.Level, class *javaclass.Class) {
	switch uid, known := class.SerialVersionUID(); {
	case !known || class.IsRecord() && !level.HasUID:
	case !level.HasUID:
		c.report(class.Name, "its serialVersionUID is %d, but %v has no method JavaSerialVersionUID", uid, t.Go)
	case level.UID != uid:
		c.report(class.Name, "its serialVersionUID is %d, but Go has %d", uid, level.UID)
	}
	if class.WritesObject() != level.WritesObject {
		c.report(class.Name, "has %s writeObject method, so its struct %s a blank field with the tag option writeobject",
			choose(level.WritesObject, "no", "a"), choose(level.WritesObject, "must not have", "needs"))
	}
}

// subclassContents checks a class that Kryo and Jackson write as a bare collection.
func (c *checker) subclassContents(t *schema.Type, class *javaclass.Class, java *classfile.Type, at site) {
	if t.Kind != class.CollectionKind() {
		kinds := map[schema.Kind]string{schema.List: "a collection", schema.Map: "a map"}
		c.report(class.Name, "is %s, but %v stands for %s", cmp.Or(kinds[class.CollectionKind()], "no collection"), t.Go, cmp.Or(kinds[t.Kind], "an object with fields"))
		return
	}
	if base := class.Extends(); base != nil {
		inside := c.scopes(class, java, at)[class.Top()]
		inside.where, inside.field = class.Name, t.Go.String()
		if c.view == javaclass.Kryo { // it looks only at the field's type arguments
			base, inside.raw = inside.substitute(base, 0), at.raw || len(java.Args) == 0
		}
		c.contents(t, base, inside)
	}
}
