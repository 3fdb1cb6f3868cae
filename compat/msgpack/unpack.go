package msgpack

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// unpacker asks the library for one header or scalar at a time. Left to itself,
// the library would trust each length and recurse without limit.
type unpacker struct {
	*msgpack.Decoder
	payload string
	rest    *strings.Reader // unbuffered, so it tells how much remains
}

func unpack(payload []byte) (databind.Node, error) {
	text := string(payload) // one copy, which all the strings share
	rest := strings.NewReader(text)
	n, err := unpacker{msgpack.NewDecoder(rest), text, rest}.node(1)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return n, errors.New("the payload ends too soon")
	case err == nil && rest.Len() > 0:
		return n, fmt.Errorf("%d bytes follow the value", rest.Len())
	}
	return n, err
}

func (u unpacker) node(depth int) (databind.Node, error) {
	switch code, err := u.PeekCode(); {
	case err != nil:
		return databind.Node{}, err
	case code == msgpcode.Nil:
		return databind.Node{}, u.DecodeNil()
	case code == msgpcode.False || code == msgpcode.True:
		b, err := u.DecodeBool()
		return databind.BoolNode(b), err
	case code == msgpcode.Float:
		f, err := u.DecodeFloat64()
		return databind.FloatNode(databind.Float, f), err
	case code == msgpcode.Double:
		f, err := u.DecodeFloat64()
		return databind.FloatNode(databind.Double, f), err
	case code == msgpcode.Uint64:
		n, err := u.DecodeUint64()
		return databind.Node{Kind: databind.Number, Text: strconv.FormatUint(n, 10)}, err
	case msgpcode.IsFixedNum(code) || code >= msgpcode.Uint8 && code <= msgpcode.Int64:
		n, err := u.DecodeInt64()
		return databind.Node{Kind: databind.Int, Int: n}, err
	case msgpcode.IsString(code):
		return u.text(databind.String)
	case msgpcode.IsBin(code):
		return u.text(databind.Binary)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return u.items(databind.Array, u.DecodeArrayLen, depth)
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return u.items(databind.Object, u.DecodeMapLen, depth)
	default:
		return databind.Node{}, fmt.Errorf("found the code %#02x, which Jackson does not write", code)
	}
}

func (u unpacker) length(read func() (int, error)) (int, error) {
	n, err := read()
	if err == nil && (n < 0 || n > u.rest.Len()) {
		err = fmt.Errorf("a length of %d is beyond the %d bytes that remain", uint32(n), u.rest.Len())
	}
	return n, err
}

func (u unpacker) text(kind databind.Kind) (databind.Node, error) {
	n, err := u.length(u.DecodeBytesLen)
	if err != nil {
		return databind.Node{}, err
	}
	text := u.payload[len(u.payload)-u.rest.Len():][:n]
	if kind == databind.String && !utf8.ValidString(text) {
		return databind.Node{}, errors.New("a string is not valid UTF-8")
	}
	_, err = u.rest.Seek(int64(n), io.SeekCurrent)
	return databind.Node{Kind: kind, Text: text}, err
}

func (u unpacker) items(kind databind.Kind, readLength func() (int, error), depth int) (databind.Node, error) {
	if depth > databind.MaxNodeDepth {
		return databind.Node{}, schema.ErrTooDeep
	}
	count, err := u.length(readLength)
	if err != nil {
		return databind.Node{}, err
	}
	if kind == databind.Object {
		count *= 2
	}
	// Each level could claim all that remains, so grow as the items appear.
	n := databind.Node{Kind: kind, Items: make([]databind.Node, 0, min(count, 32))}
	for i := range count {
		item, err := u.node(depth + 1)
		if err != nil {
			return databind.Node{}, err
		}
		if kind == databind.Object && i%2 == 0 && item.Kind != databind.String {
			return databind.Node{}, errors.New("a map has a key that is not a string")
		}
		n.Items = append(n.Items, item)
	}
	return n, nil
}
