package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// JSON returns a codec on [encoding/json], for queues that only Go uses and for
// Java programs that offer JSON text through StringCodec. It does not escape
// HTML. Fields are written in the struct's order, so Java can remove an item by
// value only if it builds the very same text.
func JSON[T any]() Codec[T] { return jsonCodec[T]{} }

type jsonCodec[T any] struct{}

func (jsonCodec[T]) Encode(value T) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(&value); err != nil {
		return nil, fmt.Errorf("compat: encode %v as JSON: %w", reflect.TypeFor[T](), err)
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

func (jsonCodec[T]) Decode(payload []byte) (T, error) {
	var value, zero T
	err := sniff.RefuseKryo(payload)
	if err == nil {
		err = json.Unmarshal(payload, &value)
	}
	if err != nil {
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
