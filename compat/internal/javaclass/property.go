package javaclass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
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
	Traits   objectmapper.Traits
	Obstacle string
}

// Properties returns those of the class and its superclasses, the latter first.
// A subclass's annotations can rename or hide what it inherits.
func (l *Loader) Properties(c *Class) []Property {
	accessors := c.accessors()
	var properties []Property
	taken := make(map[string]bool)
	chain := slices.Collect(c.Chain())
	for _, level := range slices.Backward(chain) {
		for _, f := range level.State {
			p := l.fieldProperty(c, accessors, Property{Owner: level, Field: f, Type: f.Type, Implicit: f.Name})
			properties, taken[f.Name], taken[p.Name] = append(properties, p), true, true
			taken[objectmapper.BeanName(p.Traits.Getter, false)] = true
		}
	}
	for _, level := range slices.Backward(chain) {
		for _, p := range level.getters(accessors) {
			annotations := accessors.annotations[p.Implicit]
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

// fieldProperty completes the property of one of c's fields.
func (l *Loader) fieldProperty(c *Class, accessors *accessors, p Property) Property {
	annotations, paramName := accessors.of(p.Field)
	if l.annotate(&p, c, annotations); p.Name == "" {
		return p
	}
	if paramName != "" {
		p.Traits.Param = paramName
		return p
	}
	p.Traits.Private = accessors.isPrivate(c, p, annotations)
	name, getter := accessors.otherGetter(p.Field)
	if getter == nil || p.Traits.AsString || p.Layout != "" || p.Zone != "" {
		return p
	}
	other := Property{Type: p.Type, Implicit: name}
	switch l.annotate(&other, c, nil); {
	case other.Name == "":
	case other.Name == p.Name, p.Traits.Fixed && strings.EqualFold(name, p.Implicit):
		p.Traits.Private = false
	case other.Traits.Fixed:
		p.Traits.Getter, p.Traits.GetterName = getter.Name, other.Name
	default:
		p.Traits.Getter = getter.Name
	}
	return p
}

// Computed returns the names under which a mapper that goes by getters writes
// what a level of c's chain works out from its fields, as getTotal() does.
func (c *Class) Computed(level *Class, properties []Property) (names []string) {
	accessors, taken := c.accessors(), make(map[string]bool)
	for _, p := range properties {
		taken[strings.ToLower(p.Implicit)], taken[strings.ToLower(objectmapper.BeanName(p.Traits.Getter, false))] = true, true
	}
	naming, _ := namingStrategy(jackson(c.inherited, "JsonNaming"))
	for _, m := range level.newMethods() {
		name := level.propertyOf(&m)
		annotations := accessors.annotations[name]
		if getter := accessors.getters[name]; getter != nil && getter.Name == m.Name && !taken[strings.ToLower(name)] &&
			!accessors.setters[name] && !enabled(annotations, "JsonIgnore") {
			names = append(names, cmp.Or(explicitName(annotations), naming.Apply(objectmapper.BeanName(m.Name, true))))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// getters returns what the class adds for Jackson alone, apart from methods that
// return objects, which Java could not read back.
func (c *Class) getters(accessors *accessors) (getters []Property) {
	if c.Name == EventObject { // its constructor refuses null, and TypedJsonJackson3Codec calls that
		return []Property{{Owner: c, Type: classfile.Object, Implicit: "source"}}
	}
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
		getter, annotations := accessors.getters[name], accessors.annotations[name]
		isMethod := strings.HasPrefix(m.Name, "is") && name != m.Name && m.Flags.Has(classfile.Public) && isBoolean(t)
		// With a setter too, it holds a value for a mapper that goes by getters.
		holdsValue := getter != nil && getter.Name == m.Name && accessors.setters[name] && !strings.EqualFold(m.Returns, name)
		if isMethod || holdsValue || cmp.Or(jackson(annotations, "JsonProperty"), jackson(annotations, "JsonGetter")) != nil {
			if t.Kind == classfile.KindPrimitive { // so that Go can leave it out
				t = classfile.Named(schema.Primitives[t.Name].Class())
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
	naming, _ := namingStrategy(jackson(ofClass, "JsonNaming"))
	name := cmp.Or(explicitName(annotations), naming.Apply(p.Implicit))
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
	p.Traits.Fixed = explicitName(annotations) != "" || jackson(ofClass, "JsonNaming").Text("value") != ""
	p.Traits.AsString = isWrittenAsString(annotations, p.Type)
	if scalar := Scalar(innermost(p.Type).Name); p.Obstacle == "" && scalar != nil && scalar.IsTime() {
		p.Layout, p.Zone, p.Obstacle = timeFormat(jackson(annotations, "JsonFormat"), scalar.Kind)
	}
}

// timeFormat translates @JsonFormat into the tag options layout and zone. With no
// pattern, a zone still has a Date written as text, but does nothing to java.time.
func timeFormat(format *classfile.Annotation, kind schema.Kind) (layout, zone, obstacle string) {
	pattern := format.Text("pattern")
	if pattern == "" && (kind != schema.Date || strings.HasPrefix(format.Text("shape"), "NUMBER")) {
		return "", "", ""
	}
	if pattern != "" {
		var err error
		if layout, err = objectmapper.Layout(pattern); err != nil || strings.Contains(layout, ",") {
			return "", "", fmt.Sprintf("has the pattern %.80q, which no layout in a tag can match", pattern)
		}
	}
	zone, ok := objectmapper.ZoneName(format.Text("timezone"))
	if !ok {
		return "", "", fmt.Sprintf("has the time zone %.80q, which is not like GMT+8 or Asia/Shanghai", format.Text("timezone"))
	}
	return layout, zone, ""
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
