package objstream

import (
	"math"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// storage is how a collection class of the JDK keeps its contents in a stream.
type storage struct {
	kind schema.Kind // List or Map
	// read finds the contents, where owner is the class with this storage.
	read func(r *reader, v value, owner *class) contents
}

// storages is filled in init, since reading a view looks into it again. A class
// that is not listed may extend one that is, as LinkedHashMap does.
var storages map[string]storage

func init() {
	list, hash := schema.List, schema.Map
	storages = map[string]storage{
		arrayList:       {list, counted(1)},
		linkedList:      {list, counted(1)},
		arrayDeque:      {list, counted(1)},
		hashSet:         {list, counted(1)},
		treeSet:         {list, counted(1)},
		copyOnWriteList: {list, counted(1)},
		immutableClass:  {list, counted(1)},
		"java.util.concurrent.ConcurrentLinkedQueue": {list, endedByNulls(1)},
		"java.util.concurrent.LinkedBlockingQueue":   {list, endedByNulls(1)},
		copyOnWriteSet:                              {list, heldIn("al")},
		"java.util.Arrays$ArrayList":                {list, heldIn("a")},
		enumSetClass:                                {list, heldIn("elements")},
		viewClass + "Collection":                    {list, heldIn("c")},
		collectionsClass + "SynchronizedCollection": {list, heldIn("c")},
		collectionsClass + "SingletonList":          {list, inFields("element")},
		collectionsClass + "SingletonSet":           {list, inFields("element")},
		collectionsClass + "EmptyList":              {list, inFields()},
		collectionsClass + "EmptySet":               {list, inFields()},
		copiesClass:                                 {list, (*reader).copiesContents},
		vector:                                      {list, (*reader).vectorContents},

		hashMap:                              {hash, counted(2)},
		hashtable:                            {hash, counted(2)},
		treeMap:                              {hash, counted(2)},
		enumMap:                              {hash, counted(2)},
		"java.util.IdentityHashMap":          {hash, counted(2)},
		concurrentHashMap:                    {hash, endedByNulls(2)},
		skipListMap:                          {hash, endedByNulls(1)},
		viewClass + "Map":                    {hash, heldIn("m")},
		collectionsClass + "SynchronizedMap": {hash, heldIn("m")},
		collectionsClass + "SingletonMap":    {hash, inFields("k", "v")},
		collectionsClass + "EmptyMap":        {hash, inFields()},

		// River names these without their superclasses.
		"java.util.Stack":       {list, nil},
		viewClass + "List":      {list, nil},
		viewClass + "Set":       {list, nil},
		viewClass + "SortedSet": {list, nil},
		viewClass + "SortedMap": {hash, nil},
		linkedHashSet:           {list, nil},
		linkedHashMap:           {hash, nil},
	}
}

// contents is a run of values: the elements of an array or a list, or the keys
// and values of a map by turns.
type contents struct {
	pos, n   int
	code     byte // of primitives, or 0
	bit      int  // of the next boolean, which River packs
	same     bool // the first value stands for them all
	repeated bool // reached through a reference
}

// storageOf finds the collection class that a value is or extends. The kind is 0
// if there is none.
func (r *reader) storageOf(v value) (storage, *class) {
	if v.form == sequenceForm || v.form == emptyForm {
		return storage{kind: storages[v.class.name].kind}, v.class
	}
	for c := v.class; v.form == objectForm && c != nil; c = c.super {
		s := storages[c.name]
		if c.name == immutableClass && byte(r.lookUp(v, c, field{"tag", 'I'}).bits) == 3 {
			s.kind = schema.Map
		}
		if s.read != nil {
			return s, c
		}
	}
	return storage{}, nil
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
	case s.kind != kind:
		r.failf("the payload has a %.200q where the contents of a collection should be", r.className(v))
	case v.form == objectForm:
		c = s.read(r, v, owner)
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
	if c.same {
		v.repeated = true
	} else {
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

// counted is a block that ends with the size, then so many values for each.
func counted(each uint64) func(*reader, value, *class) contents {
	return func(r *reader, v value, owner *class) contents {
		c, block := r.objectsIn(v, owner)
		size := input{data: block[max(len(block)-4, 0):]}
		if size.uint(4)*each != uint64(c.n) || size.err != nil {
			r.failf("the size of a %s does not match its contents", owner.name)
		}
		return c
	}
}

func endedByNulls(nulls int) func(*reader, value, *class) contents {
	return func(r *reader, v value, owner *class) contents {
		c, _ := r.objectsIn(v, owner)
		if c.n -= nulls; c.n < 0 {
			r.failf("the contents of a %s have no end", owner.name)
		}
		return c
	}
}

// heldIn is a field with an array or another collection.
func heldIn(name string) func(*reader, value, *class) contents {
	return func(r *reader, v value, owner *class) contents {
		return r.delegate(r.lookUp(v, owner, field{name, objectCode}), storages[owner.name].kind)
	}
}

// inFields is one value in each of the class's fields.
func inFields(names ...string) func(*reader, value, *class) contents {
	return func(r *reader, v value, owner *class) contents {
		fits := owner == v.class && owner.super == nil && len(owner.fields) == len(names)
		for i := 0; fits && i < len(names); i++ {
			fits = owner.fields[i] == field{names[i], objectCode}
		}
		if !fits {
			r.failf("the payload's %s has other fields than the JDK's", owner.name)
		}
		return contents{pos: v.body, n: len(names)}
	}
}

func (r *reader) vectorContents(v value, owner *class) contents {
	c := heldIn("elementData")(r, v, owner)
	count := r.lookUp(v, owner, field{"elementCount", 'I'}).bits
	if count > uint64(c.n) {
		r.failf("the size of a %s does not match its contents", owner.name)
	}
	c.n = int(count)
	return c
}

func (r *reader) copiesContents(v value, owner *class) contents {
	c := contents{same: true, repeated: true, n: int(min(r.lookUp(v, owner, field{"n", 'I'}).bits, math.MaxInt32))}
	c.pos = r.lookUp(v, owner, field{"element", objectCode}).at
	return c
}
