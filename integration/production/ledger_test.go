//go:build integration

package production

import (
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// ledger records what became of each item, apart from Redis and by this host's
// monotonic clock. An item's value is its index.
type ledger struct {
	mu      sync.Mutex
	records []record
}

type record struct {
	offered    time.Time // just before the call
	delay      time.Duration
	err        error
	delivered  time.Time // for the first time
	deliveries int
}

// enter returns a new item, and the function that records the result of its offer.
func (l *ledger) enter(delay time.Duration) (value string, answer func(error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := len(l.records)
	l.records = append(l.records, record{offered: time.Now(), delay: delay, err: rdelay.ErrOutcomeUnknown})
	return strconv.Itoa(i), func(err error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.records[i].err = err
	}
}

func (l *ledger) deliver(value string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &l.records[testenv.Must(strconv.Atoi(value))]
	if r.deliveries++; r.deliveries == 1 {
		r.delivered = time.Now()
	}
}

// refusal returns the error of an offer that failed for the given cause, if one did.
func (l *ledger) refusal(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.records {
		if errors.Is(r.err, cause) {
			return r.err
		}
	}
	return nil
}

type tally struct {
	confirmed, uncertain, refused int // offers, by their result

	delivered int
	lost      int // confirmed, and not delivered
	doubled   int
	early     int
	phantom   int // refused, and yet delivered
	latest    time.Duration
}

// since counts the items that were offered from a given time on.
func (l *ledger) since(start time.Time) (n tally) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.records {
		if !r.offered.Before(start) {
			n.add(r)
		}
	}
	return n
}

func (l *ledger) total() tally { return l.since(time.Time{}) }

func (n *tally) add(r record) {
	delivered := min(r.deliveries, 1)
	switch {
	case r.err == nil:
		n.confirmed++
		n.lost += 1 - delivered
	case errors.Is(r.err, rdelay.ErrOutcomeUnknown), errors.Is(r.err, rdelay.ErrNotDurable):
		n.uncertain++
	default:
		n.refused++
		n.phantom += delivered
	}
	if delivered == 0 {
		return
	}
	n.delivered++
	n.doubled += min(r.deliveries-1, 1)
	lateness := r.delivered.Sub(r.offered) - r.delay
	if lateness < 0 {
		n.early++
	}
	n.latest = max(n.latest, lateness)
}

func (n tally) String() string {
	return fmt.Sprintf("%d confirmed, %d uncertain, %d refused; %d lost, %d doubled, %d early, %d refused but delivered; at most %v late",
		n.confirmed, n.uncertain, n.refused, n.lost, n.doubled, n.early, n.phantom, n.latest.Round(time.Millisecond))
}

// harm is the most that a fault may cost. None excuses an early item or a false refusal.
type harm struct{ lost, doubled int }

// some allows harm that depends on where the fault happens to fall.
const some = 1 << 30

func (n tally) within(limit harm) bool {
	return n.lost <= limit.lost && n.doubled <= limit.doubled && n.early == 0 && n.phantom == 0
}

// Every other test trusts the ledger to notice harm.
func TestLedgerNoticesHarm(t *testing.T) {
	for name, c := range map[string]struct {
		delay      time.Duration
		result     error
		deliveries int
		harmless   bool
	}{
		"delivered once":        {deliveries: 1, harmless: true},
		"uncertain and missing": {result: rdelay.ErrOutcomeUnknown, harmless: true},
		"lost":                  {},
		"doubled":               {deliveries: 2},
		"early":                 {delay: time.Hour, deliveries: 1},
		"refused but delivered": {result: rdelay.ErrOutOfMemory, deliveries: 1},
	} {
		var l ledger
		value, answer := l.enter(c.delay)
		answer(c.result)
		for range c.deliveries {
			l.deliver(value)
		}
		testenv.Equal(t, name+" is harmless", l.total().within(harm{}), c.harmless)
	}
}
