package schema

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// Dynamic belongs to a Type that was made from a class file, with no Go type to
// go by. Each value is held in an any, and is converted to and from the Type's Go
// as it passes through Resolve and Fill.
type Dynamic struct {
	// Bind and Resolve stand in for the methods of Schema.
	Bind    func(class string) (*Type, error)
	Resolve func(value any) (*Type, reflect.Value, error)
	// Subtypes stands in for the method of Schema. It is nil with no @JsonTypeInfo.
	Subtypes func() ([]*Type, error)
	// Store puts a decoded body into dst, which is an any or a map's string key.
	Store func(dst, body reflect.Value)
	// Err, if not nil, says why only null can be decoded.
	Err error
}

func (s *Scratch) fillDynamic(t *Type, v reflect.Value, decode func(reflect.Value) error) error {
	if t.Dynamic.Err != nil {
		return t.Dynamic.Err
	}
	body := s.borrow(t.Go)
	defer s.giveBack(body)
	err := decode(body)
	if err == nil {
		t.Dynamic.Store(v, body)
	}
	return err
}

// NewEnum returns the type of an enum that is held as a string. The JSON values
// are nil, or as compat.JSONEnum has them.
func NewEnum(class string, constants []Constant, jsonValues []string) (*Type, error) {
	t := &Type{Kind: Enum, Go: reflect.TypeFor[string](), Class: class, Constants: constants, Final: true, ordinals: make(map[string]int)}
	for ordinal, constant := range constants {
		t.ordinals[constant.Name] = ordinal
		t.Final = t.Final && constant.Class == class
	}
	if jsonValues == nil {
		return t, nil
	}
	return t, t.setJSONValues(jsonValues)
}

// SetLayout applies the tag options layout and zone. Either may be empty.
func (t *Type) SetLayout(layout, zone string) (err error) {
	if t.Layout = layout; zone != "" {
		t.Zone, err = ParseZone(zone)
	}
	return err
}

// CollectionClass returns the class that a tag option picks for a List or a Map.
// The option may be empty.
func CollectionClass(kind Kind, option string) string {
	if kind == Map {
		return cmp.Or(classOptions[option].class, hashMap)
	}
	return cmp.Or(classOptions[option].class, arrayList)
}

// SortFields sets Fields from Declared, where a subclass's must come first.
func (s *Struct) SortFields() {
	s.Fields = slices.SortedStableFunc(slices.Values(s.Declared), func(a, b Field) int { return javatext.Compare(a.Name, b.Name) })
}
