package objstream

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// object fills the fields that the struct and the payload both have. As in Java,
// the others are skipped, or left zero.
func (d *decoder) object(t *schema.Type, src value, dst reflect.Value) error {
	l := d.layoutOf(t)
	if err := cmp.Or(l.checkClasses(src.class), d.allocate(1, t.Go.Size())); err != nil {
		return err
	}
	var (
		err     error
		owner   *class
		at      *level
		filled  int
		skipped bool
		blank   bool // so far, the owner's fields are all zero
	)
	d.eachMember(src.class, src.body, func(m member) {
		if m.owner != owner {
			owner, at, blank = m.owner, l.level(m.owner.name), true
		}
		if err != nil || at == nil {
			return
		}
		if f := at.byName[m.name]; f != nil {
			filled++
			if err = d.field(f, m, f.Value(dst)); err != nil {
				err = schema.InField(f.Name, err)
			}
		} else if m.name != "" {
			skipped = true
		}
		// River writes zeros for the fields that a writeObject method leaves out.
		if m.form == customForm && m.end > m.body && blank && len(at.fields) > 0 && d.format == River {
			err = fmt.Errorf("%s keeps its state in the data of its writeObject method, which only that class can read", owner.name)
		}
		blank = blank && (m.form == nullForm || m.form == primitiveForm && m.bits == 0)
	})
	switch {
	case err != nil:
	case t.Versioned && (skipped || filled < l.fieldCount): // or a payload would fit every version
		err = fmt.Errorf("the payload's %s has other fields than %v", t.Class, t.Go)
	case filled < l.fieldCount:
		err = l.findSlip(src.class)
	}
	if extends := t.Struct.Extends; err == nil && extends != nil {
		err = d.scratch.Fill(extends.Type, extends.Type, extends.Value(dst), func(dst reflect.Value) error {
			return d.collection(extends.Type, src, dst)
		})
	}
	return cmp.Or(err, d.err)
}

// field refuses a primitive for a box and the reverse. The value could be
// stored, but Java would misread what the same struct writes.
func (d *decoder) field(f *schema.Field, m member, dst reflect.Value) error {
	switch code := fieldCode(f.Type); {
	case code == m.field.code:
		dst.SetZero() // a damaged description can list a field twice
		return d.value(f.Type, m.value, dst)
	case m.field.code != objectCode:
		java := primitives[m.field.code]
		return fmt.Errorf("the Java field is a primitive %s, which is %v in Go, not %v", java.name, schema.Natural(java.kind.Class()).Go, dst.Type())
	case m.form == nullForm || d.className(m.value) == f.Type.Class:
		return fmt.Errorf("the Java field is not a primitive %s; for a %s use *%v", primitives[code].name, f.Type.Class, dst.Type())
	default:
		name, advice := d.className(m.value), ""
		if box := schema.Natural(name); box != nil && box.Kind <= schema.Double {
			advice = fmt.Sprintf("; its Go type is *%v", box.Go)
		}
		return fmt.Errorf("the payload holds a %.200q, but %v stands for a primitive %s%s", name, dst.Type(), primitives[code].name, advice)
	}
}

// checkClasses compares the payload's chain of classes with the struct's.
func (l *layout) checkClasses(c *class) error {
	if c.kind == externalizableClass {
		return fmt.Errorf("%s is Externalizable, so only that class can read its data", c.name)
	}
	for ; c != nil; c = c.super {
		if at := l.level(c.name); at != nil && at.HasUID && at.UID != c.uid && !l.record {
			return fmt.Errorf("the payload's %s has the serialVersionUID %d, but JavaSerialVersionUID returns %d; if the class has changed, %s",
				c.name, c.uid, at.UID, schema.ChangedClassAdvice)
		}
	}
	return nil
}

// findSlip tells a field that Java's class did not yet have, which is fine, from
// one that the struct spells or places wrongly.
func (l *layout) findSlip(first *class) error {
	for i := range l.levels {
		at := &l.levels[i]
		for _, f := range at.fields {
			if err := l.findMisplaced(first, at, f.Name); err != nil {
				return schema.InField(f.Name, err)
			}
		}
	}
	return nil
}

func (l *layout) findMisplaced(first *class, at *level, name string) error {
	var owner *class
	var spelled string
	for c := first; c != nil; c = c.super {
		if c.name == at.Class && slices.ContainsFunc(c.fields, func(f field) bool { return f.name == name }) {
			return nil
		}
		theirs := l.level(c.name)
		for _, f := range c.fields {
			if strings.EqualFold(f.name, name) && (theirs == nil || theirs.byName[f.name] == nil) {
				owner, spelled = c, f.name
			}
		}
	}
	switch {
	case owner == nil:
		return nil
	case owner.name == at.Class:
		return fmt.Errorf("the Java field is spelled %q; give it the tag `java:%[1]q`", spelled)
	default:
		return fmt.Errorf("the field belongs to %s, not to %s; each superclass is an embedded struct with its own JavaClass", owner.name, at.Class)
	}
}
