package runner

import (
	"container/heap"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// A lane whose handlers are quick is served up to maxShare items at once, if they
// come to no more than shareTime of work. One call for each item would cost more
// than the others lose by waiting.
const (
	maxShare  = 64
	shareTime = time.Millisecond
)

// laneHeap orders lanes by start-time fair queueing: each item moves its lane back by
// 1/weight, and the lane in front is served. A lane that had no work rejoins at the
// front, with no credit for the time that it was away.
type laneHeap []*Lane

func (q laneHeap) Len() int           { return len(q) }
func (q laneHeap) Less(i, j int) bool { return q[i].before(q[j]) }
func (q laneHeap) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *laneHeap) Push(lane any) {
	l := lane.(*Lane)
	l.heap, l.index, *q = q, len(*q), append(*q, l)
}

func (q *laneHeap) Pop() any {
	l := (*q)[len(*q)-1]
	l.heap, *q = nil, slices.Delete(*q, l.index, len(*q))
	return l
}

func (l *Lane) before(other *Lane) bool {
	return l.position < other.position || l.position == other.position && l.arrival < other.arrival
}

func (l *Lane) dequeue() {
	if l.heap != nil {
		heap.Remove(l.heap, l.index)
	}
}

// refresh makes the lane runnable if it wants slots, and dequeues it if not.
func (l *Lane) refresh() {
	r := l.runner
	switch wants := l.claimable() > 0 && l.room() > 0 && l.mayClaim(); {
	case !wants:
		l.dequeue()
	case l.heap == nil:
		r.arrivals++
		l.position, l.arrival = max(l.position, r.turn), r.arrivals
		heap.Push(&r.runnable, l)
		l.route.poke()
	}
}

func (l *Lane) mayClaim() bool {
	return l.active() && !l.paused && !l.route.stalled && l.abandoned < maxAbandoned(l.Concurrency)
}

// room returns how many more items the lane may claim.
func (l *Lane) room() int {
	return min(l.Concurrency-l.occupied, store.MaxLeases/l.BatchSize-l.slotsFor(l.grant)) * l.BatchSize
}

// free returns the slots that nothing holds. A stalled route holds none, so that one
// silent server does not stop the queues on the others.
func (r *Runner) free() int {
	free := r.concurrency - r.running - len(r.waiting) - r.asking
	for _, rt := range r.routes {
		if !rt.stalled {
			free -= rt.reserved
		}
	}
	return free
}

// plan grants the free slots to the lanes whose turn it is.
func (r *Runner) plan() {
	if r.ctx == nil || r.ctx.Err() != nil || r.tooManyAbandoned() {
		return
	}
	var last *Lane
	free, served := r.free(), 0
	for l := r.front(); l != nil && free > 0; l = r.front() {
		l.dequeue()
		items := min(free*l.BatchSize, l.room(), l.wholeBatches(min(l.claimable(), l.share())))
		if len(l.limiters) > 0 {
			var held int
			items, held = l.permit(min(items, l.backlog), free)
			free -= held
		}
		if items > 0 {
			free, last, served = free-l.give(items), l, served+1
		}
	}
	// A backlog may have grown since it was seen, and nobody else wants the slots.
	if served == 1 && len(last.limiters) == 0 && last.BatchSize == 1 && min(free, last.room()) > 0 {
		last.give(min(free, last.room()))
	}
}

// front returns the lane whose turn it is, among those that no rate limit holds up.
func (r *Runner) front() (first *Lane) {
	if len(r.runnable) > 0 {
		first = r.runnable[0]
	}
	r.opened = slices.DeleteFunc(r.opened, func(lim *limiter) bool {
		lim.opened = len(lim.blocked) > 0 && !lim.blocks()
		if lim.opened && (first == nil || lim.blocked[0].before(first)) {
			first = lim.blocked[0]
		}
		return !lim.opened
	})
	return first
}

// share returns how many items the lane gets before it is another's turn.
func (l *Lane) share() int {
	next := l.runner.front()
	if next == nil {
		return store.MaxLeases
	}
	share := max(1, int(min((next.position-l.position)*float64(l.Weight), store.MaxLeases)))
	if l.pace > 0 {
		share = max(share, int(min(shareTime/l.pace, maxShare)))
	}
	return share
}

// give adds items to the lane's next claim, and returns the slots that they take.
func (l *Lane) give(items int) (slots int) {
	r := l.runner
	r.turn = max(r.turn, l.position)
	l.position = r.turn + float64(items)/float64(l.Weight)
	slots = l.slotsFor(l.grant+items) - l.slotsFor(l.grant)
	l.grant, l.backlog = l.grant+items, max(l.backlog-items, 0)
	l.reserve(slots)
	l.route.post(l)
	l.refresh()
	return slots
}

// revoke takes back the slots of a claim that has not been sent.
func (l *Lane) revoke() {
	if items := l.grant; items > 0 {
		l.grant, l.backlog = 0, l.backlog+items
		l.refund(items, l.permits.until)
		l.reserve(-l.slotsFor(items))
		l.route.poke()
	}
}

// refund undoes the charge for items that were not claimed after all.
func (l *Lane) refund(items int, permitsUntil time.Time) {
	l.dequeue()
	l.position -= float64(items) / float64(l.Weight)
	for _, lim := range l.limiters {
		lim.add(items, permitsUntil)
	}
}

// reserve counts slots that wait for the lane's route.
func (l *Lane) reserve(slots int) {
	l.occupied += slots
	l.route.reserved += slots
}
