package objstream

import (
	"cmp"
	"encoding/json"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// The nodes of a tree, besides Go's own types.
type (
	// Text is an enum's constant, a Class, a UUID, or a time or a Duration in ISO 8601.
	Text struct{ Class, Text string }

	// List is a collection or an array.
	List struct {
		Class    string
		Elements []any
	}

	// Map is a map, in the payload's order.
	Map struct {
		Class   string
		Entries []Entry
	}

	// Entry is one entry of a Map.
	Entry struct{ Key, Value any }

	// Object is any other object. The fields of its superclasses come first.
	Object struct {
		Class  string
		Fields []Field
	}

	// Field is one field of an Object. What a class's writeObject or writeExternal
	// method added is a List named CustomData, of []byte and nodes.
	Field struct {
		Name  string
		Value any
	}
)

// CustomData is the name of a Field that is none of Java's.
const CustomData = "@data"

// Tree decodes a payload of either format with no struct. A node is nil, a bool,
// an int8, int16, int32 or int64, a uint16 for a char, a float32 or float64, a
// string, a []byte, a json.Number for a BigDecimal or a BigInteger, a [Text], a
// [List], a [Map] or an [Object]. A subclass of a collection is a List or a Map,
// without its own fields.
func Tree(payload []byte) (tree any, err error) {
	format := River
	if len(payload) > 0 && payload[0] == serialMagic[0] {
		format = Serialization
	}
	err = read(format, payload, func(r *reader, v value) (err error) {
		tree, err = r.node(v)
		return err
	})
	if err != nil {
		return nil, err
	}
	return tree, nil
}

func (r *reader) node(v value) (node any, err error) {
	if err := cmp.Or(r.charge(v), r.allocate(1, reflect.TypeFor[Object]().Size())); err != nil || v.form == nullForm {
		return nil, err
	}
	name := r.className(v)
	if v.form == enumForm {
		text, err := r.text(v)
		return Text{name, text}, err
	}
	if t := schema.Natural(name); t != nil && t.Kind < schema.Enum && suits(t.Kind, v) {
		return r.scalarNode(t, name, v)
	}
	err = r.inside(v, func() (err error) {
		switch s, _ := r.storageOf(v); {
		case v.form == arrayForm:
			node, err = r.collectionNode(name, r.contentsOf(v, schema.List), schema.List)
		case s.kind != 0:
			node, err = r.collectionNode(name, r.contentsOf(v, s.kind), s.kind)
		case v.form == objectForm:
			node, err = r.objectNode(name, v)
		default: // one of River's short forms, such as a reversed comparator
			node, err = r.collectionNode(name, contents{pos: v.body, n: v.n}, schema.List)
		}
		return err
	})
	return node, cmp.Or(r.err, err)
}

func (r *reader) collectionNode(name string, c contents, kind schema.Kind) (any, error) {
	if c.repeated {
		r.copying++
		defer func() { r.copying-- }()
	}
	if err := r.allocate(c.n, schema.MinCopyCost); err != nil {
		return nil, err
	}
	list, entries := List{Class: name}, Map{Class: name}
	slot := func(i int) *any { return &list.Elements[i] }
	if kind == schema.List {
		list.Elements = make([]any, c.n)
	} else {
		entries.Entries = make([]Entry, c.n/2)
		slot = func(i int) *any { return [2]*any{&entries.Entries[i/2].Key, &entries.Entries[i/2].Value}[i%2] }
	}
	for i := range c.n {
		var err error
		if *slot(i), err = r.node(r.element(&c)); err != nil {
			return nil, schema.InElement(i, err)
		}
	}
	if kind == schema.List {
		return list, nil
	}
	return entries, nil
}

func (r *reader) objectNode(name string, v value) (object Object, err error) {
	object.Class = name
	r.eachMember(v.class, v.body, func(m member) {
		f := Field{Name: m.name}
		switch {
		case err != nil || m.form == customForm && m.end == m.body:
			return
		case m.form == customForm:
			f.Name = CustomData
			f.Value, err = r.customNode(m)
		default:
			f.Value, err = r.node(m.value)
		}
		if object.Fields = append(object.Fields, f); err != nil {
			err = schema.InField(strconv.Quote(f.Name), err)
		}
	})
	return object, err
}

func (r *reader) customNode(m member) (List, error) {
	list := List{Class: m.owner.name}
	for pos := m.body; pos < m.end && r.err == nil; {
		item := r.item(pos)
		node, err := any([]byte(item.block)), error(nil)
		if !item.isBlock {
			if node, err = r.node(r.value(pos)); err != nil {
				return list, err
			}
		}
		list.Elements, pos = append(list.Elements, node), item.next
	}
	return list, r.err
}

func (r *reader) scalarNode(t *schema.Type, name string, v value) (any, error) {
	dst := reflect.New(t.Go).Elem()
	if err := r.scalar(t.Kind, v, dst); err != nil {
		return nil, err
	}
	switch value := dst.Interface().(type) {
	case big.Int:
		return json.Number(value.String()), nil
	case compat.ClassName:
		return Text{name, string(value)}, nil
	case uuid.UUID:
		return Text{name, value.String()}, nil
	case time.Duration:
		return Text{name, "PT" + strings.TrimSuffix(strings.TrimRight(big.NewRat(int64(value), 1e9).FloatString(9), "0"), ".") + "S"}, nil
	case time.Time:
		return Text{name, timeText(t.Kind, value)}, nil
	default:
		return value, nil
	}
}

func timeText(kind schema.Kind, at time.Time) string {
	const clock = "15:04:05.999999999"
	switch kind {
	case schema.LocalDate:
		return at.Format(time.DateOnly)
	case schema.LocalTime:
		return at.Format(clock)
	case schema.LocalDateTime:
		return at.Format(time.DateOnly + "T" + clock)
	case schema.ZonedDateTime:
		if id, region := schema.ZoneID(at); region {
			return at.Format(time.RFC3339Nano) + "[" + id + "]"
		}
	default:
	}
	return at.Format(time.RFC3339Nano)
}
