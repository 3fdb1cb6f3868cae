package jackson

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// validText has encoding/json judge the syntax. That package cannot do the rest:
// its maps lose repeated properties and their order, and its tokens allocate.
func validText(payload []byte) (string, error) {
	if !json.Valid(payload) {
		return "", sniff.NameFastjson(json.Unmarshal(payload, new(json.RawMessage)), payload)
	}
	if !utf8.Valid(payload) {
		return "", errors.New("the JSON text is not valid UTF-8")
	}
	if err := sniff.RefuseKryo(payload); err != nil {
		return "", err
	}
	return strings.TrimSpace(string(payload)), nil
}

// lex is a databind.Lexer for JSON that is known to be valid.
func lex(text string, build bool) (token databind.Node, rest string, err error) {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	switch rest = text[1:]; text[0] {
	case '[':
		return databind.Node{Kind: databind.Array, Int: -1, Text: rest}, rest, nil
	case '{':
		return databind.Node{Kind: databind.Object, Int: -1, Text: rest}, rest, nil
	case ']', '}':
		return databind.Node{Kind: databind.End}, rest, nil
	case '"':
		end, escaped := 0, false
		for ; rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				escaped = true
				end++
			}
		}
		if escaped && build {
			return databind.StringNode(unescape(rest[:end])), rest[end+1:], nil
		}
		return databind.StringNode(rest[:end]), rest[end+1:], nil
	case 'n':
		return databind.Node{}, text[len("null"):], nil
	case 't':
		return databind.BoolNode(true), text[len("true"):], nil
	case 'f':
		return databind.BoolNode(false), text[len("false"):], nil
	}
	end := 1
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != ']' && text[end] != '}' {
		end++
	}
	return databind.Node{Kind: databind.Number, Text: text[:end]}, text[end:], nil
}

// unescape turns half a surrogate pair into U+FFFD, as encoding/json does.
func unescape(s string) string {
	const letters, escaped = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	var text strings.Builder
	text.Grow(len(s))
	for {
		plain, escape, found := strings.Cut(s, `\`)
		text.WriteString(plain)
		if !found {
			return text.String()
		}
		if escape[0] != 'u' {
			text.WriteByte(escaped[strings.IndexByte(letters, escape[0])])
			s = escape[1:]
			continue
		}
		r := hexUnit(escape[1:])
		if s = escape[len("u0000"):]; utf16.IsSurrogate(r) && strings.HasPrefix(s, `\u`) {
			if pair := utf16.DecodeRune(r, hexUnit(s[2:])); pair != utf8.RuneError {
				r, s = pair, s[len(`\u0000`):]
			}
		}
		text.WriteRune(r)
	}
}

func hexUnit(s string) rune {
	unit, _ := strconv.ParseUint(s[:4], 16, 16)
	return rune(unit)
}
