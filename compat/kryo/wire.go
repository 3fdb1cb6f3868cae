package kryo

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

const (
	null       = 0x00
	notNull    = 0x01
	nullString = 0x80

	// A string of 2 to maxShortASCII such characters has no length: the top
	// bit marks its last byte.
	maxShortASCII = 32

	// A list of nulls, or of objects with no fields, takes no room for its
	// elements. This many are allowed beyond one for each byte of the payload.
	maxSizelessElements = 1000
)

var (
	errTruncated = errors.New("the payload ends too soon")
	errNull      = errors.New("found null where the payload promised a value")
	errSizeless  = fmt.Errorf("the collections have more elements than the payload has bytes, by over %d", maxSizelessElements)
)

// output appends Kryo's primitives.
type output struct{ buf []byte }

func (o *output) byte(b byte) { o.buf = append(o.buf, b) }

func (o *output) bool(b bool) {
	if b {
		o.byte(1)
	} else {
		o.byte(0)
	}
}

func (o *output) varint(n uint64) { o.buf = javatext.AppendVarint(o.buf, n) }
func (o *output) zigzag(n int64)  { o.buf = javatext.AppendZigzag(o.buf, n) }

// flagged is a varint whose first byte gives its top bit to a flag.
func (o *output) flagged(flag bool, n int) {
	first := byte(n & 0x3f)
	if flag {
		first |= 0x80
	}
	if n < 0x40 {
		o.byte(first)
		return
	}
	o.byte(first | 0x40)
	o.varint(uint64(n >> 6))
}

// string writes ASCII of up to maxShort characters in the short form.
func (o *output) string(s string, maxShort int) error {
	switch ascii := javatext.IsASCII(s); {
	case ascii && len(s) > 1 && len(s) <= maxShort:
		o.buf = append(o.buf, s...)
		o.buf[len(o.buf)-1] |= 0x80
	case ascii:
		o.flagged(true, len(s)+1)
		o.buf = append(o.buf, s...)
	case utf8.ValidString(s):
		o.flagged(true, javatext.Len(s)+1)
		o.buf = javatext.AppendChars(o.buf, s, javatext.OneByteNUL)
	default:
		return javatext.ErrNotUTF8
	}
	return nil
}

// input reads Kryo's primitives, and refuses any spelling that Kryo does not
// write: with no field names, that is often the only sign of a wrong struct.
// After the first error it returns zeros.
type input struct {
	buf []byte
	err error
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.err, in.buf = err, nil
	}
}

func (in *input) byte() byte {
	if len(in.buf) == 0 {
		in.fail(errTruncated)
		return 0
	}
	b := in.buf[0]
	in.buf = in.buf[1:]
	return b
}

// skip consumes b if it is next.
func (in *input) skip(b byte) bool {
	if len(in.buf) == 0 || in.buf[0] != b {
		return false
	}
	in.buf = in.buf[1:]
	return true
}

func (in *input) bytes(n int) []byte {
	if n > len(in.buf) {
		in.fail(fmt.Errorf("a length of %d is beyond the %d bytes that remain", n, len(in.buf)))
		return nil
	}
	b := in.buf[:n]
	in.buf = in.buf[n:]
	return b
}

// fixed reads a little-endian integer of the given size.
func (in *input) fixed(size int) uint64 {
	if size > len(in.buf) {
		in.fail(errTruncated)
	}
	var b [8]byte
	copy(b[:], in.bytes(size))
	return binary.LittleEndian.Uint64(b[:])
}

func (in *input) bool(what string) bool {
	b := in.byte()
	if b > 1 {
		in.fail(fmt.Errorf("found the byte %#02x where %s should be 0 or 1", b, what))
	}
	return b == 1
}

var errPadded = errors.New("a number ends in a needless zero byte, so this is not a number")

func (in *input) varint() uint64 {
	var n uint64
	for shift := 0; ; shift += 7 {
		b := in.byte()
		if b >= 0x80 && shift < 56 {
			n |= uint64(b&0x7f) << shift
			continue
		}
		if b == 0 && shift > 0 {
			in.fail(errPadded)
		}
		return n | uint64(b)<<shift
	}
}

func (in *input) zigzag() int64 {
	n := in.varint()
	return int64(n>>1) ^ -int64(n&1)
}

// count checks that a length, an id or an ordinal fits Java's int.
func (in *input) count(n uint64) int {
	if n > math.MaxInt32 {
		in.fail(fmt.Errorf("%d is too large for a length or an ordinal", n))
		return 0
	}
	return int(n)
}

// lessOne undoes the shift by which a length or an ordinal makes room for null.
func (in *input) lessOne(n uint64) int {
	if n == 0 {
		in.fail(errNull)
		return 0
	}
	return in.count(n - 1)
}

func (in *input) length() int { return in.lessOne(in.varint()) }

func (in *input) flaggedLength() (flag bool, n int) {
	first := in.byte()
	value := uint64(first & 0x3f)
	if first&0x40 != 0 {
		high := in.count(in.varint())
		if high == 0 {
			in.fail(errPadded)
		}
		value |= uint64(high) << 6
	}
	return first&0x80 != 0, in.lessOne(value)
}

var errNotString = errors.New("these bytes are not a string as Kryo writes one")

func (in *input) string(maxShort int) string {
	if len(in.buf) > 0 && in.buf[0] < 0x80 {
		return in.shortString(maxShort)
	}
	_, n := in.flaggedLength()
	if n > len(in.buf) {
		in.bytes(n) // fails, naming the length
		return ""
	}
	s, rest, err := javatext.ReadChars(in.buf, n, javatext.OneByteNUL)
	if err == nil && len(s) == n && n > 1 && n <= maxShort {
		err = errNotString
	}
	if err != nil {
		in.fail(err)
		return ""
	}
	in.buf = rest
	return s
}

func (in *input) shortString(maxShort int) string {
	for i, b := range in.buf {
		if i == maxShort {
			in.fail(errNotString)
			return ""
		}
		if b >= 0x80 {
			var scratch [128]byte
			text := append(scratch[:0], in.bytes(i+1)...)
			text[i] &^= 0x80
			return string(text)
		}
	}
	in.fail(errTruncated)
	return ""
}
