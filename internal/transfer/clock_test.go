package transfer

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const ms = time.Millisecond

// read has a call read a clock that is ahead by skew. It takes out to get there, and back
// to return.
func read(c *clock, sent time.Time, skew, out, back time.Duration) {
	c.adjust(sent.Add(out+skew), trip{sent, sent.Add(out + back)})
}

func TestATransferLeavesEarlyByTheQuickestWayToRedis(t *testing.T) {
	const skew = -24 * time.Hour
	start := time.UnixMilli(1_700_000_000_000)
	due := start.Add(time.Minute)
	for name, c := range map[string]struct {
		history func(*clock)
		lead    time.Duration
	}{
		"one call":               {func(c *clock) { read(c, start, skew, 15*ms, 15*ms) }, 15 * ms},
		"a slow script or reply": {func(c *clock) { read(c, start, skew, 15*ms, 500*ms) }, 15 * ms},
		"a first call that had to connect": {func(c *clock) {
			read(c, start, skew, 105*ms, 15*ms)
			read(c, start.Add(time.Second), skew, 15*ms, 15*ms)
		}, 15 * ms},
		"a later call that was held up": {func(c *clock) {
			read(c, start, skew, 15*ms, 15*ms)
			read(c, start.Add(time.Second), skew, 400*ms, 15*ms)
		}, 15 * ms},
		"answers out of order": {func(c *clock) {
			read(c, start.Add(time.Second), skew, 15*ms, 15*ms)
			read(c, start, skew, 1200*ms, 15*ms)
		}, 15 * ms},
		"the server's clock jumps on": {func(c *clock) {
			read(c, start, skew-time.Hour, 15*ms, 15*ms)
			read(c, start.Add(time.Second), skew, 15*ms, 15*ms)
		}, 15 * ms},
		"the server's clock jumps back": {func(c *clock) {
			read(c, start, skew+time.Hour, 15*ms, 15*ms)
			read(c, start.Add(time.Second), skew, 15*ms, 15*ms)
		}, 15 * ms},
		"the server's clock runs 30 ppm fast": {func(c *clock) {
			for i := range time.Duration(1001) {
				read(c, start.Add((i-1000)*time.Second), skew+(i-1000)*30*time.Microsecond, 15*ms, 15*ms)
			}
		}, 15 * ms},
	} {
		var clock clock
		c.history(&clock)
		lead := due.Sub(clock.departure(store.Score(due.Add(skew).UnixMilli())))
		if (lead - c.lead).Abs() > ms/10 {
			t.Errorf("%s: leaves %v ahead, want %v", name, lead, c.lead)
		}
	}
}

func TestDeparturesAtTheEndsOfTime(t *testing.T) {
	var c clock
	now := time.Now()
	if c.departure(store.MaxDue - 1).After(now) {
		t.Error("without a reading, a transfer must go and get one")
	}
	read(&c, now, 0, ms, ms)
	if wait := c.departure(store.MaxDue - 1).Sub(now); wait < 365*24*time.Hour {
		t.Errorf("the latest due time is %v away", wait)
	}
	if c.departure(1).After(now) {
		t.Error("the earliest due time is still to come")
	}
}
