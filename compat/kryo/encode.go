package kryo

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type encoder struct {
	output
	schema   *schema.Schema
	names    []string // the classes named so far; later mentions give the index
	depth    int
	elements int
}

func encode(s *schema.Schema, v reflect.Value) ([]byte, error) {
	e := encoder{output: output{make([]byte, 0, 128)}, schema: s, names: make([]string, 0, 4)}
	switch err := e.withClass(s.Root, v); {
	case err != nil:
		return nil, err
	case e.elements > len(e.buf)+maxSizelessElements:
		return nil, errSizeless // Decode would refuse it
	case len(e.buf) > math.MaxInt32:
		return nil, fmt.Errorf("%d bytes are more than Java can hold", len(e.buf))
	}
	return e.buf, nil
}

// implied reports whether the declaration leaves no doubt about the class.
func implied(t *schema.Type) bool { return t.Final && !t.Open }

// slot writes a field, an array's element, or a map's key or value.
func (e *encoder) slot(t *schema.Type, v reflect.Value) error {
	switch {
	case t.Primitive:
		return e.body(t, v)
	case implied(t):
		return e.nullable(t, v, t.Kind)
	default:
		return e.withClass(t, v)
	}
}

func (e *encoder) withClass(t *schema.Type, v reflect.Value) error {
	t, v, class, err := e.resolve(t, v)
	if err != nil {
		return err
	}
	if t == nil {
		e.byte(null)
		return nil
	}
	if err := e.class(class); err != nil {
		return err
	}
	return e.body(t, v)
}

// nullable writes a value or null where the class, of the given kind, is known.
func (e *encoder) nullable(t *schema.Type, v reflect.Value, kind schema.Kind) error {
	t, v, err := e.schema.Resolve(t, v)
	if err != nil {
		return err
	}
	nullByte, marked := nullOf(kind, schema.Mutable)
	if t == nil {
		e.byte(nullByte)
		return nil
	}
	if marked {
		e.byte(notNull)
	}
	return e.body(t, v)
}

// resolve is Schema.Resolve with the value's own class.
func (e *encoder) resolve(t *schema.Type, v reflect.Value) (*schema.Type, reflect.Value, string, error) {
	t, v, err := e.schema.Resolve(t, v)
	if err != nil || t == nil {
		return nil, v, "", err
	}
	if t.Kind != schema.Enum {
		return t, v, t.Class, nil
	}
	ordinal, err := t.Ordinal(v)
	return t, v, t.Constants[ordinal].Class, err
}

func (e *encoder) class(name string) error {
	if i := slices.Index(builtins[:], name); i >= 0 {
		e.byte(byte(firstBuiltin + i))
		return nil
	}
	e.byte(byName)
	if i := slices.Index(e.names, name); i >= 0 {
		e.varint(uint64(i))
		return nil
	}
	e.varint(uint64(len(e.names)))
	e.names = append(e.names, name)
	return e.string(name, math.MaxInt)
}

// body writes a value that is not null, without its class.
func (e *encoder) body(t *schema.Type, v reflect.Value) error {
	switch t.Kind {
	case schema.Boolean:
		e.bool(v.Bool())
	case schema.Byte:
		e.byte(byte(v.Int()))
	case schema.Short:
		e.buf = binary.LittleEndian.AppendUint16(e.buf, uint16(v.Int()))
	case schema.Char:
		e.buf = binary.LittleEndian.AppendUint16(e.buf, uint16(v.Uint()))
	case schema.Int, schema.Long:
		e.zigzag(v.Int())
	case schema.Float:
		e.buf = binary.LittleEndian.AppendUint32(e.buf, math.Float32bits(float32(schema.CanonicalFloat(v.Float()))))
	case schema.Double:
		e.buf = binary.LittleEndian.AppendUint64(e.buf, math.Float64bits(schema.CanonicalFloat(v.Float())))
	case schema.String:
		return e.string(v.String(), maxShortASCII)
	case schema.Bytes:
		e.bytes(v.Bytes())
	case schema.Decimal:
		d, err := javatext.ParseDecimal(v.String())
		if err != nil {
			return err
		}
		e.bytes(d.UnscaledBytes())
		e.zigzag(int64(d.Scale))
	case schema.UUID:
		id := schema.Get[uuid.UUID](v)
		e.buf = binary.LittleEndian.AppendUint64(e.buf, binary.BigEndian.Uint64(id[:8]))
		e.buf = binary.LittleEndian.AppendUint64(e.buf, binary.BigEndian.Uint64(id[8:]))
	case schema.Date, schema.Instant, schema.LocalDate, schema.LocalDateTime:
		return e.time(t, v)
	case schema.Enum:
		ordinal, err := t.Ordinal(v)
		e.varint(uint64(ordinal) + 1)
		return err
	default:
		return e.nested(t, v)
	}
	return nil
}

