package transfer

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// Costs, in list comparisons.
const (
	// sortCostPerEntry is what a sort costs for each pending item.
	sortCostPerEntry = 40
	// alarmingDepth is half of what transfer searches before it misses an entry.
	alarmingDepth = 50_000
	// costPerSkip is the transfer work that earns the sort one step without a transfer.
	costPerSkip = 20_000
)

const (
	// skipsAfterMiss still lets transfer notice when somebody else removed the entry.
	skipsAfterMiss = 100
	minCoolOff     = 100 * time.Millisecond
)

// sorter decides when a long order list is worth putting in due order, and takes
// turns with transfer while it does so.
type sorter struct {
	store     *store.Queue
	log       *slog.Logger
	requested atomic.Bool
	forbidden bool

	unsortable bool // by the last transfer's counts
	debt       int  // work since the last sort that a sort would have saved
	wanted     bool
	started    time.Time // zero unless a sort is under way
	skips      int
	coolOff    time.Time // after an abort, scan until then
}

func (s *sorter) busy() bool { return s.wanted || !s.started.IsZero() }

func (s *sorter) allowed() bool {
	return !s.forbidden && !s.unsortable && time.Now().After(s.coolOff)
}

// mayScan reports whether no sort will come to find a distant entry.
func (s *sorter) mayScan() bool { return !s.busy() && !s.allowed() }

// weigh takes note of what a transfer cost.
func (s *sorter) weigh(t store.Transferred) {
	s.unsortable = t.Pending <= store.OrderedLimit || t.Listed > t.Pending
	if t.Missed {
		s.skips = skipsAfterMiss
	} else {
		s.skips = t.Cost / costPerSkip
	}
	// Searches that stay near the tail come from short delays behind long ones.
	// Those are back a moment after a sort, so they do not count towards one.
	if t.Spent && t.Overdue() > fallingBehind || t.Depth > t.Listed/20 {
		s.debt += t.Cost
	}
	if s.started.IsZero() && s.allowed() {
		s.wanted = s.requested.Swap(false) || t.Missed || t.Depth > alarmingDepth || s.debt > sortCostPerEntry*t.Pending
	}
}

// step runs one step of a sort if there is one, and reports whether it is
// transfer's turn.
func (s *sorter) step(ctx context.Context) (transferNow bool) {
	if !s.busy() {
		return true
	}
	start := s.wanted
	if start {
		s.wanted, s.started = false, time.Now()
	}
	state, err := s.store.Sort(ctx, start)
	switch state {
	case store.SortCopying:
		s.skips--
		return s.skips < 0
	case store.SortAborted:
		// Scanning for as long as the attempt took keeps items moving even if every
		// attempt fails.
		s.coolOff = time.Now().Add(max(time.Since(s.started), minCoolOff))
		if err != nil && ctx.Err() == nil {
			s.log.Warn("sorting the order list failed; scanning it instead", "error", err)
		}
	case store.SortDone, store.SortIdle:
		s.debt = 0
	}
	s.started = time.Time{}
	return true
}
