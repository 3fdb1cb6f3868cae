// Package infer finds the codec that wrote some payloads, with its settings. It tries
// candidates on types that stand in for the structs, and returns only what package
// proof has passed on every payload.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/internal/classtype"
	"github.com/rdelay/rdelay/compat/internal/javaclass"
	"github.com/rdelay/rdelay/compat/internal/schema"
)

// Object is the Root of payloads whose classes have nothing else in common.
const Object = "java.lang.Object"

// ErrNoClass reports JSON that needs a class to be named.
var ErrNoClass = errors.New("the payloads are JSON that names no class")

// Request is a sample, with what its bytes cannot show.
type Request struct {
	Loader *javaclass.Loader
	// Previous are the classes of earlier releases, which may have written some payloads.
	Previous []*javaclass.Loader
	// Family is FormatJackson for any JSON, or another format of an object codec.
	Family   compat.Format
	Payloads [][]byte // uncompressed, and none null
	Classes  []string // that the user named

	Subclasses bool
	Omit       []string

	DateZone, MapperZone string
	Layouts              map[string]string // by the simple name of a class of times

	// ForWriting asks only how to write one more payload. A minority of the sample may
	// then fail, and what is unknown gives Alternatives and no error.
	ForWriting bool
	// Expected, with ForWriting, is the result and its alternatives, if the first of them fits.
	Expected []Candidate
}

// Found is a codec that is proven on a sample.
type Found struct {
	Candidate

	Root       string   // the class of the payloads
	Subclasses bool     // the structs need those
	Held       []string // the classes that the codec must list
	// Unfilled are the fields whose form no payload shows, where a mapper decides that.
	Unfilled []string
	// Alternatives fit the sample as well, but write some other values differently.
	Alternatives []Candidate
}

// Find returns the first difference, in Java's terms, if no codec is proven.
func Find(r Request) (*Found, error) {
	root, err := r.root()
	if err != nil {
		return nil, err
	}
	found, err := r.find(root)
	if errors.Is(err, classtype.ErrSubclass) && !r.Subclasses {
		r.Subclasses = true
		return r.find(root)
	}
	return found, err
}

func (r *Request) find(root string) (*Found, error) {
	s, err := newSearch(r, root)
	if err != nil {
		return nil, err
	}
	best, err := s.run()
	if err != nil {
		return nil, err
	}
	found := &Found{Root: root, Subclasses: r.Subclasses}
	for _, t := range s.types[0].Held() {
		found.Held = append(found.Held, t.Class)
	}
	if r.Family == compat.FormatJackson {
		found.Unfilled = s.types[0].Unfilled()
	}
	if found.Candidate, found.Alternatives, err = s.settle(best); err != nil {
		return nil, err
	}
	return found, nil
}

// root returns the named class that all the payloads are of, or else the closest that is.
func (r *Request) root() (string, error) {
	counts := map[string]int{}
	for _, payload := range r.Payloads {
		counts[ClassOf(r.Family, payload)]++
	}
	if 2*counts[""] > len(r.Payloads) && r.Family == compat.FormatJackson {
		if len(r.Classes) == 0 {
			return "", ErrNoClass
		}
		return r.Classes[0], nil
	}
	delete(counts, "") // proving those gives the error
	classes := slices.Sorted(maps.Keys(counts))
	if len(classes) == 0 {
		return Object, nil
	}
	for _, candidate := range slices.Concat(r.Classes, classes[:1], r.supertypes(classes[0])) {
		if !slices.ContainsFunc(classes, func(class string) bool { return !r.is(class, candidate) }) {
			return candidate, nil
		}
	}
	return Object, nil
}

func (r *Request) is(class, supertype string) bool {
	if kind := schema.Collections[class].Kind; class == supertype || kind != 0 {
		return class == supertype || kind == schema.Collections[supertype].Kind
	}
	c, err := r.Loader.Load(class)
	return err == nil && c.Is(supertype)
}

// supertypes returns the app's own, the superclasses first.
func (r *Request) supertypes(class string) []string {
	c, err := r.Loader.Load(class)
	if err != nil {
		return nil
	}
	var classes, interfaces []string
	for level := range c.Chain() {
		classes = append(classes, level.Name)
		for _, implemented := range level.Interfaces {
			interfaces = append(interfaces, implemented.Name)
		}
	}
	return slices.DeleteFunc(append(classes, interfaces...), func(name string) bool {
		return !r.Loader.Path.Has(name) || strings.HasPrefix(name, "kotlin.")
	})
}

// failure is the first difference of the candidate that came closest.
func (s *search) failure(payload []byte, cause error) error {
	class := cmp.Or(ClassOf(s.Family, payload), s.root)
	return fmt.Errorf("no %v codec is proven on an item of %s: %w\nthe item starts with %.120q", s.Family, javaclass.Printable(class), cause, payload)
}
