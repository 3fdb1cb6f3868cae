//go:build integration

package codecs

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/compress"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

// wrapper is one of Redisson's compressing codecs.
type wrapper struct {
	class string
	since javapeer.Release // the first under test that has it
	wrap  func(compat.Codec[any], ...compress.Option) *compress.Codec[any]
}

var wrappers = []wrapper{
	{"LZ4Codec", javapeer.Redisson3_17, compress.LZ4[any]},
	{"LZ4CodecV2", javapeer.Redisson3_52, compress.LZ4[any]},
	{"SnappyCodecV2", javapeer.Redisson3_17, compress.Snappy[any]},
	{"ZStdCodec", javapeer.Redisson3_52, compress.Zstd[any]},
}

// around returns the case and the Go codec with the wrapper around both sides.
func (w wrapper) around(c corpus.Case) (corpus.Case, *compress.Codec[any]) {
	codec := w.wrap(c.Shape.Codec(c.Setup))
	c.Setup.Name = w.class + " around " + c.Setup.Name
	return c, codec
}

func testCompression(t *testing.T, java peer, release javapeer.Release) {
	for _, w := range wrappers {
		for _, inner := range []string{"kryo order", "marshalling order", "serialization order", "jackson order", "jackson3 order", "string string"} {
			setup, shape, _ := strings.Cut(inner, " ")
			plain := corpus.Find(setup, shape)
			if release < w.since || !slices.Contains(plain.Setup.Releases, string(release)) {
				continue
			}
			values := slices.Concat(plain.Shape.Edges[:2], plain.Shape.Random(plain.Setup, *seed, 3))
			if shape == "string" { // several blocks of each format
				values = append(values, strings.Repeat("订单 order-42, ", 10_000))
			}
			if w.class == "LZ4CodecV2" { // it cannot write an empty payload
				values = slices.DeleteFunc(values, func(value any) bool { return value == "" })
			}
			c, codec := w.around(plain)
			t.Run(c.Setup.Name, func(t *testing.T) {
				for _, c.Value = range values {
					// In 3.52 it reads only up to the first repeated bytes, of its own payloads too.
					// What is left of an object can then exhaust the JVM's memory.
					broken := w.class == "LZ4CodecV2" && release == javapeer.Redisson3_52
					theirs := readCompressed(t, java, codec, c)
					if !broken || shape == "string" && java.decode(t, c, theirs) == nil {
						writeCompressed(t, java, codec, c)
					}
				}
			})
		}
	}
}

func writeCompressed(t *testing.T, java peer, codec *compress.Codec[any], c corpus.Case) {
	ours, err := codec.Encode(c.Value)
	if err == nil {
		err = java.decode(t, c, ours)
	}
	if err != nil {
		t.Errorf("decoding %.100q in Java: %v", ours, err)
	}
}

// readCompressed checks Java's payload for the case, and returns it.
func readCompressed(t *testing.T, java peer, codec *compress.Codec[any], c corpus.Case) []byte {
	ours, err := codec.Encode(c.Value)
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := java.encode(t, c)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := codec.Decode(theirs); err != nil || corpus.Diff(c.Value, got) != "" {
		t.Errorf("decoding %.100q in Go: error %v, difference %.300s", theirs, err, corpus.Diff(c.Value, got))
	}
	a, errA := codec.Canonical(ours)
	b, errB := codec.Canonical(theirs)
	if errA != nil || errB != nil || !bytes.Equal(a, b) {
		t.Errorf("inside, Go has %.100q (%v) and Java %.100q (%v)", a, errA, b, errB)
	}
	return theirs
}

// testCompressedQueue leaves out Java's remove of Go's item, which finds it only by luck.
func testCompressedQueue(t *testing.T, java peer, client *rdelay.Client, w wrapper) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, codec := w.around(corpus.Find("kryo", "containers"))
	q, err := delayed.Open(ctx, client, t.Name(), compat.Codec[any](codec))
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()

	if _, err := q.Offer(ctx, c.Value, time.Millisecond); err != nil {
		t.Fatal(err)
	}
	if got, err := java.ask(t, "take", c, t.Name()); err != nil || got != "same" {
		t.Fatalf("take in Java gave %q and error %v", got, err)
	}
	if _, err := java.ask(t, "postpone", c, t.Name()); err != nil {
		t.Fatal(err)
	}
	if found, err := q.Contains(ctx, c.Value); err != nil || !found {
		t.Errorf("Contains gave %t and error %v", found, err)
	}
	if removed, err := q.Remove(ctx, c.Value); err != nil || !removed {
		t.Errorf("Remove gave %t and error %v", removed, err)
	}
}
