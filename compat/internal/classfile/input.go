package classfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

const (
	// MaxDepth is how deep type arguments, arrays and annotations may nest.
	MaxDepth = 64

	// maxSize limits Class.Size. Members share the pool's strings, so a small
	// file can describe a very large class.
	maxSize = 32 << 20
	// nodeSize is charged for each member, type and annotation value.
	nodeSize = 128
)

var (
	errTruncated = errors.New("the class file is cut short")
	errTooLarge  = fmt.Errorf("the class's names and types expand to over %d MiB", maxSize>>20)
)

// The tags of the constant pool.
const (
	tagUTF8        = 1
	tagInteger     = 3
	tagFloat       = 4
	tagLong        = 5
	tagDouble      = 6
	tagClass       = 7
	tagString      = 8
	tagField       = 9
	tagMethod      = 10
	tagNameAndType = 12
)

// entrySizes has the size of each kind of pool entry but tagUTF8.
var entrySizes = [256]uint8{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

type poolEntry struct {
	tag  byte
	data []byte
}

// input reads a class file's numbers and pool. After the first error it returns zeros.
type input struct {
	buf  []byte
	pool []poolEntry
	size int
	err  error

	bootstraps [][]uint16
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *input) charge(size int) {
	if in.size += size; in.size > maxSize {
		in.fail(errTooLarge)
	}
}

func (in *input) bytes(n uint32) []byte {
	if int64(n) > int64(len(in.buf)) {
		in.fail(errTruncated)
	}
	if in.err != nil {
		return nil
	}
	b := in.buf[:n]
	in.buf = in.buf[n:]
	return b
}

func (in *input) uint(size uint32) (n uint32) {
	for _, b := range in.bytes(size) {
		n = n<<8 | uint32(b)
	}
	return n
}

func (in *input) u1() byte   { return byte(in.uint(1)) }
func (in *input) u2() uint16 { return uint16(in.uint(2)) }
func (in *input) u4() uint32 { return in.uint(4) }

// table reads a count, and calls read that many times.
func (in *input) table(read func()) {
	for n := in.u2(); n > 0 && in.err == nil; n-- {
		read()
	}
}

// within calls read with data as the input.
func (in *input) within(data []byte, read func()) {
	rest := in.buf
	in.buf = data
	read()
	in.buf = rest
}

func (in *input) readPool() {
	count := int(in.u2())
	if count > len(in.buf) {
		in.fail(errTruncated)
	}
	in.pool = append(in.pool[:0], poolEntry{}) // indexes start at 1
	for len(in.pool) < count && in.err == nil {
		tag := in.u1()
		size := uint32(entrySizes[tag])
		if tag == tagUTF8 {
			size = uint32(in.u2())
		} else if size == 0 {
			in.fail(fmt.Errorf("constant %d has the unknown tag %d", len(in.pool), tag))
		}
		in.pool = append(in.pool, poolEntry{tag, in.bytes(size)})
		if tag == tagLong || tag == tagDouble {
			in.pool = append(in.pool, poolEntry{})
		}
	}
}

func (in *input) tag(index uint16) byte {
	if int(index) >= len(in.pool) {
		return 0
	}
	return in.pool[index].tag
}

func (in *input) entry(index uint16, tag byte) []byte {
	if in.tag(index) != tag {
		in.fail(fmt.Errorf("constant %d is missing, or its tag is not %d", index, tag))
	}
	if in.err != nil {
		return make([]byte, entrySizes[tag])
	}
	return in.pool[index].data
}

// link returns the nth index in an entry that refers to others.
func (in *input) link(index uint16, tag byte, n int) uint16 {
	return binary.BigEndian.Uint16(in.entry(index, tag)[2*n:])
}

func (in *input) text(index uint16) string {
	data := in.entry(index, tagUTF8)
	in.charge(len(data))
	text, err := javatext.DecodeChars(string(data))
	if err != nil {
		in.fail(fmt.Errorf("constant %d is not text", index))
	}
	return text
}

func (in *input) className(index uint16) string {
	return strings.ReplaceAll(in.text(in.link(index, tagClass, 0)), "/", ".")
}

// reference returns the class, name and descriptor of a field or a method.
func (in *input) reference(index uint16, tag byte) (class, name, descriptor string) {
	member := in.link(index, tag, 1)
	return in.className(in.link(index, tag, 0)), in.text(in.link(member, tagNameAndType, 0)), in.text(in.link(member, tagNameAndType, 1))
}

// constant returns a number as an int64 or a float64, a string, or else nil.
func (in *input) constant(index uint16) any {
	switch tag := in.tag(index); tag {
	case tagInteger:
		return int64(int32(binary.BigEndian.Uint32(in.entry(index, tag))))
	case tagLong:
		return int64(binary.BigEndian.Uint64(in.entry(index, tag)))
	case tagFloat:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(in.entry(index, tag))))
	case tagDouble:
		return math.Float64frombits(binary.BigEndian.Uint64(in.entry(index, tag)))
	case tagString:
		return in.text(in.link(index, tag, 0))
	default:
		return nil
	}
}
