package jsonshape

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// alwaysExact is the length up to which a float64 keeps a number that has no exponent.
const alwaysExact = 15

// isRounded reports whether a float64 is no safe place for a number. That is so of
// every long beyond 2⁵³, even one that fits, so that all such ids have one type.
func isRounded(number string) bool {
	if len(number) <= alwaysExact && !strings.ContainsAny(number, "eE") {
		return false
	}
	f, _ := strconv.ParseFloat(number, 64) // encoding/json has checked the range
	if size := math.Abs(f); size >= 1<<53 && size <= 1<<64 && !strings.ContainsAny(number, ".eE") {
		return true
	}
	return digits(number) != digits(strconv.FormatFloat(f, 'e', -1, 64))
}

// digits returns the significant ones.
func digits(number string) string {
	if end := strings.IndexAny(number, "eE"); end >= 0 {
		number = number[:end]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}

// restoreFloats takes a value that was decoded with UseNumber, and gives each any in
// it the usual float64 wherever that loses nothing.
func (s *Shape) restoreFloats(v reflect.Value) {
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if s == nil {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(reflect.ValueOf(withFloats(v.Interface())))
		}
	case reflect.Struct:
		for _, f := range s.fields {
			if inner, err := v.FieldByIndexErr(f.index); err == nil { // or else it is behind a nil pointer
				f.shape.restoreFloats(inner)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			s.elem.restoreFloats(v.Index(i))
		}
	case reflect.Map:
		settable := reflect.New(v.Type().Elem()).Elem()
		for key, value := range v.Seq2() {
			settable.Set(value)
			s.elem.restoreFloats(settable)
			v.SetMapIndex(key, settable)
		}
	default:
	}
}

func withFloats(value any) any {
	switch value := value.(type) {
	case json.Number:
		if f, err := value.Float64(); err == nil && !isRounded(value.String()) {
			return f
		}
	case []any:
		for i, elem := range value {
			value[i] = withFloats(elem)
		}
	case map[string]any:
		for key, elem := range value {
			value[key] = withFloats(elem)
		}
	}
	return value
}
