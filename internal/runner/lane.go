package runner

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

// Lane is one queue in a runner.
type Lane struct {
	Queue

	runner   *Runner
	route    *route
	limiters []*limiter
	detach   []func()

	upkeep     context.Context // of renewing and settling, which outlast the handlers
	stopUpkeep context.CancelFunc
	tasks      sync.WaitGroup // goroutines that end with upkeep
	unsettled  sync.WaitGroup // jobs, the claim in flight, and reports to be made
	graceOver  atomic.Bool

	// What is known of the queue.
	backlog   int // items to claim, beyond those granted; at least 1 if there may be any
	paused    bool
	full      bool      // it has as many items in flight as MaxInFlight allows
	fillBy    time.Time // when a batch goes, full or not; zero while no item waits
	fillTimer *time.Timer
	lookedAt  time.Time
	fedAt     [2]time.Time // the last two times that this process's transfer found items ready
	failures  int

	// Its place among the lanes that want slots.
	heap     *laneHeap
	index    int
	position float64
	arrival  uint64
	pace     time.Duration // how long its handlers take; 0 until one has returned

	// The next claim, and the one in flight.
	grant      int // items for the next
	permits    validity
	look       bool // it is wanted even with no slots
	claiming   bool
	claims     uint64 // how many were sent
	woken      bool   // since the last was sent
	snoozes    bool   // a handler has snoozed, so retries must not always come first
	readyFirst bool

	jobs              map[*job]struct{}
	succeeded, failed []*job // finished, and yet to be sent
	occupied          int    // slots that count against its own concurrency
	abandoned         int

	heartbeat     *time.Timer // nil while it has no leases to renew
	renewFailures int

	timer               *time.Timer
	listed              bool // in its route's outbox
	started, stopping   bool
	suspended, watching bool
}

func (r *Runner) newLane(q Queue, rt *route) *Lane {
	l := &Lane{Queue: q, runner: r, route: rt}
	l.Concurrency = min(l.Concurrency, r.concurrency)
	l.BatchSize = l.largestBatch()
	l.upkeep, l.stopUpkeep = context.WithCancel(context.Background())
	for _, rate := range q.Rates {
		l.limiters = append(l.limiters, r.useLimiter(q.Core.Session, rate))
	}
	rt.lanes[l] = struct{}{}
	stopWatching := context.AfterFunc(q.Core.Scope.Context(), l.Stop)
	l.detach = append(l.detach, func() { stopWatching() })
	return l
}

func (l *Lane) start() {
	if l.stopping {
		return
	}
	// Nothing is claimed until the first event has been sent.
	l.report(func() {
		l.Core.Observe(rdelay.WorkerEvent{Queue: l.Core.Name})
		l.Core.ReportStats()
		stopListening := l.Core.OnReady(l.feed)
		l.runner.mu.Lock()
		defer l.runner.mu.Unlock()
		l.started, l.detach = true, append(l.detach, stopListening)
		if len(l.runner.lanes) == 1 {
			l.wake(1)
		} else {
			l.askToLook() // slots are shared fairly only once the backlogs are known
		}
	})
}

// feedGap is the longest pause in a steady flow of items from this process's transfer.
const feedGap = 15 * time.Millisecond

// feed is Wake for this process's transfer.
func (l *Lane) feed(items int) {
	l.runner.mu.Lock()
	defer l.runner.mu.Unlock()
	l.fedAt = [2]time.Time{l.fedAt[1], time.Now()}
	l.wake(items)
}

// Wake says that the queue has that many items to claim.
func (l *Lane) Wake(items int) {
	l.runner.mu.Lock()
	defer l.runner.mu.Unlock()
	l.wake(items)
}

func (l *Lane) wake(items int) {
	l.woken = true
	switch {
	case !l.active() || l.paused || l.full:
	case len(l.limiters) == 0 && l.BatchSize == 1:
		l.backlog = max(l.backlog, items-l.grant)
		l.refresh()
	case l.grant == 0 && !l.claiming && l.claimable() == 0:
		l.askToLook() // neither a permit nor a batch's wait must be spent on a guess
	}
}

func (l *Lane) askToLook() {
	l.look = true
	l.route.post(l)
}

// active reports whether the lane may ask Redis for work.
func (l *Lane) active() bool {
	return l.started && !l.stopping && !l.suspended && l.Core.Scope.Err() == nil
}

// learn takes in what a claim or a look found.
func (l *Lane) learn(found store.Claimed, now time.Time) {
	l.lookedAt = now
	l.Core.Record.Claimed(len(found.Claims), found.Backlog)
	if found.Paused != l.paused {
		l.paused = found.Paused
		l.report(func() { l.reportPause(found.Paused) })
	}
	if l.paused || found.Backlog < l.grant && len(l.limiters) > 0 {
		l.revoke()
	}
	l.backlog = max(found.Backlog-l.grant, 0)
	l.fill(len(found.Claims) >= l.BatchSize)
	if l.MaxInFlight > 0 {
		room := l.MaxInFlight - found.InFlight
		l.backlog, l.full = min(l.backlog, max(room-l.grant, 0)), room <= 0
	}
	if found.Backlog == 0 {
		l.failures = 0
	}
	switch {
	case len(found.Expired) > 0:
		l.suspend(func() bool { return l.recoverOrReport(found.Expired) })
	case l.paused, l.full:
	case l.woken:
		l.wake(1)
	case found.Backlog == 0:
		l.sleep(found.Wait)
	}
	l.refresh()
}

// makeRoom notes that leases are about to end, so that a claim follows in the same round.
func (l *Lane) makeRoom(leases int) {
	if l.full && leases > 0 {
		l.full = false
		l.wake(leases)
	}
}

// sleep waits for the ready list, or for limit unless that is negative.
func (l *Lane) sleep(limit time.Duration) {
	// In a steady flow the next transfer is about to wake the lane. Blocking as well would
	// cost Redis a round trip and an empty claim for each item.
	steady := time.Since(l.fedAt[0]) < feedGap
	if steady && (limit < 0 || limit > feedGap) {
		limit = feedGap
	}
	switch {
	case limit < 0:
	case l.timer == nil:
		l.timer = time.AfterFunc(limit, func() { l.Wake(1) })
	default:
		l.timer.Reset(limit)
	}
	if !steady {
		l.watchReadyList()
	}
}

// suspend claims nothing while a task runs, nor for a while after if that fails.
func (l *Lane) suspend(task func() (ok bool)) {
	l.suspended = true
	l.revoke()
	pause := backoff.Reconnect.Delay(l.failures + 1)
	l.tasks.Go(func() {
		ok := task()
		if !ok {
			backoff.Sleep(l.upkeep, pause)
		}
		l.runner.mu.Lock()
		defer l.runner.mu.Unlock()
		if l.suspended = false; ok {
			l.wake(1)
		} else {
			// It looks first, so that a queue which stays broken holds no slots.
			l.failures, l.backlog = l.failures+1, 0
			l.askToLook()
		}
		l.refresh()
	})
}
