package structgen

import (
	"fmt"

	"github.com/rdelay/rdelay/compat/internal/classfile"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

const compatPath = "github.com/rdelay/rdelay/compat"

// goType is a Go type with the tag options that make it stand for a Java type.
type goType struct {
	expr    string
	options []string
	// declared is the erased class that the codecs assume, or "" if that is
	// right for certain.
	declared string
}

// role is the part that a type plays in a declaration.
type role uint8

const (
	inField role = iota // also an array's element: a pointer tells Long from long
	inside              // a collection's element, or a type argument
	asKey               // a map's key, or a type argument that becomes one
)

// site is where a type appears.
type site struct {
	decl         *decl
	via          *trail
	role         role
	layout, zone string // for the times in it
}

func (s site) as(r role) site {
	s.role = r
	return s
}

func prefixed(prefix string, options []string) []string {
	out := make([]string, len(options))
	for i, option := range options {
		out[i] = prefix + "." + option
	}
	return out
}

func (g *generator) goType(t *classfile.Type, at site) (goType, error) {
	switch t.Kind {
	case classfile.KindPrimitive:
		return goType{expr: javaclass.Scalar(schema.Primitives[t.Name].Class()).Go.String()}, nil
	case classfile.KindVariable:
		return g.variable(t, at)
	case classfile.KindExtends:
		return g.wildcard(t.Elem, at)
	case classfile.KindSuper:
		return g.lowerBound(t.Elem, at)
	default:
	}
	scalar, collection := javaclass.Scalar(t.Name), javaclass.CollectionOf(t.Name)
	switch {
	case scalar != nil:
		return g.scalar(scalar, at)
	case schema.IsOpen(t.Name):
		return open(at), nil
	case at.role == asKey && (t.Kind == classfile.KindArray || collection.Kind != 0):
		return goType{}, keyError(t.ClassName())
	case t.Kind == classfile.KindArray:
		return g.array(t, at)
	case collection.Kind != 0:
		return g.collection(t, collection, at)
	default:
		return g.class(t, at)
	}
}

// open returns the type for Object. As a key it holds strings, which is all that
// JSON has.
func open(at site) goType {
	if at.role == asKey {
		return goType{expr: "string", options: []string{"object"}}
	}
	return goType{expr: "any", declared: classfile.Object.Name}
}

func keyError(class string) error {
	return fmt.Errorf("%s cannot be carried as a map's key, which must be a string, an integer, an enum or a UUID", javaclass.Printable(class))
}

func (g *generator) scalar(s *schema.Type, at site) (goType, error) {
	t := goType{expr: s.Go.String()}
	if path := s.Go.PkgPath(); path != "" {
		g.imports[path] = true
	}
	if option := schema.TimeOption(s.Class); s.IsTime() && option != "" {
		t.options = append(t.options, option)
	}
	if s.IsTime() && at.layout != "" {
		t.options = append(t.options, "layout="+at.layout)
	}
	if s.IsTime() && at.zone != "" {
		t.options = append(t.options, "zone="+at.zone)
	}
	switch {
	case at.role == asKey:
		if !s.Kind.IsKey() {
			return t, keyError(s.Class)
		}
	case s.Kind == schema.Enum, s.Kind == schema.ClassName: // "" is null
	case !g.NullAsZero, s.Kind == schema.BigInteger, s.Kind <= schema.Double && at.role == inField:
		t.expr = "*" + t.expr
	}
	return t, nil
}

func (g *generator) array(t *classfile.Type, at site) (goType, error) {
	if t.Elem.Kind == classfile.KindPrimitive && t.Elem.Name == "byte" {
		return goType{expr: "[]byte"}, nil
	}
	elem, err := g.goType(t.Elem, at.as(inField))
	array := goType{expr: "[]" + elem.expr, options: append([]string{"array"}, prefixed("elem", elem.options)...)}
	component := erase(t.Elem, at.decl.class)
	switch {
	case t.Elem.Kind == classfile.KindVariable && component.Is(classfile.Object.Name):
		array.declared = "an array of the type argument"
	case t.Elem.Kind == classfile.KindArray:
		array.declared = elem.declared
	case elem.declared != "" && (elem.expr != "any" || !component.Is(classfile.Object.Name)):
		array.options = append(array.options, "elem.declared="+component.ClassName())
		if err == nil {
			err = schema.CheckClassName(component.ClassName())
		}
	}
	return array, err
}

func (g *generator) collection(t *classfile.Type, c schema.Collection, at site) (goType, error) {
	key, elem := javaclass.Contents(t)
	result := goType{expr: "[]", declared: t.Name}
	if c.Option != "" {
		result.options = []string{c.Option}
	}
	if !c.Implied && at.role == inField {
		result.declared = "another collection"
	}
	if first := append(t.Args[:len(t.Args):len(t.Args)], classfile.Object)[0]; (c.Option == "enumset" || c.Option == "enummap") && !g.isEnum(first) {
		return result, fmt.Errorf("%s cannot be carried: it does not name its enum", javaclass.Printable(t.String()))
	}
	if key != nil {
		k, err := g.goType(key, site{decl: at.decl, via: at.via, role: asKey})
		if err != nil {
			return result, err
		}
		result.expr, result.options = "map["+k.expr+"]", append(result.options, prefixed("key", k.options)...)
	}
	e, err := g.goType(elem, at.as(inside))
	result.expr, result.options = result.expr+e.expr, append(result.options, prefixed("elem", e.options)...)
	return result, err
}

func (g *generator) isEnum(t *classfile.Type) bool {
	if s := javaclass.Scalar(t.Name); s != nil || t.Kind != classfile.KindClass {
		return s != nil && s.Kind == schema.Enum
	}
	c, err := g.loader.Load(t.Name)
	return err == nil && c.IsEnum() || err != nil && !javaclass.InJDK(t.Name) // mapping it reports the error
}

func (g *generator) class(t *classfile.Type, at site) (goType, error) {
	c, err := g.loader.Load(t.Name)
	switch {
	case err != nil:
		return goType{}, err
	case at.role == asKey && !c.IsEnum():
		return goType{}, keyError(c.Name)
	}
	d, iface, err := g.needClass(c, at.via)
	switch {
	case err != nil:
		return goType{}, err
	case iface != nil || c.IsAbstract():
		return g.polymorphic(t, c, iface, at), nil
	case c.IsEnum():
		return goType{expr: d.name}, nil
	}
	result, err := g.instantiate(d, t, at)
	if !g.NullAsZero || at.role == inField {
		result.expr = "*" + result.expr
	}
	return result, err
}
