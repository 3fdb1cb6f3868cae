package schema

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
)

// Kryo writes neither the names nor the types of fields, so a wrong struct can
// read and write wrong values with no error. This file compares each struct with
// its JavaFields, which are Java's own declarations.

// part is a Go struct that holds some of a class's fields: the class's own, or
// one that it embeds.
type part struct {
	goType reflect.Type
	index  []int
}

func (p part) holds(index []int) bool {
	return len(index) > len(p.index) && slices.Equal(index[:len(p.index)], p.index)
}

func (p part) listed() (declarations []string, ok bool) {
	lister, ok := reflect.TypeAssert[compat.DeclaredClass](reflect.New(p.goType))
	if !ok {
		return nil, false
	}
	return lister.JavaFields(), true
}

// checkJavaFields checks the structs among the types, if the format is Kryo.
func (s *Schema) checkJavaFields(types iter.Seq[*Type]) error {
	if s.rules.Format != compat.FormatKryo {
		return nil
	}
	structs := slices.DeleteFunc(slices.Collect(types), func(t *Type) bool { return t.Kind != Object })
	for _, t := range structs {
		if err := t.Struct.declare(); err != nil {
			return err
		}
	}
	m := matcher{visited: make(map[matchedUse]bool)}
	for _, t := range structs {
		if err := m.fields(t, nil); err != nil {
			return err
		}
	}
	return nil
}

// declare pairs each field with its declaration.
func (s *Struct) declare() error {
	s.declarations = make([]declaration, len(s.Declared))
	for i, p := range slices.Backward(s.parts) { // an embedded struct takes its fields first
		listed, ok := p.listed()
		class, _ := classOf(p.goType) // build has reported any error
		if !ok && class == "" {
			continue // its fields count as those of the struct around it
		}
		var own []int
		for j, f := range s.Declared {
			if p.holds(f.Index) && s.declarations[j].java == nil {
				own = append(own, j)
			}
		}
		// Go promotes the method of an embedded struct, and reflection cannot tell.
		promoted := slices.ContainsFunc(s.parts[i+1:], func(inner part) bool {
			theirs, ok := inner.listed()
			return ok && p.holds(inner.index) && slices.Equal(theirs, listed)
		})
		if promoted && len(own) == 0 {
			continue
		}
		switch err := s.declarePart(p, listed, own); {
		case !ok, promoted && err != nil:
			return errNoJavaFields(p.goType, class)
		case err != nil:
			return err
		}
	}
	return nil
}

func errNoJavaFields(goType reflect.Type, class string) error {
	name, _, _ := strings.Cut(goType.Name(), "[")
	return fmt.Errorf("%v needs a method JavaFields of its own, since Kryo's payloads have no field names or types to check it against. "+
		"Either have \"rdelay gen --classpath app.jar --package main %s\" write the struct, "+
		"or copy the declarations from Java's source, without modifiers and inherited, static or transient fields, as in this example: "+
		`func (%s) JavaFields() []string { return []string{"Long id", "List<Item> items"} }`, goType, strings.ReplaceAll(class, "$", "."), name)
}

func (s *Struct) declarePart(p part, listed []string, own []int) error {
	for _, text := range listed {
		d, err := parseDeclaration(text, strings.HasSuffix(p.goType.Name(), "]"))
		if err != nil {
			return fmt.Errorf("JavaFields of %v: %w", p.goType, err)
		}
		i := slices.IndexFunc(own, func(j int) bool { return s.Declared[j].Name == d.name })
		if i >= 0 {
			s.declarations[own[i]] = d
			own = slices.Delete(own, i, i+1)
			continue
		}
		for _, j := range own {
			if f := s.Declared[j]; strings.EqualFold(f.Name, d.name) {
				return fmt.Errorf("JavaFields of %v has %q, so the field %s needs the tag `java:%q`", p.goType, text, s.goName(f), d.name)
			}
		}
		return fmt.Errorf("JavaFields of %v has %.200q, but the struct has no field for it, and Kryo cannot skip one", p.goType, text)
	}
	if len(own) > 0 {
		f := s.Declared[own[0]]
		return fmt.Errorf("%v has the field %s, but its JavaFields has no %q; if Java has none, or a static or transient one, give it the tag `java:\"-\"`",
			p.goType, s.goName(f), f.Name)
	}
	return nil
}

func (s *Struct) goName(f Field) string { return s.parts[0].goType.FieldByIndex(f.Index).Name }
