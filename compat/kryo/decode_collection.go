package kryo

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// collection reads a List, a Map or an Array.
func (d *decoder) collection(c class, v reflect.Value) error {
	switch {
	case c.family == schema.OfEnum:
		return d.enumSet(c, v)
	case c.family == schema.KeySet:
		return d.keySet(c, v)
	case c.Kind == schema.List:
		return d.list(c, v)
	case c.Kind == schema.Map:
		return d.entries(c, v)
	}
	n := d.length()
	if err := d.open(c, n); err != nil {
		return err
	}
	return d.scratch.FillElements(c.Type, v, n, func(_ int, elem reflect.Value) error { return d.slot(c.Elem, elem) })
}

// open vets the length of a collection and reads what precedes its elements.
func (d *decoder) open(c class, n int) error {
	if d.copying > 0 {
		d.spend(c.Room(n))
	} else if d.elements -= n; d.elements < 0 {
		d.fail(fmt.Errorf("a length of %d is beyond the %d bytes that remain: %w", n, len(d.buf), errSizeless))
	}
	if c.family == schema.Sorted && d.byte() != null {
		d.fail(errors.New("a sorted collection with a comparator is not supported"))
	}
	return d.err
}

// fixedLength returns the length of the classes that write none.
func (c class) fixedLength() (n int, ok bool) {
	if c.family == schema.Singleton {
		return 1, true
	}
	return 0, c.family == schema.Empty
}

func (d *decoder) enumSet(c class, v reflect.Value) error {
	enum, err := d.class(c.Elem)
	if err != nil {
		return err
	}
	if enum.Type == nil || enum.Kind != schema.Enum {
		return errors.New("an EnumSet names no enum")
	}
	n := d.count(d.varint())
	if err := d.open(c, n); err != nil {
		return err
	}
	return d.scratch.FillElements(c.Type, v, n, func(_ int, elem reflect.Value) error { return d.fill(c.Elem, enum, elem) })
}

func (d *decoder) list(c class, v reflect.Value) error {
	if n, ok := c.fixedLength(); ok {
		return d.scratch.FillElements(c.Type, v, n, func(_ int, elem reflect.Value) error { return d.withClass(c.Raw.Elem, elem) })
	}
	var flag bool
	var n int
	if c.family == schema.Immutable && implied(c.Elem) {
		n = d.length()
	} else {
		flag, n = d.flaggedLength()
	}
	if err := d.open(c, n); err != nil {
		return err
	}

	// The flag has the two meanings that encoder.list describes.
	shared, hasNull := classOf(c.Elem), flag
	if n > 0 && !implied(c.Elem) {
		if !flag {
			return d.scratch.FillElements(c.Type, v, n, func(_ int, elem reflect.Value) error { return d.withClass(c.Elem, elem) })
		}
		var err error
		if shared, err = d.class(c.Elem); err != nil {
			return err
		}
		hasNull = shared.Type != nil && c.family != schema.Immutable && d.bool("the mark of a list with nulls")
	}
	return d.scratch.FillElements(c.Type, v, n, func(_ int, elem reflect.Value) error {
		switch {
		case d.err != nil || shared.Type == nil: // all are null
			return d.err
		case hasNull:
			return d.nullable(c.Elem, shared, elem)
		default:
			return d.value(c.Elem, shared, elem)
		}
	})
}

func (d *decoder) entries(c class, v reflect.Value) error {
	n, fixed := c.fixedLength()
	if fixed {
		c.Type = c.Raw
	} else {
		n = d.length()
	}
	if err := d.open(c, n); err != nil {
		return err
	}
	read := func(t *schema.Type, v reflect.Value) error {
		if c.family == schema.Immutable && implied(t) {
			return d.value(t, classOf(t), v)
		}
		return d.slot(t, v)
	}
	return d.scratch.FillEntries(c.Type, v, n, func(i int, key, value reflect.Value) error {
		if err := read(c.Key, key); err != nil {
			return fmt.Errorf("key number %d: %w", i, err)
		}
		if err := read(c.Elem, value); err != nil {
			return schema.InEntry(key, err)
		}
		return nil
	})
}
