package classtype

import (
	"maps"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
)

// place is where a value appears, such as a field or a list's element.
type place struct {
	// meant is the declared type, with the arguments for its variables. It says
	// what to make of a JSON value.
	meant *classfile.Type
	// known is as much of that as the codec works out. It says which class names
	// the payload leaves out, and differs from meant only in Kryo.
	known *classfile.Type
	// outer has the type variables that Kryo has bound in the objects around the
	// place, by class and name. They stay bound until others hide them.
	outer variables

	declared     string // the erased class of a field
	layout, zone string // of the times in a field, from @JsonFormat
	open         bool
}

type variables map[string]*classfile.Type

// unresolved is a type variable that Kryo has no class for.
var unresolved = &classfile.Type{Kind: classfile.KindVariable}

// inner returns the place of a collection's or an array's elements.
func (at place) inner(meant, known *classfile.Type) place {
	return place{meant: meant, known: known, outer: at.outer, layout: at.layout, zone: at.zone}
}

// generics spells all that the type arguments can change about a class here.
func (at place) generics() string {
	var text strings.Builder
	for _, t := range []*classfile.Type{at.meant, at.known} {
		if t.Elem != nil || len(t.Args) > 0 {
			spell(&text, t)
		}
		text.WriteByte(' ')
	}
	for _, name := range slices.Sorted(maps.Keys(at.outer)) {
		text.WriteString(name + "=")
		spell(&text, at.outer[name])
	}
	return text.String()
}

func spell(text *strings.Builder, t *classfile.Type) {
	if text.Len() > maxSignature {
		return
	}
	text.WriteString(t.Name + "<")
	if t.Elem != nil {
		spell(text, t.Elem)
	}
	for _, arg := range t.Args {
		spell(text, arg)
	}
	text.WriteByte('>')
}

// level is a class in a chain of superclasses, with the arguments for its variables.
type level struct {
	*javaclass.Class
	meant, known variables
}

// levels returns a class and its superclasses as they are in a place, and the
// variables that are bound inside it.
func (m *Mapper) levels(c *javaclass.Class, at place) (levels []level, inside variables) {
	inside = at.outer
	if m.view == javaclass.Kryo && len(c.Params) > 0 && len(c.Params) == len(at.known.Args) {
		inside = make(variables)
		maps.Copy(inside, at.outer)
		for i, arg := range at.known.Args { // by position, even for a subclass
			if arg != unresolved {
				inside[c.Name+"."+c.Params[i].Name] = raw(arg)
			}
		}
	}
	meant, known := at.meant.Args, []*classfile.Type(nil)
	for class := range c.Chain() {
		l := level{class, make(variables), make(variables)}
		for i, param := range class.Params {
			if l.meant[param.Name] = raw(param.Bound); len(meant) == len(class.Params) {
				l.meant[param.Name] = meant[i]
			}
			if l.known[param.Name] = inside[class.Name+"."+param.Name]; len(known) == len(class.Params) {
				l.known[param.Name] = raw(known[i])
			}
		}
		levels = append(levels, l)
		meant, known = substitute(class.Super, l.meant).Args, resolve(class.Super, l.known).Args
	}
	return levels, inside
}

// field returns the place of one of a level's fields.
func (m *Mapper) field(l level, f *classfile.Member, outer variables) place {
	at := place{meant: substitute(f.Type, l.meant), outer: outer, declared: f.Erased.ClassName()}
	switch {
	case m.view != javaclass.Kryo:
		at.known = at.meant
	case l.IsRecord():
		at.known = f.Erased
	default:
		at.known = resolve(f.Type, l.known)
	}
	if !m.encoding {
		at.meant = classfile.Object // of no use, and it would only make more types
	}
	return at
}

// substitute replaces the variables and wildcards in a type.
func substitute(t *classfile.Type, vars variables) *classfile.Type {
	switch t.Kind {
	case classfile.KindVariable:
		if arg := vars[t.Name]; arg != nil && arg.Kind != classfile.KindVariable {
			return arg
		}
		return classfile.Object
	case classfile.KindExtends:
		return substitute(t.Elem, vars)
	case classfile.KindSuper:
		return classfile.Object
	default:
		return t.WithParts(func(part *classfile.Type) *classfile.Type { return substitute(part, vars) })
	}
}

// resolve is substitute as Kryo does it: a variable or a wildcard gives a class
// with no arguments of its own.
func resolve(t *classfile.Type, vars variables) *classfile.Type {
	switch t.Kind {
	case classfile.KindVariable:
		if arg := vars[t.Name]; arg != nil {
			return arg
		}
		return unresolved
	case classfile.KindExtends, classfile.KindSuper:
		return raw(resolve(t.Elem, vars))
	default:
		return t.WithParts(func(part *classfile.Type) *classfile.Type { return resolve(part, vars) })
	}
}

// raw drops a class's type arguments.
func raw(t *classfile.Type) *classfile.Type {
	if len(t.Args) == 0 {
		return t
	}
	return classfile.Named(t.Name)
}
