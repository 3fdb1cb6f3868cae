package transfer

import (
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// maxDrift is how fast two clocks are taken to part: by one part in this many.
const maxDrift = 20_000

// clock follows a server's clock, so this host's need not be right. It says what
// the server's clock will show when a call that leaves at some moment is run, at the
// earliest. A transfer can so leave ahead of its time, and still not be early.
type clock struct {
	left    time.Time // on this host; zero until the first reading
	reading time.Time
}

// adjust takes a reading that a script made during a trip. A slow call shows a later
// time than a quick one would have, so it changes little, unless the server's clock
// has jumped.
func (c *clock) adjust(reading time.Time, trip trip) {
	if !c.left.IsZero() {
		elapsed := trip.sent.Sub(c.left)
		expected := c.reading.Add(elapsed + elapsed.Abs()/maxDrift)
		if delay := reading.Sub(expected); delay > 0 && delay <= trip.arrived.Sub(trip.sent) {
			reading = expected
		}
	}
	c.left, c.reading = trip.sent, reading
}

// departure returns when a call should leave to find an item due.
func (c *clock) departure(due store.Score) time.Time {
	if c.left.IsZero() || due <= atOnce {
		return time.Time{}
	}
	// A longer wait would overflow the monotonic clock.
	const century = 100 * 365 * 24 * time.Hour
	return c.left.Add(min(max(due.Time().Sub(c.reading), -century), century))
}

// scoreAt returns the server's time at a moment, or store.MaxDue if that is unknown.
func (c *clock) scoreAt(moment time.Time) store.Score {
	if c.left.IsZero() {
		return store.MaxDue
	}
	return store.Score(c.reading.Add(moment.Sub(c.left)).UnixMilli())
}
