package kryo

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/objstream"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

type encoder struct {
	output
	*format
	schema   *schema.Schema
	names    []string // the classes named so far; later mentions give the index
	depth    int
	elements int
	streams  *objstream.EmbeddedWriter // nil until one is needed

	objects  int // that references could refer to
	interned map[schema.Interned]int
}

func (f *format) encode(s *schema.Schema, v reflect.Value) ([]byte, error) {
	e := encoder{output: output{make([]byte, 0, 128)}, format: f, schema: s, names: make([]string, 0, 4)}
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

// slot writes a field, an array's element, or a map's key or value.
func (e *encoder) slot(t *schema.Type, v reflect.Value) error {
	switch {
	case t.Primitive && t.IsPlain():
		return e.body(t, v)
	case t.Primitive:
		return e.notNull(t, v)
	case implied(t):
		return e.nullable(t, v, classOf(t))
	default:
		return e.withClass(t, v)
	}
}

func (e *encoder) withClass(t *schema.Type, v reflect.Value) error {
	t, v, name, err := e.resolve(t, v)
	if err != nil {
		return err
	}
	if t == nil {
		e.byte(null)
		return nil
	}
	if err := e.class(name); err != nil {
		return err
	}
	return e.value(t, v)
}

// nullable writes a value or null where the class is known to be c.
func (e *encoder) nullable(t *schema.Type, v reflect.Value, c class) error {
	t, v, err := e.schema.Resolve(t, v)
	if err != nil {
		return err
	}
	nullByte, marked := c.null(e.references)
	if t == nil {
		e.byte(nullByte)
		return nil
	}
	if marked && !e.tracks(t) {
		e.byte(notNull)
	}
	return e.value(t, v)
}

// notNull writes a value where the class is known, and there is no room for null.
func (e *encoder) notNull(t *schema.Type, v reflect.Value) error {
	t, v, err := e.schema.Resolve(t, v)
	switch {
	case err != nil:
		return err
	case t == nil:
		return errors.New("MarshalJava gave null where Java cannot have it")
	}
	return e.value(t, v)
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
	if err != nil {
		return nil, v, "", err
	}
	return t, v, t.Constants[ordinal].Class, nil
}

// value writes a value that is not null, without its class.
func (e *encoder) value(t *schema.Type, v reflect.Value) error {
	if e.tracks(t) && e.reference(t, v) {
		return nil
	}
	return e.body(t, v)
}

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
	case schema.Decimal, schema.BigInteger:
		return e.bigNumber(t, v)
	case schema.UUID:
		e.uuid(schema.Get[uuid.UUID](v))
	case schema.ClassName:
		return e.classValue(v.String())
	case schema.Duration:
		e.duration(time.Duration(v.Int()))
	case schema.Date, schema.Instant, schema.LocalDate, schema.LocalDateTime, schema.LocalTime, schema.OffsetDateTime, schema.ZonedDateTime:
		return e.time(t, v)
	case schema.Enum:
		ordinal, err := t.Ordinal(v)
		e.varint(uint64(ordinal) + 1)
		return err
	default:
		return e.nested(classOf(t), v)
	}
	return nil
}

func (e *encoder) bytes(b []byte) {
	e.varint(uint64(len(b)) + 1)
	e.buf = append(e.buf, b...)
}

func (e *encoder) bigNumber(t *schema.Type, v reflect.Value) error {
	if t.Kind == schema.BigInteger {
		n, err := schema.BigInt(v)
		if err == nil {
			e.bytes(javatext.IntegerBytes(n))
		}
		return err
	}
	d, err := javatext.ParseDecimal(v.String())
	if err == nil {
		e.bytes(d.UnscaledBytes())
		e.zigzag(int64(d.Scale))
	}
	return err
}

func (e *encoder) nested(c class, v reflect.Value) (err error) {
	if c.isEmbedded() {
		if e.streams == nil {
			e.streams = e.embedded.Writer()
		}
		e.buf, err = e.streams.Append(e.buf, c.Type, v, e.depth)
		return err
	}
	if e.depth++; e.depth > schema.MaxDepth {
		return schema.ErrTooDeep
	}
	if c.Kind == schema.Object {
		err = e.object(c.Type, v)
	} else {
		err = e.collection(c, v)
	}
	e.depth--
	return err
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
