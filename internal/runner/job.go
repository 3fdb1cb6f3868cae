package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

var (
	errUnfinished = errors.New("the worker stopped before the handler finished")
	errExited     = errors.New("the handler called runtime.Goexit")
)

// jobState says which slots a job holds.
type jobState uint8

const (
	retired  jobState = iota // none; also before it is admitted
	waiting                  // its lane's, and is in Runner.waiting
	running                  // its lane's and the runner's
	finished                 // its lane's, and its route reserves the runner's
	sending                  // none, as the claim behind it may use them
	stuck                    // its lane's, so that a lane that cannot settle stops claiming
)

// job is one attempt at one item, from its claim until its lease is settled. The first
// job of a batch holds the slot and runs the handler, and the others ride with it.
type job struct {
	Item

	riders []*job
	rider  bool

	lane   *Lane
	state  jobState
	ctx    context.Context
	cancel context.CancelCauseFunc
	// expiry cancels the handler when the lease must be presumed lost. It counts
	// from before the request, so it fires before Redis can give the item away.
	expiry   *time.Timer
	permits  validity
	deadline time.Time // by a test's clock, if it has a timeout

	decided    atomic.Bool // whoever sets it calls finish
	result     error
	took       time.Duration
	settlement store.Settlement // unless it succeeded

	abandoned, returned   bool
	inFlight              bool
	settled, maybeSettled bool
	settleFailures        int
}

func (l *Lane) move(j *job, to jobState) {
	if !j.rider {
		l.count(j.state, -1)
		l.count(to, 1)
	}
	j.state = to
}

func (l *Lane) count(state jobState, n int) {
	switch state {
	case waiting, stuck:
		l.occupied += n
	case running:
		l.occupied += n
		l.runner.running += n
	case finished:
		l.reserve(n)
		l.route.finished += n
	case retired, sending:
	}
}

// all returns the job and its riders.
func (j *job) all() []*job { return append([]*job{j}, j.riders...) }

// admit takes on one handler's claims, whose leases have that long to run.
func (l *Lane) admit(claims []store.Claim, lease time.Duration, permits validity) {
	ctx, cancel := context.WithCancelCause(l.runner.base)
	expiry := time.AfterFunc(lease, func() { cancel(fault.ErrLeaseLost) })
	if l.jobs == nil {
		l.jobs = map[*job]struct{}{}
	}
	jobs := make([]job, len(claims))
	j := &jobs[0]
	for i, claim := range claims {
		jobs[i] = job{Item: Item{Claim: claim}, lane: l, rider: i > 0, ctx: ctx, cancel: cancel, expiry: expiry, permits: permits}
		if l.jobs[&jobs[i]] = struct{}{}; i > 0 {
			jobs[i].state, j.riders = running, append(j.riders, &jobs[i])
		}
	}
	l.unsettled.Add(len(jobs))
	l.move(j, waiting)
	l.runner.waiting = append(l.runner.waiting, j)
	l.keepLeases()
}

// startWaiting starts handlers in the order of their claims, while there are slots.
func (r *Runner) startWaiting() {
	left := r.waiting[:0]
	for _, j := range r.waiting {
		switch l := j.lane; {
		case j.state != waiting:
		case l.stopping || r.ctx.Err() != nil:
			go l.handBack(j)
		case r.running < r.concurrency:
			l.move(j, running)
			l.route.starting.Add(1)
			if clock := l.Core.Session.Clock; clock != nil && l.Timeout > 0 {
				j.deadline = clock.Now().Add(l.Timeout)
			}
			go l.handle(j)
		default:
			left = append(left, j)
		}
	}
	clear(r.waiting[len(left):])
	r.waiting = left
}

// handBack ends a job whose handler never started.
func (l *Lane) handBack(j *job) {
	for _, j := range j.all() {
		l.findKey(&j.Item)
	}
	if !j.decided.Swap(true) {
		l.finish(j, errUnfinished, 0)
	}
}

func (l *Lane) handle(j *job) {
	if l.route.starting.Add(-1) == 0 {
		l.route.poke()
	}
	if len(l.limiters) > 0 && !l.awaitPermits(j) {
		l.handBack(j)
		return
	}
	ctx, started, err := j.ctx, time.Now(), errExited
	if l.Timeout > 0 {
		var stop func()
		ctx, stop = l.limitTime(j)
		defer stop()
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the handler panicked: %v", value)
			l.Core.Log.Error("handler panicked", j.LogAttrs("error", err, "stack", string(debug.Stack()))...)
		}
		if j.decided.Swap(true) {
			l.returnedLate(j)
		} else {
			l.finish(j, err, time.Since(started))
		}
	}()
	items := make([]*Item, 1+len(j.riders))
	for i, j := range j.all() {
		items[i] = &j.Item
	}
	// A nil pointer returned as an error panics when it is unwrapped. Explaining does
	// that here, where it fails the attempt and not the process.
	err = l.explain(ctx, l.Handler(ctx, items))
}

// finish hands a job and its riders to their route, to be settled.
func (l *Lane) finish(first *job, result error, took time.Duration) {
	jobs := first.all()
	results, ok := result.(Results) //nolint:errorlint // wrapped, it would apply to all
	if !ok {
		results = slices.Repeat(Results{result}, len(jobs))
	}
	var settlements []store.Settlement
	for i, j := range jobs {
		if results[i] != nil {
			settlements = append(settlements, l.judge(&j.Item, results[i]))
		}
	}
	r := l.runner
	r.mu.Lock()
	defer r.unlock()
	if first.state == retired {
		return
	}
	l.pace = max(took, (l.pace+took)/2)
	for i, j := range jobs {
		j.result, j.took, j.abandoned = results[i], took, first.abandoned
		l.move(j, finished)
		if j.result == nil {
			l.succeeded = append(l.succeeded, j)
			continue
		}
		j.settlement, settlements = settlements[0], settlements[1:]
		l.snoozes = l.snoozes || j.settlement.Verdict == store.Snooze
		l.failed = append(l.failed, j)
	}
	l.route.post(l)
	r.startWaiting()
	if l.route.stalled {
		r.plan()
	}
}

// retire forgets jobs, and reports what became of them.
func (l *Lane) retire(jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	for _, j := range jobs {
		l.move(j, retired)
		delete(l.jobs, j)
	}
	l.refresh()
	l.runner.reports = append(l.runner.reports, func() {
		for _, j := range jobs {
			j.expiry.Stop()
			j.cancel(nil)
			l.reportJob(j)
		}
		l.unsettled.Add(-len(jobs))
	})
}
