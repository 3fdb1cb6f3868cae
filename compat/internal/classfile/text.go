package classfile

import (
	"slices"
	"strings"
)

// Part is a piece of the text that an enum's method returns. It has a Field, a
// Method of the same object that takes no arguments, or else a Literal.
type Part struct {
	Literal, Field, Method string
	// Convert, if not nil, is the change of case that the piece goes through.
	Convert func(string) string
}

const (
	opInvokeDynamic  = 0xba
	tagInvokeDynamic = 18

	maxTextCode = 400 // bytes
)

// textStack runs a method on pieces of text in place of values. A StringBuilder
// is its contents so far, and "this" or a Locale is empty.
type textStack struct {
	values [][]Part
	failed bool
}

func (s *textStack) push(parts ...Part) { s.values = append(s.values, parts) }

func (s *textStack) pop() (parts []Part) {
	if s.failed = s.failed || len(s.values) == 0; !s.failed {
		parts, s.values = s.values[len(s.values)-1], s.values[:len(s.values)-1]
	}
	return parts
}

// popThis fails unless the value is the object itself.
func (s *textStack) popThis() { s.failed = s.pop() != nil || s.failed }

// returnedText returns the pieces that a method joins, or nil if it does more than that.
func (in *input) returnedText(code []byte) []Part {
	if len(code) > maxTextCode {
		return nil
	}
	var s textStack
	for _, i := range in.instructions(code) {
		switch value, _ := in.literal(i); {
		case i.op == opLoadThis, i.op == opGetStatic && in.isRootLocale(i):
			s.push()
		case i.op == opNew:
			s.push(Part{})
		case i.op == opDup:
			top := s.pop()
			s.values = append(s.values, top, top)
		case i.op == opGetField:
			_, name, _ := in.reference(i.operand, tagField)
			s.popThis()
			s.push(Part{Field: name})
		case i.op >= opInvokeVirtual && i.op <= opInvokeStatic && in.tag(i.operand) == tagMethod:
			s.call(in.reference(i.operand, tagMethod))
		case i.op == opInvokeDynamic:
			in.concatenate(&s, i.operand)
		case i.op == opReturnLast:
			if parts := s.pop(); !s.failed {
				return parts
			}
		default:
			literal, isText := value.(string)
			s.push(Part{Literal: literal})
			s.failed = s.failed || !isText
		}
		if s.failed || in.err != nil {
			break
		}
		in.charge(nodeSize * len(slices.Concat(s.values...)))
	}
	return nil
}

func (in *input) isRootLocale(i instruction) bool {
	class, name, _ := in.reference(i.operand, tagField)
	return class == "java.util.Locale" && (name == "ROOT" || name == "ENGLISH" || name == "US")
}

func (s *textStack) call(class, name, descriptor string) {
	takesNothing := strings.HasPrefix(descriptor, "()")
	switch method := class + "." + name; {
	case method == "java.lang.StringBuilder.<init>" && takesNothing:
		s.pop()
	case method == "java.lang.StringBuilder.append" && !strings.HasPrefix(descriptor, "(C"):
		last := s.pop()
		s.failed = s.failed || last == nil
		s.push(slices.Concat(s.pop(), last)...)
	case method == "java.lang.String.toLowerCase", method == "java.lang.String.toUpperCase":
		if !takesNothing {
			s.popThis()
		}
		parts := slices.Clone(s.pop())
		for i := range parts {
			if parts[i].Convert = strings.ToLower; name == "toUpperCase" {
				parts[i].Convert = strings.ToUpper
			}
		}
		s.push(parts...)
	case method == "java.lang.String.valueOf" && strings.Index(descriptor, ")") > 1 && !strings.ContainsAny(descriptor[:2], "[C"),
		name == "toString" && (takesNothing || descriptor[min(2, len(descriptor)):] == ")Ljava/lang/String;") &&
			slices.Contains([]string{"java.lang.StringBuilder", "java.lang.Integer", "java.lang.Long"}, class):
		// The text stays as it is.
	case method == "kotlin.jvm.internal.Intrinsics.checkNotNullExpressionValue":
		s.pop()
		s.pop()
	case method == "java.lang.Enum.toString":
		s.popThis()
		s.push(Part{Method: "name"})
	case takesNothing && name != "<init>":
		s.popThis()
		s.push(Part{Method: name})
	default:
		s.failed = true
	}
}

// concatenate follows the + of Java 9 and later, whose recipe has the character 1
// for each value.
func (in *input) concatenate(s *textStack, index uint16) {
	bootstrap, member := int(in.link(index, tagInvokeDynamic, 0)), in.link(index, tagInvokeDynamic, 1)
	if in.text(in.link(member, tagNameAndType, 0)) != "makeConcatWithConstants" || bootstrap >= len(in.bootstraps) || len(in.bootstraps[bootstrap]) != 1 {
		s.failed = true
		return
	}
	recipe, _ := in.constant(in.bootstraps[bootstrap][0]).(string)
	var parts []Part
	for i, literal := range slices.Backward(strings.Split(recipe, "\x01")) {
		if parts = slices.Insert(parts, 0, Part{Literal: literal}); i > 0 {
			value := s.pop()
			if parts = slices.Insert(parts, 0, value...); value == nil {
				s.failed = true
				return
			}
		}
	}
	s.push(parts...)
}

// readBootstraps keeps the arguments of each bootstrap method.
func (in *input) readBootstraps() {
	in.table(func() {
		var arguments []uint16
		in.u2() // the method
		in.table(func() { arguments = append(arguments, in.u2()) })
		in.bootstraps = append(in.bootstraps, arguments)
	})
}

// texts gives their Text to the methods of an enum, or of a constant's body.
func (in *input) texts(c *Class) {
	for i := range c.Methods {
		if m := &c.Methods[i]; m.Descriptor == "()Ljava/lang/String;" && !m.Flags.Has(Static) {
			m.Text = in.returnedText(m.code)
		}
	}
}
