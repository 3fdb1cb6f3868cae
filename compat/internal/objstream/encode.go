package objstream

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// encoder writes the Go values of a schema.
type encoder struct {
	*writer
	*codec
	depth          int
	lastCollection int // the handle of the one that was finished last
}

func (e *encoder) value(declared *schema.Type, v reflect.Value) error {
	t, v, err := e.schema.Resolve(declared, v)
	switch {
	case err != nil:
		return err
	case !declared.Primitive:
		return e.resolved(t, v)
	case t == nil:
		return fmt.Errorf("a primitive %s cannot be null", primitives[fieldCode(declared)].name)
	}
	e.uint(primitiveBits(t.Kind, v), primitives[fieldCode(t)].size)
	return nil
}

// resolved writes what Resolve returned, as an object.
func (e *encoder) resolved(t *schema.Type, v reflect.Value) error {
	switch {
	case t == nil:
		e.null()
		return nil
	case t.Kind <= schema.Enum:
		return e.scalar(t, v)
	case e.depth >= schema.MaxDepth:
		return schema.ErrTooDeep
	}
	e.depth++
	defer func() { e.depth-- }()
	switch t.Kind {
	case schema.Object:
		return e.structure(t, v)
	case schema.Array:
		return e.elements(t, v)
	default:
		return e.collection(t, v)
	}
}

func (e *encoder) structure(t *schema.Type, v reflect.Value) error {
	l := e.layoutOf(t)
	if l.unwritable != nil {
		return l.unwritable
	}
	e.object(l.class)
	if extends := t.Struct.Extends; extends != nil {
		items, err := e.arrange(extends.Type, extends.Type.Class, extends.Value(v))
		if err == nil {
			err = e.collectionBody(items)
		}
		if err != nil {
			return err
		}
	}
	for _, at := range l.levels {
		for _, f := range at.fields {
			value := f.Value(v)
			if f.Contents {
				value = schema.EmptyIfNil(value) // the object would fail at its first use
			}
			if err := e.value(f.Type, value); err != nil {
				return schema.InField(f.Name, err)
			}
		}
		if at.WritesObject && at.Class == schema.HutoolMapWrapper {
			e.reference(e.lastCollection)
		}
		if at.WritesObject {
			e.endCustom()
		}
	}
	return nil
}

// elements writes an Array.
func (e *encoder) elements(t *schema.Type, v reflect.Value) error {
	e.array(e.classNamed(componentName(t.Class), t.Elem), v.Len())
	start := len(e.buf)
	for i := range v.Len() {
		if err := e.value(t.Elem, v.Index(i)); err != nil {
			return schema.InElement(i, err)
		}
	}
	if elementCode(t) == 'Z' && e.format == River {
		e.buf = e.buf[:start+packBits(e.buf[start:])]
	}
	return nil
}

// packBits turns a byte for each boolean into a bit, and returns how many bytes
// those take.
func packBits(flags []byte) int {
	for i, flag := range flags {
		flags[i] = 0
		flags[i/8] |= flag << (i % 8)
	}
	return (len(flags) + 7) / 8
}

// classNamed describes a class of which the stream needs no instance, as fully
// as the codec can. The hint may be a type that stands for it.
func (e *encoder) classNamed(name string, hint *schema.Type) *class {
	if strings.HasPrefix(name, "[") {
		if hint != nil {
			hint = hint.Elem
		}
		return newArrayClass(e.classNamed(componentName(name), hint))
	}
	if c := jdkClasses[e.format][name]; c != nil {
		return c
	}
	t := hint
	if t == nil || t.Class != name {
		if t = e.named()[name]; t == nil {
			t = schema.Natural(name)
		}
	}
	switch {
	case t != nil && t.Kind == schema.Enum:
		return e.enumClass(name)
	case t != nil && t.Kind == schema.Object && e.layoutOf(t).unwritable == nil:
		return e.layoutOf(t).class
	default:
		return &class{name: name} // Java finds it by its name
	}
}
