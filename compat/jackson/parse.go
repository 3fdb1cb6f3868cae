package jackson

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat/internal/databind"
	"github.com/rdelay/rdelay/compat/internal/schema"
	"github.com/rdelay/rdelay/compat/internal/sniff"
)

// parse has encoding/json judge the syntax, and then splits the text itself:
// decoding into a map would lose repeated properties and their order.
func parse(payload []byte) (databind.Node, error) {
	if !json.Valid(payload) {
		return databind.Node{}, json.Unmarshal(payload, new(json.RawMessage))
	}
	if !utf8.Valid(payload) {
		return databind.Node{}, errors.New("the JSON text is not valid UTF-8")
	}
	if err := sniff.RefuseKryo(payload); err != nil {
		return databind.Node{}, err
	}
	s := splitter{rest: string(payload), open: make([]databind.Node, 0, 32)}
	return s.node(1)
}

// splitter walks JSON that is known to be valid.
type splitter struct {
	rest string
	open []databind.Node // the items so far of each array and object that has not ended
}

// peek moves to the next value or closing bracket.
func (s *splitter) peek() byte {
	for s.rest[0] <= ' ' || s.rest[0] == ',' || s.rest[0] == ':' {
		s.rest = s.rest[1:]
	}
	return s.rest[0]
}

func (s *splitter) take(n int) (token string) {
	token, s.rest = s.rest[:n], s.rest[n:]
	return token
}

func (s *splitter) node(depth int) (databind.Node, error) {
	switch s.peek() {
	case '[':
		return s.items(databind.Array, ']', depth)
	case '{':
		return s.items(databind.Object, '}', depth)
	case '"':
		return s.string()
	}
	end := strings.IndexFunc(s.rest, func(r rune) bool { return r <= ' ' || r == ',' || r == ']' || r == '}' })
	if end < 0 {
		end = len(s.rest)
	}
	switch token := s.take(end); token {
	case "null":
		return databind.Node{}, nil
	case "true", "false":
		return databind.BoolNode(token == "true"), nil
	default:
		return databind.Node{Kind: databind.Number, Text: token}, nil
	}
}

func (s *splitter) items(kind databind.Kind, closer byte, depth int) (databind.Node, error) {
	if depth > databind.MaxNodeDepth {
		return databind.Node{}, schema.ErrTooDeep
	}
	first := len(s.open)
	for s.take(1); s.peek() != closer; {
		item, err := s.node(depth + 1)
		if err != nil {
			return databind.Node{}, err
		}
		s.open = append(s.open, item)
	}
	s.take(1)
	n := databind.Node{Kind: kind, Items: s.open[first:]}
	if depth > 1 {
		n.Items, s.open = slices.Clone(n.Items), s.open[:first]
	}
	return n, nil
}

func (s *splitter) string() (databind.Node, error) {
	end, escaped := 1, false
	for ; s.rest[end] != '"'; end++ {
		if s.rest[end] == '\\' {
			escaped = true
			end++
		}
	}
	token := s.take(end + 1)
	if !escaped {
		return databind.StringNode(token[1:end]), nil
	}
	var text string
	err := json.Unmarshal([]byte(token), &text)
	return databind.StringNode(text), err
}
