package javaclass

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// accessors are the methods and parameters by which Jackson reaches a class's
// properties, each under the name that Jackson 2 derives for it.
type accessors struct {
	annotations map[string]classfile.Annotations // of getters and setters
	getters     map[string]*classfile.Member     // the public ones
	setters     map[string]bool
	params      map[string]param    // by the field that they stand for
	fields      map[string]bool     // of the class and its superclasses
	renamed     map[string]bool     // the names that annotations give to getters
	byField     map[string][]string // the getters that return a field, or are named like isField
}

// param is a constructor's parameter with annotations.
type param struct {
	annotations classfile.Annotations
	// always says that @ConstructorProperties ties it to its field. Otherwise that
	// takes a module that reads the names of parameters.
	always bool
}

func (c *Class) accessors() *accessors {
	a := &accessors{
		annotations: make(map[string]classfile.Annotations), getters: make(map[string]*classfile.Member), setters: make(map[string]bool),
		params: make(map[string]param), fields: make(map[string]bool), renamed: make(map[string]bool), byField: make(map[string][]string),
	}
	for _, ancestor := range c.ancestors {
		for _, f := range ancestor.State {
			a.fields[f.Name] = true
		}
		for i := range ancestor.Methods {
			if m := &ancestor.Methods[i]; !m.Flags.Has(classfile.Static | classfile.Synthetic) {
				a.addMethod(ancestor.propertyOf(m), m)
			}
		}
	}
	for _, m := range c.Methods { // constructors are not inherited
		if !m.Flags.Has(classfile.Synthetic) && !c.IsRecord() && (m.Name == "<init>" || m.Flags.Has(classfile.Static) && jackson(m.Annotations, "JsonCreator") != nil) {
			a.addParams(m, c.isKotlin())
		}
	}
	return a
}

func (a *accessors) addMethod(name string, m *classfile.Member) {
	if len(m.Annotations) > 0 {
		a.annotations[name] = append(a.annotations[name], m.Annotations...)
		a.renamed[explicitName(m.Annotations)] = true
	}
	switch result := m.Result(); {
	case strings.HasPrefix(m.Name, "set"):
		a.setters[name] = true
	case result == nil || !m.Flags.Has(classfile.Public) || a.getters[name] != nil:
	case strings.HasPrefix(m.Name, "get") && name != m.Name, strings.HasPrefix(m.Name, "is") && m.Name != "is" && isBoolean(result):
		a.getters[name] = m
		field := m.Returns
		if field == "" && isBoolean(result) {
			field = "is" + strings.TrimPrefix(strings.TrimPrefix(m.Name, "is"), "get")
		}
		a.byField[field] = append(a.byField[field], name)
	}
}

func (a *accessors) addParams(m classfile.Member, kotlin bool) {
	declared := m.Annotations.Find("java.beans.ConstructorProperties").Texts("value")
	for i, p := range m.Params {
		name, always := p.Name, len(declared) == len(m.Params)
		if always {
			name = declared[i]
		} else if kotlin { // whose module reads the names from metadata of its own
			name = cmp.Or(name, p.Field)
		}
		if _, twice := a.params[name]; !twice && len(p.Annotations) > 0 {
			a.params[name] = param{p.Annotations, always}
		}
	}
}

func isBoolean(t *classfile.Type) bool { return t.Name == "boolean" || t.Is("java.lang.Boolean") }

func (c *Class) isKotlin() bool { return c.Annotations.Find("kotlin.Metadata") != nil }

// propertyOf returns the name that Jackson 2 derives from a method's. Its module
// for Kotlin keeps the "is" of a property like isPaid.
func (c *Class) propertyOf(m *classfile.Member) string {
	if (c.IsRecord() || c.isKotlin() && strings.HasPrefix(m.Name, "is")) && c.Field(m.Name) != nil {
		return m.Name
	}
	return objectmapper.BeanName(m.Name, false)
}

// explicitName returns the name that an annotation gives to a property, or "".
func explicitName(annotations classfile.Annotations) string {
	return cmp.Or(jackson(annotations, "JsonGetter").Text("value"), jackson(annotations, "JsonProperty").Text("value"), jackson(annotations, "JsonSetter").Text("value"))
}

// of returns the annotations that bear on a field, and the name that only a
// constructor's parameter gives it.
func (a *accessors) of(f *classfile.Member) (annotations classfile.Annotations, paramName string) {
	annotations = slices.Concat(a.annotations[f.Name], f.Annotations)
	p := a.params[f.Name]
	if !p.always && explicitName(annotations) == "" {
		paramName = explicitName(p.annotations)
		p.annotations = slices.DeleteFunc(slices.Clone(p.annotations), func(a *classfile.Annotation) bool { return strings.HasSuffix(a.Class, ".JsonProperty") })
	}
	return append(annotations, p.annotations...), paramName
}

// revealing are the annotations that make a mapper see a private field.
var revealing = []string{"JsonProperty", "JsonFormat", "JsonSerialize", "JsonView", "JsonManagedReference"}

// isPrivate reports whether a mapper that goes by getters misses the field's own property.
// A class with no getter at all is of use only to a mapper that sees fields.
func (a *accessors) isPrivate(c *Class, p Property, annotations classfile.Annotations) bool {
	return len(a.getters) > 0 && !p.Field.Flags.Has(classfile.Public) && !c.IsRecord() && a.getters[p.Implicit] == nil && !a.renamed[p.Name] &&
		jackson(c.inherited, "JsonAutoDetect").Text("fieldVisibility") != "ANY" &&
		!slices.ContainsFunc(revealing, func(name string) bool { return jackson(annotations, name) != nil })
}

// otherGetter returns a getter that Jackson takes for a property of its own,
// though it only returns the field. It is nil if there is none.
func (a *accessors) otherGetter(f *classfile.Member) (name string, getter *classfile.Member) {
	for _, name := range a.byField[f.Name] {
		m := a.getters[name]
		if sameType := m.Descriptor == "()"+f.Descriptor || isBoolean(m.Result()) && isBoolean(f.Type); sameType && !a.fields[name] &&
			!slices.ContainsFunc(a.annotations[name], func(a *classfile.Annotation) bool { return strings.Contains(a.Class, ".jackson.") }) {
			return name, m
		}
	}
	return "", nil
}
