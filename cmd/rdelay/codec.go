package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/frontend"
)

// codecFlag is the values of --codec, --class and --classpath.
type codecFlag struct {
	name, class string
	classpath   classpathFlag
	cmd         *cobra.Command
}

func (f *codecFlag) addTo(cmd *cobra.Command) {
	f.cmd = cmd
	names := codecNames()
	bare := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.Contains(name, "+") })
	list := strings.Join(bare, ", ") + "; put lz4+, snappy+ or zstd+ before one to compress"
	cmd.Flags().Func("codec", "store each payload as a string of this `codec`: "+list+" (default text)", func(name string) error {
		if f.name = name; !slices.Contains(names, name) {
			return errors.New("the codecs are " + list)
		}
		return nil
	})
	completeFlag(cmd, "codec", names)
	cmd.Flags().StringVar(&f.class, "class", "", "read each payload as JSON, and store an object of this Java `class`")
	f.classpath.addTo(cmd)
}

var codecNames = sync.OnceValue(func() []string { return jar.NewEncoder(nil).Codecs() })

// codecFor returns the named codec. Without one it stores text, unless the queue's
// next item shows that its consumers could not read that.
func (f *codecFlag) codecFor(ctx context.Context, q target) (compat.Codec[string], error) {
	switch {
	case f.class != "" && (f.name == "" || innermost(f.name) == "text"):
		return nil, badInput("--class needs --codec with the queue's codec for objects, such as kryo or jackson")
	case f.class == "" && f.classpath.lists != nil:
		return nil, badInput("--classpath needs --class, with the class of the objects to store")
	case f.name == "text":
		return encodeFunc(verbatim), nil
	case f.name != "":
		return f.named(ctx, q)
	}
	held, err := heldCodec(ctx, q)
	if err != nil || held == frontend.TextCodec {
		return encodeFunc(verbatim), err
	}
	return encodeFunc(func(text string) ([]byte, error) {
		if payload := []byte(text); frontend.GuessCodec(bareDecoder(), payload) == held {
			return payload, nil
		}
		advice := "--codec text stores it as it is"
		if slices.Contains(codecNames(), held) {
			advice = fmt.Sprintf("--codec %s stores it as a Java String, or with --class as an object, and %s", held, advice)
		}
		return nil, badInput("the queue holds %s payloads, and this is not one; %s", held, advice)
	}), nil
}

func (f *codecFlag) named(ctx context.Context, q target) (compat.Codec[string], error) {
	classpath, err := f.classpath.open()
	if err != nil {
		return nil, err
	}
	encoder := jar.NewEncoder(classpath)
	if f.class != "" { // null suits any class, so this checks only that it is there
		if _, err := encoder.Encode(f.name, f.class, "null"); err != nil {
			return nil, badInput("%w; see --classpath", err)
		}
	}
	// A user who may only write can still offer, so a failure to look is no error.
	if held, err := heldCodec(ctx, q); err == nil && held != frontend.TextCodec && !strings.HasPrefix(f.name, held) {
		f.warn("the queue holds %s payloads, so its consumers may fail on those of --codec %s", held, f.name)
	}
	warnOfJSON := sync.OnceFunc(func() {
		f.warn("the JSON is stored as a Java String, on which a consumer that expects an object fails; --class stores an object")
	})
	return encodeFunc(func(text string) ([]byte, error) {
		if f.class == "" && innermost(f.name) != "text" && isJSONObject(text) {
			warnOfJSON()
		}
		return encoder.Encode(f.name, f.class, text)
	}), nil
}

func (f *codecFlag) warn(format string, args ...any) {
	f.cmd.PrintErrf("rdelay: warning: "+format+"\n", args...)
}

func innermost(codec string) string { return codec[strings.LastIndexByte(codec, '+')+1:] }

func isJSONObject(text string) bool {
	format := compat.Detect([]byte(text))
	return (format == compat.FormatJSON || format == compat.FormatJackson) && strings.HasPrefix(strings.TrimSpace(text), "{")
}

func heldCodec(ctx context.Context, q target) (string, error) {
	example, err := frontend.Example(ctx, q.Queue)
	return frontend.GuessCodec(bareDecoder(), example), err
}

// encodeFunc is a codec for the commands that only store.
type encodeFunc func(text string) ([]byte, error)

func (f encodeFunc) Encode(text string) ([]byte, error) { return f(text) }

func (encodeFunc) Decode([]byte) (string, error) { return "", errors.ErrUnsupported }

func verbatim(text string) ([]byte, error) { return []byte(text), nil }
