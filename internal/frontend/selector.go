package frontend

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/timetext"
)

// Field is a condition of an [admin.Selector] as text: a flag of the command, and a
// parameter and an input of the inspector.
type Field struct {
	Name           string
	Usage          string // of the flag
	Label, Example string // of the input

	Scans bool // it takes reading every item
	Timed bool // it bounds the due time, so ready items lack it

	// Set reads text that is not empty. The selector's Zone must be set first.
	Set func(s *admin.Selector, text string) error
}

// Fields has every selector but the IDs, which the command takes as arguments.
// A new row gives the command a flag and the inspector an input.
var Fields = []Field{
	{
		Name: "contains", Usage: "the items with this `text` or number in their payload", Label: "Payload contains", Scans: true,
		Set: func(s *admin.Selector, text string) error { s.Contains = text; return nil },
	},
	{
		Name: "key", Usage: "the items with this offer `key`", Label: "Key",
		Set: func(s *admin.Selector, text string) error { s.Key = text; return nil },
	},
	{
		Name: "error", Usage: "the items with this `text` in their last error", Label: "Error contains", Scans: true,
		Set: func(s *admin.Selector, text string) error { s.ErrorContains = text; return nil },
	},
	{
		Name: "error-like", Usage: "the items whose last error is this `text`, but for numbers and IDs", Label: "Error like", Scans: true,
		Set: func(s *admin.Selector, text string) error { s.ErrorLike = text; return nil },
	},
	{
		Name: "where", Usage: "the items of which this `expression` is true", Label: "Where", Scans: true,
		Set: func(s *admin.Selector, text string) error { s.Where = text; return nil },
	},
	{
		Name: "due-within", Usage: "the items that are overdue, or due within this `delay`", Label: "Within", Example: "30m", Timed: true,
		Set: func(s *admin.Selector, text string) error {
			within, err := timetext.ParseDelay(text)
			s.DueWithin = max(within, time.Nanosecond) // 0 would be no bound
			return err
		},
	},
	{
		Name: "due-after", Usage: "the items that are due at this `time` or later", Label: "From", Example: "2027-01-05 09:00", Timed: true,
		Set: func(s *admin.Selector, text string) (err error) {
			s.DueAfter, err = parseBound(text, s.Zone)
			return err
		},
	},
	{
		Name: "due-before", Usage: "the items that are due before this `time`", Label: "Before", Example: "2027-01-06", Timed: true,
		Set: func(s *admin.Selector, text string) (err error) {
			s.DueBefore, err = parseBound(text, s.Zone)
			return err
		},
	},
}

// Unpadded returns pasted text without the spaces and invisible characters around it,
// unless it has nothing else: an empty condition would pick every item.
func Unpadded(text string) string {
	return cmp.Or(strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }), text)
}

// Pasted returns what a person means by a field's text. A key keeps its padding if an item has that very key.
func Pasted(ctx context.Context, queue *admin.Queue, field, text string) string {
	if field == "key" && Unpadded(text) != text {
		if _, found, _ := queue.LookupKey(ctx, text); found { // the search itself will report any error
			return text
		}
	}
	return Unpadded(text)
}

// LaterStates returns the states to which an item that a search misses may just have moved
// on. There are none for a period, as a time means something else in each state.
func LaterStates(s admin.Selector) []admin.State {
	if s.DueWithin != 0 || !s.DueAfter.IsZero() || !s.DueBefore.IsZero() {
		return nil
	}
	searched := s.States
	if len(searched) == 0 {
		searched = []admin.State{admin.StatePending}
	}
	isSearched := func(state admin.State) bool { return slices.Contains(searched, state) }
	all := admin.States()
	s.States = slices.DeleteFunc(all[max(slices.IndexFunc(all, isSearched), 0):], isSearched)
	if len(s.States) == 0 || s.Validate() != nil { // none of them has what the conditions need
		return nil
	}
	return s.States
}

func parseBound(text string, zone *time.Location) (time.Time, error) {
	bound, err := timetext.ParseTime(text, zone)
	if err == nil && bound.IsZero() { // which would be no bound
		return time.Unix(0, 0), nil
	}
	return bound, err
}
