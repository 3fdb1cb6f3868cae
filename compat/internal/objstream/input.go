package objstream

import (
	"fmt"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

// input reads big-endian bytes. It keeps its first error, after which reads give
// zeros, so a loop must check err but a sequence of reads need not.
type input struct {
	data string // so that names can be parts of it
	pos  int
	err  error
}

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
		in.fail(javatext.ErrBadChars)
	}
	return in.take(end - in.pos)
}
