package kryo

import (
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// collection writes a List, a Map or an Array.
func (e *encoder) collection(c class, v reflect.Value) error {
	e.elements += v.Len()
	switch {
	case c.family == schema.OfEnum:
		return e.enumSet(c.Type, v)
	case c.Kind == schema.List:
		return e.list(c, c.Elements(v))
	case c.Kind == schema.Map:
		return e.entries(c, v)
	default:
		e.varint(uint64(v.Len()) + 1)
		return each(v, func(elem reflect.Value) error { return e.slot(c.Elem, elem) })
	}
}

// enumSet names the class of its first element or, if it is empty, of the first constant.
func (e *encoder) enumSet(t *schema.Type, v reflect.Value) error {
	ordinals, err := e.schema.EnumSetOrdinals(t, v)
	if err != nil {
		return err
	}
	if len(t.Elem.Constants) == 0 {
		return fmt.Errorf("%s has no constants, so Kryo cannot write an EnumSet of it", t.Elem.Class)
	}
	first := 0
	if len(ordinals) > 0 {
		first = ordinals[0]
	}
	err = e.class(t.Elem.Constants[first].Class)
	e.varint(uint64(len(ordinals)))
	for _, ordinal := range ordinals {
		e.varint(uint64(ordinal) + 1)
	}
	return err
}

func (e *encoder) entries(c class, v reflect.Value) error {
	e.varint(uint64(v.Len()) + 1)
	e.comparator(c)
	for _, key := range c.Key.SortedKeys(v) {
		err := e.slot(c.Key, key)
		if err == nil {
			err = e.slot(c.Elem, v.MapIndex(key))
		}
		if err != nil {
			return schema.InEntry(key, err)
		}
	}
	return nil
}

func (e *encoder) comparator(c class) {
	if c.family == schema.Sorted {
		e.byte(null)
	}
}

// census is what Kryo finds out about a list's elements before it writes them.
type census struct {
	first   *schema.Type // of the first element that is not null
	class   string       // of that element
	mixed   bool
	hasNull bool
}

func (e *encoder) census(t *schema.Type, elems reflect.Value) (c census, err error) {
	err = each(elems, func(elem reflect.Value) error {
		t, _, class, err := e.resolve(t, elem)
		switch {
		case t == nil:
			c.hasNull = true
		case c.first == nil:
			c.first, c.class = t, class
		case c.class != class:
			c.mixed = true
		}
		return err
	})
	return c, err
}

// list names the elements' class once if they share one, and marks them as null
// or not only if some are. The flag in the length says "some are null" where the
// class is implied, and "they share a class" elsewhere.
func (e *encoder) list(list class, elems reflect.Value) error {
	t, n := list.Elem, elems.Len()
	c, err := e.census(t, elems)
	if err != nil {
		return err
	}
	if implied(t) {
		e.flagged(c.hasNull, n+1)
	} else {
		e.flagged(n > 0 && !c.mixed, n+1)
	}
	e.comparator(list)
	switch {
	case n == 0:
		return nil
	case implied(t):
		c.first = t
	case c.mixed:
		return each(elems, func(elem reflect.Value) error { return e.withClass(t, elem) })
	case c.first == nil:
		e.byte(null)
		return nil
	default:
		if err := e.class(c.class); err != nil {
			return err
		}
		e.bool(c.hasNull)
	}
	if !c.hasNull {
		return each(elems, func(elem reflect.Value) error { return e.notNull(t, elem) })
	}
	shared := classOf(c.first)
	return each(elems, func(elem reflect.Value) error { return e.nullable(t, elem, shared) })
}

func each(slice reflect.Value, f func(reflect.Value) error) error {
	for i := range slice.Len() {
		if err := f(slice.Index(i)); err != nil {
			return schema.InElement(i, err)
		}
	}
	return nil
}
