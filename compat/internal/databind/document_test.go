package databind

import (
	"errors"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/compat/internal/schema"
)

// bracketLexer reads arrays of digits with no commas, such as "[1[23]]", and counts its calls.
func bracketLexer(calls *int) Lexer {
	return func(text string, _ bool) (Node, string, error) {
		*calls++
		switch {
		case text == "":
			return Node{}, "", errors.New("cut short")
		case text[0] == '[':
			return Node{Kind: Array, Int: -1, Text: text[1:]}, text[1:], nil
		case text[0] == ']':
			return Node{Kind: End}, text[1:], nil
		}
		return Node{Kind: Int, Int: int64(text[0] - '0')}, text[1:], nil
	}
}

func bracketText(n Node) string {
	if n.Kind != Array {
		return n.text()
	}
	var items strings.Builder
	for _, item := range n.Items {
		items.WriteString(bracketText(item))
	}
	return "[" + items.String() + "]"
}

// Without the index, each level would scan all those inside it again.
func TestADocumentIsReadInLinearTime(t *testing.T) {
	const depth = MaxNodeDepth - 1
	for _, text := range []string{
		strings.Repeat("[", depth) + strings.Repeat("7", 5000) + strings.Repeat("]", depth),
		strings.Repeat("[1[]", depth) + strings.Repeat("[23]", 1000) + strings.Repeat("4]", depth),
		"[" + strings.Repeat(strings.Repeat("[", depth)+strings.Repeat("]", depth), 10) + "]",
	} {
		calls := 0
		d, err := open(text, bracketLexer(&calls))
		if err != nil {
			t.Fatal(err)
		}
		if got := bracketText(d.tree(d.root)); got != text {
			t.Errorf("%.40s… was read as %.40s…", text, got)
		}
		if calls > indexedCost*len(text) || len(d.index) > len(text)/indexedCost {
			t.Errorf("%d bytes took %d tokens and %d extents", len(text), calls, len(d.index))
		}
	}
}

func TestADocumentIsCheckedWhole(t *testing.T) {
	for text, want := range map[string]string{
		"[1[2]":                        "cut short",
		"[1]23":                        "2 bytes follow",
		strings.Repeat("[", 1_000_000): schema.ErrTooDeep.Error(),
	} {
		if _, err := open(text, bracketLexer(new(int))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got the error %v, want %q", text, err, want)
		}
	}
}
