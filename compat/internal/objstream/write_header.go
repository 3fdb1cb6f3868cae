package objstream

import (
	"strings"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Each method here starts a value. Where it returns a handle, the caller then
// writes the body.

func (w *writer) object(c *class) (handle int) {
	w.tag(serialObject, riverObject)
	w.class(c)
	return w.newHandle()
}

func (w *writer) jdkObject(name string) (handle int) { return w.object(jdkClasses[w.format][name]) }

func (w *writer) array(component *class, n int) (handle int) {
	if w.format == River {
		w.riverLength(riverArray, n)
		w.class(component)
	} else {
		w.buf = append(w.buf, serialArray)
		w.class(newArrayClass(component))
		w.int32(n)
	}
	return w.newHandle()
}

func (w *writer) bytes(data []byte) {
	w.array(&class{name: "byte"}, len(data))
	w.buf = append(w.buf, data...)
}

func (w *writer) class(c *class) {
	if w.format == River {
		w.riverClass(c)
	} else {
		w.serialClass(c)
	}
}

func newArrayClass(component *class) *class {
	return &class{name: arrayName(component.name), kind: arrayClass, component: component}
}

func (w *writer) enumClass(name string) *class {
	return &class{name: name, kind: enumClass, super: jdkClasses[w.format][enumBaseClass]}
}

func (w *writer) enum(class, constant string) {
	w.once(schema.Interned{Class: class, Name: constant}, func() int {
		w.tag(serialEnum, riverObject)
		w.class(w.enumClass(class))
		handle := w.newHandle()
		if w.format == River {
			w.utf(constant)
		} else {
			// Java writes the name even if the stream has it, and later refers to this one.
			w.names[constant] = w.newString(constant)
		}
		return handle
	})
}

// classObject writes an instance of java.lang.Class.
func (w *writer) classObject(c *class) {
	if w.format == Serialization {
		w.once(schema.Interned{Class: schema.ClassName.Class(), Name: c.name}, func() int {
			w.buf = append(w.buf, serialClass)
			w.class(c)
			return w.newHandle()
		})
		return
	}
	id, builtin := riverIDs[c.name]
	if shape := riverBuiltins[id].shape; !builtin || id >= riverFirstLateID || shape != bare && shape < elements {
		w.buf = append(w.buf, riverObject, riverClassClass)
	}
	w.class(c)
}

// box writes a Long or one of its kin.
func (w *writer) box(code byte, bits uint64) {
	p := primitives[code]
	spell := func() int {
		handle := w.jdkObject(p.kind.Class())
		w.uint(bits, p.size)
		return handle
	}
	switch n := int64(bits); {
	case w.format == River && code == 'Z':
		w.buf = append(w.buf, riverFalse-byte(bits))
	case w.format == River:
		w.buf = append(w.buf, riverBox+byte(strings.IndexByte(riverBoxCodes, code)))
		w.uint(bits, p.size)
	case code != 'F' && code != 'D' && n >= -128 && n <= 127: // valueOf caches these
		w.once(schema.Interned{Class: p.name, Number: n}, spell)
	default:
		spell()
	}
}
