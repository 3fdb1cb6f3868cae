package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/frontend"
)

// codecFlag is the values of --codec, --class, --classpath and --no-codec-check.
type codecFlag struct {
	name, class string
	classpath   classpathFlag
	unchecked   bool
	cmd         *cobra.Command
}

func (f *codecFlag) addTo(cmd *cobra.Command) {
	f.cmd = cmd
	names := codecNames()
	bare := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Contains(name, "+") })
	list := strings.Join(bare, ", ") + "; put lz4+, snappy+ or zstd+ before one to compress"
	cmd.Flags().Func("codec", "the `codec`, for a queue that shows none: "+list+" (default the queue's)", func(name string) error {
		if f.name = name; !slices.Contains(names, name) {
			return errors.New("the codecs are " + list)
		}
		return nil
	})
	completeFlag(cmd, "codec", names)
	cmd.Flags().StringVar(&f.class, "class", "", "read each payload as JSON, and store an object of this Java `class` (default the queue's)")
	f.classpath.addTo(cmd)
	cmd.Flags().BoolVar(&f.unchecked, "no-codec-check", false, "store items that contradict the queue's format, when that is changing")
}

var codecNames = sync.OnceValue(func() []string { return jar.NewEncoder(nil).Codecs() })

// payloadWriter makes a queue's payloads from what the user typed. It is a codec that only encodes.
type payloadWriter struct {
	encoder      format.Encoder
	codec, class string
	warnOfJSON   func() // nil unless JSON would become a String with nothing to show that it should
}

// codecFor returns a writer in the queue's format, or in that of the flags if they agree with it.
func (f *codecFlag) codecFor(ctx context.Context, q target) (*payloadWriter, error) {
	classpath, err := f.classpath.open()
	if err != nil {
		return nil, err
	}
	encoder, w := jar.NewEncoder(classpath), &payloadWriter{codec: f.name, class: f.class}
	if f.unchecked {
		w.encoder = encoder.(format.Prover).ForQueue(format.Description{}, nil)
	} else if w.encoder, err = frontend.NewQueueEncoder(ctx, q.client, q.Name(), encoder); err != nil {
		return nil, err
	}
	if known, _ := w.encoder.Proposal(); known == "" && f.name != "" && f.class == "" && !strings.HasSuffix(f.name, format.Text) {
		if classpath != nil {
			return nil, badInput("--classpath needs --class on a queue that shows none")
		}
		w.warnOfJSON = sync.OnceFunc(func() {
			f.cmd.PrintErrln("rdelay: warning: the JSON is stored as a Java String, on which a consumer that expects an object fails; --class stores an object")
		})
	}
	if f.class != "" && f.class != format.StringClass { // null suits any class, so this fails early if nothing would do
		if _, err := w.Encode("null"); err != nil {
			return nil, badInput("%w", err)
		}
	}
	return w, nil
}

func (w *payloadWriter) Encode(text string) ([]byte, error) {
	if w.warnOfJSON != nil && strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)) {
		w.warnOfJSON()
	}
	payload, err := w.encoder.Encode(w.codec, w.class, text)
	return payload, withCodecAdvice(err)
}

func (*payloadWriter) Decode([]byte) (string, error) { return "", errors.ErrUnsupported }

// Check refuses bytes that contradict the queue's format.
func (w *payloadWriter) Check(payload []byte) error { return withCodecAdvice(w.encoder.Check(payload)) }

var _ compat.Codec[string] = (*payloadWriter)(nil)

// withCodecAdvice adds the flag that cures an error.
func withCodecAdvice(err error) error {
	switch {
	case errors.Is(err, format.ErrUnknown):
		return badInput("%w; give --codec with its consumers' codec, such as kryo, jackson or text", err)
	case errors.Is(err, format.ErrContradicts):
		return badInput("%w; if the queue's format is changing, give --codec and --no-codec-check", err)
	case errors.Is(err, format.ErrNeedsClass):
		return badInput("%w; see --classpath", err)
	}
	return err
}
