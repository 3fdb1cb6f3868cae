package objstream

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// input reads big-endian bytes. It keeps its first error, after which reads give
// zeros, so a loop must check err but a sequence of reads need not.
type input struct {
	data string // so that names can be parts of it
	pos  int
	err  error
}

var errBadChars = errors.New("a string is cut short or holds a malformed character")

func (in *input) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *input) failf(format string, args ...any) {
	if in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

func (in *input) take(n int) string {
	if in.err != nil || n > len(in.data)-in.pos {
		in.fail(errTruncated)
		return ""
	}
	in.pos += n
	return in.data[in.pos-n : in.pos]
}

func (in *input) uint(size int) (n uint64) {
	taken := in.take(size)
	for i := range len(taken) {
		n = n<<8 | uint64(taken[i])
	}
	return n
}

func (in *input) byte() byte {
	if in.err != nil || in.pos >= len(in.data) {
		in.fail(errTruncated)
		return 0
	}
	in.pos++
	return in.data[in.pos-1]
}

// length refuses a count of things that the rest of the payload cannot hold,
// given how many of them fit in a byte.
func (in *input) length(n uint64, perByte int) int {
	if rest := len(in.data) - in.pos; n > uint64(rest)*uint64(perByte) {
		in.failf("a length of %d is beyond the %d bytes that remain", n, rest)
		return 0
	}
	return int(n)
}

// takeChars takes the bytes of n UTF-16 units.
func (in *input) takeChars(n int) string {
	end := in.pos
	for ; n > 0 && end < len(in.data); n-- {
		switch lead := in.data[end]; {
		case lead < 0x80:
			end++
		case lead < 0xe0:
			end += 2
		default:
			end += 3
		}
	}
	if n > 0 || end > len(in.data) {
		in.fail(errBadChars)
	}
	return in.take(end - in.pos)
}

// decodeText turns Java's modified UTF-8 into a string of its own. Half a
// surrogate pair becomes U+FFFD.
func decodeText(raw string) (string, error) {
	var text strings.Builder
	text.Grow(len(raw))
	for {
		ascii := 0
		for ascii < len(raw) && raw[ascii] < utf8.RuneSelf {
			ascii++
		}
		text.WriteString(raw[:ascii])
		if raw = raw[ascii:]; raw == "" {
			return text.String(), nil
		}
		r, size := decodeUnit(raw)
		if size == 0 {
			return "", errBadChars
		}
		if utf16.IsSurrogate(r) {
			low, lowSize := decodeUnit(raw[size:])
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				size += lowSize
			}
		}
		text.WriteRune(r)
		raw = raw[size:]
	}
}

// decodeUnit returns the first UTF-16 unit, with a size of 0 if it is malformed.
func decodeUnit(raw string) (rune, int) {
	switch r, size := utf8.DecodeRuneInString(raw); {
	case len(raw) >= 3 && raw[0] == 0xed && raw[1]&0xe0 == 0xa0 && raw[2]&0xc0 == 0x80:
		return 0xd000 | rune(raw[1]&0x3f)<<6 | rune(raw[2]&0x3f), 3
	case strings.HasPrefix(raw, "\xc0\x80"):
		return 0, 2
	case r == utf8.RuneError && size < 3, r > 0xffff:
		return 0, 0
	default:
		return r, size
	}
}
