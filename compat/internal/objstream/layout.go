package objstream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// layout is a struct as a chain of class descriptions.
type layout struct {
	levels     []level // the Serializable classes, from the topmost down
	class      *class
	fieldCount int
	record     bool
	unwritable error // why Java would refuse what Go wrote
}

// level is one class of a layout.
type level struct {
	*schema.Level
	fields []*schema.Field // in the order of the stream
	byName map[string]*schema.Field
}

func (l *layout) level(class string) *level {
	for i := range l.levels {
		if l.levels[i].Class == class {
			return &l.levels[i]
		}
	}
	return nil
}

func (c *codec) layoutOf(t *schema.Type) *layout {
	l, ok := c.layouts.Load(t.Struct)
	if !ok {
		l, _ = c.layouts.LoadOrStore(t.Struct, c.newLayout(t.Struct))
	}
	return l.(*layout)
}

func (c *codec) newLayout(s *schema.Struct) *layout {
	l := &layout{record: s.Record}
	if s.Extends != nil {
		if l.class = jdkClasses[c.syntax][s.Extends.Type.Class]; l.class == nil {
			l.unwritable = fmt.Errorf("a subclass of %s can be decoded, but not encoded", s.Extends.Type.Class)
		}
	}
	chain := s.Chain
	if i := slices.IndexFunc(chain, func(l schema.Level) bool { return l.NotSerializable }); i >= 0 {
		if chain = chain[:i]; i == 0 {
			l.unwritable = errNotSerializable(s.Chain[0].Class)
		}
	}
	for i := range slices.Backward(chain) {
		at := c.newLevel(&chain[i])
		l.levels, l.class = append(l.levels, at), c.describe(at, l.class)
		l.fieldCount += len(at.fields)
		if !at.HasUID && !s.Record && c.syntax == Serialization {
			l.unwritable = fmt.Errorf("the struct for %s needs a method JavaSerialVersionUID() int64, or Java would refuse the object; "+
				"\"rdelay gen\" writes it", at.Class)
		}
	}
	return l
}

func (c *codec) newLevel(declared *schema.Level) level {
	at := level{Level: declared, byName: make(map[string]*schema.Field)}
	for i := range declared.Fields {
		f := &declared.Fields[i]
		at.fields, at.byName[f.Name] = append(at.fields, f), f
	}
	slices.SortFunc(at.fields, func(a, b *schema.Field) int {
		return c.syntax.compare(field{a.Name, fieldCode(a.Type)}, field{b.Name, fieldCode(b.Type)})
	})
	return at
}

// compare orders fields by name. Serialization puts the primitives first.
func (f Format) compare(a, b field) int {
	rank := func(x field) int {
		if f == Serialization && x.code == objectCode {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), javatext.Compare(a.name, b.name))
}

// describe returns the description of a level. Several Go types can stand for one
// class, as Box[string] and Box[int64] do, and then share it.
func (c *codec) describe(at level, super *class) *class {
	d := &class{name: at.Class, uid: at.UID, kind: serializableClass, super: super}
	if at.WritesObject {
		d.kind = writeObjectClass
	}
	for _, f := range at.fields {
		d.fields, d.signatures = append(d.fields, field{f.Name, fieldCode(f.Type)}), append(d.signatures, signature(f.Type.Declared))
	}
	return c.intern(d)
}

func (c *codec) intern(d *class) *class {
	one, _ := c.classes.LoadOrStore(fmt.Sprintf("%s %d %d %v %p", d.name, d.uid, d.kind, d.fields, d.super), d)
	return one.(*class)
}

// signature returns the JVM's descriptor of a class or an array.
func signature(class string) string {
	return strings.ReplaceAll(arrayName(class)[1:], ".", "/")
}

// namedTypes returns the structs and enums that the schema reaches, by class.
func (c *codec) namedTypes() map[string]*schema.Type {
	types := make(map[string]*schema.Type)
	for t := range c.schema.Types() {
		if types[t.Class] == nil && (t.Kind == schema.Object || t.Kind == schema.Enum) {
			types[t.Class] = t
		}
	}
	return types
}
