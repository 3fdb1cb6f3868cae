// Package javaclass works out how Redisson's codecs see the classes on a
// classpath: which fields count, what Jackson calls them, and which classes
// Java writes in a way of their own.
package javaclass

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/classpath"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// The limits of one class. They keep the work for each of its fields small.
const (
	maxSupertypes  = 256
	maxFields      = 2000 // in State
	maxAnnotations = 500  // on the class and its supertypes
)

// Class is a class with its supertypes at hand.
type Class struct {
	*classfile.Class

	Parent *Class // nil if the superclass is the JDK's, and not EventObject
	// State has the fields that the class itself adds to an object: all but the
	// static and transient ones, and those that the compiler made.
	State []*classfile.Member

	supertypes map[string]bool       // by name, with the class itself
	ancestors  []*Class              // those on the classpath, nearest first, with the class itself
	inherited  classfile.Annotations // of all the ancestors, nearest first
	incomplete bool                  // an interface is missing from the classpath
}

// Loader loads classes with their supertypes. It is safe for concurrent use.
type Loader struct {
	Path *classpath.Path

	classes sync.Map // name to *Class
}

// Load returns the class that Class.getName calls name.
func (l *Loader) Load(name string) (*Class, error) { return l.load(name, 0) }

func (l *Loader) load(name string, depth int) (*Class, error) {
	if c, ok := l.classes.Load(name); ok {
		return c.(*Class), nil
	}
	if depth > classfile.MaxDepth {
		return nil, fmt.Errorf("the supertypes of %s are nested more than %d levels deep, or form a loop", Printable(name), classfile.MaxDepth)
	}
	file, err := l.read(name)
	if err != nil {
		return nil, err
	}
	c := &Class{Class: file, supertypes: map[string]bool{name: true}}
	c.ancestors = []*Class{c}
	for i := range file.Fields {
		if f := &file.Fields[i]; !f.Flags.Has(classfile.Static | classfile.Transient | classfile.Synthetic) {
			c.State = append(c.State, f)
		}
	}
	if err := l.link(c, depth); err != nil {
		return nil, err
	}
	for _, ancestor := range c.ancestors {
		c.inherited = append(c.inherited, ancestor.Annotations...)
	}
	switch {
	case len(c.State) > maxFields:
		return nil, fmt.Errorf("%s has over %d fields", name, maxFields)
	case len(c.inherited) > maxAnnotations:
		return nil, fmt.Errorf("%s and its supertypes have over %d annotations", name, maxAnnotations)
	}
	first, _ := l.classes.LoadOrStore(name, c)
	return first.(*Class), nil
}

func (l *Loader) read(name string) (*classfile.Class, error) {
	switch {
	case schema.CheckClassName(name) != nil || name[0] == '[':
		return nil, fmt.Errorf("%.200q is not a name like \"com.shop.Order\"", name)
	case jdkEnums[name] != nil:
		return jdkEnum(name), nil
	case name == EventObject:
		return eventObject(), nil
	case InJDK(name):
		return nil, fmt.Errorf("%s cannot be carried: no Go type stands for that class of the JDK", name)
	}
	file, err := l.Path.Load(name)
	switch {
	case err != nil:
		return nil, err
	case file.Super == nil:
		return nil, fmt.Errorf("%s has no superclass", name)
	}
	return l.unbundle(file)
}

func (l *Loader) link(c *Class, depth int) error {
	for i, t := range slices.Concat([]*classfile.Type{c.Super}, c.Interfaces) {
		if c.supertypes[t.Name] = true; InJDK(t.Name) && t.Name != EventObject {
			continue
		}
		super, err := l.load(t.Name, depth+1)
		switch missing := errors.Is(err, classpath.ErrMissing); {
		case missing && i > 0: // an interface has no fields, so the rest is still of use
			c.incomplete = true
			continue
		case missing:
			return fmt.Errorf("%s extends %s: %w", c.Name, t.Name, err)
		case err != nil:
			return err
		case i == 0:
			c.Parent = super
		}
		c.incomplete = c.incomplete || super.incomplete
		for _, ancestor := range super.ancestors {
			if !slices.Contains(c.ancestors, ancestor) {
				c.ancestors = append(c.ancestors, ancestor)
			}
		}
		maps.Copy(c.supertypes, super.supertypes)
		if len(c.supertypes) > maxSupertypes {
			return fmt.Errorf("%s has over %d supertypes", c.Name, maxSupertypes)
		}
	}
	return nil
}

// Chain yields the class and then each of its superclasses that is not the JDK's.
func (c *Class) Chain() iter.Seq[*Class] {
	return func(yield func(*Class) bool) {
		level := c
		for level != nil && yield(level) {
			level = level.Parent
		}
	}
}

// Top returns the last of Chain.
func (c *Class) Top() *Class {
	if c.Parent == nil {
		return c
	}
	return c.Parent.Top()
}

// Is reports whether the class is, extends or implements the named one.
func (c *Class) Is(name string) bool { return c.supertypes[name] }

// IsAbstract reports whether only subclasses have objects.
func (c *Class) IsAbstract() bool {
	return c.Flags.Has(classfile.Interface|classfile.Abstract) && !c.IsEnum()
}

// IsFinal reports whether the class has no subclasses. An enum has one for each
// constant with a body.
func (c *Class) IsFinal() bool { return c.Flags.Has(classfile.Final) }

// IsSerializable gives a missing interface the benefit of the doubt.
func (c *Class) IsSerializable() bool {
	return c.Is("java.io.Serializable") || c.Is(externalizable) || c.IsEnum() || c.Extends() != nil || c.incomplete
}

// Param returns the position of a type parameter, or -1.
func (c *Class) Param(name string) int {
	return slices.IndexFunc(c.Params, func(p classfile.Param) bool { return p.Name == name })
}

// Printable returns a name from a class file in a form that is safe for a terminal.
func Printable(name string) string {
	if len(name) > 200 || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return fmt.Sprintf("%.200q", name)
	}
	return name
}
