package link

import (
	"iter"
	"strconv"
)

// Reply is a value that Redis returned. An accessor of the wrong kind gives the
// zero value.
type Reply struct{ value any }

// IsNil reports whether Redis returned nil.
func (r Reply) IsNil() bool { return r.value == nil }

// Int64 returns an integer.
func (r Reply) Int64() int64 {
	n, _ := r.value.(int64)
	return n
}

// Int returns an integer.
func (r Reply) Int() int { return int(r.Int64()) }

// Bool reports whether the reply is an integer other than 0.
func (r Reply) Bool() bool { return r.Int64() != 0 }

// Text returns a string.
func (r Reply) Text() string {
	text, _ := r.value.(string)
	return text
}

// Bytes returns a copy of a string.
func (r Reply) Bytes() []byte { return []byte(r.Text()) }

// Score returns a sorted set's score, and false if the reply is none.
func (r Reply) Score() (float64, bool) {
	switch value := r.value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, true
	}
	score, err := strconv.ParseFloat(r.Text(), 64)
	return score, err == nil
}

// Len returns an array's length.
func (r Reply) Len() int {
	elements, _ := r.value.([]any)
	return len(elements)
}

// At returns an array's element.
func (r Reply) At(i int) Reply {
	if elements, _ := r.value.([]any); i < len(elements) {
		return Reply{elements[i]}
	}
	return Reply{}
}

// AsArray turns an integer into an array of one.
func (r Reply) AsArray() Reply {
	if _, ok := r.value.(int64); ok {
		return Reply{[]any{r.value}}
	}
	return r
}

// Rows reads a flat array as arrays of the given width.
func (r Reply) Rows(width int) iter.Seq[Reply] {
	elements, _ := r.value.([]any)
	return func(yield func(Reply) bool) {
		for i := 0; i+width <= len(elements); i += width {
			if !yield(Reply{elements[i : i+width]}) {
				return
			}
		}
	}
}

// Map converts each element of an array.
func Map[T any](r Reply, convert func(Reply) T) []T {
	converted := make([]T, r.Len())
	for i := range converted {
		converted[i] = convert(r.At(i))
	}
	return converted
}
