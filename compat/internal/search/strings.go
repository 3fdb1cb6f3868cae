package search

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/compat/internal/javatext"
)

const (
	// Kryo writes ASCII of up to maxShort characters, and a class's name, with no
	// length: the top bit marks its last byte.
	maxShort = 32
	// minShort is the least that is taken for a string. Numbers often look like fewer.
	minShort = 3
	// minWide is the same for a string with a length, in bytes.
	minWide = 4
)

var kryoBuiltins = [...]string{2: "Integer", "String", "Float", "Boolean", "Byte", "Character", "Short", "Long", "Double"}

// KryoClass returns the class that a Kryo payload starts with, and what follows.
// The class is empty for null, or if the payload names none.
func KryoClass(payload []byte) (class string, rest []byte) {
	if len(payload) > 0 && payload[0] > 1 && int(payload[0]) < len(kryoBuiltins) {
		return "java.lang." + kryoBuiltins[payload[0]], payload[1:]
	}
	rest, named := bytes.CutPrefix(payload, []byte{1, 0})
	if !named || len(rest) == 0 {
		return "", nil
	}
	if rest[0] >= 0x80 {
		chars, header := lengthAt(rest)
		class, size := charsAt(rest, chars, header)
		return class, rest[size:]
	}
	class, size := shortAt(rest)
	return class, rest[size:]
}

// KryoStrings returns what looks like strings in the rest of a Kryo payload,
// other than the names of classes. A number that comes just before a short string
// can look like its first character.
func KryoStrings(data []byte) (found []string) {
	s := scanner{budget: 16 * len(data)}
	for i := 0; i < len(data); {
		text, size := s.withLengthAt(data[i:])
		if size <= minWide || len(text) <= maxShort && javatext.IsASCII(text) {
			text, size = shortAt(data[i:])
		}
		if len(text) < minShort {
			i += max(size-1, 1) // its last byte may be the length of the next
			continue
		}
		// A class's name follows a 1 and its number.
		if i < 2 || data[i-2] != 1 || data[i-1] >= ' ' || !looksLikeClass(text) {
			found = append(found, text)
		}
		i += size
	}
	return found
}

func looksLikeClass(text string) bool {
	dot := strings.LastIndexByte(text, '.')
	return text[0] == '[' || dot > 0 && dot+1 < len(text) && unicode.IsUpper(rune(text[dot+1])) && !strings.ContainsAny(text, " @/")
}

// shortAt reads printable ASCII up to a byte with its top bit set. If there is no
// such byte the text is empty, and the size says how far it looked.
func shortAt(data []byte) (text string, size int) {
	for i, b := range data {
		switch char := b &^ 0x80; {
		case char < ' ' || char > '~':
			return "", i + 1
		case b != char:
			return string(data[:i]) + string(rune(char)), i + 1
		}
	}
	return "", len(data)
}

// lengthAt reads the length that starts a string, in UTF-16 units, and the size
// of that header. The length is 0 unless the data has room for such a string.
func lengthAt(data []byte) (chars, header int) {
	length, header := uint64(data[0]&0x3f), 1
	if data[0]&0x40 != 0 {
		high, n := binary.Uvarint(data[1:min(len(data), 5)])
		if n <= 0 {
			return 0, 0
		}
		length, header = length|high<<6, 1+n
	}
	if data[0] < 0x80 || length == 0 || length > uint64(len(data)) {
		return 0, 0
	}
	return int(length) - 1, header
}

// charsAt reads that many characters after a header, if they are printable.
func charsAt(data []byte, chars, header int) (text string, size int) {
	text, rest, err := javatext.ReadChars(data[header:], chars, javatext.OneByteNUL)
	if err != nil || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return "", 0
	}
	return text, len(data) - len(rest)
}

// scanner finds strings that have a length.
type scanner struct {
	budget int // of characters to read in vain, which keeps false lengths from taking quadratic time
}

func (s *scanner) withLengthAt(data []byte) (text string, size int) {
	const probe = 16
	chars, header := lengthAt(data)
	if start, _ := charsAt(data, min(chars, probe), header); start == "" || chars > s.budget {
		return "", 0
	}
	if text, size = charsAt(data, chars, header); text == "" {
		s.budget -= chars
	}
	return text, size
}
