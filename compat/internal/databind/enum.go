package databind

import (
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// byOrdinal is false for an enum whose annotations say how it is written.
func (m *Mapper) byOrdinal(t *schema.Type) bool {
	return m.Enums == objectmapper.EnumOrdinal && !t.HasJSONValues()
}

func (m *Mapper) constant(t *schema.Type, ordinal int) (Node, error) {
	if m.byOrdinal(t) {
		return Node{Kind: Int, Int: int64(ordinal)}, nil
	}
	return m.constantText(t, ordinal)
}

// constantText is also the form of a map's key, which is never an ordinal.
func (m *Mapper) constantText(t *schema.Type, ordinal int) (Node, error) {
	view, err := t.JSONView(m.UsesToString())
	switch {
	case err != nil:
		return Node{}, err
	case view.Constants[ordinal].Numeric:
		return Node{Kind: Number, Text: view.Constants[ordinal].JSON}, nil
	}
	return StringNode(view.Constants[ordinal].JSON), nil
}

func (e *encoder) enumSet(t *schema.Type, v reflect.Value) (Node, error) {
	ordinals, err := e.schema.EnumSetOrdinals(t, v)
	n := Node{Kind: Array, Items: make([]Node, len(ordinals))}
	for i := 0; err == nil && i < len(ordinals); i++ {
		n.Items[i], err = e.constant(t.Elem, ordinals[i]) // the set names their class
	}
	return n, err
}

func (m *Mapper) setEnum(t *schema.Type, n Node, v reflect.Value) error {
	if n.isNumber() && m.byOrdinal(t) {
		ordinal, err := parseInteger(n)
		if err != nil {
			return err
		}
		return t.SetOrdinal(v, int(max(-1, min(ordinal, 1<<30))))
	}
	if n.isNumber() && !t.HasJSONValues() {
		return m.advise(unexpected(t, n), "if the mapper writes ordinals, use WithEnums(EnumOrdinal)")
	}
	view, err := t.JSONView(m.UsesToString())
	if err != nil {
		return err
	}
	ordinal, err := view.OrdinalOfJSON(n.text())
	if err == nil {
		return t.SetOrdinal(v, ordinal)
	}
	if other, unknown := t.JSONView(!m.UsesToString()); unknown == nil {
		if _, misfit := other.OrdinalOfJSON(n.text()); misfit == nil && m.UsesToString() {
			return m.advise(err, "the mapper does not call toString(), so use WithEnums(EnumName)")
		} else if misfit == nil {
			return m.advise(err, "the mapper calls toString(), so use WithJackson3() or WithEnums(EnumToString)")
		}
	}
	return err
}
