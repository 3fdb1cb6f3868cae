package javaclass

import (
	"slices"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Finality reports whether the class of a type, or of an array's elements, has no subclasses.
func (l *Loader) Finality(t *classfile.Type) (isFinal bool, err error) {
	switch natural := schema.Natural(t.Name); {
	case t.Elem != nil:
		return l.Finality(t.Elem)
	case t.Kind != classfile.KindClass:
		return t.Kind == classfile.KindPrimitive, nil
	case natural != nil:
		return natural.Final, nil
	case schema.IsOpen(t.Name) || CollectionOf(t.Name).Kind != 0:
		return false, nil
	}
	c, err := l.Load(t.Name)
	return err == nil && c.IsFinal(), err
}

// IsFinal is Finality for a caller that reports a missing class elsewhere.
func (l *Loader) IsFinal(t *classfile.Type) bool {
	isFinal, _ := l.Finality(t)
	return isFinal
}

// KryoGenericsObstacle is KryoObstacle for t, a use of the generic class c.
//
// Kryo looks a type variable up among the objects that it is inside. If an object
// of c holds another whose arguments Kryo does not know, the outer ones apply.
func (l *Loader) KryoGenericsObstacle(c *Class, t *classfile.Type) string {
	if c.IsRecord() || !slices.ContainsFunc(t.Args, l.IsFinal) {
		return ""
	}
	search := erasedSearch{l, c.Name, make(map[string]bool)}
	if !search.in(t, false) {
		return ""
	}
	return "Kryo applies the type arguments of " + Printable(t.String()) + " to the other " + Printable(c.SimpleName) + " inside it too"
}

// erasedSearch looks for a use of a class whose type arguments Kryo does not know.
type erasedSearch struct {
	loader  *Loader
	class   string
	visited map[string]bool
}

// maxSearched keeps the searches of a large file from taking quadratic time.
const maxSearched = 500

func (s erasedSearch) in(t *classfile.Type, erased bool) bool {
	switch {
	case t.Elem != nil:
		return s.in(t.Elem, true) // in an array or a wildcard
	case t.Kind != classfile.KindClass:
		return false
	case t.Name == s.class && (erased || len(t.Args) == 0):
		return true
	case slices.ContainsFunc(t.Args, func(arg *classfile.Type) bool { return s.in(arg, erased || !InJDK(t.Name)) }):
		return true
	case InJDK(t.Name) || s.visited[t.Name] || len(s.visited) == maxSearched:
		return false
	}
	s.visited[t.Name] = true
	c, err := s.loader.Load(t.Name)
	if err != nil {
		return false // whoever maps the class reports it
	}
	for level := range c.Chain() {
		if slices.ContainsFunc(level.State, func(f *classfile.Member) bool { return s.in(f.Type, level.IsRecord()) }) {
			return true
		}
	}
	return false
}
