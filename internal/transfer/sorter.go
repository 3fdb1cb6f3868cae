package transfer

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// Costs, in list comparisons.
const (
	// sortCostPerEntry is what a sort costs for each pending item.
	sortCostPerEntry = 40
	// alarmingDepth is half of what transfer searches before it misses an entry.
	alarmingDepth = 50_000
)

const (
	// maxSorts is how many of a client's queues sort at once on one server.
	maxSorts = 2
	// requestSpacing keeps the sorts that removals ask for to a tenth of the time.
	requestSpacing = 9
	// restPerComparison leaves a sort most of Redis's time while transfer is costly.
	restPerComparison = 150 * time.Nanosecond
	// restAfterMiss still lets transfer notice when somebody else removed the entry.
	restAfterMiss = 300 * time.Millisecond
	minCoolOff    = 100 * time.Millisecond
	// mendSpacing is for a list that stays too long, as one with a second copy of an entry does.
	mendSpacing = time.Minute
)

// sorter decides when a long order list is worth putting in due order.
type sorter struct {
	sorting    bool
	unsortable bool          // by the last transfer's counts
	debt       int           // work since the last sort that a sort would have saved
	sortTime   time.Duration // of the last sort
	lastSort   time.Time     // when it ended
	coolOff    time.Time     // after an abort, scan until then
	nextMend   time.Time
}

func (q *queue) maySort() bool {
	return !q.sorting && !q.KeepOrder && !q.unsortable && time.Now().After(q.coolOff)
}

// mayScan reports whether no sort will come to find a distant entry.
func (q *queue) mayScan() bool { return !q.sorting && !q.maySort() }

// wantsSort takes note of what a transfer cost.
func (q *queue) wantsSort(t store.Transferred) bool {
	q.unsortable = t.Pending <= store.OrderedLimit || t.OrderList == store.OrderListOff
	if t.OrderList == store.OrderListRebuilding {
		// A sort rebuilds the list, which has no offer order left to keep.
		return !q.sorting && time.Now().After(q.coolOff)
	}
	if t.SortWanted && q.maySort() && time.Since(q.lastSort) >= requestSpacing*q.sortTime {
		return true
	}
	// Searches that stay near the tail come from short delays behind long ones.
	// Those are back a moment after a sort, so they do not count towards one.
	if t.Spent && t.Overdue() > fallingBehind || t.Depth > t.Listed/20 {
		q.debt += t.Cost
	}
	return q.maySort() && (t.Missed || t.Depth > alarmingDepth || q.debt > sortCostPerEntry*t.Pending)
}

// canMend reports whether the order list holds entries that are not pending, which Java
// would count and could poll. A timeout set that is gone as a whole may be on its way back
// from a backup, so that is left to the operator.
func canMend(t store.Transferred) bool {
	return t.Listed > t.Pending && t.Pending > 0 && t.OrderList == store.OrderListOn
}

func (q *queue) wantsMending(t store.Transferred) bool {
	return canMend(t) && !q.sorting && time.Now().After(q.nextMend)
}

func restBesideSort(t store.Transferred) time.Duration {
	if t.Missed {
		return restAfterMiss
	}
	return time.Duration(t.Cost) * restPerComparison
}

// startSort runs a sort beside the queue's transfers, and transfers when it ends.
func (s *Scheduler) startSort(q *queue, goal store.SortGoal) {
	tokens := q.server.sorts
	err := q.Scope.Go(func(ctx context.Context) {
		select {
		case tokens <- struct{}{}:
			defer func() { <-tokens }()
		case <-ctx.Done():
			return
		}
		started := time.Now()
		state, err := runSteps(ctx, q.Store.Ping, func(ctx context.Context, first bool) (store.SortState, error) {
			return q.Store.Sort(ctx, goal, first)
		})
		if err != nil && ctx.Err() == nil {
			q.Log.Warn("sorting the order list failed; scanning it instead", "error", err)
		}

		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case goal == store.SortMend:
			q.nextMend = time.Now().Add(mendSpacing)
		case state == store.SortAborted:
			// Scanning for as long as the attempt took keeps items moving even if every
			// attempt fails.
			q.coolOff = time.Now().Add(max(time.Since(started), minCoolOff))
		default:
			q.debt = 0
		}
		q.sorting, q.due, q.notBefore = false, atOnce, time.Time{}
		q.lastSort, q.sortTime = time.Now(), time.Since(started)
		s.schedule(q)
		s.dispatch()
	})
	q.sorting = err == nil
}
