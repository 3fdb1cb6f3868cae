package schema

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"time"
)

// Some formats write an object's second appearance as a reference, which decodes
// as a copy. References to references would grow without bound, so the copies
// may take copyAllowance bytes plus copyFactor times the payload.
const (
	copyAllowance = 4 << 20
	copyFactor    = 32

	// MinCopyCost is the least that a value in a copy counts for, in bytes.
	MinCopyCost = 16
)

// CopyBudget returns the bytes that the copies in a payload of that size may take.
func CopyBudget(size int) int64 { return copyAllowance + copyFactor*int64(size) }

// Room returns the slots that a collection of n elements or entries takes in Go,
// and the size of each.
func (t *Type) Room(n int) (slots int, size uintptr) {
	if t.Go.Kind() == reflect.Map { // at least eight, and about half are empty
		return max(2*n, 8), t.Go.Key().Size() + t.Go.Elem().Size()
	}
	return n, t.Go.Elem().Size()
}

// The errors of references.
var (
	ErrCycle  = errors.New("the payload has a cycle: an object holds itself")
	ErrCopies = fmt.Errorf("the copies of objects that appear more than once would take over %d MiB plus %d times the payload",
		copyAllowance>>20, copyFactor)
)

// Interned identifies a value of which the JVM keeps one instance. Java writes
// its second appearance as a reference, so equal bytes need the same from Go.
type Interned struct {
	Class, Name string
	Number      int64
}

// Interned reports whether v is one. Boxes and enums are left to the caller,
// since the formats differ on them.
func (t *Type) Interned(v reflect.Value) (s Interned, ok bool) {
	s.Class = t.Class
	switch t.Kind {
	case String:
		ok = v.Len() == 0 // nearly every empty string is the literal
	case ClassName:
		s.Name, ok = v.String(), true
	case Duration:
		ok = v.Int() == 0
	case BigInteger:
		n := Get[big.Int](v)
		return InternedInteger(&n)
	case Instant:
		ok = Get[time.Time](v).Equal(time.Unix(0, 0))
	case LocalTime:
		l := LocalOf(Get[time.Time](v))
		s.Number, ok = int64(l[3]), [3]int(l[4:]) == [3]int{}
	default:
	}
	return s, ok
}

// InternedInteger reports whether BigInteger.valueOf has n in its cache.
func InternedInteger(n *big.Int) (Interned, bool) {
	return Interned{Class: BigInteger.Class(), Number: n.Int64()}, n.IsInt64() && n.Int64() >= -16 && n.Int64() <= 16
}
