package schema

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// A fingerprint stands for what Kryo's payloads leave out about a class. Queues'
// records store them, so the same class must give the same one in every release.

// Fingerprint returns that of a class with the given declarations, as JavaFields
// has them. Those of the superclasses count too, in any order.
func Fingerprint(final bool, declarations []string) (string, error) {
	parsed := make([]declaration, len(declarations))
	for i, text := range declarations {
		var err error
		if parsed[i], err = parseDeclaration(text, false); err != nil {
			return "", err
		}
	}
	return fieldsFingerprint(final, parsed), nil
}

func fieldsFingerprint(final bool, declarations []declaration) string {
	lines := make([]string, len(declarations))
	for i, d := range declarations {
		lines[i] = d.name + " " + d.java.String()
	}
	slices.Sort(lines)
	return digest(fmt.Sprintln(final) + strings.Join(lines, "\n"))
}

// EnumFingerprints returns an enum's fingerprint, and then those that it had
// before each of its last constants was added. Kryo writes ordinals, so it reads
// the payloads of them all.
func EnumFingerprints(class string, constants []Constant) []string {
	// One constant with a body makes Kryo write the class of each value.
	final := !slices.ContainsFunc(constants, func(c Constant) bool { return c.Class != class })
	fingerprints := []string{digest(fmt.Sprintln(final))}
	for i, c := range constants {
		fingerprints = append(fingerprints, digest(fmt.Sprintln(fingerprints[i], c.Name, c.Class)))
	}
	slices.Reverse(fingerprints)
	return fingerprints[:max(len(constants), 1)]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:5])
}

// Fingerprints returns, for each class of a Kryo schema, the fingerprints of the
// layouts that the schema reads. The first is that of the layout that it writes.
func (s *Schema) Fingerprints() map[string][]string {
	classes := make(map[string][]string)
	for t := range s.Types() {
		switch {
		case classes[t.Class] != nil, strings.HasPrefix(t.Class, "java."):
		case t.Kind == Object:
			classes[t.Class] = []string{fieldsFingerprint(t.Final, t.Struct.declarations)}
		case t.Kind == Enum:
			classes[t.Class] = EnumFingerprints(t.Class, t.Constants)
		}
	}
	return classes
}
