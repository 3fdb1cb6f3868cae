package marshalling

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// A payload is the version, a tag and a big-endian value. Strings and arrays
// have four tags in a row, for a length in 0, 1, 2 and 4 bytes.
const (
	version    = 4
	tagNull    = 0x01
	tagString  = 0x3d
	tagArray   = 0x41
	tagInteger = 0x4b
	tagLong    = 0x4c
	classByte  = 0x21 // an array's component, after its length
)

var (
	lengthSizes  = [...]int{0, 1, 2, 4}
	errTruncated = errors.New("the payload ends too soon")
)

func encode(s *schema.Schema, v reflect.Value) ([]byte, error) {
	t, v, err := s.Resolve(s.Root, v)
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return []byte{version, tagNull}, nil
	case t.Kind == schema.Int:
		return binary.BigEndian.AppendUint32([]byte{version, tagInteger}, uint32(v.Int())), nil
	case t.Kind == schema.Long:
		return binary.BigEndian.AppendUint64([]byte{version, tagLong}, uint64(v.Int())), nil
	case v.Len() > math.MaxInt32:
		return nil, fmt.Errorf("%d bytes are more than Java can hold", v.Len())
	}
	payload := append(make([]byte, 0, v.Len()+7), version)
	if t.Kind == schema.Bytes {
		payload = append(appendLength(payload, tagArray, v.Len()), classByte)
		return append(payload, v.Bytes()...), nil
	}
	if !utf8.ValidString(v.String()) {
		return nil, javatext.ErrNotUTF8
	}
	payload = appendLength(payload, tagString, javatext.Len(v.String()))
	return javatext.AppendChars(payload, v.String(), javatext.TwoByteNUL), nil
}

// appendLength lets 256 and 65,536 wrap to zero, as River does.
func appendLength(dst []byte, tag byte, n int) []byte {
	switch {
	case n == 0:
		return append(dst, tag)
	case n <= 1<<8:
		return append(dst, tag+1, byte(n))
	case n <= 1<<16:
		return binary.BigEndian.AppendUint16(append(dst, tag+2), uint16(n))
	default:
		return binary.BigEndian.AppendUint32(append(dst, tag+3), uint32(n))
	}
}

func decode(s *schema.Schema, payload []byte, v reflect.Value) error {
	if len(payload) > 0 && payload[0] != version {
		return fmt.Errorf("the payload starts with %#02x, not with River's version %d", payload[0], version)
	}
	if len(payload) < 2 {
		return errTruncated
	}
	kind, value, rest, err := readValue(payload[1], payload[2:])
	switch {
	case err != nil:
		return err
	case len(rest) > 0:
		return fmt.Errorf("%d bytes follow the value", len(rest))
	case value == nil:
		return nil
	}
	bound, err := s.Bind(s.Root, kind.Class())
	if err != nil {
		return err
	}
	return schema.Fill(s.Root, bound, v, func(v reflect.Value) error {
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
		return nil
	})
}

func readValue(tag byte, src []byte) (kind schema.Kind, value any, rest []byte, err error) {
	switch {
	case tag == tagNull:
		return 0, nil, src, nil
	case tag == tagInteger:
		n, rest, err := readUint(src, 4)
		return schema.Int, int32(n), rest, err
	case tag == tagLong:
		n, rest, err := readUint(src, 8)
		return schema.Long, int64(n), rest, err
	case tag >= tagString && tag < tagArray:
		text, rest, err := readString(src, lengthSizes[tag-tagString])
		return schema.String, text, rest, err
	case tag >= tagArray && tag < tagArray+4:
		data, rest, err := readBytes(src, lengthSizes[tag-tagArray])
		return schema.Bytes, data, rest, err
	}
	return 0, nil, nil, fmt.Errorf("the payload holds an object (tag %#02x): %w", tag, errUnsupported)
}

func readUint(src []byte, size int) (n uint64, rest []byte, err error) {
	if len(src) < size {
		return 0, nil, errTruncated
	}
	for _, b := range src[:size] {
		n = n<<8 | uint64(b)
	}
	return n, src[size:], nil
}

func readLength(src []byte, size int) (int, []byte, error) {
	n, rest, err := readUint(src, size)
	if err != nil {
		return 0, nil, err
	}
	if n == 0 && size > 0 {
		n = 1 << (8 * size)
	}
	if n > uint64(len(rest)) {
		return 0, nil, fmt.Errorf("a length of %d is beyond the %d bytes that remain", n, len(rest))
	}
	return int(n), rest, nil
}

func readString(src []byte, size int) (string, []byte, error) {
	n, src, err := readLength(src, size)
	if err != nil {
		return "", nil, err
	}
	return javatext.ReadChars(src, n, javatext.TwoByteNUL)
}

func readBytes(src []byte, size int) (data, rest []byte, err error) {
	n, src, err := readLength(src, size)
	switch {
	case err != nil:
		return nil, nil, err
	case len(src) > 0 && src[0] != classByte:
		return nil, nil, fmt.Errorf("the payload holds an array of something other than bytes: %w", errUnsupported)
	case len(src) <= n:
		return nil, nil, errTruncated
	}
	return bytes.Clone(src[1 : 1+n]), src[1+n:], nil
}
