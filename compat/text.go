package compat

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// String returns the counterpart of Redisson's StringCodec: the string's UTF-8
// bytes and nothing else.
//
// It refuses, in both directions, what is not UTF-8 and what is a string of
// MarshallingCodec. That catches a queue opened with the wrong codec; [Bytes]
// takes anything.
func String() Codec[string] { return stringCodec{} }

type stringCodec struct{}

func (stringCodec) Encode(value string) ([]byte, error) {
	payload := []byte(value)
	if err := checkText(payload); err != nil {
		return nil, fmt.Errorf("compat: encode string: %w", err)
	}
	return payload, nil
}

func (stringCodec) Decode(payload []byte) (string, error) {
	if err := checkText(payload); err != nil {
		return "", sniff.Hint(fmt.Errorf("compat: decode string: %w", err), payload)
	}
	return string(payload), nil
}

func (c stringCodec) CheckFormat(payload []byte) error {
	return checkFormat(c, "compat.String", payload, sniff.Text)
}

func checkText(payload []byte) error {
	switch {
	case !utf8.Valid(payload):
		return errors.New("not valid UTF-8; compat.Bytes carries binary data")
	case sniff.IsMarshalledString(payload):
		return errors.New("starts with a binary header; compat.Bytes carries binary data")
	}
	return nil
}

// Bytes returns the counterpart of Redisson's ByteArrayCodec. It passes
// payloads through unchanged, so it can read a queue of any codec.
func Bytes() Codec[[]byte] { return bytesCodec{} }

type bytesCodec struct{}

func (bytesCodec) Encode(value []byte) ([]byte, error)   { return value, nil }
func (bytesCodec) Decode(payload []byte) ([]byte, error) { return payload, nil }
