package classfile

import (
	"fmt"
	"strings"
)

var primitives = map[byte]string{'Z': "boolean", 'B': "byte", 'S': "short", 'C': "char", 'I': "int", 'J': "long", 'F': "float", 'D': "double"}

// signature reads a generic signature, or a descriptor, which is one with no generics.
type signature struct {
	*input

	whole, rest string
}

func (in *input) fieldType(text string) *Type {
	s := signature{in, text, text}
	t := s.javaType(0)
	if s.rest != "" {
		s.malformed()
	}
	return t
}

func (in *input) classSignature(c *Class, text string) {
	s := signature{in, text, text}
	c.Params = nil
	if s.skip("<") {
		for s.err == nil && !s.skip(">") {
			c.Params = append(c.Params, s.param())
		}
	}
	if super := s.javaType(0); c.Super != nil && super.Is(c.Super.Name) {
		c.Super = super
	}
	for i := 0; s.err == nil && s.rest != ""; i++ {
		if t := s.javaType(0); i < len(c.Interfaces) && t.Is(c.Interfaces[i].Name) {
			c.Interfaces[i] = t
		}
	}
}

func (s *signature) malformed() { s.fail(fmt.Errorf("the type %.100q is malformed", s.whole)) }

func (s *signature) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// name reads up to one of the delimiters.
func (s *signature) name(delimiters string) string {
	end := strings.IndexAny(s.rest, delimiters)
	if end <= 0 {
		s.malformed()
		return ""
	}
	name := s.rest[:end]
	s.rest = s.rest[end:]
	return name
}

func (s *signature) param() Param {
	p := Param{Name: s.name(":")}
	if strings.HasPrefix(s.rest, "::") { // only interfaces bound it
		s.skip(":")
	}
	s.skip(":")
	p.Bound = s.javaType(0)
	for s.err == nil && s.skip(":") {
		s.javaType(0)
	}
	return p
}

func (s *signature) javaType(depth int) *Type {
	s.charge(nodeSize)
	switch {
	case depth > MaxDepth:
		s.fail(fmt.Errorf("the type %.40q… is nested more than %d levels deep", s.whole, MaxDepth))
	case s.err != nil:
	case s.skip("["):
		return &Type{Kind: KindArray, Elem: s.javaType(depth + 1)}
	case s.skip("T"):
		defer s.skip(";")
		return &Type{Kind: KindVariable, Name: s.name(";")}
	case s.skip("L"):
		return s.class(depth)
	case s.rest != "" && primitives[s.rest[0]] != "":
		t := &Type{Kind: KindPrimitive, Name: primitives[s.rest[0]]}
		s.rest = s.rest[1:]
		return t
	default:
		s.malformed()
	}
	return Object
}

// class keeps only the last arguments of a type like Outer<A>.Inner<B>.
func (s *signature) class(depth int) *Type {
	var names []string
	var args []*Type
	for more := true; more && s.err == nil; more = s.skip(".") {
		names, args = append(names, s.name("<.;")), nil
		if s.skip("<") {
			for s.err == nil && !s.skip(">") {
				args = append(args, s.argument(depth+1))
			}
		}
	}
	if !s.skip(";") {
		s.malformed()
	}
	return &Type{Name: strings.ReplaceAll(strings.Join(names, "$"), "/", "."), Args: args}
}

func (s *signature) argument(depth int) *Type {
	s.charge(nodeSize)
	wildcard := &Type{Kind: KindExtends, Elem: Object}
	switch {
	case s.skip("*"):
	case s.skip("+"):
		wildcard.Elem = s.reference(depth)
	case s.skip("-"):
		wildcard.Kind, wildcard.Elem = KindSuper, s.reference(depth)
	default:
		return s.reference(depth)
	}
	return wildcard
}

func (s *signature) reference(depth int) *Type {
	t := s.javaType(depth)
	if t.Kind == KindPrimitive {
		s.malformed()
	}
	return t
}
