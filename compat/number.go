package compat

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// Long returns the counterpart of Redisson's LongCodec: the number in decimal.
func Long() Codec[int64] { return integerCodec[int64]{bits: 64} }

// Integer returns the counterpart of Redisson's IntegerCodec: the number in
// decimal.
func Integer() Codec[int32] { return integerCodec[int32]{bits: 32} }

type integerCodec[T int32 | int64] struct{ bits int }

func (integerCodec[T]) Encode(value T) ([]byte, error) {
	return strconv.AppendInt(nil, int64(value), 10), nil
}

func (c integerCodec[T]) Decode(payload []byte) (T, error) {
	n, err := strconv.ParseInt(string(payload), 10, c.bits)
	if err != nil {
		return 0, numberError[T](payload, err)
	}
	return T(n), nil
}

func (c integerCodec[T]) CheckFormat(payload []byte) error {
	name := "compat.Long"
	if c.bits == 32 {
		name = "compat.Integer"
	}
	return checkFormat(c, name, payload, sniff.Text)
}

// Double returns the counterpart of Redisson's DoubleCodec: the number as Java
// prints it, such as 0.5, 1.0E7 or NaN.
func Double() Codec[float64] { return doubleCodec{} }

type doubleCodec struct{}

func (doubleCodec) Encode(value float64) ([]byte, error) {
	return javatext.AppendFloat(nil, value, 64), nil
}

func (doubleCodec) Decode(payload []byte) (float64, error) {
	f, err := strconv.ParseFloat(string(payload), 64)
	if err != nil {
		return 0, numberError[float64](payload, err)
	}
	return f, nil
}

func (c doubleCodec) CheckFormat(payload []byte) error {
	return checkFormat(c, "compat.Double", payload, sniff.Text)
}

// numberError drops strconv's own message, which quotes the whole payload.
func numberError[T int32 | int64 | float64](payload []byte, err error) error {
	err = fmt.Errorf("compat: decode %T: %.40q: %w", T(0), payload, errors.Unwrap(err))
	if errors.Is(err, strconv.ErrRange) {
		return err
	}
	return sniff.Hint(err, payload)
}
