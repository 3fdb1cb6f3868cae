package web

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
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

// token is a run of text of one kind: "key", "string", "number", "word", "match" or none.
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
	return in.describe(payload, frontend.LineLimit, &printer{room: maxPreview})
}

// detailOf returns a payload for its own page.
func (in *Inspector) detailOf(payload []byte) preview {
	return in.describe(payload, frontend.PageLimit, &printer{room: maxShown, multiline: true})
}

func (in *Inspector) describe(payload []byte, limit frontend.Limit, out *printer) preview {
	decoded, err := compat.Decoded{}, error(nil)
	if in.options.Decoder != nil {
		decoded, err = limit.Decode(in.options.Decoder, payload)
	} else {
		decoded.Codec = compat.Detect(payload).String()
	}
	p := preview{Size: len(payload), Codec: decoded.Codec, Class: frontend.Shorten(decoded.Class, maxPreview)}
	tooLarge := errors.Is(err, rdelay.ErrTooLarge)
	if tooLarge {
		p.Problem = fmt.Sprintf("Uncompressed, it has over %s. For the whole value, use rdelay ls --json.", byteSize(limit.Value))
	} else if err != nil {
		p.Problem = frontend.Shorten(messageOf(err), 1000)
	}
	text, isText := decoded.Value.(string)
	switch {
	case isText:
		out.text(text)
	case err == nil && in.options.Decoder != nil:
		out.matchesFirst(decoded.Value)
	case decoded.Text != nil:
		out.text(*decoded.Text)
	case len(decoded.Strings) > 0:
		out.strings(decoded.Strings)
	case tooLarge && !utf8.Valid(payload):
		out.add("key", "(too large to decode here)")
	default:
		out.bytes(payload)
	}
	p.Tokens, p.Cut = out.tokens, out.cut
	return p
}
