package schema

import (
	"errors"
	"reflect"
)

// Before any struct exists, "rdelay gen --queue" must try the structs that it is about
// to write. Types made from class files stand in for them.

// StandIn gives a schema for any another root. An interface in it then also holds the
// classes that find has a type for.
func (s *Schema) StandIn(root *Type, find func(class string) (*Type, error)) {
	s.Root, s.find = root, find
}

// registered returns the type of a class that the JDK does not have, or nil.
func (s *Schema) registered(class string) *Type {
	if t := s.byClass[class]; t != nil || s.find == nil || Natural(class) != nil {
		return t
	}
	t, _ := s.find(class) // Bind reports the error
	return t
}

// Check returns the first reason why the codec would refuse the structs.
func (s *Schema) Check() error {
	for t := range s.Types() {
		if err := s.rules.Check(t); err != nil {
			return err
		}
	}
	return nil
}

// held is a decoded value with its type, from which it encodes as a struct's would.
type held struct {
	t    *Type
	body reflect.Value
}

var heldType = reflect.TypeFor[held]()

// Holding returns the Dynamic of a stand-in. It calls stored with each decoded body.
func Holding(t *Type, stored func(body reflect.Value)) *Dynamic {
	return &Dynamic{
		Store: func(dst, body reflect.Value) {
			if stored(body); dst.Kind() != reflect.Interface { // the collection that a class extends
				dst.Set(body)
				return
			}
			kept := reflect.New(body.Type()).Elem()
			kept.Set(body) // which is lent
			dst.Set(reflect.ValueOf(held{t, kept}))
		},
		Resolve: func(value any) (*Type, reflect.Value, error) {
			switch value := value.(type) {
			case held:
				return value.t, value.body, nil
			case nil:
				if t.Primitive {
					return t, reflect.Zero(t.Go), nil
				}
				return nil, reflect.Value{}, nil
			default:
				return nil, reflect.Value{}, errors.New("the field may hold several classes, and the payload names none")
			}
		},
	}
}

// IsEmpty reports whether a stand-in's field is null, or a collection with nothing in it.
func IsEmpty(field reflect.Value) bool {
	h, isHeld := reflect.TypeAssert[held](field)
	return field.IsNil() || isHeld && h.t.Elem != nil && h.body.Len() == 0
}
