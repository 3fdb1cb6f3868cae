package main

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/frontend"
)

// classpathFlag is the value of --classpath.
type classpathFlag struct{ lists []string }

func (f *classpathFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.lists, "classpath", nil,
		"the `jars` and folders with the payloads' Java classes, separated by "+string(filepath.ListSeparator))
}

// open returns nil if the flag was not given. The files stay open until the process ends.
func (f *classpathFlag) open() (*jar.Classpath, error) {
	if f.lists == nil {
		return nil, nil //nolint:nilnil // package jar takes nil for no classes
	}
	return openClasspath(f.lists)
}

func (f *classpathFlag) decoder() (compat.Decoder, error) {
	classpath, err := f.open()
	if err != nil {
		return nil, err
	}
	return jar.NewDecoder(classpath), nil
}

// bareDecoder has no classpath.
var bareDecoder = sync.OnceValue(func() compat.Decoder { return jar.NewDecoder(nil) })

// payloadJSON is a payload for programs.
type payloadJSON struct {
	Codec       string          `json:"codec"`
	Class       string          `json:"class,omitempty"`
	Text        *string         `json:"text,omitempty"`  // if it is text, JSON or a string of a known codec
	Value       json.RawMessage `json:"value,omitempty"` // if it can be decoded
	Strings     []string        `json:"strings,omitempty"`
	DecodeError string          `json:"decode_error,omitempty"`
	Base64      []byte          `json:"payload_base64"`
}

func describeWith(decoder compat.Decoder, payload []byte) payloadJSON {
	decoded, err := decoder.Decode(payload)
	described := payloadJSON{
		Codec: decoded.Codec, Class: decoded.Class, Text: decoded.Text, Strings: decoded.Strings, Base64: append([]byte{}, payload...),
	}
	if err == nil {
		var value string
		if value, err = frontend.JSON(decoded.Value); err == nil {
			described.Value = []byte(value)
		}
	}
	if err != nil {
		described.DecodeError = err.Error()
	}
	return described
}

// String returns the payload on one line, in full and safe for a terminal.
func (p payloadJSON) String() string {
	switch {
	case p.Text != nil:
		return printable(*p.Text)
	case p.Value != nil:
		return p.withClass(string(p.Value))
	case p.Class != "":
		words := []string{printable(p.Class)}
		for _, text := range p.Strings {
			words = append(words, strconv.QuoteToGraphic(text))
		}
		return strings.Join(words, " ")
	default:
		return strconv.QuoteToASCII(string(p.Base64))
	}
}

// withClass names an object's class last, so that a cell that is cut still shows fields.
func (p payloadJSON) withClass(value string) string {
	fields, isObject := strings.CutSuffix(value, "}")
	if !isObject || p.Class == "" || strings.HasPrefix(p.Class, "java.") {
		return value
	}
	if fields != "{" {
		fields += ","
	}
	class, _ := frontend.JSON(p.Class) // a string cannot fail
	return fields + `"@class":` + class + "}"
}
