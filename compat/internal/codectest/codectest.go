// Package codectest holds the checks that the tests of every codec share.
package codectest

import (
	"bytes"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/corpus"
)

// Vectors checks a package's codecs against what Java wrote, both ways.
func Vectors(t *testing.T, pkg string) {
	count := 0
	for c, java := range corpus.Vectors(t, pkg) {
		if err := c.Check(c.Shape.Codec(c.Setup), java); err != nil {
			t.Errorf("%s in %s: %v", c.Name, c.Setup.Name, err)
		}
		if err := c.Shape.Codec(c.Setup).CheckFormat(java); err != nil {
			t.Errorf("%s in %s is not proven: %v", c.Name, c.Setup.Name, err)
		}
		count++
	}
	if count == 0 {
		t.Errorf("package %s has no vectors", pkg)
	}
	for _, setup := range corpus.Setups {
		for _, shape := range corpus.Shapes {
			if setup.Package == pkg && shape.Applies(setup) && shape.Refused(setup) && shape.Codec(setup).Validate() == nil {
				t.Errorf("%s is accepted in %s, where Java cannot read it back", shape.Name, setup.Name)
			}
		}
	}
}

// Damage checks that no vector decodes when it is cut short or has a byte more.
func Damage(t *testing.T, pkg string) {
	seen := make(map[string]bool) // many setups write the same
	for c, java := range corpus.Vectors(t, pkg) {
		if seen[string(java)] {
			continue
		}
		seen[string(java)] = true
		codec := c.Shape.Codec(c.Setup)
		if _, err := codec.Decode(append(slices.Clip(java), 0)); err == nil {
			t.Errorf("%s in %s decodes with a trailing byte", c.Name, c.Setup.Name)
		}
		step := 1
		if len(java) > 250 {
			step = len(java) / 8
		}
		for n := len(java) - 1; n >= 0; n -= step {
			// The start of a JSON number is another number.
			if _, err := codec.Decode(java[:n]); err == nil && (pkg != "jackson" || !json.Valid(java[:n])) {
				t.Errorf("%s in %s decodes from its first %d bytes", c.Name, c.Setup.Name, n)
			}
		}
	}
}

// ObjectsPassThrough checks that a codec with no registered classes writes each of
// Java's objects back as it came.
func ObjectsPassThrough(t *testing.T, pkg, setupName string, codec compat.Codec[any]) {
	count := 0
	for c, java := range corpus.Vectors(t, pkg) {
		if c.Setup.Name != setupName {
			continue
		}
		value, err := codec.Decode(java)
		if err != nil {
			t.Errorf("%s in %s: %v", c.Name, setupName, err)
		}
		if object, _ := value.(map[string]any); object["@class"] != nil && c.Shape.Name != "map" {
			Encodes(t, codec, value, string(java))
			count++
		}
	}
	if count == 0 {
		t.Errorf("%s has no objects", setupName)
	}
}

// Concurrency uses one codec from several goroutines, for the race detector. Its
// type has interfaces, whose contents are mapped on first sight.
func Concurrency(t *testing.T, setupName string) {
	c := corpus.Find(setupName, "loose")
	codec := c.Shape.Codec(c.Setup)
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			for _, want := range c.Shape.Random(c.Setup, seed, 50) {
				payload, err := codec.Encode(want)
				if got, decodeErr := codec.Decode(payload); err != nil || decodeErr != nil || corpus.Diff(want, got) != "" {
					t.Errorf("errors %v and %v, difference %s", err, decodeErr, corpus.Diff(want, got))
				}
			}
		})
	}
	group.Wait()
}

// Fuzz gives a package's decoders damaged vectors. What one of them accepts and
// can encode must decode again, and then encode to the same bytes.
func Fuzz(f *testing.F, pkg string) {
	var codecs []corpus.Codec
	for c, java := range corpus.Vectors(f, pkg) {
		if len(java) < 2000 {
			f.Add(uint16(len(codecs)), java)
			codecs = append(codecs, c.Shape.Codec(c.Setup))
		}
	}
	f.Fuzz(func(t *testing.T, which uint16, payload []byte) {
		codec := codecs[int(which)%len(codecs)]
		value, err := codec.Decode(payload)
		if err != nil {
			return
		}
		first, err := codec.Encode(value)
		if err != nil {
			return // decoders are the more lenient, as Java's are
		}
		if value, err = codec.Decode(first); err != nil {
			t.Fatalf("%q, which was encoded here, does not decode: %v", first, err)
		}
		if second, err := codec.Encode(value); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%q became %q (%v)", first, second, err)
		}
	})
}

// WantError fails the test unless err mentions each of the parts.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// RefusesValue checks that Encode fails and says each of the parts.
func RefusesValue[T any](t *testing.T, codec compat.Codec[T], value T, parts ...string) {
	t.Helper()
	_, err := codec.Encode(value)
	WantError(t, err, parts...)
}

// Allocated returns how many bytes the process allocates while f runs.
func Allocated(f func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// RefusesPayload checks that Decode fails, briefly and with no large allocation,
// and says each of the parts.
func RefusesPayload[T any](t *testing.T, codec compat.Codec[T], payload string, parts ...string) {
	t.Helper()
	RefusesPayloadWithin(t, codec, payload, 1<<20+4*int64(len(payload)), parts...)
}

// RefusesPayloadWithin is [RefusesPayload] with its own limit on the bytes allocated.
func RefusesPayloadWithin[T any](t *testing.T, codec compat.Codec[T], payload string, limit int64, parts ...string) {
	t.Helper()
	var err error
	allocated := Allocated(func() { _, err = codec.Decode([]byte(payload)) })
	WantError(t, err, parts...)
	if allocated > limit {
		t.Errorf("refusing %d bytes allocated %d", len(payload), allocated)
	}
	if err != nil && len(err.Error()) > 700 {
		t.Errorf("the error takes %d bytes: %.700v", len(err.Error()), err)
	}
}

// Decodes checks the value that a payload gives.
func Decodes[T any](t *testing.T, codec compat.Codec[T], payload string, want T) {
	t.Helper()
	got, err := codec.Decode([]byte(payload))
	if diff := corpus.Diff(want, got); err != nil || diff != "" {
		t.Errorf("decoding %q: error %v, difference (-want +got):\n%s", payload, err, diff)
	}
}

// Encodes checks the payload that a value gives.
func Encodes[T any](t *testing.T, codec compat.Codec[T], value T, want string) {
	t.Helper()
	if got, err := codec.Encode(value); err != nil || string(got) != want {
		t.Errorf("encoding %v: got %q and error %v, want %q", value, got, err, want)
	}
}
