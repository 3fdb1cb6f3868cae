// Package sniff guesses which codec wrote a payload, so that a decoder given
// another's bytes can say whose they are.
package sniff

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Format is a family of payloads.
type Format int

// The formats, which compat exports with their descriptions.
const (
	Unknown Format = iota
	Text
	JSON
	Jackson
	Kryo
	MsgPack
	Marshalling
	Serialization
	LZ4
	Snappy
	Zstd
	LZ4Frame
)

var jacksonStart = regexp.MustCompile(`^(\{"@class":"|\["(\[L)?([\w$]+\.)+[A-Z][\w$]*;?",)`)

// Detect guesses the format. The binary formats with the firmest marks go first.
func Detect(p []byte) Format {
	switch {
	case len(p) == 0:
		return Text
	case bytes.HasPrefix(p, []byte{0xac, 0xed, 0x00, 0x05}):
		return Serialization
	case isZstd(p):
		return Zstd
	case isLZ4Frame(p):
		return LZ4Frame
	case isLZ4(p):
		return LZ4
	case isSnappy(p):
		return Snappy
	case IsMarshalledString(p) || isMarshalling(p):
		return Marshalling
	case isKryo(p):
		return Kryo
	case jacksonStart.Match(p):
		return Jackson
	case isJSON(p):
		return JSON
	case utf8.Valid(p) && !bytes.ContainsFunc(p, isBinary):
		return Text
	case isMsgPack(p):
		return MsgPack
	}
	return Unknown
}

// IsNull reports whether p is Java's null in Kryo, Marshalling, Java serialization,
// MessagePack or JSON.
func IsNull(p []byte) bool {
	switch string(p) {
	case "\x00", "\x04\x01", "\xac\xed\x00\x05\x70", "\xc0", "null":
		return true
	}
	return false
}

// IsString reports whether a payload of one of the binary formats is a lone string.
func IsString(format Format, p []byte) bool {
	switch format {
	case Kryo:
		return p[0] == 3
	case Marshalling:
		return IsMarshalledString(p)
	case Serialization:
		return len(p) > 4 && (p[4] == 0x74 || p[4] == 0x7c) // TC_STRING, TC_LONGSTRING
	case MsgPack:
		return p[0]&0xe0 == 0xa0 || p[0] >= 0xd9 && p[0] <= 0xdb
	default:
		return false
	}
}

func isBinary(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

func isJSON(p []byte) bool {
	p = bytes.TrimLeft(p, " \t\r\n")
	return bytes.IndexAny(p, `{["`) == 0 && json.Valid(p)
}

// IsMarshalledString reports whether p is River's version, a string's tag and a
// length that suits the rest. Such a payload is often valid UTF-8 as well.
func IsMarshalledString(p []byte) bool {
	if len(p) < 2 || p[0] != 4 {
		return false
	}
	var chars, header int
	switch {
	case p[1] == 0x3d:
		header = 2
	case p[1] == 0x3e && len(p) > 3:
		chars, header = int(p[2]-1)+1, 3
	case p[1] == 0x3f && len(p) > 4:
		chars, header = int(binary.BigEndian.Uint16(p[2:])-1)+1, 4
	case p[1] == 0x40 && len(p) > 6:
		chars, header = int(min(binary.BigEndian.Uint32(p[2:]), 1<<29)), 6
	default:
		return false
	}
	return len(p)-header >= chars && len(p)-header <= 3*chars
}

// isMarshalling looks for River's version and one of its tags. Five bytes that
// start alike are left to Kryo, whose Float they may be.
func isMarshalling(p []byte) bool {
	return len(p) > 1 && len(p) != 5 && p[0] == 4 && p[1] >= 1 && p[1] <= 0x82 ||
		len(p) == 5 && bytes.HasPrefix(p, []byte{4, 0x42, 1, 0x21})
}

// isKryo looks for a first class name, or for a built-in class id followed by a
// value of its size.
func isKryo(p []byte) bool {
	body := p[1:]
	if len(body) == 0 {
		return p[0] == 0 // null
	}
	switch p[0] {
	case 1:
		return len(body) > 2 && body[0] == 0
	case 3: // String: a length with its top bit set, or ASCII up to such a byte
		if len(body) > 1 && body[0] == 1 { // with useReferences
			body = body[1:]
		}
		return body[0] >= 0x80 || slices.IndexFunc(body, func(b byte) bool { return b >= 0x80 }) == len(body)-1
	case 2, 9: // Integer, Long
		end := slices.IndexFunc(body, func(b byte) bool { return b < 0x80 })
		return end == len(body)-1 && end < 9 || end < 0 && len(body) == 9
	case 4: // Float
		return len(body) == 4
	case 5, 6: // Boolean, Byte
		return len(body) == 1
	case 7, 8: // Character, Short
		return len(body) == 2
	case 10: // Double
		return len(body) == 8
	}
	return false
}

// isMsgPack looks for a class name where Jackson puts one, or for a scalar that
// is as long as its header says.
func isMsgPack(p []byte) bool {
	code, body := p[0], p[1:]
	switch {
	case code&0xf0 == 0x80 || code == 0xde || code == 0xdf:
		return bytes.Contains(body[:min(len(body), 11)], []byte("\xa6@class"))
	case code == 0x92:
		return len(body) > 2 && (body[0]&0xe0 == 0xa0 || body[0] == 0xd9)
	case code&0xe0 == 0xa0:
		return len(body) == int(code&0x1f)
	case code >= 0xc4 && code <= 0xc6: // binary data
		return hasLength(body, 1<<(code-0xc4))
	case code >= 0xd9 && code <= 0xdb: // strings
		return hasLength(body, 1<<(code-0xd9))
	case code == 0xc0 || code == 0xc2 || code == 0xc3 || code < 0x80 || code >= 0xe0: // null, the booleans and small integers
		return len(body) == 0
	case code >= 0xca && code <= 0xd3: // numbers of 1, 2, 4 or 8 bytes
		return len(body) == 1<<(code&3)
	}
	return false
}

// hasLength reports whether p starts with the big-endian length of its rest.
func hasLength(p []byte, size int) bool {
	var length [8]byte
	copy(length[8-size:], p)
	return len(p) >= size && binary.BigEndian.Uint64(length[:]) == uint64(len(p)-size)
}

// RefuseKryo is for JSON decoders. Kryo's id for Long is a tab, so its Long 25
// is also the JSON text "\t2", and would be read as the wrong number.
func RefuseKryo(p []byte) error {
	if len(p) == 2 && p[0] == '\t' {
		return errors.New("a tab and one byte are not taken for JSON")
	}
	return nil
}
