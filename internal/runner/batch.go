package runner

import (
	"time"
)

// largestBatch returns the most items that a handler can get, which limits may lower.
func (p Policy) largestBatch() int {
	size := max(p.BatchSize, 1)
	if p.MaxInFlight > 0 {
		size = min(size, p.MaxInFlight)
	}
	for _, rate := range p.Rates {
		size = min(size, rate.burst())
	}
	return size
}

// slotsFor returns how many handlers that many items need.
func (l *Lane) slotsFor(items int) int { return (items + l.BatchSize - 1) / l.BatchSize }

// wholeBatches rounds a number of items up.
func (l *Lane) wholeBatches(items int) int { return l.slotsFor(items) * l.BatchSize }

// claimable returns how many items the lane should claim now. A batch fills in Redis,
// where its items hold no lease and no slot.
func (l *Lane) claimable() int {
	if l.fillBy.IsZero() || !time.Now().Before(l.fillBy) {
		return l.backlog
	}
	return l.backlog - l.backlog%l.BatchSize
}

// fill starts the wait for a batch when its first item is seen, or is left over by a full one.
func (l *Lane) fill(tookFullBatch bool) {
	now := time.Now()
	switch {
	case l.BatchSize == 1 || l.BatchWait == 0 || l.Core.Session.Clock != nil: // a test's clock stands still
	case l.backlog == 0 || l.paused:
		l.fillBy = time.Time{}
	case l.MaxInFlight > 0 && l.backlog >= l.BatchSize:
		l.fillBy = now // only the limit keeps the batch short
	case l.fillBy.IsZero() || tookFullBatch:
		l.fillBy = now.Add(l.BatchWait)
		if l.fillTimer != nil {
			l.fillTimer.Stop()
		}
		l.fillTimer = time.AfterFunc(l.BatchWait, func() {
			l.runner.mu.Lock()
			defer l.runner.mu.Unlock()
			l.refresh()
		})
	}
}
