package objstream

import (
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// scalar writes a value whose kind is schema.Enum or before.
func (e *encoder) scalar(t *schema.Type, v reflect.Value) error {
	switch t.Kind {
	case schema.String:
		return e.string(v.String())
	case schema.Bytes:
		e.bytes(v.Bytes())
	case schema.Enum:
		ordinal, err := t.Ordinal(v)
		if err != nil {
			return err
		}
		e.enum(t.Class, t.Constants[ordinal].Name)
	case schema.ClassName:
		if err := checkClassName(v.String()); err != nil {
			return err
		}
		e.classObject(e.classNamed(v.String(), nil))
	case schema.UUID:
		id := schema.Get[uuid.UUID](v)
		e.jdkObject(t.Class)
		e.buf = append(append(e.buf, id[8:]...), id[:8]...)
	case schema.BigInteger:
		n, err := schema.BigInt(v)
		if err != nil {
			return err
		}
		e.bigInteger(n)
	case schema.Decimal:
		return e.decimal(v.String())
	case schema.Duration:
		second, nano := schema.SplitDuration(time.Duration(v.Int()))
		e.timeObject(t, v, appendUint(appendUint([]byte{timeTags[t.Kind]}, uint64(second), 8), uint64(nano), 4))
	default:
		if t.IsTime() {
			return e.time(t, v)
		}
		e.box(primitiveCodes[t.Kind], primitiveBits(t.Kind, v))
	}
	return nil
}

func checkClassName(name string) error {
	if len(name) > maxNameLength {
		return errNameLength(name)
	}
	return schema.CheckClassName(name)
}

func primitiveBits(kind schema.Kind, v reflect.Value) uint64 {
	switch kind {
	case schema.Boolean:
		if v.Bool() {
			return 1
		}
		return 0
	case schema.Char:
		return v.Uint()
	case schema.Float:
		return uint64(math.Float32bits(float32(schema.CanonicalFloat(v.Float()))))
	case schema.Double:
		return math.Float64bits(schema.CanonicalFloat(v.Float()))
	default:
		return uint64(v.Int())
	}
}

func (w *writer) bigInteger(n *big.Int) {
	spell := func() int {
		c := jdkClasses[w.format][bigIntegerClass]
		handle := w.object(c)
		for _, f := range c.fields {
			switch f.name {
			case "magnitude":
				w.bytes(n.Bytes())
			case "signum":
				w.int32(n.Sign())
			case "bitCount", "bitLength": // this and the default mean "not yet computed"
				w.int32(-1)
			default:
				w.int32(-2)
			}
		}
		w.endCustom()
		return handle
	}
	if key, ok := schema.InternedInteger(n); ok {
		w.once(key, spell)
	} else {
		spell()
	}
}

func (w *writer) decimal(text string) error {
	d, err := javatext.ParseDecimal(text)
	if err != nil {
		return err
	}
	c := jdkClasses[w.format][schema.Decimal.Class()]
	w.object(c)
	for _, f := range c.fields {
		if f.code == objectCode {
			w.bigInteger(d.Unscaled)
		} else {
			w.int32(d.Scale)
		}
	}
	w.endCustom()
	return nil
}

func (w *writer) time(t *schema.Type, v reflect.Value) error {
	at, err := t.Time(v)
	if err != nil {
		return err
	}
	data := make([]byte, 0, 64)
	if t.Kind != schema.Date {
		w.timeObject(t, v, appendTime(append(data, timeTags[t.Kind]), t.Kind, at, w.format))
		return nil
	}
	millis := at.UnixMilli()
	if t.Class == timestampClass { // keeps the fraction of a second apart
		millis -= int64(at.Nanosecond() / 1e6)
	}
	w.jdkObject(t.Class)
	w.block(binary.BigEndian.AppendUint64(data, uint64(millis)))
	w.endCustom()
	if t.Class == timestampClass {
		w.int32(at.Nanosecond())
	}
	return nil
}

// timeObject writes v, a class of java.time, given its data.
func (w *writer) timeObject(t *schema.Type, v reflect.Value, data []byte) {
	spell := func() int {
		handle := w.jdkObject(timeClass)
		w.block(data)
		w.endCustom()
		return handle
	}
	if key, ok := t.Interned(v); ok {
		w.once(key, spell)
	} else {
		spell()
	}
}
