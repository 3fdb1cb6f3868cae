package classtype

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/plain"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

var errPrimitiveNull = errors.New("a primitive cannot be null")

// object converts between a map and the Go struct that the codecs work on, which
// has an any for each Java field.
type object struct {
	*schema.Type
	class any      // boxed once
	names []string // Java's, in the order of Struct.Declared
}

// member is a field that the format writes.
type member struct {
	level    int
	name     string // as the format has it
	field    *classfile.Member
	at       place
	traits   objectmapper.Traits
	obstacle error
}

func (m *Mapper) object(t *schema.Type, c *javaclass.Class, at place) error {
	levels, inside := m.levels(c, at)
	members := m.members(levels, inside)
	contents, err := c.ContentsField()
	if err != nil {
		return err
	}
	s := &schema.Struct{Record: c.IsRecord()}
	goFields := make([]reflect.StructField, len(members))
	for i := range goFields {
		goFields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: reflect.TypeFor[any]()}
	}
	if c.Extends() != nil {
		top := levels[len(levels)-1]
		super := substitute(top.Super, top.meant)
		base, err := m.concrete(super.Name, at.inner(super, super))
		if err != nil {
			return err
		}
		s.Extends = &schema.Field{Type: base, Index: []int{len(goFields)}}
		goFields = append(goFields, reflect.StructField{Name: "Extends", Type: base.Go})
	}
	t.Kind, t.Go, t.Final, t.Struct = schema.Object, reflect.StructOf(goFields), c.IsFinal(), s

	o := &object{Type: t, class: t.Class}
	fromJSON := o.fromJSON
	if contents != nil {
		fromJSON = func(value any) (reflect.Value, error) { return o.fromJSON(map[string]any{contents.Name: value}) }
	} else if s.Extends != nil {
		fromJSON = o.fromContents
	}
	m.convert(t, at, o.toPlain, fromJSON)

	for _, l := range levels {
		uid, known := l.SerialVersionUID()
		s.Chain = append(s.Chain, schema.Level{
			Class: l.Name, UID: uid, HasUID: known, NotSerializable: !l.IsSerializable(), WritesObject: l.WritesObject(),
		})
	}
	if m.view == javaclass.Jackson {
		s.TypeName, _ = c.TypeName() // check has reported any obstacle
		s.Chain[0].Skipped = m.fieldless(c)
		members = slices.DeleteFunc(members, func(member member) bool {
			omitted := m.standIns != nil && m.standIns.omitted.Match(levels[member.level].Name+"."+member.field.Name)
			if omitted {
				s.Chain[0].Skipped = append(s.Chain[0].Skipped, member.name)
			}
			return omitted
		})
	}
	for i, member := range members {
		f := schema.Field{Name: member.name, Index: []int{i}, Traits: member.traits}
		if member.obstacle != nil {
			f.Type = refusal(member.at, member.obstacle)
		} else {
			f.Type = m.slot(member.at)
		}
		o.names, s.Declared = append(o.names, member.field.Name), append(s.Declared, f)
		s.Chain[member.level].Fields = append(s.Chain[member.level].Fields, f)
	}
	s.SortFields()
	return nil
}

// members returns a subclass's fields before those that it inherits.
func (m *Mapper) members(levels []level, inside variables) (members []member) {
	isJackson := m.view == javaclass.Jackson
	properties := make(map[*classfile.Member]javaclass.Property)
	if isJackson {
		for _, p := range m.loader.Properties(levels[0].Class) {
			properties[p.Field] = p
		}
	}
	taken := make(map[string]bool)
	for i, l := range levels {
		if m.view == javaclass.Serial && !l.IsSerializable() {
			break
		}
		for _, f := range l.State {
			next := member{level: i, name: f.Name, field: f, at: m.field(l, f, inside)}
			if p := properties[f]; isJackson {
				if p.Name == "" || taken[p.Name] {
					continue
				}
				next.name, next.at.layout, next.at.zone, taken[p.Name] = p.Name, p.Layout, p.Zone, true
				next.traits = p.Traits
				if p.Obstacle != "" {
					next.obstacle = errors.New("the property " + p.Obstacle)
				}
			}
			members = append(members, next)
		}
	}
	return members
}

func (o *object) toPlain(v reflect.Value) any {
	fields := make(map[string]any, len(o.names)+1)
	fields[plain.ClassKey] = o.class
	for i, name := range slices.Backward(o.names) { // a subclass's field hides an inherited one
		fields[name] = v.Field(i).Interface()
	}
	return fields
}

// fromJSON takes each field under Java's name or Jackson's.
func (o *object) fromJSON(value any) (reflect.Value, error) {
	v := reflect.New(o.Go).Elem()
	fields, ok := value.(map[string]any)
	if !ok {
		return v, misfit(value, o.Type, "an object")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		i := slices.Index(o.names, name)
		if i < 0 {
			i = slices.IndexFunc(o.Struct.Declared, func(f schema.Field) bool { return f.Name == name })
		}
		switch field := fields[name]; {
		case name == plain.ClassKey && field == o.class:
		case name == plain.ClassKey:
			return v, fmt.Errorf("%s is %s, but the class must be %s", name, plain.Describe(field), o.Class)
		case i < 0:
			return v, fmt.Errorf("%s has no field %.60q; this codec writes %s", o.Class, name, plain.List(o.names))
		case field == nil && o.Struct.Declared[i].Type.Primitive:
			return v, schema.InField(name, errPrimitiveNull)
		default:
			schema.Set(v.Field(i), field)
		}
	}
	return v, nil
}

// fromContents fills the collection that the class extends, and leaves its own fields zero.
func (o *object) fromContents(value any) (reflect.Value, error) {
	v, extends := reflect.New(o.Go).Elem(), o.Struct.Extends
	_, contents, err := extends.Type.Dynamic.Resolve(value)
	if err == nil {
		extends.Value(v).Set(contents)
	}
	return v, err
}
