// Package jsonshape finds what encoding/json loses in silence: a property that
// just misses its field, the last digits of a long number in an any, and the
// format that a java tag gives to a time.
package jsonshape

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/objectmapper"
)

// Shape is a Go type as encoding/json fills it. It is nil for a type that holds
// neither a struct nor an any, and so has nothing to check.
type Shape struct {
	goType reflect.Type
	isAny  bool
	elem   *Shape // of a slice, an array or a map

	// Of a struct.
	fields  []field
	byName  map[string]int
	guard   objectmapper.Guard
	skipped []string // the properties that a generated struct leaves out on purpose
}

type field struct {
	name   string
	goName string
	index  []int
	group  int // in the guard
	shape  *Shape
}

// Of returns the shape of a type, or why encoding/json cannot stand in for Java.
func Of(goType reflect.Type) (*Shape, error) {
	b := builder{shapes: make(map[reflect.Type]*Shape)}
	return b.shape(goType), b.err
}

type builder struct {
	shapes map[reflect.Type]*Shape // a type may hold itself
	err    error
}

func (b *builder) shape(goType reflect.Type) *Shape {
	if s, ok := b.shapes[goType]; ok {
		return s
	}
	b.shapes[goType] = nil
	if pointer := reflect.PointerTo(goType); pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return nil
	}
	s := &Shape{goType: goType}
	switch goType.Kind() {
	case reflect.Pointer:
		delete(b.shapes, goType) // what it points to ends any loop
		if goType.Elem() == goType {
			return nil
		}
		return b.shape(goType.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		b.shapes[goType] = s
		if s.elem = b.shape(goType.Elem()); s.elem == nil {
			s = nil
		}
	case reflect.Struct:
		b.shapes[goType], s.byName = s, make(map[string]int)
		b.addFields(s, goType, nil, nil)
	case reflect.Interface:
		if s.isAny = goType.NumMethod() == 0; !s.isAny {
			s = nil
		}
	default:
		s = nil
	}
	b.shapes[goType] = s
	return s
}

// addFields follows embedded structs. Of two fields with one name, the outer one counts.
func (b *builder) addFields(s *Shape, goType reflect.Type, index []int, outer []reflect.Type) {
	outer = append(outer, goType)
	for f := range goType.Fields() {
		tag, at, inner := f.Tag.Get("json"), slices.Concat(index, f.Index), f.Type
		name, _, _ := strings.Cut(tag, ",")
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch embedded := f.Anonymous && inner.Kind() == reflect.Struct; {
		case f.Name == "_":
			for option := range strings.SplitSeq(f.Tag.Get("java"), ",") {
				if name, ok := strings.CutPrefix(option, "skip="); ok {
					s.skipped = append(s.skipped, name)
				}
			}
		case tag == "-" || !f.IsExported() && !embedded:
		case embedded && name == "":
			if !slices.Contains(outer, inner) {
				b.addFields(s, inner, at, outer)
			}
		default:
			b.err = cmp.Or(b.err, checkTimeTag(goType, f))
			if name == "" || strings.ContainsAny(name, `"\`) { // as encoding/json has it
				name = f.Name
			}
			next := field{name, f.Name, at, s.guard.Add(name), b.shape(f.Type)}
			if i, taken := s.byName[name]; !taken {
				s.byName[name], s.fields = len(s.fields), append(s.fields, next)
			} else if len(at) < len(s.fields[i].index) {
				s.fields[i] = next
			}
		}
	}
}

// checkTimeTag refuses the options of a time that Java does not write as RFC 3339.
func checkTimeTag(owner reflect.Type, f reflect.StructField) error {
	for _, option := range strings.Split(f.Tag.Get("java"), ",")[1:] {
		name, _, _ := strings.Cut(option, "=")
		switch name[strings.LastIndexByte(name, '.')+1:] { // after any "elem."
		case "layout", "localdate", "localdatetime", "localtime":
			return fmt.Errorf("encoding/json ignores the tag option %q of %v.%s; for the same text with Java's times, "+
				"use jackson.New with the options jackson.WithPlainMapper() and jackson.WithJavaTimeModule()", option, owner, f.Name)
		}
	}
	return nil
}
