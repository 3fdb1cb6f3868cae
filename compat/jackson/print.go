package jackson

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/databind"
)

// printer writes JSON with Jackson's escapes and numbers, which are not those of
// encoding/json.
type printer struct{ escapeSurrogates bool }

func (p printer) print(n databind.Node) ([]byte, error) {
	return p.append(make([]byte, 0, 256), n), nil
}

func (p printer) append(dst []byte, n databind.Node) []byte {
	switch n.Kind {
	case databind.Null:
		return append(dst, "null"...)
	case databind.Bool:
		return strconv.AppendBool(dst, n.Int != 0)
	case databind.String:
		return p.appendString(dst, n.Text)
	case databind.Binary:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), []byte(n.Text)), '"')
	case databind.Array:
		return append(p.appendItems(append(dst, '['), n.Items, ",,"), ']')
	case databind.Object:
		return append(p.appendItems(append(dst, '{'), n.Items, ",:"), '}')
	default:
		if n.IsFinite() {
			return n.AppendNumber(dst)
		}
		return append(n.AppendNumber(append(dst, '"')), '"')
	}
}

// appendItems puts separators[0] before the even items and separators[1] before the odd.
func (p printer) appendItems(dst []byte, items []databind.Node, separators string) []byte {
	for i, item := range items {
		if i > 0 {
			dst = append(dst, separators[i%2])
		}
		dst = p.append(dst, item)
	}
	return dst
}

func (p printer) appendString(dst []byte, s string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	dst = append(dst, '"')
	for _, r := range s {
		switch {
		case r > 0xffff && p.escapeSurrogates:
			high, low := utf16.EncodeRune(r)
			dst = fmt.Appendf(dst, `\u%04X\u%04X`, high, low)
		case r >= ' ' && r != '"' && r != '\\':
			dst = utf8.AppendRune(dst, r)
		case strings.ContainsRune(escaped, r):
			dst = append(dst, '\\', letters[strings.IndexRune(escaped, r)])
		default:
			dst = fmt.Appendf(dst, `\u%04X`, r)
		}
	}
	return append(dst, '"')
}
