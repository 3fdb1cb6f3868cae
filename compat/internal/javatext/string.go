// Package javatext spells strings and numbers as Java does.
package javatext

import (
	"cmp"
	"errors"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// ErrNotUTF8 reports a Go string that no Java String can hold.
var ErrNotUTF8 = errors.New("the string is not valid UTF-8; use []byte for binary data")

// ErrBadChars reports bytes that are not characters as Java writes them.
var ErrBadChars = errors.New("a string is cut short or holds a malformed character")

// NUL is how a format writes the character U+0000.
type NUL bool

// The two spellings of U+0000.
const (
	OneByteNUL NUL = false // 00, as in CESU-8
	TwoByteNUL NUL = true  // c0 80, as in Java's modified UTF-8
)

// Len returns the length of s in UTF-16 units, which is Java's String.length.
func Len(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// IsASCII reports whether every byte of s is below 0x80.
func IsASCII[S string | []byte](s S) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// AppendChars appends each UTF-16 unit of s in one to three bytes, so that a
// character beyond U+FFFF takes six.
func AppendChars(dst []byte, s string, nul NUL) []byte {
	for _, r := range s {
		switch {
		case r == 0 && nul == TwoByteNUL:
			dst = append(dst, 0xc0, 0x80)
		case r <= 0xffff:
			dst = utf8.AppendRune(dst, r)
		default:
			high, low := utf16.EncodeRune(r)
			dst = appendSurrogate(appendSurrogate(dst, high), low)
		}
	}
	return dst
}

func appendSurrogate(dst []byte, r rune) []byte {
	return append(dst, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
}

// ReadChars undoes AppendChars for n UTF-16 units and returns the bytes after
// them. Half a surrogate pair, which Go cannot hold, becomes U+FFFD.
func ReadChars(src []byte, n int, nul NUL) (s string, rest []byte, err error) {
	if n > len(src) {
		return "", nil, ErrBadChars
	}
	if IsASCII(src[:n]) {
		return string(src[:n]), src[n:], nil
	}
	rest = src
	for range n {
		_, size := nextUnit(rest, nul)
		if size == 0 {
			return "", nil, ErrBadChars
		}
		rest = rest[size:]
	}
	s, err = decodeUnits(src[:len(src)-len(rest)], nul)
	return s, rest, err
}

// DecodeChars is ReadChars for all of a text in modified UTF-8. The result shares no memory with it.
func DecodeChars(src string) (string, error) {
	if IsASCII(src) {
		return strings.Clone(src), nil
	}
	return decodeUnits(src, TwoByteNUL)
}

func decodeUnits[S string | []byte](src S, nul NUL) (string, error) {
	var text strings.Builder
	text.Grow(len(src))
	for len(src) > 0 {
		r, size := nextUnit(src, nul)
		if size == 0 {
			return "", ErrBadChars
		}
		if src = src[size:]; utf16.IsSurrogate(r) {
			low, size := nextUnit(src, nul)
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				src = src[size:]
			}
		}
		text.WriteRune(r)
	}
	return text.String(), nil
}

// nextUnit reads one UTF-16 unit in its shortest form. Its size is 0 if there is none.
func nextUnit[S string | []byte](src S, nul NUL) (unit rune, size int) {
	switch {
	case len(src) >= 1 && src[0] < utf8.RuneSelf:
		return rune(src[0]), 1
	case len(src) >= 2 && src[0]&0xe0 == 0xc0 && src[1]&0xc0 == 0x80:
		if unit = rune(src[0]&0x1f)<<6 | rune(src[1]&0x3f); unit >= 0x80 || unit == 0 && nul == TwoByteNUL {
			return unit, 2
		}
	case len(src) >= 3 && src[0]&0xf0 == 0xe0 && src[1]&0xc0 == 0x80 && src[2]&0xc0 == 0x80:
		if unit = rune(src[0]&0x0f)<<12 | rune(src[1]&0x3f)<<6 | rune(src[2]&0x3f); unit >= 0x800 {
			return unit, 3
		}
	}
	return 0, 0
}

// Compare orders two strings as Java's String.compareTo does: by UTF-16 units,
// which puts characters beyond U+FFFF before U+E000.
func Compare(a, b string) int {
	for a != "" && b != "" {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x != y {
			return cmp.Compare(utf16Rank(x), utf16Rank(y))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return strings.Compare(a, b)
}

func utf16Rank(r rune) rune {
	if r >= 0xe000 && r <= 0xffff {
		return r + utf8.MaxRune
	}
	return r
}

// Capitalize puts the first letter of a name in upper case.
func Capitalize(name string) string {
	for _, first := range name {
		return string(unicode.ToUpper(first)) + strings.TrimPrefix(name, string(first))
	}
	return name
}
