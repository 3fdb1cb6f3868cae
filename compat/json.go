package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/jsonshape"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// JSON returns a codec on [encoding/json], for queues that only Go uses and for
// Java programs that offer JSON text through StringCodec. It does not escape
// HTML. Fields are written in the struct's order, so Java can remove an item by
// value only if it builds the very same text.
//
// A number in an any is a float64, or a [json.Number] if that would round it, as
// it does a long beyond 2⁵³. Decode ignores a property that the struct lacks. It
// fails if that one looks meant for a field that stays empty, as order_id does
// for orderId, or if an object has no other.
//
// For a struct whose java tags give formats to its times, use package jackson.
func JSON[T any]() Codec[T] {
	shape, err := jsonshape.Of(reflect.TypeFor[T]())
	if err != nil {
		err = fmt.Errorf("compat: JSON cannot carry %v: %w", reflect.TypeFor[T](), err)
	}
	return jsonCodec[T]{shape, err}
}

type jsonCodec[T any] struct {
	shape *jsonshape.Shape
	err   error
}

func (c jsonCodec[T]) Validate() error { return c.err }

func (c jsonCodec[T]) Encode(value T) ([]byte, error) {
	if c.err != nil {
		return nil, c.err
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(&value); err != nil {
		return nil, fmt.Errorf("compat: encode %v as JSON: %w", reflect.TypeFor[T](), err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

func (c jsonCodec[T]) Decode(payload []byte) (T, error) {
	var value, zero T
	if c.err != nil {
		return zero, c.err
	}
	if err := c.shape.Unmarshal(payload, &value); err != nil {
		err = fmt.Errorf("compat: decode %v from JSON: %w", reflect.TypeFor[T](), err)
		return zero, sniff.Hint(err, payload, sniff.JSON)
	}
	return value, nil
}

func (c jsonCodec[T]) CheckFormat(payload []byte) error {
	// It reads Jackson's objects, but Java cannot read one that has lost its class.
	if value, err := c.Decode(payload); err == nil && sniff.Detect(payload) == sniff.Jackson {
		if again, err := c.Encode(value); err == nil && sniff.Detect(again) != sniff.Jackson && !bytes.Contains(again, []byte(`"@class"`)) {
			return sniff.Blame("compat.JSON", sniff.Jackson)
		}
	}
	return checkFormat(c, "compat.JSON", payload, sniff.JSON)
}
