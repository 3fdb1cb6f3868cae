package objstream

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// items is the contents of a collection, in the order in which Java has them.
type items struct {
	class string
	t     *schema.Type
	src   reflect.Value
	n     int
	keys  []key // of a set or a map; nil if the order is the slice's
}

// key is a set's element or a map's key, as Resolve returned it.
type key struct {
	t      *schema.Type
	v      reflect.Value
	bucket uint32
}

func (it items) keyType() *schema.Type { return cmp.Or(it.t.Key, it.t.Elem) }

// arrange orders the contents of v for a class of the JDK. A hash table's order
// only serves equal bytes, but Java builds a sorted collection without comparing.
func (e *encoder) arrange(t *schema.Type, class string, v reflect.Value) (items, error) {
	it := items{class: class, t: t, src: v, n: v.Len()}
	sorted := class == treeSet || class == treeMap || class == skipListMap || class == enumSetClass || class == enumMap
	hashed := class == hashSet || class == hashMap || class == concurrentHashMap
	if v.Kind() == reflect.Slice && !sorted && !hashed {
		return it, nil
	}
	it.keys = make([]key, it.n)
	at := v.Index
	if v.Kind() == reflect.Map {
		keys := it.keyType().SortedKeys(v)
		at = func(i int) reflect.Value { return keys[i] }
	}
	for i := range it.keys {
		k, err := &it.keys[i], error(nil)
		if k.t, k.v, err = e.schema.Resolve(it.keyType(), at(i)); err != nil {
			return it, schema.InElement(i, err)
		}
		if k.t == nil && (sorted || class == concurrentHashMap || class == hashtable) {
			return it, errNoNull(class)
		}
	}
	if hashed {
		sortByBucket(it.keys, capacityOf(class, it.n))
	} else if sorted && v.Kind() == reflect.Slice && haveNaturalOrder(it.keys) {
		slices.SortStableFunc(it.keys, compareKeys)
		it.keys = slices.CompactFunc(it.keys, func(a, b key) bool { return compareKeys(a, b) == 0 })
		it.n = len(it.keys)
	}
	return it, nil
}

// capacityOf returns how far a collection has grown once it holds n items.
func capacityOf(class string, n int) int {
	grow := func(capacity, extra int, full func(capacity int) bool) int {
		for full(capacity) {
			capacity = 2*capacity + extra
		}
		return capacity
	}
	switch class {
	case vector:
		return grow(10, 0, func(c int) bool { return n > c })
	case hashtable:
		return grow(11, 1, func(c int) bool { return n > c*3/4 })
	case concurrentHashMap:
		return grow(16, 0, func(c int) bool { return n >= c*3/4 })
	default:
		return grow(16, 0, func(c int) bool { return n > c*3/4 })
	}
}

// sortByBucket puts keys in a HashMap's order, if Go can tell their hash codes.
func sortByBucket(keys []key, capacity int) {
	for i, k := range keys {
		h, ok := hashCode(k)
		if !ok {
			return
		}
		keys[i].bucket = (h ^ h>>16) & uint32(capacity-1)
	}
	slices.SortStableFunc(keys, func(a, b key) int { return cmp.Compare(a.bucket, b.bucket) })
}

func hashCode(k key) (h uint32, ok bool) {
	fold := func(n uint64) uint32 { return uint32(n ^ n>>32) }
	if k.t == nil {
		return 0, true
	}
	switch k.t.Kind {
	case schema.String:
		for _, unit := range utf16.Encode([]rune(k.v.String())) {
			h = 31*h + uint32(unit)
		}
		return h, true
	case schema.Byte, schema.Short, schema.Char, schema.Int, schema.Float:
		return uint32(primitiveBits(k.t.Kind, k.v)), true
	case schema.Long, schema.Double:
		return fold(primitiveBits(k.t.Kind, k.v)), true
	case schema.UUID:
		id := schema.Get[uuid.UUID](k.v)
		return fold(binary.BigEndian.Uint64(id[:8]) ^ binary.BigEndian.Uint64(id[8:])), true
	default:
		return 0, false
	}
}

// haveNaturalOrder reports whether the keys are of one class whose compareTo Go knows.
func haveNaturalOrder(keys []key) bool {
	return !slices.ContainsFunc(keys, func(k key) bool {
		return k.t.Class != keys[0].t.Class || k.t.Kind > schema.Enum || k.t.Kind == schema.Bytes || k.t.Kind == schema.ClassName
	})
}

func compareKeys(a, b key) int { return a.t.Compare(a.v, b.v) }
