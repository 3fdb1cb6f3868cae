package msgpack

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/rdelay/rdelay/compat/internal/databind"
)

var errTruncated = errors.New("the payload ends too soon")

func copyPayload(payload []byte) (string, error) { return string(payload), nil }

// lex is a databind.Lexer. The library's decoder cannot be one: it reads a stream
// only forward, trusts each length, and recurses without limit.
func lex(text string, build bool) (token databind.Node, rest string, err error) {
	if text == "" {
		return token, "", errTruncated
	}
	code, rest := text[0], text[1:]
	kind, size, n := header(code)
	if size > len(rest) {
		return token, "", errTruncated
	}
	for i := range size {
		n = n<<8 | uint64(rest[i])
	}
	switch rest = rest[size:]; kind {
	case databind.Null, databind.Bool:
		return databind.Node{Kind: kind, Int: int64(n)}, rest, nil
	case databind.Int:
		return integer(code, n, size, build), rest, nil
	case databind.Float:
		return databind.FloatNode(kind, float64(math.Float32frombits(uint32(n)))), rest, nil
	case databind.Double:
		return databind.FloatNode(kind, math.Float64frombits(n)), rest, nil
	case databind.End:
		return token, "", fmt.Errorf("found the code %#02x, which Jackson does not write", code)
	default:
	}
	switch {
	case n > uint64(len(rest)):
		return token, "", fmt.Errorf("a length of %d is beyond the %d bytes that remain", n, len(rest))
	case kind == databind.Array:
		return databind.Node{Kind: kind, Int: int64(n), Text: rest}, rest, nil
	case kind == databind.Object:
		return databind.Node{Kind: kind, Int: 2 * int64(n), Text: rest}, rest, nil
	case kind == databind.String && !build && !utf8.ValidString(rest[:n]): // each token is first read without building
		return token, "", errors.New("a string is not valid UTF-8")
	default:
		return databind.Node{Kind: kind, Text: rest[:n]}, rest[n:], nil
	}
}

// header says what a code starts. Its value or length is in the size bytes that
// follow, or else is n. The kind is End for a code that has none.
func header(code byte) (kind databind.Kind, size int, n uint64) {
	switch {
	case msgpcode.IsFixedString(code):
		return databind.String, 0, uint64(code & msgpcode.FixedStrMask)
	case msgpcode.IsFixedNum(code):
		return databind.Int, 0, uint64(int8(code))
	case msgpcode.IsFixedArray(code):
		return databind.Array, 0, uint64(code & msgpcode.FixedArrayMask)
	case msgpcode.IsFixedMap(code):
		return databind.Object, 0, uint64(code & msgpcode.FixedMapMask)
	case code >= msgpcode.Uint8 && code <= msgpcode.Int64:
		return databind.Int, 1 << ((code - msgpcode.Uint8) % 4), 0
	case code == msgpcode.Nil:
		return databind.Null, 0, 0
	case code == msgpcode.False || code == msgpcode.True:
		return databind.Bool, 0, uint64(code - msgpcode.False)
	case code == msgpcode.Float:
		return databind.Float, 4, 0
	case code == msgpcode.Double:
		return databind.Double, 8, 0
	case msgpcode.IsString(code):
		return databind.String, 1 << (code - msgpcode.Str8), 0
	case msgpcode.IsBin(code):
		return databind.Binary, 1 << (code - msgpcode.Bin8), 0
	case code == msgpcode.Array16 || code == msgpcode.Array32:
		return databind.Array, 2 << (code - msgpcode.Array16), 0
	case code == msgpcode.Map16 || code == msgpcode.Map32:
		return databind.Object, 2 << (code - msgpcode.Map16), 0
	default:
		return databind.End, 0, 0
	}
}

func integer(code byte, bits uint64, size int, build bool) databind.Node {
	if code == msgpcode.Uint64 && bits > math.MaxInt64 && build {
		return databind.Node{Kind: databind.Number, Text: strconv.FormatUint(bits, 10)}
	}
	n := int64(bits)
	if code >= msgpcode.Int8 && code <= msgpcode.Int64 {
		unused := 64 - 8*size
		n = n << unused >> unused
	}
	return databind.Node{Kind: databind.Int, Int: n}
}
