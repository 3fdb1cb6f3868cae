package classfile

import "fmt"

// Annotations are those that a program can see at run time.
type Annotations []*Annotation

// Annotation is one use of an annotation. Its methods accept nil, and give the
// zero value for an element that the use leaves at its default.
type Annotation struct {
	Class string

	// A value is a bool, an int64, a float64, an *Annotation, a []any, or a
	// string, which also stands for the name of an enum's constant or a class.
	values map[string]any
}

// Find returns the annotation of the given class, or nil.
func (as Annotations) Find(class string) *Annotation {
	for _, a := range as {
		if a.Class == class {
			return a
		}
	}
	return nil
}

func (a *Annotation) value(element string) any {
	if a == nil {
		return nil
	}
	return a.values[element]
}

// Text returns a string, or the name of an enum's constant or a class.
func (a *Annotation) Text(element string) string {
	text, _ := a.value(element).(string)
	return text
}

// Texts returns an array of what Text does.
func (a *Annotation) Texts(element string) []string {
	var texts []string
	values, _ := a.value(element).([]any)
	for _, value := range values {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Annotations returns an array of annotations.
func (a *Annotation) Annotations(element string) (as Annotations) {
	values, _ := a.value(element).([]any)
	for _, value := range values {
		if inner, ok := value.(*Annotation); ok {
			as = append(as, inner)
		}
	}
	return as
}

// Bool returns a boolean, or the given default.
func (a *Annotation) Bool(element string, byDefault bool) bool {
	if b, ok := a.value(element).(bool); ok {
		return b
	}
	return byDefault
}

func (in *input) annotations() (as Annotations) {
	in.table(func() { as = append(as, in.annotation(0)) })
	return as
}

func (in *input) annotation(depth int) *Annotation {
	a := &Annotation{Class: in.fieldType(in.text(in.u2())).Name, values: make(map[string]any)}
	in.table(func() {
		name := in.text(in.u2())
		a.values[name] = in.elementValue(depth + 1)
	})
	return a
}

func (in *input) elementValue(depth int) any {
	if in.charge(nodeSize); depth > MaxDepth {
		in.fail(fmt.Errorf("an annotation is nested more than %d levels deep", MaxDepth))
	}
	switch tag := in.u1(); tag {
	case 'Z':
		return in.constant(in.u2()) != int64(0)
	case 'B', 'C', 'S', 'I', 'J', 'F', 'D':
		return in.constant(in.u2())
	case 'e':
		in.u2() // the enum
		return in.text(in.u2())
	case 's':
		return in.text(in.u2())
	case 'c':
		if descriptor := in.text(in.u2()); descriptor != "V" {
			return in.fieldType(descriptor).ClassName()
		}
		return "void"
	case '@':
		return in.annotation(depth)
	case '[':
		var values []any
		in.table(func() { values = append(values, in.elementValue(depth+1)) })
		return values
	default:
		in.fail(fmt.Errorf("an annotation's value has the unknown tag %d", tag))
		return nil
	}
}
