package corpus

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/compat"
)

// Random returns values of the shape that the setup keeps exactly. The same
// seed gives the same values.
func (s *Shape) Random(setup Setup, seed uint64, count int) []any {
	if s.fixed {
		return nil
	}
	g := generator{Rand: rand.New(rand.NewPCG(seed, uint64(len(s.Name)))), exact: lists("kryo"+streams, setup)}
	values := make([]any, count)
	for i := range values {
		v := reflect.New(s.goType).Elem()
		g.fill(v, s.tag, 0, false)
		values[i] = v.Interface()
	}
	return values
}

type generator struct {
	*rand.Rand
	exact bool // the format keeps each bit of a float, a decimal and a time
}

const maxRandomDepth = 5

func (g generator) fill(v reflect.Value, tag string, depth int, nullable bool) {
	if g.scalar(v, tag) {
		return
	}
	if v.Kind() != reflect.Struct && nullable && (g.IntN(5) == 0 || depth > maxRandomDepth) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		g.fill(v.Elem(), tag, depth, false)
	case reflect.Interface:
		choices := []any{shipped{}, &refunded{}, "", int32(0), int64(0), 0.0, true, euro, status(""), priority(0), id, []any{}, map[string]any{}}
		if v.NumMethod() > 0 {
			choices = choices[:2]
		}
		value := reflect.New(reflect.TypeOf(choices[g.IntN(len(choices))])).Elem()
		g.fill(value, "", depth+1, false)
		v.Set(value)
	case reflect.Struct:
		for f, field := range v.Fields() {
			g.fill(field, f.Tag.Get("java"), depth+1, !hasOption(f.Tag.Get("java"), "extends"))
		}
	case reflect.Slice:
		n := g.length(!strings.Contains(tag, "set"))
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for _, elem := range v.Seq2() {
			g.fill(elem, tag, depth+1, true)
		}
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range g.length(strings.Contains(tag, "tree")) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			g.fill(key, "", depth+1, false)
			g.fill(value, tag, depth+1, g.exact) // Jackson drops an entry that is null
			v.SetMapIndex(key, value)
		}
	}
}

// length is at most 1 for a collection whose order Go cannot know.
func (g generator) length(ordered bool) int {
	if ordered {
		return g.IntN(4)
	}
	return g.IntN(2)
}

// bits returns an integer of random size.
func (g generator) bits() int64 { return int64(g.Uint64()) >> g.IntN(64) }

func (g generator) scalar(v reflect.Value, tag string) bool {
	if !v.CanInterface() { // an embedded struct
		return false
	}
	switch p := v.Addr().Interface().(type) {
	case compat.Enum:
		if constants := p.JavaConstants(); v.CanInt() {
			v.SetInt(g.Int64N(int64(len(constants))))
		} else {
			v.SetString(constants[g.IntN(len(constants))])
		}
	case *compat.ClassName:
		names := []compat.ClassName{"", "long", "java.lang.Long", "java.lang.String", "java.util.Date", "java.util.List", "[[D"}
		*p = names[g.IntN(len(names))]
	case *big.Int:
		if p.SetInt64(g.bits()); g.exact {
			p.Mul(p, big.NewInt(g.bits()))
		}
	case *time.Duration:
		if *p = time.Duration(g.bits()); !g.exact { // releases of Jackson disagree on a negative fraction
			*p = p.Abs()
		}
	case *bool:
		*p = g.IntN(2) == 0
	case *int8, *int16, *int32, *int64:
		v.SetInt(g.bits())
	case *uint16:
		*p = uint16(g.IntN(0xd800))
	case *float32, *float64:
		v.SetFloat(g.float(v.Type().Bits()))
	case *string:
		*p = g.text()
	case *[]byte:
		*p = []byte(g.text())
	case *uuid.UUID:
		for i := range p {
			p[i] = byte(g.Uint32())
		}
	case *json.Number:
		if *p = json.Number(fmt.Sprintf("%d.%d5", g.bits()%1e9, g.IntN(10))); g.exact {
			*p = json.Number(fmt.Sprintf("%d.%d", g.bits()|1, g.Uint64()>>g.IntN(64)))
		}
	case *time.Time:
		*p = g.time(tag)
	default:
		return false
	}
	return true
}

// float keeps to what every release of Java prints alike, unless no text is involved.
func (g generator) float(bits int) float64 {
	switch {
	case !g.exact:
		return float64(g.bits()%1e6) / math.Pow10(g.IntN(8))
	case bits == 32:
		return float64(math.Float32frombits(g.Uint32()))
	default:
		return math.Float64frombits(g.Uint64())
	}
}

func (g generator) text() string {
	limits := []int32{0x80, 0x80, 0x800, 0xd800, 0x110000}[:1+g.IntN(5)]
	text := make([]rune, g.IntN(1+g.IntN(70)))
	for i := range text {
		text[i] = g.Int32N(limits[g.IntN(len(limits))])
	}
	return string(text)
}

func (g generator) time(tag string) time.Time {
	at := time.Unix(g.Int64N(1<<33), g.Int64N(1e9)).UTC()
	if g.exact {
		at = at.AddDate(int(g.bits()%1e6), 0, 0)
	}
	switch {
	case strings.Contains(tag, "localtime"):
		return clock(at.Hour(), at.Minute()*g.IntN(2), at.Second()*g.IntN(2), at.Nanosecond()*g.IntN(2))
	case strings.Contains(tag, "zoned") && g.IntN(2) == 0: // by day, when no clock changes
		return noon.AddDate(0, 0, g.IntN(600)).In(paris)
	case strings.Contains(tag, "zoned") || strings.Contains(tag, "offset"):
		return at.In(time.FixedZone("", (g.IntN(2*18*12)-18*12)*5*60))
	case strings.Contains(tag, "localdate") && !strings.Contains(tag, "localdatetime"):
		return at.Truncate(24 * time.Hour)
	case (strings.Contains(tag, "instant") || strings.Contains(tag, "localdatetime")) && !strings.Contains(tag, "layout"):
		return at.Truncate([]time.Duration{1, time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour}[g.IntN(6)])
	case g.exact:
		return at.Truncate(time.Millisecond)
	default:
		return at.Truncate(time.Second)
	}
}
