package kryo

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type decoder struct {
	input
	schema   *schema.Schema
	names    []string // the classes named so far
	depth    int
	elements int // how many more the collections may have
}

// class is a class that the payload names or implies, as a Go type.
type class struct {
	*schema.Type
	family schema.Family
}

func decode(s *schema.Schema, payload []byte, v reflect.Value) error {
	d := decoder{input: input{buf: payload}, schema: s, names: make([]string, 0, 4), elements: len(payload) + maxSizelessElements}
	err := d.withClass(s.Root, v)
	if err == nil && len(d.buf) > 0 {
		err = fmt.Errorf("%d bytes follow the value", len(d.buf))
	}
	if err != nil && s.Root.Kind == schema.Object && len(d.names) > 0 && d.names[0] == s.Root.Class {
		return fmt.Errorf("%w; Kryo writes no field names, so compare the struct with every field of %s", err, s.Root.Class)
	}
	return err
}

// slot reads a field, an array's element, or a map's key or value.
func (d *decoder) slot(t *schema.Type, v reflect.Value) error {
	switch {
	case t.Primitive:
		return d.body(class{Type: t}, v)
	case implied(t):
		return d.nullable(t, class{Type: t}, v)
	default:
		return d.withClass(t, v)
	}
}

func (d *decoder) withClass(t *schema.Type, v reflect.Value) error {
	c, err := d.class(t)
	if err != nil || c.Type == nil {
		return err
	}
	return d.value(t, c, v)
}

func (d *decoder) nullable(t *schema.Type, c class, v reflect.Value) error {
	nullByte, marked := nullOf(c.Kind, c.family)
	if d.skip(nullByte) || marked && !d.bool("the mark of a nullable value") {
		return d.err
	}
	return d.value(t, c, v)
}

func (d *decoder) value(t *schema.Type, c class, v reflect.Value) error {
	return schema.Fill(t, c.Type, v, func(v reflect.Value) error { return d.body(c, v) })
}

// class reads the class of a value that is to become a t. Its Type is nil for null.
func (d *decoder) class(t *schema.Type) (class, error) {
	name := d.className()
	if d.err != nil || name == "" {
		return class{}, d.err
	}
	bound, err := d.schema.Bind(t, name)
	if err != nil || bound.Kind != schema.List && bound.Kind != schema.Map {
		return class{Type: bound}, err
	}
	return class{bound, schema.Collections[name].Family}, nil
}

func (d *decoder) className() string {
	switch id := d.varint(); {
	case id == null:
		return ""
	case id >= firstBuiltin+uint64(len(builtins)):
		d.fail(fmt.Errorf("found %d where a class should be; allowedClasses and registered classes are not supported", id))
		return ""
	case id >= firstBuiltin:
		return builtins[id-firstBuiltin]
	}
	index := d.varint()
	if index < uint64(len(d.names)) {
		return d.names[index]
	}
	if index > uint64(len(d.names)) {
		d.fail(fmt.Errorf("the payload refers to class number %d, but has named only %d", index, len(d.names)))
	}
	name := d.string(math.MaxInt)
	if name == "" {
		d.fail(errors.New("a class has an empty name"))
	}
	d.names = append(d.names, name)
	return name
}

// body reads a value that is not null, and whose class is known.
func (d *decoder) body(c class, v reflect.Value) error {
	var err error
	switch c.Kind {
	case schema.Boolean:
		v.SetBool(d.bool("a boolean"))
	case schema.Byte:
		v.SetInt(int64(int8(d.byte())))
	case schema.Short:
		v.SetInt(int64(int16(d.fixed(2))))
	case schema.Char:
		v.SetUint(d.fixed(2))
	case schema.Int, schema.Long:
		err = schema.SetInt(v, d.zigzag())
	case schema.Float:
		v.SetFloat(float64(math.Float32frombits(uint32(d.fixed(4)))))
	case schema.Double:
		v.SetFloat(math.Float64frombits(d.fixed(8)))
	case schema.String:
		v.SetString(d.string(maxShortASCII))
	case schema.Bytes:
		v.SetBytes(bytes.Clone(d.bytes(d.length())))
	case schema.Decimal:
		err = d.decimal(v)
	case schema.UUID:
		var id uuid.UUID
		binary.BigEndian.PutUint64(id[:8], d.fixed(8))
		binary.BigEndian.PutUint64(id[8:], d.fixed(8))
		schema.Set(v, id)
	case schema.Date, schema.Instant, schema.LocalDate, schema.LocalDateTime:
		var at time.Time
		at, err = d.time(c.Kind)
		schema.Set(v, at)
	case schema.Enum:
		err = c.SetOrdinal(v, d.length())
	default:
		return d.nested(c, v)
	}
	return cmp.Or(d.err, err)
}

