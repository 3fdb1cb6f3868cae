package objstream

import (
	"cmp"
	"fmt"
	"reflect"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// decoder builds the Go values of a schema from a reader's.
type decoder struct {
	*reader
	*codec
	scratch schema.Scratch
}

// value stores src in dst, which is a zero t.
func (d *decoder) value(t *schema.Type, src value, dst reflect.Value) error {
	if err := d.charge(src); err != nil || src.form == nullForm {
		return err
	}
	bound, err := d.bind(t, src)
	if err != nil || d.err != nil {
		return cmp.Or(d.err, err)
	}
	return d.scratch.Fill(t, bound, dst, func(dst reflect.Value) error { return d.body(bound, src, dst) })
}

// bind returns the type that src becomes where t is expected.
func (d *decoder) bind(t *schema.Type, src value) (*schema.Type, error) {
	name := d.className(src)
	unknown := t.IsAny() && !d.schema.Knows(name)
	switch {
	case src.form == arrayForm && t.Kind == schema.Array && src.class.elementCode() == elementCode(t):
		return t, nil // an Object[] may be a String[], and each element names its class
	case src.form == arrayForm && unknown:
		name = "[Ljava.lang.Object;"
	case (unknown || t.Kind == schema.Date) && src.form == objectForm && src.class.ancestor(schema.Date.Class()) != nil:
		name = schema.Date.Class()
	case unknown || name != t.Class && (t.Kind == schema.List || t.Kind == schema.Map):
		if s, _ := d.storageOf(src); s.Kind != 0 && (unknown || s.Kind == t.Kind) {
			name = usualCollections[s.Kind]
		}
	}
	bound, err := d.schema.Bind(t, name)
	if err == nil && !suits(bound.Kind, src) {
		err = errForm(name)
	}
	return bound, err
}

var usualCollections = [...]string{schema.List: arrayList, schema.Map: hashMap}

// elementCode returns the code of an Array's elements.
func elementCode(t *schema.Type) byte { return fieldCode(t.Elem) }

func fieldCode(t *schema.Type) byte {
	if t.Primitive {
		return primitiveCodes[t.Kind]
	}
	return objectCode
}

func (d *decoder) body(t *schema.Type, src value, dst reflect.Value) error {
	switch t.Kind {
	case schema.Enum:
		return d.enum(t, src, dst)
	case schema.Object:
		return d.inside(src, func() error { return d.object(t, src, dst) })
	case schema.List, schema.Array, schema.Map:
		return d.inside(src, func() error { return d.collection(t, src, dst) })
	default:
		return d.scalar(t.Kind, src, dst)
	}
}

func (d *decoder) enum(t *schema.Type, src value, dst reflect.Value) (err error) {
	name := d.rawText(src)
	if !utf8.ValidString(name) {
		if name, err = javatext.DecodeChars(name); err != nil {
			return err
		}
	}
	ordinal, err := t.OrdinalOf(name)
	if err != nil {
		return err
	}
	return t.SetOrdinal(dst, ordinal)
}

func (d *decoder) collection(t *schema.Type, src value, dst reflect.Value) error {
	kind := schema.List
	if t.Kind == schema.Map {
		kind = schema.Map
	}
	c := d.contentsOf(src, kind)
	if c.repeated {
		d.copying++
		defer func() { d.copying-- }()
	}
	n := c.n
	if t.Kind == schema.Map {
		n /= 2
	}
	if err := d.allocate(t.Room(n)); err != nil {
		return err
	}
	// The first pass has seen each element, so their number can be trusted.
	if t.Kind != schema.Map {
		return d.scratch.FillElements(t, dst, n, func(_ int, elem reflect.Value) error { return d.value(t.Elem, d.element(&c), elem) })
	}
	return d.scratch.FillEntries(t, dst, n, func(i int, key, elem reflect.Value) error {
		if err := d.value(t.Key, d.element(&c), key); err != nil {
			return fmt.Errorf("key number %d: %w", i, err)
		}
		if err := d.value(t.Elem, d.element(&c), elem); err != nil {
			return schema.InEntry(key, err)
		}
		return nil
	})
}
