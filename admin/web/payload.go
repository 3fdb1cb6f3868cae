package web

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	// A decoded value takes many times its payload's memory, so larger ones stay bytes.
	maxDecodedInList = 64 << 10
	maxDecoded       = 1 << 20

	maxPreview = 240
	maxShown   = 64 << 10
	maxDumped  = 2 << 10
)

// preview is the start of a payload, as text in colours.
type preview struct {
	Codec, Class string
	Size         int
	Tokens       []token
	Cut          bool   // there is more than Tokens has
	Problem      string // why it was not decoded
}

// token is a run of text of one kind: "key", "string", "number", "word" or none.
type token struct{ Kind, Text string }

func (p preview) text() string {
	var text strings.Builder
	for _, token := range p.Tokens {
		text.WriteString(token.Text)
	}
	return text.String()
}

// ShortClass leaves out the package, and the JDK's classes, which the value's form shows.
func (p preview) ShortClass() string {
	if strings.HasPrefix(p.Class, "java.") {
		return ""
	}
	return p.Class[strings.LastIndexAny(p.Class, ".$")+1:]
}

// previewOf returns a payload on one line.
func (in *Inspector) previewOf(payload []byte) preview {
	return in.describe(payload, maxDecodedInList, &printer{room: maxPreview})
}

// detailOf returns a payload for its own page.
func (in *Inspector) detailOf(payload []byte) preview {
	return in.describe(payload, maxDecoded, &printer{room: maxShown, multiline: true})
}

func (in *Inspector) describe(payload []byte, limit int, out *printer) preview {
	p := preview{Size: len(payload)}
	if in.options.Decoder == nil || len(payload) > limit {
		p.Codec = compat.Detect(payload).String()
		if in.options.Decoder != nil {
			p.Problem = fmt.Sprintf("Only a payload of up to %s is decoded.", byteSize(limit))
		}
		out.bytes(payload)
	} else {
		decoded, err := in.options.Decoder.Decode(payload)
		p.Codec, p.Class = decoded.Codec, frontend.Shorten(decoded.Class, maxPreview)
		text, isText := decoded.Value.(string)
		switch {
		case err == nil && isText:
			out.add("", text)
		case err == nil:
			out.value(decoded.Value, 0)
		case len(decoded.Strings) > 0:
			out.strings(decoded.Strings)
		default:
			out.bytes(payload)
		}
		if err != nil {
			p.Problem = frontend.Shorten(messageOf(err), 1000)
		}
	}
	p.Tokens, p.Cut = out.tokens, out.cut
	return p
}

// printer writes values until its room is used up. On several lines they are JSON.
type printer struct {
	multiline bool
	room      int // in bytes

	tokens []token
	cut    bool
}

// tokenCost makes a token's markup count, so that a page of tiny values is bounded too.
const tokenCost = 4

func (p *printer) add(kind, text string) {
	if p.cut {
		return
	}
	if p.cut = len(text) > p.room; p.cut {
		text = prefix(text, max(p.room, 0))
	}
	if p.room -= len(text); p.multiline {
		p.room -= tokenCost
	}
	if p.multiline {
		text = visibleLines(text)
	} else {
		text = visible(text)
	}
	p.tokens = append(p.tokens, token{kind, text})
}

func (p *printer) bytes(payload []byte) {
	start := payload[:min(len(payload), p.room+utf8.UTFMax)]
	if text := prefix(string(start), p.room); p.multiline && !utf8.ValidString(text) {
		return // the page has a hex dump
	}
	p.add("", string(start))
}

func (p *printer) strings(texts []string) {
	for i, text := range texts {
		if i > 0 {
			p.add("", p.lineBreak(0, " "))
		}
		p.value(text, 0)
	}
}

func (p *printer) value(value any, depth int) {
	switch v := value.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		if !p.multiline {
			slices.SortStableFunc(keys, func(a, b string) int { return fieldRank(a, v[a]) - fieldRank(b, v[b]) })
		}
		p.list("{", "}", len(keys), depth, func(i int) {
			if p.multiline {
				p.add("key", p.json(keys[i]))
			} else {
				p.add("key", keys[i])
			}
			p.add("", ": ")
			p.value(v[keys[i]], depth+1)
		})
	case []any:
		p.list("[", "]", len(v), depth, func(i int) { p.value(v[i], depth+1) })
	case string:
		p.add("string", p.json(v))
	case nil, bool:
		p.add("word", p.json(v))
	default:
		p.add("number", p.json(v))
	}
}

// fieldRank orders the fields of a line, whose end is often cut off: IDs, then other
// plain values, then nested ones.
func fieldRank(name string, value any) int {
	switch value.(type) {
	case map[string]any, []any:
		return 2
	}
	if name == "id" || strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID") || strings.HasSuffix(name, "_id") {
		return 0
	}
	return 1
}

func (p *printer) list(open, end string, length, depth int, element func(int)) {
	if length == 0 {
		p.add("", open+end)
		return
	}
	p.add("", open+p.lineBreak(depth+1, ""))
	for i := 0; i < length && !p.cut; i++ {
		if i > 0 {
			p.add("", ","+p.lineBreak(depth+1, " "))
		}
		element(i)
	}
	p.add("", p.lineBreak(depth, "")+end)
}

func (p *printer) lineBreak(depth int, otherwise string) string {
	if !p.multiline {
		return otherwise
	}
	return "\n" + strings.Repeat("  ", depth)
}

func (p *printer) json(scalar any) string {
	if text, ok := scalar.(string); ok {
		scalar = prefix(text, max(p.room, 0)+utf8.UTFMax) // still too long, if it was
	}
	text, err := frontend.JSON(scalar)
	if err != nil {
		return fmt.Sprint(scalar)
	}
	return text
}

func hexDump(payload []byte) string { return hex.Dump(payload[:min(len(payload), maxDumped)]) }
