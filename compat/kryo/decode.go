package kryo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objstream"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type decoder struct {
	input
	format
	payload  []byte
	schema   *schema.Schema
	scratch  schema.Scratch
	names    []mention
	depth    int
	elements int // how many more the collections may have

	streams *objstream.EmbeddedReader // nil until one is needed
	objects objectTable
	copying int   // how many references are being followed
	budget  int64 // bytes left for copies

	signs signs
}

func (d *decoder) pos() int     { return len(d.payload) - len(d.buf) }
func (d *decoder) seek(pos int) { d.buf = d.payload[pos:] }

// read decodes a whole payload.
func (f format) read(s *schema.Schema, payload []byte, v reflect.Value) (signs, error) {
	if len(payload) > math.MaxInt32 {
		return signs{}, fmt.Errorf("%d bytes are more than Java can hold", len(payload))
	}
	d := decoder{
		input: input{buf: payload}, format: f, payload: payload, schema: s, names: make([]mention, 0, 2),
		elements: len(payload) + maxSizelessElements, budget: schema.CopyBudget(len(payload)),
	}
	err := d.withClass(s.Root, v)
	if err == nil && len(d.buf) > 0 {
		err = fmt.Errorf("%d bytes follow the value", len(d.buf))
	}
	d.signs.ownClass = s.Root.Kind == schema.Object && len(d.names) > 0 && d.names[0].name == s.Root.Class
	return d.signs, err
}

// slot reads a field, an array's element, or a map's key or value.
func (d *decoder) slot(t *schema.Type, v reflect.Value) error {
	switch {
	case t.Primitive && t.IsPlain():
		return d.body(class{Type: t}, v)
	case t.Primitive:
		return d.fill(t, class{Type: t}, v)
	case implied(t):
		return d.nullable(t, classOf(t), v)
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
	if c.family >= schema.View {
		c = d.asWritten(c, 1) // after the mark, if there is one
	}
	nullByte, marked := c.null(d.references)
	if d.skip(nullByte) || marked && !d.tracks(c.Type) && !d.bool("the mark of a nullable value") {
		return d.err
	}
	return d.value(t, c, v)
}

// value reads a value that is not null, and whose class is known.
func (d *decoder) value(t *schema.Type, c class, v reflect.Value) error {
	if d.tracks(c.Type) {
		return d.tracked(t, c, v)
	}
	return d.fill(t, c, v)
}

func (d *decoder) fill(t *schema.Type, c class, v reflect.Value) error {
	if t.IsPlain() {
		return d.body(c, v)
	}
	return d.scratch.Fill(t, c.Type, v, func(v reflect.Value) error { return d.body(c, v) })
}

func (d *decoder) body(c class, v reflect.Value) (err error) {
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
		if d.doubting {
			d.noteString()
		}
		v.SetString(d.string(maxShortASCII))
	case schema.Bytes:
		v.SetBytes(bytes.Clone(d.bytes(d.length())))
	case schema.Decimal, schema.BigInteger:
		err = d.bigNumber(c.Type, v)
	case schema.UUID:
		schema.Set(v, d.uuid())
	case schema.ClassName:
		var name string
		name, err = d.classValue()
		v.SetString(name)
	case schema.Duration:
		var duration time.Duration
		duration, err = schema.NewDuration(int64(d.fixed(8)), int64(d.varint()))
		v.SetInt(int64(duration))
	case schema.Date, schema.Instant, schema.LocalDate, schema.LocalDateTime, schema.LocalTime, schema.OffsetDateTime, schema.ZonedDateTime:
		var at time.Time
		at, err = d.time(c.Kind)
		schema.Set(v, at)
	case schema.Enum:
		err = c.SetOrdinal(v, d.length())
	default:
		return d.nested(c, v)
	}
	if d.err != nil {
		return d.err
	}
	return err
}

func (d *decoder) bigNumber(t *schema.Type, v reflect.Value) error {
	digits := d.bytes(d.length())
	switch {
	case len(digits) == 0:
		return errors.New("a " + t.Class + " has no digits")
	case t.Kind == schema.BigInteger:
		return javatext.SetIntegerBytes(schema.Get[*big.Int](v.Addr()), digits)
	}
	number, err := javatext.DecimalFromBytes(digits, int(max(min(d.zigzag(), math.MaxInt32), math.MinInt32)))
	v.SetString(number)
	return err
}

func (d *decoder) nested(c class, v reflect.Value) (err error) {
	if c.family >= schema.View {
		c = d.asWritten(c, 0)
	}
	if c.isEmbedded() {
		return d.embeddedValue(c, v)
	}
	if d.depth++; d.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	if c.Kind == schema.Object {
		err = d.object(c.Type, v)
	} else {
		err = d.collection(c, v)
	}
	d.depth--
	return cmp.Or(err, d.err)
}

func (d *decoder) object(t *schema.Type, v reflect.Value) error {
	if d.copying > 0 {
		d.spend(1, t.Go.Size())
	}
	for i := range t.Struct.Fields {
		f := &t.Struct.Fields[i]
		if err := d.slot(f.Type, v.FieldByIndex(f.Index)); err != nil {
			return schema.InField(f.Name, err)
		}
	}
	return nil
}
