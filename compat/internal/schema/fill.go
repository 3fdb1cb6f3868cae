package schema

import (
	"reflect"
	"slices"
	"sync"
)

// Scratch lends one decoding its temporary values. A fresh one for each element
// would make far more garbage than the payload has bytes.
type Scratch struct{ spare []reflect.Value }

// borrow returns an addressable zero value.
func (s *Scratch) borrow(goType reflect.Type) reflect.Value {
	for i, v := range slices.Backward(s.spare) {
		if v.Type() == goType {
			last := len(s.spare) - 1
			s.spare[i] = s.spare[last]
			s.spare = s.spare[:last]
			return v
		}
	}
	return reflect.New(goType).Elem()
}

func (s *Scratch) giveBack(v reflect.Value) {
	v.SetZero()
	s.spare = append(s.spare, v)
}

// IsPlain reports whether a Go value of the type is the very value that travels:
// no interface, pointer or Marshaler stands between.
func (t *Type) IsPlain() bool {
	return !t.Pointer && t.Kind != Interface && t.adapter == nil && t.Dynamic == nil
}

// Fill has decode write a value of type bound, and stores it in v, whose type is
// t. It is the inverse of Resolve; the two types differ if t is an interface.
func (s *Scratch) Fill(t, bound *Type, v reflect.Value, decode func(reflect.Value) error) error {
	if t.Kind != Interface && bound.IsPlain() {
		return decode(v)
	}
	if bound.Dynamic != nil {
		return s.fillDynamic(bound, v, decode)
	}
	var body, whole reflect.Value
	if bound.Pointer {
		whole = reflect.New(bound.Go)
		body = whole.Elem()
	} else {
		body = s.borrow(bound.Go)
		whole = body
		defer s.giveBack(body)
	}
	if err := decode(body); err != nil {
		return err
	}
	if bound.adapter != nil {
		return bound.adapter.fill(s, v, whole)
	}
	v.Set(whole)
	return nil
}

// FillElements makes v a List or an Array of n elements, and has decode write
// each of them in order. It makes room for all at once, so the caller must have
// checked n against the payload.
func (s *Scratch) FillElements(t *Type, v reflect.Value, n int, decode func(i int, elem reflect.Value) error) error {
	if v.Kind() == reflect.Map {
		return s.FillEntries(t, v, n, func(i int, key, _ reflect.Value) error {
			if err := decode(i, key); err != nil {
				return InElement(i, err)
			}
			return nil
		})
	}
	if n == 0 {
		v.Set(emptySlice(t.Go))
		return nil
	}
	v.SetZero()
	v.Grow(n)
	v.SetLen(n)
	for i := range n {
		if err := decode(i, v.Index(i)); err != nil {
			return InElement(i, err)
		}
	}
	return nil
}

// FillEntries is FillElements for a Map.
func (s *Scratch) FillEntries(t *Type, v reflect.Value, n int, decode func(i int, key, value reflect.Value) error) error {
	v.Set(reflect.MakeMapWithSize(t.Go, n))
	if n == 0 {
		return nil
	}
	key, value := s.borrow(t.Go.Key()), s.borrow(t.Go.Elem())
	for i := range n {
		key.SetZero()
		value.SetZero()
		if err := decode(i, key, value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	s.giveBack(key)
	s.giveBack(value)
	return nil
}

var emptySlices sync.Map // reflect.Type to reflect.Value

// emptySlice saves the header that reflect.MakeSlice allocates each time.
func emptySlice(goType reflect.Type) reflect.Value {
	empty, ok := emptySlices.Load(goType)
	if !ok {
		empty, _ = emptySlices.LoadOrStore(goType, reflect.MakeSlice(goType, 0, 0))
	}
	return empty.(reflect.Value)
}