func (d *decoder) decimal(v reflect.Value) error {
	unscaled := d.bytes(d.length())
	if len(unscaled) == 0 {
		return errors.New("a BigDecimal has no digits")
	}
	number, err := javatext.DecimalFromBytes(unscaled, int(max(min(d.zigzag(), math.MaxInt32), math.MinInt32)))
	if err == nil {
		v.SetString(number.String())
	}
	return err
}

func (d *decoder) time(kind schema.Kind) (time.Time, error) {
	first := d.varint()
	switch {
	case kind == schema.Date:
		return time.UnixMilli(int64(first)).UTC(), nil
	case kind == schema.Instant:
		return schema.NewInstant(int64(first), int64(d.varint()))
	case first > math.MaxUint32:
		return time.Time{}, fmt.Errorf("%d is not a year", first)
	}
	local := schema.Local{int(int32(first)), int(d.byte()), int(d.byte())}
	if kind == schema.LocalDate {
		return local.Time()
	}
	for i := 3; i < 6; i++ {
		if local[i] = int(int8(d.byte())); local[i] < 0 {
			local[i] = ^local[i] // the last part that is not zero
			return local.Time()
		}
	}
	local[6] = d.count(d.varint())
	return local.Time()
}

func (d *decoder) nested(c class, v reflect.Value) error {
	if d.depth++; d.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	defer func() { d.depth-- }()
	switch c.Kind {
	case schema.Object:
		return d.object(c.Type, v)
	case schema.List:
		return d.list(c, v)
	case schema.Map:
		return d.entries(c, v)
	default:
		n := d.length()
		if err := d.open(c, n); err != nil {
			return err
		}
		return c.FillElements(v, n, func(_ int, elem reflect.Value) error { return d.slot(c.Elem, elem) })
	}
}

func (d *decoder) object(t *schema.Type, v reflect.Value) error {
	for i := range t.Struct.Fields {
		f := &t.Struct.Fields[i]
		if err := d.slot(f.Type, v.FieldByIndex(f.Index)); err != nil {
			return schema.InField(f.Name, err)
		}
	}
	return nil
}

// open vets the length of a collection and reads what precedes its elements.
func (d *decoder) open(c class, n int) error {
	if d.elements -= n; d.elements < 0 {
		d.fail(fmt.Errorf("a length of %d is beyond the %d bytes that remain: %w", n, len(d.buf), errSizeless))
	}
	if c.family == schema.Sorted && d.byte() != null {
		d.fail(errors.New("a sorted collection with a comparator is not supported"))
	}
	return d.err
}

// fixedLength returns the length of the classes that write none.
func (c class) fixedLength() (n int, ok bool) {
	if c.family == schema.Singleton {
		return 1, true
	}
	return 0, c.family == schema.Empty
}

func (d *decoder) list(c class, v reflect.Value) error {
	if n, ok := c.fixedLength(); ok {
		return c.FillElements(v, n, func(_ int, elem reflect.Value) error { return d.withClass(c.Raw.Elem, elem) })
	}
	var flag bool
	var n int
	if c.family == schema.Immutable && implied(c.Elem) {
		n = d.length()
	} else {
		flag, n = d.flaggedLength()
	}
	if err := d.open(c, n); err != nil {
		return err
	}

	// The flag has the two meanings that encoder.list describes.
	shared, hasNull := class{Type: c.Elem}, flag
	if n > 0 && !implied(c.Elem) {
		if !flag {
			return c.FillElements(v, n, func(_ int, elem reflect.Value) error { return d.withClass(c.Elem, elem) })
		}
		var err error
		if shared, err = d.class(c.Elem); err != nil {
			return err
		}
		hasNull = shared.Type != nil && c.family != schema.Immutable && d.bool("the mark of a list with nulls")
	}
	return c.FillElements(v, n, func(_ int, elem reflect.Value) error {
		switch {
		case d.err != nil || shared.Type == nil: // all are null
			return d.err
		case hasNull:
			return d.nullable(c.Elem, shared, elem)
		default:
			return d.value(c.Elem, shared, elem)
		}
	})
}

func (d *decoder) entries(c class, v reflect.Value) error {
	n, fixed := c.fixedLength()
	if fixed {
		c.Type = c.Raw
	} else {
		n = d.length()
	}
	if err := d.open(c, n); err != nil {
		return err
	}
	read := func(t *schema.Type, v reflect.Value) error {
		if c.family == schema.Immutable && implied(t) {
			return d.value(t, class{Type: t}, v)
		}
		return d.slot(t, v)
	}
	return c.FillEntries(v, n, func(i int, key, value reflect.Value) error {
		if err := read(c.Key, key); err != nil {
			return fmt.Errorf("key number %d: %w", i, err)
		}
		if err := read(c.Elem, value); err != nil {
			return schema.InEntry(key, err)
		}
		return nil
	})
}
