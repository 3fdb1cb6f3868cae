package objstream

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// decoder builds the Go values of a schema from a reader's.
type decoder struct {
	*reader
	*codec
	spare []reflect.Value // zero variables, so that each element needs none of its own
}

// value stores src in dst, which is a zero t.
func (d *decoder) value(t *schema.Type, src value, dst reflect.Value) error {
	if err := d.charge(src); err != nil || src.form == nullForm {
		return err
	}
	bound, err := d.bind(t, src)
	switch {
	case err != nil || d.err != nil:
		return cmp.Or(d.err, err)
	case t.Kind != schema.Interface || bound.Pointer:
		return schema.Fill(t, bound, dst, func(dst reflect.Value) error { return d.body(bound, src, dst) })
	}
	held := d.borrow(bound.Go)
	defer d.giveBack(held)
	if err = d.body(bound, src, held); err == nil {
		dst.Set(held)
	}
	return err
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
	case unknown || name != t.Class && (t.Kind == schema.List || t.Kind == schema.Map):
		if s, _ := d.storageOf(src); s.kind != 0 && (unknown || s.kind == t.Kind) {
			name = usualCollections[s.kind]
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
		if name, err = decodeText(name); err != nil {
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
	if dst.Kind() == reflect.Map {
		return d.entries(t, c, dst)
	}
	if err := d.allocate(c.n, t.Go.Elem().Size()); err != nil {
		return err
	}
	// The first pass has seen each element, so their number can be trusted.
	dst.Set(emptySlice(t.Go))
	dst.Grow(c.n)
	dst.SetLen(c.n)
	for i := range c.n {
		if err := d.value(t.Elem, d.element(&c), dst.Index(i)); err != nil {
			return schema.InElement(i, err)
		}
	}
	return nil
}

// entries fills a Go map, which stands for a Map or a Set.
func (d *decoder) entries(t *schema.Type, c contents, dst reflect.Value) error {
	n, keyType := c.n, t.Elem
	if t.Kind == schema.Map {
		n, keyType = c.n/2, t.Key
	}
	const mapCost = 4 // a small map has room for eight entries
	if err := d.allocate(2*max(n, mapCost), t.Go.Key().Size()+t.Go.Elem().Size()); err != nil {
		return err
	}
	dst.Set(reflect.MakeMapWithSize(t.Go, n))
	key, elem := d.borrow(t.Go.Key()), d.borrow(t.Go.Elem())
	defer d.giveBack(key)
	defer d.giveBack(elem)
	for i := range n {
		key.SetZero()
		elem.SetZero()
		if err := d.value(keyType, d.element(&c), key); err != nil {
			return fmt.Errorf("key number %d: %w", i, err)
		}
		if t.Kind == schema.Map {
			if err := d.value(t.Elem, d.element(&c), elem); err != nil {
				return schema.InEntry(key, err)
			}
		}
		dst.SetMapIndex(key, elem)
	}
	return nil
}

// borrow returns a zero variable of the type.
func (d *decoder) borrow(goType reflect.Type) reflect.Value {
	i := slices.IndexFunc(d.spare, func(v reflect.Value) bool { return v.Type() == goType })
	if i < 0 {
		return reflect.New(goType).Elem()
	}
	v := d.spare[i]
	d.spare = slices.Delete(d.spare, i, i+1)
	return v
}

func (d *decoder) giveBack(v reflect.Value) {
	v.SetZero()
	d.spare = append(d.spare, v)
}

var emptySlices sync.Map // reflect.Type to reflect.Value

// emptySlice returns a slice that is not nil, without allocating its header.
func emptySlice(goType reflect.Type) reflect.Value {
	empty, ok := emptySlices.Load(goType)
	if !ok {
		empty, _ = emptySlices.LoadOrStore(goType, reflect.MakeSlice(goType, 0, 0))
	}
	return empty.(reflect.Value)
}
