package compat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rdelay/rdelay/internal/format"
)

// InString returns a codec for values that travel as text inside a string of
// another codec. A Java program that offers JSON to a queue with Redisson's
// default codec is matched by
//
//	compat.InString(kryo.New[string](), compat.JSON[Order]())
//
// Java's null decodes to the zero value.
func InString[T any](outer Codec[string], inner Codec[T]) Codec[T] {
	codec := inStringCodec[T]{outer, inner}
	if outer, ok := outer.(canonicalizer); ok {
		return canonicalInString[T]{codec, outer}
	}
	return codec
}

type canonicalizer interface {
	Canonical(payload []byte) ([]byte, error)
}

// canonicalInString is a type of its own because that method makes searches slower.
type canonicalInString[T any] struct {
	inStringCodec[T]
	canonicalizer
}

type inStringCodec[T any] struct {
	outer Codec[string]
	inner Codec[T]
}

var errNilCodec = errors.New("compat: InString was given a nil codec")

func (c inStringCodec[T]) Validate() error {
	if c.outer == nil || c.inner == nil {
		return errNilCodec
	}
	return cmp.Or(format.Validate(c.outer), format.Validate(c.inner))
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
	if err != nil || text == "" && c.isNull(payload) {
		return zero, err
	}
	value, err := c.inner.Decode([]byte(text))
	if err != nil {
		return zero, fmt.Errorf("inside the string: %w", err)
	}
	return value, nil
}

func (c inStringCodec[T]) isNull(payload []byte) bool {
	if outer, ok := c.outer.(canonicalizer); ok {
		payload, _ = outer.Canonical(payload) // it has just been decoded
	}
	return IsNull(payload)
}
