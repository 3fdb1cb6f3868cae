package finder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// Form is how a queue's name is written, of the two ways that give the same keys.
type Form string

// The forms.
const (
	Unknown Form = ""
	Plain   Form = "plain"  // shop
	Braced  Form = "braces" // {shop}
)

// Verdict is what a name that fits a pattern turns out to be.
type Verdict int

// The verdicts.
const (
	Queue     Verdict = iota
	PlainList         // someone else's, for all that Redis shows
	Twin              // the keys belong to the name with or without braces
	InDoubt           // the keys may belong to either name
)

// Judge decides what a name that the pattern takes is. Redis's word counts before the user's.
func (p *Pattern) Judge(name string, presence store.Presence) Verdict {
	switch {
	case !presence.IsQueue && !p.ListsCount():
		return PlainList
	case presence.Name == name:
		return Queue
	case presence.Name != "":
		return Twin
	case p.Says(name):
		return Queue
	case p.Names != Unknown:
		return Twin
	}
	return InDoubt
}

// Says reports whether the user has said that a queue has this name, and not its twin.
// A pattern such as * or {* says nothing, since it fits one name of every pair.
func (p *Pattern) Says(name string) bool {
	form := Plain
	if strings.HasPrefix(name, "{") {
		form = Braced
	}
	return p.Takes(name) && (p.NamesItsForm() || p.Names == form)
}

// NamesItsForm reports whether the pattern starts with a part of a name.
func (p *Pattern) NamesItsForm() bool { return strings.TrimPrefix(p.prefix, "{") != "" }

// ListsCount reports whether a list that fits is a queue with no other sign of one.
// That is so for a pattern with no wildcard too, which names it exactly.
func (p *Pattern) ListsCount() bool { return p.PlainLists || len(p.prefix) == len(p.atoms) }

// Doubts returns the error for names that are [InDoubt].
func Doubts(names []string) error {
	const shown = 5
	var pairs []string
	for _, name := range names {
		pair := []string{name, store.Twin(name)}
		slices.SortFunc(pair, func(a, b string) int { return len(a) - len(b) })
		pairs = append(pairs, fmt.Sprintf("%.100q or %.100q", pair[0], pair[1]))
	}
	slices.Sort(pairs)
	if pairs = slices.Compact(pairs); len(pairs) > shown {
		pairs = append(pairs[:shown], fmt.Sprintf("and %d more", len(pairs)-shown))
	}
	return fmt.Errorf("%w: %s; run rdelay register NAME for each, or give the command --names plain or --names braces",
		fault.ErrNameInDoubt, strings.Join(pairs, ", "))
}
