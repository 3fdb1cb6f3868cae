package classfile

import "strings"

// Parameter is one of a method's.
type Parameter struct {
	Name        string // if the compiler kept it
	Field       string // that a constructor sets straight from it, if any
	Annotations Annotations
}

// parameters gives m its Params, if any of them has an annotation. Both lists may
// leave out leading parameters that the compiler added.
func (in *input) parameters(m *Member, names []string, annotations []Annotations) {
	if len(annotations) == 0 {
		return
	}
	s := signature{in, m.Descriptor, strings.TrimPrefix(m.Descriptor, "(")}
	bySlot := make(map[int]int)
	for slot := 1; !s.skip(")") && in.err == nil; slot++ {
		bySlot[slot], m.Params = len(m.Params), append(m.Params, Parameter{})
		if t := s.javaType(0); t.Kind == KindPrimitive && (t.Name == "long" || t.Name == "double") {
			slot++
		}
	}
	for back := 1; back <= len(m.Params); back++ {
		p := &m.Params[len(m.Params)-back]
		if back <= len(names) {
			p.Name = names[len(names)-back]
		}
		if back <= len(annotations) {
			p.Annotations = annotations[len(annotations)-back]
		}
	}
	if m.Name != "<init>" {
		return
	}
	for field, slot := range in.assignments(m.code) {
		if i, ok := bySlot[slot]; ok {
			m.Params[i].Field = max(m.Params[i].Field, field) // the same each time, if there are two
		}
	}
}

func (in *input) parameterNames() (names []string) {
	for range in.u1() {
		name := ""
		if index := in.u2(); index != 0 {
			name = in.text(index)
		}
		in.u2() // the flags
		names = append(names, name)
	}
	return names
}

func (in *input) parameterAnnotations() (lists []Annotations) {
	for range in.u1() {
		lists = append(lists, in.annotations())
	}
	return lists
}
