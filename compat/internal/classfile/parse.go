package classfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const magic = 0xcafebabe

// Parse reads a whole class file of any version. The result does not refer to data.
func Parse(data []byte) (*Class, error) {
	in := &input{buf: data}
	c := in.header()
	c.SimpleName = c.Name[strings.LastIndexByte(c.Name, '.')+1:]
	in.table(func() { c.Fields = append(c.Fields, in.field()) })
	in.table(func() { c.Methods = append(c.Methods, in.method()) })
	in.attributes(func(name string) { in.classAttribute(c, name) })
	if len(in.buf) > 0 {
		in.fail(fmt.Errorf("%d bytes follow the class", len(in.buf)))
	}
	if c.IsEnum() {
		in.enum(c)
	}
	if c.Flags.Has(Enum) {
		in.texts(c)
	}
	if in.err != nil {
		return nil, in.err
	}
	for i := range c.Methods {
		c.Methods[i].code = nil
	}
	c.Size = in.size
	return c, nil
}

// Scanner reads only the start of class files, and reuses its memory.
type Scanner struct{ pool []poolEntry }

// Header returns a class with only its name, flags, superclass and interfaces.
func (s *Scanner) Header(data []byte) (*Class, error) {
	in := &input{buf: data, pool: s.pool}
	c := in.header()
	s.pool, c.Size = in.pool, in.size
	return c, in.err
}

func (in *input) header() *Class {
	if in.u4() != magic {
		in.fail(errors.New("not a class file: it does not start with CAFEBABE"))
	}
	in.u4() // the version
	in.readPool()
	c := &Class{Flags: Flags(in.u2()), Name: in.className(in.u2())}
	if super := in.u2(); super != 0 {
		c.Super = Named(in.className(super))
	}
	in.table(func() {
		in.charge(nodeSize)
		c.Interfaces = append(c.Interfaces, Named(in.className(in.u2())))
	})
	return c
}

// attributes calls read with the name of each attribute, and its bytes as the input.
func (in *input) attributes(read func(name string)) {
	in.table(func() {
		name := in.text(in.u2())
		in.within(in.bytes(in.u4()), func() { read(name) })
	})
}

func (in *input) member() Member {
	in.charge(nodeSize)
	return Member{Flags: Flags(in.u2()), Name: in.text(in.u2()), Descriptor: in.text(in.u2())}
}

func (in *input) field() Member {
	f := in.member()
	f.Erased = in.fieldType(f.Descriptor)
	f.Type = f.Erased
	in.attributes(func(name string) {
		switch name {
		case "Signature":
			if generic := in.fieldType(in.text(in.u2())); generic.erasesTo(f.Erased) {
				f.Type = generic
			}
		case "ConstantValue":
			f.Value = in.constant(in.u2())
		case "RuntimeVisibleAnnotations":
			f.Annotations = in.annotations()
		}
	})
	return f
}

func (in *input) method() Member {
	m := in.member()
	var names []string
	var annotations []Annotations
	in.attributes(func(name string) {
		switch name {
		case "Code":
			in.u4() // the sizes of the stack and the locals
			m.code = in.bytes(in.u4())
			m.Calls, m.CodeSize = in.soleCall(m.code), len(m.code)
			if len(m.code) == 5 && m.code[1] == opGetField {
				m.Returns = in.returned(in.instructions(m.code))
			}
		case "MethodParameters":
			names = in.parameterNames()
		case "RuntimeVisibleParameterAnnotations":
			annotations = in.parameterAnnotations()
		case "RuntimeVisibleAnnotations":
			m.Annotations = in.annotations()
		}
	})
	in.parameters(&m, names, annotations)
	return m
}

func (in *input) classAttribute(c *Class, name string) {
	switch name {
	case "Signature":
		in.classSignature(c, in.text(in.u2()))
	case "RuntimeVisibleAnnotations":
		c.Annotations = in.annotations()
	case "BootstrapMethods":
		in.readBootstraps()
	case "InnerClasses":
		in.table(func() {
			inner, _, simpleName, flags := in.u2(), in.u2(), in.u2(), in.u2()
			if in.className(inner) != c.Name {
				return
			}
			if c.Flags, c.SimpleName = Flags(flags), ""; simpleName != 0 {
				c.SimpleName = in.text(simpleName)
			}
		})
	case "Record":
		in.charge(len(c.Fields) * nodeSize)
		order := make(map[string]int)
		in.table(func() {
			position := len(order)
			order[in.text(in.u2())] = position
			in.u2() // the descriptor
			in.attributes(func(string) {})
		})
		slices.SortStableFunc(c.Fields, func(a, b Member) int { return cmp.Compare(order[a.Name], order[b.Name]) })
	}
}
