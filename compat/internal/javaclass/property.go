package javaclass

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
)

// Property is a field, or a getter with none behind it, as Jackson sees it.
// Redisson has it write every field, and of the getters only the "is" methods
// and those with an annotation.
type Property struct {
	Owner *Class
	Field *classfile.Member // one of Owner.State, or nil
	Type  *classfile.Type

	Implicit string // the name of the field, or the getter's without "get" or "is"
	Name     string // in JSON; empty if Jackson leaves it out
	Layout   string // of a time, from @JsonFormat
	Zone     string
	Obstacle string
}

// Properties returns those of the class and its superclasses, the latter first.
// A subclass's annotations can rename or hide what it inherits.
func (l *Loader) Properties(c *Class) []Property {
	accessors := c.accessorAnnotations()
	var properties []Property
	taken := make(map[string]bool)
	chain := slices.Collect(c.Chain())
	for _, level := range slices.Backward(chain) {
		for _, f := range level.State {
			p := Property{Owner: level, Field: f, Type: f.Type, Implicit: f.Name}
			l.annotate(&p, c, slices.Concat(accessors[f.Name], f.Annotations))
			properties, taken[f.Name], taken[p.Name] = append(properties, p), true, true
		}
	}
	for _, level := range slices.Backward(chain) {
		for _, p := range level.getters(accessors) {
			annotations := accessors[p.Implicit]
			if f := level.Field(p.Implicit); f != nil && !f.Flags.Has(classfile.Static) {
				annotations = slices.Concat(annotations, f.Annotations)
			}
			if l.annotate(&p, c, annotations); p.Name != "" && !taken[p.Implicit] && !taken[p.Name] {
				properties, taken[p.Implicit], taken[p.Name] = append(properties, p), true, true
			}
		}
	}
	return properties
}

// accessorAnnotations gathers the annotations of getters and setters by the
// property that they belong to.
func (c *Class) accessorAnnotations() map[string]classfile.Annotations {
	found := make(map[string]classfile.Annotations)
	for _, ancestor := range c.ancestors {
		for _, m := range ancestor.Methods {
			if len(m.Annotations) > 0 && !m.Flags.Has(classfile.Static|classfile.Synthetic) {
				name := ancestor.propertyOf(&m)
				found[name] = append(found[name], m.Annotations...)
			}
		}
	}
	return found
}

// propertyOf returns the name that Jackson derives from a method's.
func (c *Class) propertyOf(m *classfile.Member) string {
	if c.IsRecord() && c.Field(m.Name) != nil {
		return m.Name
	}
	for _, prefix := range []string{"get", "is", "set"} {
		if rest, ok := strings.CutPrefix(m.Name, prefix); ok && rest != "" {
			return lowerLeading(rest)
		}
	}
	return m.Name
}

// getters returns what the class adds for Jackson alone, apart from methods that
// return objects, which Java could not read back.
func (c *Class) getters(accessors map[string]classfile.Annotations) (getters []Property) {
	for _, f := range c.Fields {
		if f.Flags.Has(classfile.Transient) && !f.Flags.Has(classfile.Static) && jackson(f.Annotations, "JsonProperty") != nil {
			getters = append(getters, Property{Owner: c, Type: f.Type, Implicit: f.Name})
		}
	}
	for _, m := range c.newMethods() {
		t, name := m.Result(), c.propertyOf(&m)
		if t == nil || m.Flags.Has(classfile.Static|classfile.Synthetic) || t.Kind != classfile.KindPrimitive && Scalar(t.Name) == nil {
			continue
		}
		isMethod := strings.HasPrefix(m.Name, "is") && name != m.Name && m.Flags.Has(classfile.Public) && (t.Name == "boolean" || t.Is("java.lang.Boolean"))
		if isMethod || cmp.Or(jackson(accessors[name], "JsonProperty"), jackson(accessors[name], "JsonGetter")) != nil {
			if t.Kind == classfile.KindPrimitive { // so that Go can leave it out
				t = classfile.Named(Primitives[t.Name].Class())
			}
			getters = append(getters, Property{Owner: c, Type: t, Implicit: name})
		}
	}
	return getters
}

// newMethods returns the class's methods, and those of the interfaces that its superclass lacks.
func (c *Class) newMethods() (methods []classfile.Member) {
	for _, ancestor := range c.ancestors {
		if c.Parent == nil || !c.Parent.Is(ancestor.Name) {
			methods = append(methods, ancestor.Methods...)
		}
	}
	return methods
}

func (l *Loader) annotate(p *Property, c *Class, annotations classfile.Annotations) {
	ofClass := c.inherited
	rename, _ := namingStrategy(ofClass)
	name := cmp.Or(jackson(annotations, "JsonGetter").Text("value"), jackson(annotations, "JsonProperty").Text("value"),
		jackson(annotations, "JsonSetter").Text("value"), rename(p.Implicit))
	ignored, included := jackson(ofClass, "JsonIgnoreProperties"), jackson(ofClass, "JsonIncludeProperties")
	switch {
	case enabled(annotations, "JsonIgnore") && jackson(annotations, "JsonProperty") == nil,
		p.Field != nil && enabled(p.Field.Annotations, "JsonIgnore") && jackson(p.Field.Annotations, "JsonProperty") != nil,
		jackson(annotations, "JsonBackReference") != nil,
		slices.Contains(ignored.Texts("value"), name) && !ignored.Bool("allowGetters", false) && !ignored.Bool("allowSetters", false),
		included.Texts("value") != nil && !slices.Contains(included.Texts("value"), name),
		l.isIgnoredType(p.Type):
		return
	}
	p.Name, p.Obstacle = name, propertyObstacle(annotations, p.Type)
	format, scalar := jackson(annotations, "JsonFormat"), Scalar(innermost(p.Type).Name)
	if format.Text("pattern") != "" && p.Obstacle == "" && scalar != nil && scalar.IsTime() {
		p.Layout, p.Zone, p.Obstacle = goLayout(format.Text("pattern"), format.Text("timezone"))
	}
}

func (l *Loader) isIgnoredType(t *classfile.Type) bool {
	if t.Kind != classfile.KindClass || InJDK(t.Name) {
		return false
	}
	c, err := l.Load(t.Name) // whoever maps the field reports an error
	return err == nil && enabled(c.inherited, "JsonIgnoreType")
}

// innermost returns what a collection or an array holds, at any depth. A
// property's @JsonFormat applies to that.
func innermost(t *classfile.Type) *classfile.Type {
	switch {
	case t.Elem != nil:
		return innermost(t.Elem)
	case CollectionOf(t.Name).Kind != 0:
		_, elem := Contents(t)
		return innermost(elem)
	}
	return t
}
