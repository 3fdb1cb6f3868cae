package frontend

import (
	"strings"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/timetext"
)

// DueMode says what a typed delay or time means.
type DueMode string

// The modes.
const (
	DueIn      DueMode = "in"      // a delay from now
	DueAt      DueMode = "at"      // a time, or "now"
	DueLater   DueMode = "later"   // a delay from each item's due time
	DueEarlier DueMode = "earlier" // the same, backwards
)

// Due says when items are to fall due: at a fixed time, or else after a delay.
type Due struct {
	At            *time.Time
	Delay, Spread time.Duration
	Relative      bool // Delay counts from each item's due time, and may be negative
}

// IsNow reports whether text is the word for the present.
func IsNow(text string) bool { return strings.EqualFold(strings.TrimSpace(text), "now") }

// ParseDue reads a delay or a time, and a period to spread items over, which may be empty.
func ParseDue(mode DueMode, text, spread string, zone *time.Location) (due Due, err error) {
	switch mode {
	case DueAt:
		if !IsNow(text) {
			due.At = new(time.Time)
			*due.At, err = timetext.ParseTime(text, zone)
		}
	case DueIn, DueLater, DueEarlier:
		if due.Delay, err = timetext.ParseDelay(text); mode == DueEarlier {
			due.Delay = -due.Delay
		}
		due.Relative = mode != DueIn
	default:
		err = fault.Invalid("mode must be one of in, at, later, earlier, not %.40q", mode)
	}
	if err == nil && spread != "" {
		due.Spread, err = timetext.ParseDelay(spread)
	}
	return due, err
}

// RefusePast fails for a fixed time that has passed. With a mistyped year every item would
// be delivered at once, which cannot be undone. A minute's grace allows for clocks that differ.
func (d Due) RefusePast(zone *time.Location) error {
	if d.At != nil && time.Since(*d.At) > time.Minute {
		return fault.Invalid("%s has passed; to deliver at once, write now", d.At.In(zone).Format("2006-01-02 15:04:05 MST"))
	}
	return nil
}

// When returns the same for package admin.
func (d Due) When() admin.When {
	switch {
	case d.At != nil:
		return admin.At(*d.At).Spread(d.Spread)
	case d.Relative:
		return admin.By(d.Delay).Spread(d.Spread)
	}
	return admin.In(d.Delay).Spread(d.Spread)
}
