package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/marshalling"
	"github.com/rdelay/rdelay/compat/msgpack"
)

// codecs has, under the name that compat.Detect gives it, each way to store a string.
var codecs = map[string]compat.Codec[string]{
	"text":        verbatim{},
	"kryo":        kryo.New[string](),
	"jackson":     jackson.New[string](),
	"msgpack":     msgpack.New[string](),
	"marshalling": marshalling.New[string](),
}

// verbatim stores any bytes as they are.
type verbatim struct{}

func (verbatim) Encode(text string) ([]byte, error)    { return []byte(text), nil }
func (verbatim) Decode(payload []byte) (string, error) { return string(payload), nil }

// only stores as they are the payloads of one codec, and refuses any other.
type only struct {
	verbatim

	format compat.Format
}

func (o only) Encode(text string) ([]byte, error) {
	payload := []byte(text)
	if writerOf(payload) == o.format {
		return payload, nil
	}
	advice := "--codec text stores it as it is"
	if codecs[o.format.String()] != nil {
		advice = fmt.Sprintf("--codec %v stores it as a Java String, and %s", o.format, advice)
	}
	return nil, badInput("the queue holds %v payloads, and this is not one; %s", o.format, advice)
}

// writerOf guesses the codec that wrote a payload. Jackson's strings name no class.
func writerOf(payload []byte) compat.Format {
	format := compat.Detect(payload)
	if format == compat.FormatJSON && payload[0] == '"' {
		return compat.FormatJackson
	}
	return format
}

// codecFlag is the value of --codec.
type codecFlag struct{ named compat.Codec[string] }

func (f *codecFlag) addTo(cmd *cobra.Command) {
	names := slices.Sorted(maps.Keys(codecs))
	list := strings.Join(names, ", ")
	cmd.Flags().Func("codec", "store each payload as a string of this `codec`: "+list+" (default text)", func(name string) error {
		if f.named = codecs[name]; f.named == nil {
			return errors.New("the codecs are " + list)
		}
		return nil
	})
	completeFlag(cmd, "codec", names)
}

// codecFor returns the named codec. Without one it stores text, unless the queue's
// next item shows that its consumers could not read that.
func (f *codecFlag) codecFor(ctx context.Context, q target) (compat.Codec[string], error) {
	if f.named != nil {
		return f.named, nil
	}
	for _, state := range []admin.State{admin.StatePending, admin.StateReady} {
		for item, err := range q.Items(ctx, state) {
			if err != nil {
				return nil, err
			}
			switch format := writerOf(item.Payload); format {
			case compat.FormatText, compat.FormatJSON, compat.FormatUnknown:
				return verbatim{}, nil
			default:
				return only{format: format}, nil
			}
		}
	}
	return verbatim{}, nil
}

// payloadJSON is a payload for programs.
type payloadJSON struct {
	Codec  string  `json:"codec"`
	Text   *string `json:"text,omitempty"` // if it is text, JSON or a string of a known codec
	Base64 []byte  `json:"payload_base64"`
}

func describePayload(payload []byte) payloadJSON {
	format := compat.Detect(payload)
	described := payloadJSON{Codec: format.String(), Base64: append([]byte{}, payload...)}
	codec := codecs[described.Codec]
	if format == compat.FormatText || format == compat.FormatJSON || format == compat.FormatJackson {
		codec = compat.String()
	}
	if codec != nil {
		if text, err := codec.Decode(payload); err == nil {
			described.Text = &text
		}
	}
	return described
}

// String returns the payload on one line, in full and safe for a terminal.
func (p payloadJSON) String() string {
	if p.Text != nil {
		return printable(*p.Text)
	}
	return strconv.QuoteToASCII(string(p.Base64))
}

// shorten cuts a table's cell to a number of characters.
func shorten(cell string, width int) string {
	if short := fmt.Sprintf("%.*s", width, cell); len(short) < len(cell) {
		return short + "…"
	}
	return cell
}
