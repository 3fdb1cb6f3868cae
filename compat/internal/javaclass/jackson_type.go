package javaclass

import (
	"cmp"
	"strings"

	"github.com/rdelay/rdelay/compat"
)

var inclusions = map[string]compat.Inclusion{
	"": compat.AsProperty, "PROPERTY": compat.AsProperty, "EXISTING_PROPERTY": compat.AsExistingProperty,
	"WRAPPER_OBJECT": compat.AsWrapperObject, "WRAPPER_ARRAY": compat.AsWrapperArray,
}

// NamesSubtypes reports whether @JsonTypeInfo tells the class's subclasses apart
// by something other than their classes, so that no Go any can stand for it.
func (c *Class) NamesSubtypes() bool {
	name, _ := c.TypeName()
	return name != nil && !isUsual(name, c)
}

// isUsual reports whether the annotation only repeats what Redisson's codec does.
func isUsual(name *compat.TypeName, c *Class) bool {
	return *name == compat.TypeName{Name: c.Name, Property: "@class"}
}

// TypeName returns what @JsonTypeInfo marks the class's objects with, or nil. The
// obstacle says why no TypeName can express that.
func (c *Class) TypeName() (_ *compat.TypeName, obstacle string) {
	info := jackson(c.inherited, "JsonTypeInfo")
	if info == nil {
		return nil, ""
	}
	include, known := inclusions[info.Text("include")]
	name := &compat.TypeName{Include: include, Property: "@type"}
	switch own, listed := jackson(c.inherited, "JsonTypeName").Text("value"), c.listedName(); {
	case !known, jackson(c.inherited, "JsonTypeIdResolver") != nil, jackson(c.inherited, "JsonTypeResolver") != nil:
	case info.Text("use") == "CLASS":
		name.Name, name.Property = c.Name, "@class"
	case own != "" && listed != "" && own != listed && jackson(c.Annotations, "JsonTypeName") != nil:
		return nil, "@JsonTypeName and @JsonSubTypes give it two names"
	case info.Text("use") == "NAME":
		name.Name = cmp.Or(listed, own, c.Name[strings.LastIndexByte(c.Name, '.')+1:])
	case info.Text("use") == "SIMPLE_NAME":
		name.Name = cmp.Or(listed, own, c.SimpleName)
	}
	if name.Property = cmp.Or(info.Text("property"), name.Property); include > compat.AsExistingProperty {
		name.Property = ""
	}
	switch isBean := !c.IsEnum() && c.CollectionKind() == 0; {
	case name.Name != "" && isBean:
		return name, ""
	case isUsual(name, c) && !c.IsFinal():
		return nil, ""
	}
	return nil, "@JsonTypeInfo names its class in another way"
}

// listedName returns the name that a supertype's @JsonSubTypes gives to the class.
func (c *Class) listedName() string {
	for _, ancestor := range c.ancestors {
		for _, subtype := range jackson(ancestor.Annotations, "JsonSubTypes").Annotations("value") {
			if name := cmp.Or(append([]string{subtype.Text("name")}, subtype.Texts("names")...)...); subtype.Text("value") == c.Name && name != "" {
				return name
			}
		}
	}
	return ""
}
