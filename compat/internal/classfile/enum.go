package classfile

import (
	"slices"
	"strings"
)

// Constant is one constant of an enum.
type Constant struct {
	Name        string
	Class       string // the enum's own, unless the constant has a body
	Annotations Annotations

	// Values has the fields that the constructor sets straight from a literal
	// argument, each as an int64, a float64 or a string.
	Values map[string]any
}

// enum finds the constants. Only the code that creates them says which have a
// body, and what their fields hold.
func (in *input) enum(c *Class) {
	made := make(map[string][]instruction)
	if initializer := c.Method("<clinit>", "()V"); initializer != nil {
		code, start := in.instructions(initializer.code), 0
		for end, i := range code {
			if i.op == opPutStatic {
				_, name, _ := in.reference(i.operand, tagField)
				made[name], start = code[start:end], end+1
			}
		}
	}
	constructors := make(map[string]map[string]int)
	for i := range c.Methods {
		m := &c.Methods[i]
		if m.Name == "<init>" {
			constructors[m.Descriptor] = in.assignments(m.code)
		}
	}
	for _, f := range c.Fields {
		if f.Flags.Has(Enum) {
			constant := Constant{Name: f.Name, Class: c.Name, Annotations: f.Annotations}
			in.construct(&constant, made[f.Name], constructors)
			c.Constants = append(c.Constants, constant)
		}
	}
}

// construct follows "new Class(name, ordinal, arguments…)". A body's constructor
// hands the same arguments on to the enum's.
func (in *input) construct(c *Constant, code []instruction, constructors map[string]map[string]int) {
	in.charge(len(code))
	start := slices.IndexFunc(code, func(i instruction) bool { return i.op == opNew })
	if start < 0 || code[len(code)-1].op != opInvokeSpecial {
		return
	}
	class, _, descriptor := in.reference(code[len(code)-1].operand, tagMethod)
	c.Class = class
	locals := []any{nil} // this
	for _, i := range code[start+1 : len(code)-1] {
		if value, ok := in.literal(i); ok {
			locals = append(locals, value)
		} else if i.op != opDup && !in.boxes(i) {
			return
		}
	}
	locals = in.widen(locals, descriptor)
	c.Values = make(map[string]any)
	for field, slot := range constructors[descriptor] {
		if in.charge(nodeSize); slot < len(locals) && locals[slot] != nil && in.err == nil {
			c.Values[field] = locals[slot]
		}
	}
}

// widen gives each long and double argument the two slots that it takes.
func (in *input) widen(arguments []any, descriptor string) []any {
	s := signature{in, descriptor, strings.TrimPrefix(descriptor, "(")}
	locals := []any{arguments[0]}
	for _, argument := range arguments[1:] {
		if s.skip(")") {
			return nil
		}
		locals = append(locals, argument)
		if t := s.javaType(0); t.Kind == KindPrimitive && (t.Name == "long" || t.Name == "double") {
			locals = append(locals, nil)
		}
	}
	return locals
}

// boxes reports whether an instruction is a call like Integer.valueOf(int).
func (in *input) boxes(i instruction) bool {
	if i.op != opInvokeStatic || in.tag(i.operand) != tagMethod {
		return false
	}
	class, name, descriptor := in.reference(i.operand, tagMethod)
	return name == "valueOf" && strings.HasPrefix(class, "java.lang.") && class != "java.lang.String" && strings.Index(descriptor, ")") == 2
}

// assignments returns the local variable of each "this.field = variable".
func (in *input) assignments(body []byte) map[string]int {
	slots := make(map[string]int)
	code := slices.DeleteFunc(in.instructions(body), in.boxes)
	for n := 2; n < len(code); n++ {
		if slot, ok := code[n-1].local(); ok && code[n-2].op == opLoadThis && code[n].op == opPutField {
			_, field, _ := in.reference(code[n].operand, tagField)
			slots[field] = slot
		}
	}
	return slots
}

// returned returns the field in "return this.field".
func (in *input) returned(code []instruction) (field string) {
	if len(code) == 3 && code[0].op == opLoadThis && code[1].op == opGetField && code[2].op >= opReturnFirst && code[2].op <= opReturnLast {
		_, field, _ = in.reference(code[1].operand, tagField)
	}
	return field
}
