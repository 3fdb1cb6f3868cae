package databind

import (
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

type decoder struct {
	*Mapper
	*document
	schema  *schema.Schema
	scratch schema.Scratch
	depth   int
	trial   bool // the value is only compared, so no map needs its origin
}

func (d *decoder) value(t *schema.Type, open bool, n Node, v reflect.Value) error {
	if n.Kind == Null {
		v.SetZero() // an earlier property of the same name may have set it
		return nil
	}
	if t.Kind >= schema.Object {
		switch classes, err := d.subtypes(d.schema, t); {
		case err != nil:
			return err
		case len(classes) > 0:
			return d.named(t, classes, n, v)
		case t.Kind == schema.Interface:
			return d.polymorphic(t, n, v)
		}
	}
	n, err := d.stripClass(t, open, n)
	if err != nil {
		return err
	}
	return d.fill(t, t, n, v)
}

func (d *decoder) fill(t, bound *schema.Type, n Node, v reflect.Value) error {
	return d.scratch.Fill(t, bound, v, func(v reflect.Value) error { return d.body(bound, n, v) })
}

func unexpected(t *schema.Type, n Node) error {
	return fmt.Errorf("found %s where %s is expected", kindNames[n.Kind], goName(t))
}

// body reads a value that is not null, without its class.
func (d *decoder) body(t *schema.Type, n Node, v reflect.Value) error {
	if d.Survey != nil && t.Kind <= schema.Enum {
		if d.Survey(t, d.tree(n)); t.Kind >= schema.Duration {
			return nil
		}
	}
	switch kind := t.Kind; {
	case kind == schema.Boolean && n.Kind == Bool:
		v.SetBool(n.Int != 0)
		return nil
	case kind == schema.Long && n.Kind == String: // as ToStringSerializer writes ids
		return setInteger(n, v)
	case (kind == schema.Byte || kind == schema.Short || kind == schema.Int || kind == schema.Long) && n.isNumber():
		return setInteger(n, v)
	case (kind == schema.Float || kind == schema.Double) && (n.isNumber() || isNonFinite(n)):
		return setFloat(n, v)
	case kind == schema.Decimal && (n.isNumber() || n.Kind == String):
		return setDecimal(n, v)
	case kind == schema.BigInteger && (n.isNumber() || n.Kind == String):
		return setBigInteger(n, v)
	case kind == schema.Enum && (n.isNumber() || n.Kind == String):
		return d.setEnum(t, n, v)
	case kind == schema.Duration:
		duration, err := d.parseDuration(n)
		v.SetInt(int64(duration))
		return err
	case isChars(t) && n.Kind == String:
		return d.setChars(t, n.Text, v)
	case kind == schema.Bytes && n.Kind == Binary:
		v.SetBytes([]byte(n.Text))
		return nil
	case t.IsTime():
		at, err := d.parseTime(t, n)
		schema.Set(v, at)
		return err
	case n.Kind == String:
		return setText(t, n, v)
	case n.Kind == Object && (kind == schema.Object || kind == schema.Map),
		n.Kind == Array && (kind == schema.List || kind == schema.Array):
		return d.nested(t, n, v)
	}
	return unexpected(t, n)
}

func (d *decoder) nested(t *schema.Type, n Node, v reflect.Value) error {
	if d.depth++; d.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	defer func() { d.depth-- }()
	items := d.items(n)
	switch t.Kind {
	case schema.Object:
		return d.object(t, n, v)
	case schema.Map:
		return d.scratch.FillEntries(t, v, n.properties(), func(_ int, key, value reflect.Value) error {
			if err := d.setKey(t.Key, items.name(), key); err != nil {
				return fmt.Errorf("a key: %w", err)
			}
			if err := d.value(t.Elem, t.Elem.Open, items.next(), value); err != nil {
				return schema.InEntry(key, err)
			}
			return nil
		})
	default:
		return d.scratch.FillElements(t, v, int(n.Int), func(_ int, elem reflect.Value) error {
			return d.value(t.Elem, t.Elem.Open, items.next(), elem)
		})
	}
}

func (d *decoder) setKey(t *schema.Type, n Node, v reflect.Value) error {
	if t.Kind == schema.Enum && d.Survey != nil {
		return nil
	}
	if t.Kind == schema.Enum {
		return d.setEnum(t, n, v)
	}
	if t.Kind <= schema.Long {
		return setInteger(n, v)
	}
	return setText(t, n, v)
}
