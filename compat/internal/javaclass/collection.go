package javaclass

import (
	"fmt"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// CollectionKind returns List or Map if the class is one, and otherwise 0. Kryo
// and Jackson write the contents of such a class, and none of its fields.
func (c *Class) CollectionKind() (kind schema.Kind) {
	for name := range c.supertypes {
		kind = max(kind, CollectionOf(name).Kind)
	}
	return kind
}

// Extends returns the collection of the JDK that holds the class's contents, in
// the terms of Top, or nil if there is none.
func (c *Class) Extends() *classfile.Type {
	if super := c.Top().Super; schema.Collections[super.Name].Option != "" {
		return super
	}
	return nil
}

// ContentsField returns the field in which a class that implements a collection
// keeps its contents. It is nil for any other class.
func (c *Class) ContentsField() (*classfile.Member, error) {
	kind := c.CollectionKind()
	if kind == 0 || c.Extends() != nil {
		return nil, nil
	}
	var found []*classfile.Member
	for level := range c.Chain() {
		for _, f := range level.State {
			if f.Type.Kind == classfile.KindClass && CollectionOf(f.Type.Name).Kind == kind {
				found = append(found, f)
			}
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%s cannot be carried: it is a collection, and %d of its fields could hold its contents", c.Name, len(found))
	}
	return found[0], nil
}

// CheckSuperclass refuses a class that inherits fields from the JDK.
func (c *Class) CheckSuperclass() error {
	switch super := c.Top().Super.Name; {
	case super == classfile.Object.Name, c.IsEnum(), c.IsRecord(), CollectionOf(super).Kind != 0 && super != schema.EnumMap:
		return nil
	default:
		return fmt.Errorf("%s cannot be carried: it extends %s, and no Go type stands for that class of the JDK", c.Name, Printable(super))
	}
}
