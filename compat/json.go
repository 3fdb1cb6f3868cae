package compat

import (
	"bytes"
	"encoding/json"
	"errors"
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

// InString returns a codec for values that travel as text inside a string of
// another codec. A Java program that offers JSON to a queue with Redisson's
// default codec is matched by
//
//	compat.InString(kryo.New[string](), compat.JSON[Order]())
func InString[T any](outer Codec[string], inner Codec[T]) Codec[T] {
	return inStringCodec[T]{outer, inner}
}

type inStringCodec[T any] struct {
	outer Codec[string]
	inner Codec[T]
}

var errNilCodec = errors.New("compat: InString was given a nil codec")

func (c inStringCodec[T]) Validate() error {
	for _, codec := range []any{c.outer, c.inner} {
		switch codec := codec.(type) {
		case nil:
			return errNilCodec
		case interface{ Validate() error }:
			if err := codec.Validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c inStringCodec[T]) Encode(value T) ([]byte, error) {
	if c.outer == nil || c.inner == nil {
		return nil, errNilCodec
	}
	text, err := c.inner.Encode(value)
	if err != nil {
		return nil, err
	}
	return c.outer.Encode(string(text))
}

func (c inStringCodec[T]) Decode(payload []byte) (T, error) {
	var zero T
	if c.outer == nil || c.inner == nil {
		return zero, errNilCodec
	}
	text, err := c.outer.Decode(payload)
	if err != nil {
		return zero, err
	}
	value, err := c.inner.Decode([]byte(text))
	if err != nil {
		return zero, fmt.Errorf("inside the string: %w", err)
	}
	return value, nil
}
