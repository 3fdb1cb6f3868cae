//go:build integration

package codecs

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rdelay/rdelay/internal/testbed/corpus"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

var (
	update  = flag.Bool("update", false, "write corpus/testdata/vectors.txt anew")
	seed    = flag.Uint64("seed", 1, "seed of the random values")
	randoms = flag.Int("randoms", 10, "random values for each shape in each setup")
)

func TestAgainstRedisson(t *testing.T) {
	for _, release := range append(javapeer.Releases(), javapeer.Redisson4_3) {
		t.Run(string(release), func(t *testing.T) {
			t.Parallel()
			java := startPeer(t, release)
			for _, setup := range corpus.Setups {
				if !slices.Contains(setup.Releases, string(release)) {
					continue
				}
				for _, shape := range corpus.Shapes {
					if shape.Applies(setup) {
						t.Run(setup.Name+"/"+shape.Name, func(t *testing.T) { testShape(t, java, release, setup, shape) })
					}
				}
			}
			if release != javapeer.Redisson4_3 {
				t.Run("compression", func(t *testing.T) { testCompression(t, java, release) })
				t.Run("cycles", func(t *testing.T) { testCycles(t, java, release) })
			}
			if release == javapeer.Redisson4_8 {
				t.Run("Kryo's limits", func(t *testing.T) { testKryoLimits(t, java) })
			}
		})
	}
}

func testShape(t *testing.T, java peer, release javapeer.Release, setup corpus.Setup, shape *corpus.Shape) {
	codec := shape.Codec(setup)
	if shape.Refused(setup) {
		if codec.Validate() == nil {
			t.Error("Go accepts the type")
		}
		fails := func(value any) bool {
			c := corpus.Case{Setup: setup, Shape: shape, Value: value, Flavor: corpus.Usual}
			payload, err := java.encode(t, c)
			return err != nil || java.decode(t, c, payload) != nil
		}
		if !slices.ContainsFunc(shape.Edges, fails) {
			t.Error("Go refuses a type that Java reads back as it was")
		}
		return
	}
	early := release == javapeer.Redisson3_21 && setup.Package == "kryo"
	if early && shape.Embedded(setup) {
		testNotYetEmbedded(t, java, corpus.Case{Setup: setup, Shape: shape, Value: shape.Edges[0], Flavor: corpus.Usual})
		return
	}
	flavors := []string{corpus.Usual}
	if slices.Contains([]string{"containers", "loose", "generics", "finals"}, shape.Name) {
		flavors = append(flavors, corpus.Flavors(setup)...)
	} else if slices.Contains(corpus.Flavors(setup), corpus.Shared) {
		flavors = append(flavors, corpus.Shared)
	}
	for i, value := range slices.Concat(shape.Edges, shape.Random(setup, *seed, *randoms)) {
		for _, flavor := range flavors {
			if err := exchange(t, java, codec, corpus.Case{Setup: setup, Shape: shape, Value: value, Flavor: flavor}); err != nil {
				t.Fatalf("value %d with %s collections, seed %d: %v", i, flavor, *seed, err)
			}
		}
	}
}

// testNotYetEmbedded checks that Go reads what Java wrote, though Java cannot.
func testNotYetEmbedded(t *testing.T, java peer, c corpus.Case) {
	payload, err := java.encode(t, c)
	if err != nil {
		t.Fatal(err)
	}
	if java.decode(t, c, payload) == nil {
		t.Error("Java reads the value back")
	}
	if got, err := c.Shape.Codec(c.Setup).Decode(payload); err != nil || corpus.Diff(c.Value, got) != "" {
		t.Errorf("decoding %q: error %v, difference %s", payload, err, corpus.Diff(c.Value, got))
	}
}

// exchange has each side encode the value, and decode what the other wrote.
func exchange(t *testing.T, java peer, codec corpus.Codec, c corpus.Case) error {
	theirs, err := java.encode(t, c)
	if err != nil {
		return fmt.Errorf("encoding in Java: %w", err)
	}
	if err := c.Check(codec, theirs); err != nil || c.Flavor != corpus.Usual {
		return err
	}
	ours, err := codec.Encode(c.Value)
	if err != nil {
		return err
	}
	if err := java.decode(t, c, ours); err != nil && (!c.Shape.JavaLossy(c.Setup) || !errors.Is(err, errChanged)) {
		return fmt.Errorf("decoding %.300q in Java: %w", ours, err)
	}
	return nil
}

// TestFloatsAsText covers the floats that the corpus avoids, which some releases
// of Java print with needless digits.
func TestFloatsAsText(t *testing.T) {
	t.Parallel()
	java := startPeer(t, javapeer.Redisson4_8)
	bitPatterns := corpus.Find("kryo", "float64").Setup
	for _, c := range []corpus.Case{corpus.Find("typed", "float64"), corpus.Find("typed", "float32")} {
		codec, values, spelledOtherwise := c.Shape.Codec(c.Setup), c.Shape.Random(bitPatterns, *seed, 200**randoms), 0
		for _, c.Value = range slices.Concat(c.Shape.Edges, values) {
			ours, err := codec.Encode(c.Value)
			if err != nil {
				t.Fatal(err)
			}
			if want, err := java.ask(t, "print", c, ""); err != nil || strings.Trim(string(ours), `"`) != want {
				t.Fatalf("Go prints %s, and Java 19 %s (%v)", ours, want, err)
			}
			if err := java.decode(t, c, ours); err != nil {
				t.Fatalf("decoding %s in Java: %v", ours, err)
			}
			theirs, err := java.encode(t, c)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := codec.Decode(theirs); err != nil || corpus.Diff(c.Value, got) != "" {
				t.Fatalf("Go reads %s as %v (%v), want %v", theirs, got, err, c.Value)
			}
			if !bytes.Equal(ours, theirs) {
				spelledOtherwise++
			}
		}
		t.Logf("this JVM spells %d of %d values of %s otherwise", spelledOtherwise, len(c.Shape.Edges)+len(values), c.Shape.Name)
	}
}

func TestVectorsAreCurrent(t *testing.T) {
	t.Parallel()
	peers := make(map[string]peer)
	file := corpus.WriteVectors(func(c corpus.Case) []byte {
		newest := c.Setup.Releases[len(c.Setup.Releases)-1]
		if _, ok := peers[newest]; !ok {
			peers[newest] = startPeer(t, javapeer.Release(newest))
		}
		payload, err := peers[newest].encode(t, c)
		if err != nil {
			t.Fatalf("%s in %s: %v", c.Name, c.Setup.Name, err)
		}
		return payload
	})
	if *update {
		if err := os.WriteFile("../../internal/testbed/corpus/testdata/vectors.txt", []byte(file), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(corpus.VectorFile, file); diff != "" {
		t.Errorf("the vectors are stale; run this test with -update (-file +Java):\n%s", diff)
	}
}
