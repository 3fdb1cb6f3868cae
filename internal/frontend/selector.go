package frontend

import (
	"time"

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

func parseBound(text string, zone *time.Location) (time.Time, error) {
	bound, err := timetext.ParseTime(text, zone)
	if err == nil && bound.IsZero() { // which would be no bound
		return time.Unix(0, 0), nil
	}
	return bound, err
}
