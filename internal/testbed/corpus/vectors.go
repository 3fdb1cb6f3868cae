package corpus

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// VectorFile is the content of testdata/vectors.txt.
//
//go:embed testdata/vectors.txt
var VectorFile string

const vectorHeader = `# What Redisson's codecs wrote for the edge cases of package corpus. A line has the
# case, the setups that agree on it, and the payload or, for a long one, its hash.
# To write this file anew:
#   go test -tags integration ./integration/codecs -run TestVectorsAreCurrent -update
`

// Usual is the flavor of collections that Go writes: ArrayList, HashSet and HashMap.
const Usual = "USUAL"

// Shared is the flavor in which equal values are one instance, so that Java
// writes references.
const Shared = "SHARED"

// Flavors names the other choices of collection classes in Flavor.java that are
// tried in a setup.
func Flavors(setup Setup) []string {
	flavors := []string{"IMMUTABLE", "SINGLETON", "LINKED", "SORTED", "CONCURRENT", "LEGACY", "UNMODIFIABLE"}
	switch setup.Name {
	case "kryo", "jackson", "msgpack-4.2":
		return flavors
	case "kryo-references", "marshalling", "serialization":
		return append(flavors, Shared)
	}
	return nil
}

// Case is one value in one setup.
type Case struct {
	Name   string
	Setup  Setup
	Shape  *Shape
	Value  any
	Flavor string
}

// Comparable reports whether Go must write the very bytes that Java does.
func (c Case) Comparable() bool {
	return c.Flavor == Usual && !c.Shape.unordered && !lists(c.Shape.differs, c.Setup)
}

// Cases yields the cases that have a vector in a setup.
func Cases(setup Setup) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		for _, s := range Shapes {
			if !s.Applies(setup) || s.Refused(setup) {
				continue
			}
			var cases []Case
			for i, edge := range s.Edges {
				cases = append(cases, Case{fmt.Sprintf("%s/%d", s.Name, i), setup, s, edge, Usual})
			}
			if s.Name == "containers" && setup.Package != "msgpack" {
				for _, flavor := range Flavors(setup) {
					cases = append(cases, Case{s.Name + "/" + flavor, setup, s, s.Edges[0], flavor})
				}
			}
			for _, c := range cases {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (c Case) spell(payload []byte) string {
	if c.Comparable() && len(payload) > 250 && c.Setup.Name != "kryo" || len(payload) > 1500 && c.Flavor == Usual {
		return fmt.Sprintf("sha256:%.8x", sha256.Sum256(payload))
	}
	return strconv.QuoteToASCII(string(payload))
}

// WriteVectors returns the content of a vector file, given Java's encoder.
func WriteVectors(encode func(Case) []byte) string {
	type line struct{ name, payload string }
	var lines []line
	setups := make(map[line][]string)
	for _, setup := range Setups {
		for c := range Cases(setup) {
			l := line{c.Name, c.spell(encode(c))}
			if setups[l] == nil {
				lines = append(lines, l)
			}
			setups[l] = append(setups[l], setup.Name)
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return strings.Compare(a.name, b.name) })
	var file strings.Builder
	file.WriteString(vectorHeader)
	for _, l := range lines {
		fmt.Fprintf(&file, "%s\t%s\t%s\n", l.name, strings.Join(setups[l], " "), l.payload)
	}
	return file.String()
}

// vectors returns the spelled payloads of a setup by the names of their cases.
func vectors(setup Setup) map[string]string {
	byName := make(map[string]string)
	for line := range strings.Lines(VectorFile) {
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(fields) == 3 && slices.Contains(strings.Fields(fields[1]), setup.Name) {
			byName[fields[0]] = fields[2]
		}
	}
	return byName
}

// Vectors yields each case of a package with the payload that Java wrote. Where
// the file has only a hash, the payload is Go's, once it is seen to match.
func Vectors(tb testing.TB, pkg string) iter.Seq2[Case, []byte] {
	return func(yield func(Case, []byte) bool) {
		for _, setup := range Setups {
			if setup.Package != pkg {
				continue
			}
			spelled := vectors(setup)
			for c := range Cases(setup) {
				if payload := c.payload(tb, spelled[c.Name]); payload != nil && !yield(c, payload) {
					return
				}
			}
		}
	}
}

// Check reports how the Go codec departs from the payload that Java wrote.
func (c Case) Check(codec Codec, java []byte) error {
	payload, err := codec.Encode(c.Value)
	if err != nil {
		return err
	}
	if c.Comparable() && !bytes.Equal(payload, java) {
		at := 0
		for at < min(len(payload), len(java)) && payload[at] == java[at] {
			at++
		}
		from := max(at-60, 0)
		return fmt.Errorf("the payloads part at byte %d; from byte %d:\nGo   %.120q\nJava %.120q", at, from, payload[from:], java[from:])
	}
	got, err := codec.Decode(java)
	if err != nil {
		return fmt.Errorf("%w\nJava wrote %.600q", err, java)
	}
	if c.Shape.Lossy(c.Setup) {
		return nil
	}
	if diff := Diff(c.Value, got); diff != "" {
		return fmt.Errorf("another value was decoded in Go (-want +got):\n%s", diff)
	}
	// Diff takes two times for equal whatever their zones are.
	if again, err := codec.Encode(got); err != nil || !bytes.Equal(again, payload) {
		return fmt.Errorf("what Go decoded encodes as %.300q (%w), not as %.300q", again, err, payload)
	}
	return nil
}

// Vector returns what Java wrote in a setup for the case with a name like "order/0".
func Vector(tb testing.TB, setupName, caseName string) []byte {
	setup := Find(setupName, "string").Setup
	for c := range Cases(setup) {
		if c.Name == caseName {
			return c.payload(tb, vectors(setup)[c.Name])
		}
	}
	tb.Fatalf("%s has no case %s", setupName, caseName)
	return nil
}

// payload is nil if the spelled one is a hash that Go's does not match.
func (c Case) payload(tb testing.TB, spelled string) []byte {
	if text, err := strconv.Unquote(spelled); err == nil {
		return []byte(text)
	}
	payload, err := c.Shape.Codec(c.Setup).Encode(c.Value)
	if err != nil || c.spell(payload) != spelled {
		tb.Errorf("%s in %s: Java wrote %q, and Go %.300q (%v)", c.Name, c.Setup.Name, spelled, payload, err)
		return nil
	}
	return payload
}
