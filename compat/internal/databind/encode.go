package databind

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type encoder struct {
	*Mapper
	schema *schema.Schema
	depth  int
	// asString is the tag option string of the field that is being written.
	asString bool
}

// root differs from slot in that Jackson takes the outermost value's own class
// for the declared one.
func (e *encoder) root(v reflect.Value) (Node, error) {
	t, v, err := e.schema.Resolve(e.schema.Root, v)
	if err != nil || t == nil {
		return Node{}, err
	}
	if err := e.checkOutermost(t); err != nil {
		return Node{}, err
	}
	if typeNameOf(t) != nil {
		return e.named(t, v)
	}
	n, err := e.value(t, false, v)
	if !n.IsFinite() && e.Typing == objectmapper.Stock && !e.MessagePack {
		return Node{}, fmt.Errorf("an outermost %s comes back as a String in Java", n.text())
	}
	return n, err
}

func (e *encoder) slot(declared *schema.Type, v reflect.Value) (Node, error) {
	t, v, err := e.schema.Resolve(declared, v)
	if err != nil || t == nil {
		return Node{}, err
	}
	if typeNameOf(t) != nil && e.seesTypeInfo(declared) {
		return e.named(t, v)
	}
	return e.value(t, t.Open, v)
}

func (e *encoder) value(t *schema.Type, open bool, v reflect.Value) (Node, error) {
	if t.Kind == schema.Map && e.Typing != objectmapper.Absent {
		if o, properties, err := originOf(v); err != nil {
			return Node{}, err
		} else if o != nil {
			return e.restore(o, properties)
		}
	}
	n, err := e.body(t, v)
	// A NaN is a string in JSON, so it needs its class where a Double does not.
	if err == nil && (e.namesClass(t, open) || open && !n.IsFinite() && e.Typing != objectmapper.Absent) {
		n = e.withClass(typeID(t), n)
	}
	return n, err
}

func (e *encoder) withClass(id string, n Node) Node {
	if n.Kind == Object && !e.Typing.Wraps() {
		n.Items = slices.Insert(n.Items, 0, StringNode(classProperty), StringNode(id))
		return n
	}
	return Node{Kind: Array, Items: []Node{StringNode(id), n}}
}

// body converts a value that is not null, without its class.
func (e *encoder) body(t *schema.Type, v reflect.Value) (Node, error) {
	switch t.Kind {
	case schema.Boolean:
		return BoolNode(v.Bool()), nil
	case schema.Byte, schema.Short, schema.Int:
		return Node{Kind: Int, Int: v.Int()}, nil
	case schema.Long:
		return e.long(t, v.Int()), nil
	case schema.Char:
		if r := rune(v.Uint()); !utf16.IsSurrogate(r) {
			return StringNode(string(r)), nil
		}
		return Node{}, fmt.Errorf("the char %#x is half of a surrogate pair", v.Uint())
	case schema.Float:
		return FloatNode(Float, v.Float()), nil
	case schema.Double:
		return FloatNode(Double, v.Float()), nil
	case schema.String:
		return stringNode(v.String())
	case schema.ClassName:
		return StringNode(v.String()), schema.CheckClassName(v.String())
	case schema.BigInteger:
		return e.bigInteger(v)
	case schema.Duration:
		return e.durationNode(time.Duration(v.Int())), nil
	case schema.Bytes:
		return Node{Kind: Binary, Text: string(v.Bytes())}, nil
	case schema.Decimal:
		return e.decimal(v.String())
	case schema.UUID:
		return StringNode(schema.Get[uuid.UUID](v).String()), nil
	case schema.Date, schema.Instant, schema.LocalDate, schema.LocalDateTime, schema.LocalTime, schema.OffsetDateTime, schema.ZonedDateTime:
		return e.timeNode(t, v, e.asString)
	case schema.Enum:
		ordinal, err := t.Ordinal(v)
		if err != nil {
			return Node{}, err
		}
		return e.constant(t, ordinal)
	default:
		return e.nested(t, v)
	}
}

func (e *encoder) nested(t *schema.Type, v reflect.Value) (Node, error) {
	if e.depth++; e.depth > schema.MaxDepth {
		return Node{}, schema.ErrTooDeep
	}
	defer func() { e.depth-- }()
	switch {
	case t.Kind == schema.Object:
		return e.object(t.Struct, v)
	case t.Kind == schema.Map:
		return e.entries(t, v)
	case isChars(t):
		return e.chars(t, v)
	case t.IsEnumSet():
		return e.enumSet(t, v)
	default:
		return e.elements(t, t.Elements(v))
	}
}

func (e *encoder) entries(t *schema.Type, v reflect.Value) (Node, error) {
	items := make([]Node, 0, 2*v.Len()+2) // with room for the class
	for _, key := range t.Key.SortedKeys(v) {
		name, keyErr := e.key(t.Key, key)
		n, err := e.slot(t.Elem, v.MapIndex(key))
		if err := cmp.Or(keyErr, err); err != nil {
			return Node{}, schema.InEntry(key, err)
		}
		if n.Kind != Null || e.WritesNulls() {
			items = append(items, StringNode(name.text()), n)
		}
	}
	return Node{Kind: Object, Items: items}, nil
}

func (e *encoder) key(t *schema.Type, v reflect.Value) (Node, error) {
	if t.Kind != schema.Enum {
		return e.body(t, v)
	}
	ordinal, err := t.Ordinal(v)
	if err != nil {
		return Node{}, err
	}
	return e.constantText(t, ordinal)
}

func (e *encoder) elements(t *schema.Type, elems reflect.Value) (Node, error) {
	items := make([]Node, elems.Len())
	for i := range items {
		var err error
		if items[i], err = e.slot(t.Elem, elems.Index(i)); err != nil {
			return Node{}, schema.InElement(i, err)
		}
		if t.Class == "[J" && items[i].Kind == String { // a long[] has a serializer of its own
			items[i].Kind = Number
		}
	}
	return Node{Kind: Array, Items: items}, nil
}
