package objstream

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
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

// compareKeys is compareTo. A value that cannot be written fails later.
func compareKeys(a, b key) int {
	switch a.t.Kind {
	case schema.String:
		return javatext.Compare(a.v.String(), b.v.String())
	case schema.Byte, schema.Short, schema.Int, schema.Long, schema.Duration:
		return cmp.Compare(a.v.Int(), b.v.Int())
	case schema.Boolean, schema.Char:
		return cmp.Compare(primitiveBits(a.t.Kind, a.v), primitiveBits(b.t.Kind, b.v))
	case schema.Float, schema.Double:
		return cmp.Compare(floatRank(a.v.Float()), floatRank(b.v.Float()))
	case schema.Enum:
		x, _ := a.t.Ordinal(a.v)
		y, _ := b.t.Ordinal(b.v)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.v.String(), b.v.String()))
	case schema.UUID: // two signed longs
		x, y := schema.Get[uuid.UUID](a.v), schema.Get[uuid.UUID](b.v)
		x[0], x[8], y[0], y[8] = x[0]^0x80, x[8]^0x80, y[0]^0x80, y[8]^0x80
		return bytes.Compare(x[:], y[:])
	case schema.BigInteger:
		x, y := schema.Get[big.Int](a.v), schema.Get[big.Int](b.v)
		return x.Cmp(&y)
	case schema.Decimal:
		return compareDecimals(a.v.String(), b.v.String())
	default:
		return compareTimes(a.t, schema.Get[time.Time](a.v), schema.Get[time.Time](b.v))
	}
}

// floatRank orders floats as Double.compare does: -0 before 0, and NaN last.
func floatRank(f float64) int64 {
	bits := int64(math.Float64bits(schema.CanonicalFloat(f)))
	if bits < 0 {
		return bits ^ math.MaxInt64
	}
	return bits
}

func compareDecimals(a, b string) int {
	x, errX := javatext.ParseDecimal(a)
	y, errY := javatext.ParseDecimal(b)
	if errX != nil || errY != nil {
		return cmp.Compare(a, b)
	}
	scaled := func(d javatext.Decimal) *big.Int {
		power := big.NewInt(int64(max(x.Scale, y.Scale) - d.Scale))
		return power.Mul(power.Exp(big.NewInt(10), power, nil), d.Unscaled)
	}
	return scaled(x).Cmp(scaled(y))
}

func compareTimes(t *schema.Type, a, b time.Time) int {
	x, y := schema.LocalOf(a), schema.LocalOf(b)
	switch {
	case t.Kind == schema.LocalDate:
		return slices.Compare(x[:3], y[:3])
	case t.Kind == schema.LocalTime:
		return slices.Compare(x[3:], y[3:])
	case t.Kind == schema.LocalDateTime:
		return slices.Compare(x[:], y[:])
	case t.Kind == schema.Date && t.Class != timestampClass:
		return cmp.Compare(a.UnixMilli(), b.UnixMilli())
	case t.Kind == schema.Date || t.Kind == schema.Instant:
		return a.Compare(b)
	}
	order := cmp.Or(a.Compare(b), slices.Compare(x[:], y[:]))
	if order != 0 || t.Kind == schema.OffsetDateTime {
		return order
	}
	zoneA, _ := schema.ZoneID(a)
	zoneB, _ := schema.ZoneID(b)
	return cmp.Compare(zoneA, zoneB)
}
