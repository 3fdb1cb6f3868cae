package databind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// bean is a struct under the names that one mapper gives to its fields.
type bean struct {
	written []property
	read    map[string]*property // nil for a property that the struct skips on purpose
	guard   objectmapper.Guard
	err     error
}

type property struct {
	name   string
	field  *schema.Field
	group  int  // in the guard
	hidden bool // Java does not write it
}

func (m *Mapper) bean(s *schema.Struct) *bean {
	b, ok := m.beans.Load(s)
	if !ok {
		b, _ = m.beans.LoadOrStore(s, m.newBean(s))
	}
	return b.(*bean)
}

func (m *Mapper) newBean(s *schema.Struct) *bean {
	b := &bean{read: make(map[string]*property)}
	fields, sorted := s.Fields, !m.PlainMapper && (!s.Record || !m.Jackson3)
	if !sorted {
		fields = slices.DeleteFunc(slices.Clone(s.Declared), func(f schema.Field) bool { // one that a subclass hides
			return !slices.ContainsFunc(s.Fields, func(seen schema.Field) bool { return slices.Equal(seen.Index, f.Index) })
		})
	}
	// A field's first name goes before any other's second.
	names := make([]objectmapper.Names, len(fields))
	for i := range fields {
		names[i] = m.Names(fields[i].Name, fields[i].Traits)
		p := property{names[i].Written[0], &fields[i], b.guard.Add(names[i].Read...), names[i].Hidden}
		if other := b.read[p.name]; other != nil {
			b.err = fmt.Errorf("the mapper calls both %s and %s %q", other.field.Name, p.field.Name, p.name)
		}
		b.read[p.name], b.written = &p, append(b.written, p)
	}
	for i, p := range slices.Clone(b.written) {
		for _, name := range names[i].Read {
			if second := (property{name: name, field: p.field, group: p.group}); b.read[name] == nil {
				if b.read[name] = &second; slices.Contains(names[i].Written, name) {
					b.written = append(b.written, second)
				}
			}
		}
	}
	if sorted {
		slices.SortFunc(b.written, func(x, y property) int { return javatext.Compare(x.name, y.name) })
	}
	m.skip(b, s)
	return b
}

// skip registers the properties that Java writes and the struct has no use for.
func (m *Mapper) skip(b *bean, s *schema.Struct) {
	var names []string
	for _, level := range s.Chain {
		for _, name := range level.Skipped {
			names = append(names, name, m.Naming.Apply(name))
		}
	}
	if s.TypeName != nil && s.TypeName.Include == compat.AsExistingProperty {
		names = append(names, s.TypeName.Property)
	}
	for _, name := range names {
		if b.read[name] == nil {
			b.read[name] = nil
		}
	}
}

func (e *encoder) object(s *schema.Struct, v reflect.Value) (Node, error) {
	b := e.bean(s)
	items := make([]Node, 0, 2*len(b.written)+2) // with room for the class
	for _, p := range b.written {
		field := v.FieldByIndex(p.field.Index)
		if p.hidden && field.IsZero() {
			continue
		}
		e.asString = p.field.Traits.AsString
		n, err := e.slot(p.field.Type, field)
		if e.asString = false; err != nil {
			return Node{}, schema.InField(p.name, err)
		}
		if n.Kind != Null || e.WritesNulls() {
			items = append(items, StringNode(p.name), n)
		}
	}
	return Node{Kind: Object, Items: items}, b.err
}

func (d *decoder) object(t *schema.Type, n Node, v reflect.Value) error {
	var tally objectmapper.Tally
	b, items := d.bean(t.Struct), d.items(n)
	for range n.properties() {
		name := items.name().Text
		switch p, known := b.read[name]; {
		case p != nil:
			tally.Fill(p.group)
			if err := d.value(p.field.Type, p.field.Type.Open, items.next(), v.FieldByIndex(p.field.Index)); err != nil {
				return schema.InField(name, err)
			}
			continue
		case known:
		case d.Strict:
			return fmt.Errorf("%s has no field for the property %.80q", goName(t), name)
		case name == sniff.FastjsonClass && isClassNext(items):
			return sniff.ErrFastjsonClass
		case name != classProperty:
			tally.Miss(b.guard.Near(name))
		}
		items.skip()
	}
	if group, found := tally.NearMiss(&b.guard); found {
		return d.nearMiss(t, n, group)
	}
	if tally.NothingMatches(&b.guard) {
		items = d.items(n)
		return objectmapper.NoMatchError(items.name().Text, goName(t), "check that it stands for this class, and give it a field for one that is never null")
	}
	return b.err
}

func isClassNext(items cursor) bool {
	value := items.next()
	return value.Kind == String && sniff.IsClassName(value.Text)
}

// nearMiss finds the property that resembles a field of the group.
func (d *decoder) nearMiss(t *schema.Type, n Node, group int) error {
	b, items := d.bean(t.Struct), d.items(n)
	p := b.written[slices.IndexFunc(b.written, func(p property) bool { return p.group == group })]
	for {
		name := items.name().Text
		_, known := b.read[name]
		if near, ok := b.guard.Near(name); ok && near == group && !known {
			field := p.field.Name
			if t.Dynamic == nil {
				field = t.Go.FieldByIndex(p.field.Index).Name
			}
			return objectmapper.NearMissError(name, goName(t)+"."+field, p.name, d.cure(p.field, name))
		}
		items.skip()
	}
}

// cure names the setting, or else the tag, by which a field would have the given name.
func (m *Mapper) cure(f *schema.Field, name string) string {
	tag := fmt.Sprintf("give the field the tag option property=%.80s", name)
	for _, naming := range objectmapper.Namings {
		other := m.Settings
		switch other.Naming = naming; {
		case m.MessagePack || !slices.Contains(other.Names(f.Name, f.Traits).Read, name):
		case naming == objectmapper.CamelCase:
			return "drop the option WithNaming"
		default:
			return fmt.Sprintf("if the mapper names all properties so, use the option jackson.WithNaming(jackson.%s), and otherwise %s", naming, tag)
		}
	}
	return tag
}

// goName names a struct, or the class if the type was made from that.
func goName(t *schema.Type) string {
	if t.Dynamic != nil {
		return t.Class
	}
	return t.Go.String()
}
