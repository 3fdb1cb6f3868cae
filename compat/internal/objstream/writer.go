package objstream

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// writer spells the parts of a stream in its format.
//
// Java writes a reference where it meets the same instance again. Equal Go
// values must give equal bytes, so the writer does that only for what the JVM
// itself keeps one instance of: names, enum constants, classes and small boxes.
type writer struct {
	format  Format
	buf     []byte
	handles int

	classes map[classKey]int // to the number in River, the handle in Serialization
	names   map[string]int
	unique  map[schema.Interned]int
}

// classKey identifies a description. Those without fields are made as needed.
type classKey struct {
	class *class
	name  string
}

func keyOf(c *class) classKey {
	if c.kind == plainClass || c.kind == enumClass || c.kind == arrayClass {
		return classKey{name: c.name}
	}
	return classKey{class: c}
}

var writers = sync.Pool{New: func() any { return newWriter() }}

func newWriter() *writer {
	return &writer{classes: make(map[classKey]int), names: make(map[string]int), unique: make(map[schema.Interned]int)}
}

// write returns a payload with the value that spell writes.
func write(format Format, spell func(*writer) error) ([]byte, error) {
	w := writers.Get().(*writer)
	defer w.release()
	if w.format = format; format == River {
		w.buf = append(w.buf, riverVersion)
	} else {
		w.buf = append(w.buf, serialMagic...)
	}
	if err := spell(w); err != nil {
		return nil, err
	}
	if len(w.buf) > math.MaxInt32 {
		return nil, fmt.Errorf("%d bytes are more than Java can hold", len(w.buf))
	}
	return bytes.Clone(w.buf), nil
}

func (w *writer) release() {
	if cap(w.buf) > 64<<10 {
		return // too large to keep
	}
	clear(w.classes)
	clear(w.names)
	clear(w.unique)
	w.buf, w.handles = w.buf[:0], 0
	writers.Put(w)
}

func appendUint(dst []byte, n uint64, size int) []byte {
	for size > 0 {
		size--
		dst = append(dst, byte(n>>(8*size)))
	}
	return dst
}

func (w *writer) uint(n uint64, size int) { w.buf = appendUint(w.buf, n, size) }
func (w *writer) int32(n int)             { w.uint(uint64(n), 4) }

// tag writes the format's one of two tags.
func (w *writer) tag(serial, river byte) {
	if w.format == River {
		serial = river
	}
	w.buf = append(w.buf, serial)
}

func (w *writer) null() { w.tag(serialNull, riverNull) }

// endCustom ends a class's custom data.
func (w *writer) endCustom() { w.tag(serialEnd, riverEnd) }

// block writes up to 255 bytes of custom data.
func (w *writer) block(data []byte) {
	w.tag(serialBlock, riverBlock)
	w.buf = append(append(w.buf, byte(len(data))), data...)
}

// intBlock writes a block of ints.
func (w *writer) intBlock(ints ...int) {
	data := make([]byte, 0, 12)
	for _, n := range ints {
		data = appendUint(data, uint64(n), 4)
	}
	w.block(data)
}

func (w *writer) newHandle() int {
	w.handles++
	return w.handles - 1
}

func (w *writer) reference(handle int) {
	if w.format == River {
		w.riverReference(riverReferenceNear, riverReferenceFar, handle, w.handles)
	} else {
		w.buf = appendUint(append(w.buf, serialReference), uint64(serialFirstHandle+handle), 4)
	}
}

// once has spell write an instance and return its handle, unless the stream has it.
func (w *writer) once(key schema.Interned, spell func() int) {
	if handle, ok := w.unique[key]; ok {
		w.reference(handle)
	} else {
		w.unique[key] = spell()
	}
}

func (w *writer) string(s string) error {
	switch {
	case !utf8.ValidString(s):
		return javatext.ErrNotUTF8
	case s != "":
		w.newString(s)
	case w.format == River:
		w.buf = append(w.buf, riverString)
	default:
		w.name(s) // nearly every empty string is the literal
	}
	return nil
}

// name writes a string that the JVM interns.
func (w *writer) name(s string) {
	if handle, ok := w.names[s]; ok {
		w.reference(handle)
	} else {
		w.names[s] = w.newString(s)
	}
}

func (w *writer) newString(s string) (handle int) {
	if w.format == River {
		w.riverLength(riverString, javatext.Len(s))
		w.chars(s)
		return w.newHandle()
	}
	start := len(w.buf)
	w.chars(s)
	header := make([]byte, 0, 9)
	if n := len(w.buf) - start; n <= math.MaxUint16 {
		header = appendUint(append(header, serialString), uint64(n), 2)
	} else {
		header = appendUint(append(header, serialLongString), uint64(n), 8)
	}
	w.buf = slices.Insert(w.buf, start, header...)
	return w.newHandle()
}

func (w *writer) chars(s string) {
	for i := range len(s) {
		if s[i] == 0 || s[i] >= utf8.RuneSelf {
			w.buf = javatext.AppendChars(append(w.buf, s[:i]...), s[i:], javatext.TwoByteNUL)
			return
		}
	}
	w.buf = append(w.buf, s...)
}

// utf writes a name that is no object, as writeUTF does.
func (w *writer) utf(s string) {
	if w.format == River {
		w.int32(javatext.Len(s))
		w.chars(s)
		return
	}
	start := len(w.buf)
	w.uint(0, 2)
	w.chars(s)
	appendUint(w.buf[:start], uint64(len(w.buf)-start-2), 2)
}
