package schema

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// SortedKeys returns the keys of m, which are of type t, in the order of Java's
// TreeMap. Equal maps must give equal bytes, or Remove would not find them.
func (t *Type) SortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, t.Compare)
	return keys
}

// Compare is Java's compareTo, for the kinds up to Enum that have one. A value that
// cannot be written fails later.
func (t *Type) Compare(a, b reflect.Value) int {
	switch t.Kind {
	case String:
		return javatext.Compare(a.String(), b.String())
	case Byte, Short, Int, Long, Duration:
		return cmp.Compare(a.Int(), b.Int())
	case Char:
		return cmp.Compare(a.Uint(), b.Uint())
	case Boolean:
		return cmp.Compare(strconv.FormatBool(a.Bool()), strconv.FormatBool(b.Bool()))
	case Float, Double:
		return cmp.Compare(floatRank(a.Float()), floatRank(b.Float()))
	case Enum:
		x, _ := t.Ordinal(a)
		y, _ := t.Ordinal(b)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a.String(), b.String()))
	case UUID: // two signed longs
		x, y := Get[uuid.UUID](a), Get[uuid.UUID](b)
		x[0], x[8], y[0], y[8] = x[0]^0x80, x[8]^0x80, y[0]^0x80, y[8]^0x80
		return bytes.Compare(x[:], y[:])
	case BigInteger:
		x, y := Get[big.Int](a), Get[big.Int](b)
		return x.Cmp(&y)
	case Decimal:
		return compareDecimals(a.String(), b.String())
	default:
		return compareTimes(t, Get[time.Time](a), Get[time.Time](b))
	}
}

// floatRank orders floats as Double.compare does: -0 before 0, and NaN last.
func floatRank(f float64) int64 {
	bits := int64(math.Float64bits(CanonicalFloat(f)))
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

func compareTimes(t *Type, a, b time.Time) int {
	x, y := LocalOf(a), LocalOf(b)
	switch {
	case t.Kind == LocalDate:
		return slices.Compare(x[:3], y[:3])
	case t.Kind == LocalTime:
		return slices.Compare(x[3:], y[3:])
	case t.Kind == LocalDateTime:
		return slices.Compare(x[:], y[:])
	case t.Kind == Date && t.Class != sqlTimestamp:
		return cmp.Compare(a.UnixMilli(), b.UnixMilli())
	case t.Kind == Date || t.Kind == Instant:
		return a.Compare(b)
	}
	order := cmp.Or(a.Compare(b), slices.Compare(x[:], y[:]))
	if order != 0 || t.Kind == OffsetDateTime {
		return order
	}
	zoneA, _ := ZoneID(a)
	zoneB, _ := ZoneID(b)
	return cmp.Compare(zoneA, zoneB)
}