func (e *encoder) bytes(b []byte) {
	e.varint(uint64(len(b)) + 1)
	e.buf = append(e.buf, b...)
}

func (e *encoder) time(t *schema.Type, v reflect.Value) error {
	at, err := t.Time(v)
	if err != nil {
		return err
	}
	switch t.Kind {
	case schema.Date:
		e.varint(uint64(at.UnixMilli()))
	case schema.Instant:
		e.varint(uint64(at.Unix()))
		e.varint(uint64(at.Nanosecond()))
	default:
		local := schema.LocalOf(at)
		e.varint(uint64(uint32(local[0])))
		e.buf = append(e.buf, byte(local[1]), byte(local[2]))
		if t.Kind == schema.LocalDateTime {
			e.clock(local[3:6], local[6])
		}
	}
	return nil
}

// clock drops the trailing zeros of a whole second, and inverts the last part
// that it writes.
func (e *encoder) clock(parts []int, nano int) {
	for nano == 0 && len(parts) > 1 && parts[len(parts)-1] == 0 {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts {
		e.byte(byte(part))
	}
	if nano == 0 {
		e.buf[len(e.buf)-1] ^= 0xff
	} else {
		e.varint(uint64(nano))
	}
}

func (e *encoder) nested(t *schema.Type, v reflect.Value) error {
	if e.depth++; e.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	defer func() { e.depth-- }()
	if t.Kind == schema.Object {
		return e.object(t, v)
	}
	e.elements += v.Len()
	switch t.Kind {
	case schema.List:
		return e.list(t, t.Elements(v))
	case schema.Map:
		return e.entries(t, v)
	default:
		e.varint(uint64(v.Len()) + 1)
		return each(v, func(elem reflect.Value) error { return e.slot(t.Elem, elem) })
	}
}

func (e *encoder) object(t *schema.Type, v reflect.Value) error {
	for i := range t.Struct.Fields {
		f := &t.Struct.Fields[i]
		if err := e.slot(f.Type, v.FieldByIndex(f.Index)); err != nil {
			return schema.InField(f.Name, err)
		}
	}
	return nil
}

func (e *encoder) entries(t *schema.Type, v reflect.Value) error {
	e.varint(uint64(v.Len()) + 1)
	e.comparator(t)
	for _, key := range t.Key.SortedKeys(v) {
		err := e.slot(t.Key, key)
		if err == nil {
			err = e.slot(t.Elem, v.MapIndex(key))
		}
		if err != nil {
			return schema.InEntry(key, err)
		}
	}
	return nil
}

func (e *encoder) comparator(t *schema.Type) {
	if schema.Collections[t.Class].Family == schema.Sorted {
		e.byte(null)
	}
}

// census is what Kryo finds out about a list's elements before it writes them.
type census struct {
	kind    schema.Kind
	class   string // of the elements that are not null, unless mixed
	mixed   bool
	hasNull bool
}

func (e *encoder) census(t *schema.Type, elems reflect.Value) (c census, err error) {
	err = each(elems, func(elem reflect.Value) error {
		t, _, class, err := e.resolve(t, elem)
		switch {
		case t == nil:
			c.hasNull = true
		case c.class == "":
			c.kind, c.class = t.Kind, class
		case c.class != class:
			c.mixed = true
		}
		return err
	})
	return c, err
}

// list names the elements' class once if they share one, and marks them as null
// or not only if some are. The flag in the length says "some are null" where the
// class is implied, and "they share a class" elsewhere.
func (e *encoder) list(t *schema.Type, elems reflect.Value) error {
	c, err := e.census(t.Elem, elems)
	if err != nil {
		return err
	}
	n := elems.Len()
	if implied(t.Elem) {
		e.flagged(c.hasNull, n+1)
	} else {
		e.flagged(n > 0 && !c.mixed, n+1)
	}
	e.comparator(t)
	switch {
	case n == 0:
		return nil
	case implied(t.Elem):
		c.kind = t.Elem.Kind
	case c.mixed:
		return each(elems, func(elem reflect.Value) error { return e.withClass(t.Elem, elem) })
	case c.class == "":
		e.byte(null)
		return nil
	default:
		if err := e.class(c.class); err != nil {
			return err
		}
		e.bool(c.hasNull)
	}
	return each(elems, func(elem reflect.Value) error {
		if c.hasNull {
			return e.nullable(t.Elem, elem, c.kind)
		}
		t, elem, err := e.schema.Resolve(t.Elem, elem)
		if err != nil {
			return err
		}
		return e.body(t, elem)
	})
}

func each(slice reflect.Value, f func(reflect.Value) error) error {
	for i := range slice.Len() {
		if err := f(slice.Index(i)); err != nil {
			return schema.InElement(i, err)
		}
	}
	return nil
}
