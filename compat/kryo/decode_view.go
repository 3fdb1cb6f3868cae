package kryo

import (
	"bytes"
	"fmt"
	"math"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/objstream"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Kryo cannot read back the collections that wrap another, and later releases of
// Redisson write them in other ways: views and EnumMap by Java serialization since
// 3.35 and 3.36, and a ConcurrentHashMap's key set as its map since 4.7. Before, they
// are plain collections. The first bytes of a value tell which it is.

// asWritten returns a class with the family that the payload has for it. The
// value starts after the given number of bytes.
func (d *decoder) asWritten(c class, after int) class {
	rest := d.buf[min(after, len(d.buf)):]
	switch {
	case c.isEmbedded() && !bytes.HasPrefix(rest, []byte(objstream.Magic)) && !d.streams.Has(c.name):
	case c.family == schema.KeySet && !d.namesMap(rest):
	default:
		return c
	}
	c.family = schema.Mutable
	return c
}

// namesMap reports whether the bytes start with the class ConcurrentHashMap.
func (d *decoder) namesMap(rest []byte) bool {
	in := input{buf: rest}
	if !in.skip(byName) {
		return false
	}
	number := in.varint()
	if number < uint64(len(d.names)) {
		return in.err == nil && d.names[number].name == schema.ConcurrentHashMap
	}
	in.buf = in.buf[:min(len(in.buf), len(schema.ConcurrentHashMap))]
	return number == uint64(len(d.names)) && in.string(math.MaxInt) == schema.ConcurrentHashMap
}

// keySet reads a map for its keys, and then the value that the set gives a new key.
func (d *decoder) keySet(c class, v reflect.Value) error {
	name, _ := d.className()
	anyMap := schema.Natural(name)
	if d.references {
		if d.varint() != notNull {
			return fmt.Errorf("the payload has the map of a %s twice, which is not supported", c.name)
		}
		if d.copying == 0 {
			d.objects.add(d.pos(), class{anyMap, name, schema.Mutable})
		}
	}
	n := d.length()
	if err := d.open(c, n); err != nil {
		return err
	}
	ignored := reflect.New(anyMap.Elem.Go).Elem()
	err := d.scratch.FillElements(c.Type, v, n, func(_ int, key reflect.Value) error {
		if err := d.withClass(c.Raw.Elem, key); err != nil {
			return err
		}
		return d.withClass(anyMap.Elem, ignored)
	})
	if err != nil {
		return err
	}
	return d.withClass(anyMap.Elem, ignored)
}

func (d *decoder) embeddedValue(c class, v reflect.Value) error {
	if d.err != nil {
		return d.err
	}
	if d.streams == nil {
		d.streams = d.embedded.Reader(d.payload)
	}
	d.streams.Budget = d.budget
	end, err := d.streams.Read(d.pos(), c.name, c.Type, v, d.depth)
	d.budget = d.streams.Budget
	d.seek(end)
	return err
}
