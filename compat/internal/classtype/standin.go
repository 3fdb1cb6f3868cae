package classtype

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// ErrSubclass reports a payload that structs with no subclasses cannot hold.
var ErrSubclass = errors.New("it is of a subclass")

// StandIns has types that decode and encode as the structs of package structgen would,
// and remembers what passed through them. It is not safe for concurrent use.
type StandIns struct {
	mapper     *Mapper
	subclasses bool
	omitted    javaclass.Omitted

	asObject map[*schema.Type]bool   // those that Find has returned
	found    map[string]*schema.Type // the classes that were held where Object is declared
	filled   map[string]bool         // by field, whether any payload had a value for it
}

// NewStandIns takes those options of package structgen that change the structs.
func NewStandIns(loader *javaclass.Loader, format compat.Format, subclasses bool, omit []string) *StandIns {
	s := &StandIns{mapper: ForEncoding(loader, format), subclasses: subclasses, omitted: javaclass.NewOmitted(omit)}
	s.asObject, s.found, s.filled = map[*schema.Type]bool{}, map[string]*schema.Type{}, map[string]bool{}
	s.mapper.standIns = s
	return s
}

// Root returns the type of the payloads of a class, or of any if that is Object.
func (s *StandIns) Root(class string) (*schema.Type, error) {
	if natural := schema.Natural(class); natural != nil {
		return natural, nil
	}
	declared, err := parseName(class)
	if err != nil {
		return nil, err
	}
	t := s.slot(place{meant: declared, known: declared})
	if t.Dynamic != nil && t.Dynamic.Err != nil {
		return nil, t.Dynamic.Err
	}
	return t, nil
}

// Find returns the type of a class where Object is declared.
func (s *StandIns) Find(class string) (*schema.Type, error) {
	t, err := s.mapper.concrete(strings.Clone(class), place{meant: classfile.Object, known: classfile.Object, open: true})
	s.asObject[t] = !strings.HasPrefix(class, "[") // Go has no type to list for an array
	return t, err
}

// Held returns the types of the app's classes that payloads had where Object is
// declared. The codec must list those.
func (s *StandIns) Held() (types []*schema.Type) {
	for _, class := range slices.Sorted(maps.Keys(s.found)) {
		types = append(types, s.found[class])
	}
	return types
}

// Unfilled returns the fields that were null or empty in every payload that had their class.
func (s *StandIns) Unfilled() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.filled)), func(field string) bool { return s.filled[field] })
}

// slot gives a place the one class that a struct's field has, unless it is an interface.
func (s *StandIns) slot(at place) *schema.Type {
	m := s.mapper
	if schema.IsOpen(at.meant.Name) && at.meant.Name != "java.lang.Iterable" {
		anything := *schema.Natural(schema.CollectionClass(schema.List, "")).Elem
		anything.Declared = at.declared
		return &anything
	}
	class, err := m.classFor(at.meant, nil)
	if err != nil {
		return refusal(at, err)
	}
	if c, err := m.loader.Load(class); err == nil && !javaclass.InJDK(class) && !c.IsEnum() && !c.IsFinal() {
		if s.subclasses && s.hasSubclasses(class) {
			t := m.openAs(at.meant, at)
			t.Dynamic.Resolve = schema.Holding(t, nil).Resolve
			return t
		}
		if c.IsAbstract() {
			return refusal(at, ErrSubclass)
		}
	}
	// Kryo may know less than the declaration says, and then it names the class.
	meantExact, _ := m.isExact(at.meant)
	knownExact, _ := m.isExact(at.known)
	at.open = meantExact && !knownExact
	t, err := m.concrete(class, at)
	if err != nil {
		return refusal(at, err)
	}
	return t
}

func (s *StandIns) hasSubclasses(class string) bool {
	subtypes, err := s.mapper.loader.Path.Subtypes(class)
	return err == nil && slices.ContainsFunc(subtypes, func(sub string) bool { return !s.omitted.Match(sub) })
}

// convert is Mapper.convert for a stand-in.
func (s *StandIns) convert(t *schema.Type) {
	t.Dynamic = schema.Holding(t, func(body reflect.Value) {
		if s.asObject[t] {
			s.found[t.Class] = t
		}
		if t.Struct != nil {
			s.noteFields(t.Struct, body)
		}
	})
	t.Dynamic.Bind = func(class string) (*schema.Type, error) {
		static := *t
		static.Dynamic = nil
		if _, err := new(schema.Schema).Bind(&static, class); err == nil {
			return t, nil
		}
		switch c, err := s.mapper.loader.Load(class); {
		case err != nil || javaclass.InJDK(class):
		case t.Elem != nil && c.CollectionKind() == t.Kind:
			return s.Find(class)
		case c.Is(t.Class):
			return nil, ErrSubclass
		}
		return nil, fmt.Errorf("the payload holds a %.200q where the class on the classpath has %s", class, t.Class)
	}
}

func (s *StandIns) noteFields(inside *schema.Struct, body reflect.Value) {
	for _, level := range inside.Chain {
		for _, f := range level.Fields {
			field := level.Class + "." + f.Name
			s.filled[field] = s.filled[field] || f.Type.Primitive || !schema.IsEmpty(body.FieldByIndex(f.Index))
		}
	}
}
