package kryo

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// With useReferences, each object but a box or an enum starts with a number:
// null, notNull if it is new, or else firstObject plus its place among those so far.
const firstObject = 2

const emptyLength = 1 // the length of an empty collection, as Kryo writes it

func (f *format) tracks(t *schema.Type) bool {
	return f.references && t.Kind > schema.Double && t.Kind != schema.Enum
}

// reference starts an object, and reports whether the payload has it already.
// Equal Go values must give equal bytes, so only an interned value is ever repeated.
func (e *encoder) reference(t *schema.Type, v reflect.Value) (repeated bool) {
	if key, ok := t.Interned(v); ok {
		if number, ok := e.interned[key]; ok {
			e.varint(uint64(firstObject + number))
			return true
		}
		if e.interned == nil {
			e.interned = make(map[schema.Interned]int)
		}
		e.interned[key] = e.objects
	}
	e.objects++
	e.byte(notNull)
	return false
}

// objectTable says where each object lies and as what it was read. An object can
// be one byte, so its entry is small, and the table grows without copying.
type objectTable struct {
	chunks  []*[chunkSize]object
	len     int
	classes []class
	open    []int // the objects that are being read
}

const chunkSize = 64

type object struct{ start, class uint32 }

func (t *objectTable) at(number int) *object { return &t.chunks[number/chunkSize][number%chunkSize] }

func (t *objectTable) add(start int, c class) (number int) {
	i := slices.Index(t.classes, c)
	if i < 0 {
		i, t.classes = len(t.classes), append(t.classes, c)
	}
	if t.len%chunkSize == 0 {
		t.chunks = append(t.chunks, new([chunkSize]object))
	}
	*t.at(t.len) = object{uint32(start), uint32(i)}
	t.len++
	return t.len - 1
}

// tracked reads an object or a reference to one.
func (d *decoder) tracked(t *schema.Type, c class, v reflect.Value) error {
	switch mark := d.varint(); {
	case d.err != nil:
		return d.err
	case mark == null:
		return errNull
	case mark == notNull && d.copying > 0:
		return d.fill(t, c, v)
	case mark == notNull:
		d.objects.open = append(d.objects.open, d.objects.add(d.pos(), c))
		err := d.fill(t, c, v)
		d.objects.open = d.objects.open[:len(d.objects.open)-1]
		return err
	case mark-firstObject >= uint64(d.objects.len):
		return fmt.Errorf("the payload refers to object number %d, but has had only %d", mark-firstObject, d.objects.len)
	case slices.Contains(d.objects.open, int(mark-firstObject)):
		return schema.ErrCycle
	default:
		return d.copy(t, c, *d.objects.at(int(mark - firstObject)), v)
	}
}

// copy reads an earlier object again, as a t of class c.
func (d *decoder) copy(t *schema.Type, c class, o object, v reflect.Value) error {
	first, next := d.objects.classes[o.class], d.pos()
	if first.Kind != c.Kind || first.name != c.name || c.name == "" && c.Kind != schema.Date && first.Class != c.Class {
		return fmt.Errorf("the payload refers to a %s where it has a %s", cmp.Or(first.name, first.Class), cmp.Or(c.name, c.Class))
	}
	d.seek(int(o.start))
	d.copying++
	err := d.reread(t, first, c, v)
	d.copying--
	if err != nil {
		return err
	}
	if d.spend(1, uintptr(d.pos()-int(o.start))); d.err == nil {
		d.seek(next)
	}
	return d.err
}

// reread picks a type that suits both places. The bytes depend on the generic
// types that were declared at the first, and the Go value on the second.
func (d *decoder) reread(t *schema.Type, first, second class, v reflect.Value) error {
	switch {
	case first.Go == second.Go:
		return d.scratch.Fill(t, second.Type, v, func(v reflect.Value) error { return d.body(first, v) })
	case first.Raw != nil && (first.family > schema.Immutable || len(d.buf) > 0 && d.buf[0] == emptyLength):
		// Nothing in these depends on the declaration.
	case first.Raw != nil && first.Elem.Open && (first.Key == nil || first.Key.Open):
		second.Type = second.Raw
	case impliesAlike(first.Type, second.Type, 0):
	case t.Kind == schema.Interface && first.Implements(t):
		second = first
	default:
		return fmt.Errorf("one object appears as %v and as %v; give both places one Go type", first.Go, second.Go)
	}
	return d.fill(t, second, v)
}

// impliesAlike reports whether Kryo leaves out the same classes inside both types.
func impliesAlike(a, b *schema.Type, depth int) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case depth > 0 && implied(a) != implied(b):
		return false
	default:
		return a.Struct == b.Struct && impliesAlike(a.Key, b.Key, depth+1) && impliesAlike(a.Elem, b.Elem, depth+1)
	}
}

// spend counts n things of a size against the limit on copies.
func (d *decoder) spend(n int, size uintptr) {
	if d.budget -= int64(n) * int64(max(size, schema.MinCopyCost)); d.budget < 0 {
		d.fail(schema.ErrCopies)
	}
}
