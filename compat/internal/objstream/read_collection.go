package objstream

import (
	"math"
	"slices"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// contents is a run of values: the elements of an array or a list, or the keys
// and values of a map by turns.
type contents struct {
	pos, n   int
	code     byte // of primitives, or 0
	bit      int  // of the next boolean, which River packs
	same     bool // the first value stands for them all
	keysOnly bool // the run is a map's, and its values do not count
	repeated bool // reached through a reference
}

// storageOf finds the collection class that a value is or extends. The kind is 0
// if there is none.
func (r *reader) storageOf(v value) (schema.Collection, *class) {
	if v.form == sequenceForm || v.form == emptyForm {
		return schema.Collections[v.class.name], v.class
	}
	for c := v.class; v.form == objectForm && c != nil; c = c.super {
		s := schema.Collections[c.name]
		if c.name == immutableClass && byte(r.lookUp(v, c, field{"tag", 'I'}).bits) == 3 {
			s.Kind = schema.Map
		}
		if s.Storage != schema.Inherited {
			return s, c
		}
	}
	return schema.Collection{}, nil
}

// contentsOf finds the values in an array, which counts as a List, or in a
// collection. It fails unless that is of the given kind.
func (r *reader) contentsOf(v value, kind schema.Kind) (c contents) {
	if r.nesting++; r.nesting > schema.MaxDepth {
		r.fail(schema.ErrTooDeep) // a view of itself
	}
	defer func() { r.nesting-- }()

	switch s, owner := r.storageOf(v); {
	case r.err != nil:
	case v.form == arrayForm && kind == schema.List:
		if c = (contents{pos: v.body, n: v.n}); v.class.elementCode() != objectCode {
			c.code = v.class.elementCode()
		}
	case s.Kind != kind:
		r.failf("the payload has a %.200q where the contents of a collection should be", r.className(v))
	case v.form == objectForm:
		c = r.stored(v, s, owner)
	case v.class.name == copiesClass:
		c = contents{pos: v.body, n: int(min(v.bits, math.MaxInt32)), same: true, repeated: true}
	case riverBuiltins[riverIDs[v.class.name]].shape == view:
		c = r.delegate(r.value(v.body), kind)
	default:
		c = contents{pos: v.body, n: v.n}
	}
	if kind == schema.Map && c.n%2 != 0 {
		r.failf("a %.200q has a key without a value", v.class.name)
	}
	if r.err != nil {
		return contents{}
	}
	return c
}

func (r *reader) delegate(inner value, kind schema.Kind) contents {
	if r.charge(inner) != nil {
		return contents{}
	}
	c := r.contentsOf(inner, kind)
	c.repeated = c.repeated || inner.repeated
	return c
}

// element returns the next value of the contents.
func (r *reader) element(c *contents) (v value) {
	switch {
	case c.code == 'Z' && r.format == River:
		v = r.primitive('Z', c.pos+c.bit/8)
		v.bits = v.bits >> (c.bit % 8) & 1
		c.bit++
		return v
	case c.code != 0:
		v = r.primitive(c.code, c.pos)
	default:
		v = r.value(c.pos)
	}
	switch {
	case c.same:
		v.repeated = true
	case c.keysOnly:
		c.pos = r.value(v.next).next
	default:
		c.pos = v.next
	}
	return v
}

// objectsIn returns the objects after the last block of a class's custom data,
// and that block.
func (r *reader) objectsIn(v value, owner *class) (c contents, block string) {
	c.pos = r.lookUp(v, owner, field{}).body
	for item := r.item(c.pos); !item.last; item = r.item(item.next) {
		if c.n++; item.isBlock {
			c, block = contents{pos: item.next}, item.block
		}
	}
	return c, block
}

// stored finds the contents of an object, where owner is its class that s describes.
func (r *reader) stored(v value, s schema.Collection, owner *class) (c contents) {
	object := func() value { return r.lookUp(v, owner, field{s.Fields[0], objectCode}) }
	count := func() uint64 { return r.lookUp(v, owner, field{s.Fields[1], 'I'}).bits }
	fits := true
	switch s.Storage {
	case schema.Counted:
		var block string
		c, block = r.objectsIn(v, owner)
		in := input{data: block[max(len(block)-4, 0):]}
		size := in.uint(4)
		if s.Kind == schema.Map && s.Family != schema.StandIn {
			size *= 2
		}
		fits = size == uint64(c.n) && in.err == nil
	case schema.EndedByNull, schema.EndedByTwoNulls:
		c, _ = r.objectsIn(v, owner)
		if c.n--; s.Storage == schema.EndedByTwoNulls {
			c.n--
		}
		if c.n < 0 {
			r.failf("the contents of a %s have no end", owner.name)
		}
	case schema.InFields:
		isNamed := func(f field, name string) bool { return f == field{name, objectCode} }
		if owner != v.class || owner.super != nil || !slices.EqualFunc(owner.fields, s.Fields, isNamed) {
			r.failf("the payload's %s has other fields than the JDK's", owner.name)
		}
		c = contents{pos: v.body, n: len(s.Fields)}
	case schema.PartOfArray:
		c = r.delegate(object(), s.Kind)
		n := count()
		fits, c.n = n <= uint64(c.n), int(n)
	case schema.KeysOf:
		c = r.delegate(object(), schema.Map)
		c.n, c.keysOnly = c.n/2, true
	case schema.Repeated:
		c = contents{same: true, repeated: true, n: int(min(count(), math.MaxInt32)), pos: object().at}
	default:
		c = r.delegate(object(), s.Kind)
	}
	if !fits {
		r.failf("the size of a %s does not match its contents", owner.name)
	}
	return c
}
