package schema

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// Resolve looks through an interface, a Marshaler and a pointer, and returns the value to
// write with its type. The type is nil for Java's null.
func (s *Schema) Resolve(t *Type, v reflect.Value) (*Type, reflect.Value, error) {
	if t.Dynamic != nil {
		return t.Dynamic.Resolve(v.Interface())
	}
	if t.Kind == Interface {
		if v.IsNil() {
			return nil, v, nil
		}
		if v = v.Elem(); v.Type() == heldType {
			h := Get[held](v)
			return h.t, h.body, nil
		}
		var err error
		if t, err = s.typeOf(v.Type()); err != nil {
			return nil, v, err
		}
	}
	if t.adapter != nil {
		var err error
		if v, err = t.adapter.resolve(v); err != nil || !v.IsValid() {
			return nil, v, err
		}
	}
	if t.Pointer {
		if v.IsNil() {
			return nil, v, nil
		}
		v = v.Elem()
	}
	if t.isNull(v) {
		return nil, v, nil
	}
	return t, v, nil
}

// isNull covers the zero values that no Java value decodes to, and the zero time.
func (t *Type) isNull(v reflect.Value) bool {
	switch t.Kind {
	case Bytes, List, Array, Map:
		return v.IsNil()
	case Object:
		return v.Kind() != reflect.Struct && v.IsNil()
	case Decimal, ClassName, Enum:
		return v.Kind() == reflect.String && v.Len() == 0
	case Date, Instant, LocalDate, LocalDateTime, LocalTime, OffsetDateTime, ZonedDateTime:
		return !t.Pointer && Get[time.Time](v).IsZero()
	default:
		return false
	}
}

// Get is v.Interface().(T) without the allocation.
func Get[T any](v reflect.Value) T {
	value, _ := reflect.TypeAssert[T](v)
	return value
}

// Set stores value in v, which is an addressable T.
func Set[T any](v reflect.Value, value T) { *Get[*T](v.Addr()) = value }

// BigInt returns the BigInteger in v, unless it is beyond the limit of size.
func BigInt(v reflect.Value) (*big.Int, error) {
	n := Get[big.Int](v)
	return &n, javatext.CheckInteger(&n)
}

// SetInt stores n in an integer if it fits.
func SetInt(v reflect.Value, n int64) error {
	switch {
	case v.CanInt() && !v.OverflowInt(n):
		v.SetInt(n)
	case v.CanUint() && n >= 0 && !v.OverflowUint(uint64(n)):
		v.SetUint(uint64(n))
	default:
		return fmt.Errorf("%d does not fit in %v", n, v.Type())
	}
	return nil
}

// Elements returns the elements of a List or an Array as a slice. Those of a Go
// map are sorted.
func (t *Type) Elements(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Slice {
		return v
	}
	return reflect.Append(reflect.Zero(reflect.SliceOf(t.Go.Key())), t.Elem.SortedKeys(v)...)
}

// EnumSetOrdinals returns the ordinals in an EnumSet, in order and once each.
func (s *Schema) EnumSetOrdinals(t *Type, v reflect.Value) ([]int, error) {
	elems := t.Elements(v)
	ordinals := make([]int, elems.Len())
	for i := range ordinals {
		enum, elem, err := s.Resolve(t.Elem, elems.Index(i))
		if err == nil && enum == nil {
			err = errors.New("an EnumSet cannot hold null")
		}
		if err == nil {
			ordinals[i], err = enum.Ordinal(elem)
		}
		if err != nil {
			return nil, InElement(i, err)
		}
	}
	slices.Sort(ordinals)
	return slices.Compact(ordinals), nil
}

// CanonicalFloat gives every NaN the bits of Java's, which differ from Go's.
func CanonicalFloat(f float64) float64 {
	if math.IsNaN(f) {
		return math.Float64frombits(0x7ff8 << 48)
	}
	return f
}
