package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/internal/frontend"
)

// printer writes values until its room is used up. On several lines they are JSON.
type printer struct {
	multiline bool
	room      int // in bytes
	search    frontend.Matcher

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

// text starts near what the search found, and marks it.
func (p *printer) text(text string) {
	sought := p.search.Text
	if before, after, found := strings.Cut(frontend.Excerpt(text, sought), sought); found && sought != "" {
		p.add("", before)
		p.add("match", sought)
		text = after
	}
	p.add("", text)
}

func (p *printer) bytes(payload []byte) {
	if p.multiline && !utf8.ValidString(prefix(string(payload[:min(len(payload), p.room+utf8.UTFMax)]), p.room)) {
		return // the page has a hex dump
	}
	p.text(string(payload))
}

func (p *printer) strings(texts []string) {
	sought := p.search.Text
	if i := slices.IndexFunc(texts, func(text string) bool { return sought != "" && strings.Contains(text, sought) }); i >= 0 {
		p.add("match", p.json(frontend.Excerpt(texts[i], sought)))
		texts = slices.Concat(texts[:i], texts[i+1:])
	}
	for _, text := range texts {
		if len(p.tokens) > 0 {
			p.add("", p.lineBreak(0, " "))
		}
		p.value(text, 0)
	}
}

// matchesFirst moves the fields that the search matched to the start, as the end is often cut off.
func (p *printer) matchesFirst(value any) {
	matched := p.search.Fields(value)
	object, isObject := value.(map[string]any)
	if !isObject || matched == nil {
		for _, field := range matched {
			p.add("match", field.String())
			p.add("", " in ")
		}
		p.value(value, 0)
		return
	}
	keys := slices.DeleteFunc(p.keysOf(object), func(key string) bool {
		return slices.ContainsFunc(matched, func(field frontend.MatchedField) bool { return field.Path == key })
	})
	p.list("{", "}", len(matched)+len(keys), 0, func(i int) {
		if i < len(matched) {
			p.add("match", matched[i].String())
		} else {
			p.field(object, keys[i-len(matched)], 0)
		}
	})
}

func (p *printer) keysOf(object map[string]any) []string {
	keys := slices.Sorted(maps.Keys(object))
	if !p.multiline {
		slices.SortStableFunc(keys, func(a, b string) int { return fieldRank(a, object[a]) - fieldRank(b, object[b]) })
	}
	return keys
}

func (p *printer) field(object map[string]any, key string, depth int) {
	if p.multiline {
		p.add("key", p.json(key))
	} else {
		p.add("key", key)
	}
	p.add("", ": ")
	p.value(object[key], depth+1)
}

func (p *printer) value(value any, depth int) {
	switch v := value.(type) {
	case map[string]any:
		keys := p.keysOf(v)
		p.list("{", "}", len(keys), depth, func(i int) { p.field(v, keys[i], depth) })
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
