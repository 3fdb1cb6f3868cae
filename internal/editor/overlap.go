package editor

import (
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	// slowCall is more than a small call takes, unless the server is far away or the
	// process has no free processor.
	slowCall = 5 * time.Millisecond
	// overlapMemory is how long one call counts as evidence.
	overlapMemory = time.Second
	// maxOverlap is how many edits may be in flight before the next has to wait.
	maxOverlap = 8
)

// overlap decides whether a few edits should each have a call of their own. When calls
// are slow, waiting for the one in flight doubles a caller's time. But if they are slow
// because Redis has much to do, more calls would only add to that.
type overlap struct {
	mu               sync.Mutex
	slowAt, loadedAt time.Time
	limit            int
}

// observe takes note of a call that has just ended.
func (o *overlap) observe(began time.Time, outcomes []store.Outcome) {
	now := time.Now()
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(outcomes) >= secondCallAt || slices.ContainsFunc(outcomes, func(o store.Outcome) bool { return o.Ticket != "" }) {
		o.loadedAt = now
	} else if len(outcomes) > 0 && now.Sub(began) > slowCall {
		o.slowAt = now
	}
	if o.limit = 0; now.Sub(o.slowAt) < overlapMemory && now.Sub(o.loadedAt) > overlapMemory {
		o.limit = maxOverlap
	}
}

func (o *overlap) allowed() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.limit
}
