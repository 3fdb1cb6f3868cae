package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

var (
	errUnfinished = errors.New("the worker stopped before the handler finished")
	errExited     = errors.New("the handler called runtime.Goexit")
)

// job is one attempt at one item, from its claim until its lease is settled.
type job struct {
	store.Claim

	cancel context.CancelCauseFunc
	// expiry cancels the handler when the lease must be presumed lost. It counts
	// from before the request, so it fires before Redis can give the item away.
	expiry   *time.Timer
	finished atomic.Bool

	// Set when it finishes.
	result     error
	took       time.Duration
	settlement store.Settlement // unless it succeeded

	vacated bool
}

// start runs the handler for a claim that was requested at the given time.
func (w *worker) start(running context.Context, claim store.Claim, requested time.Time) {
	ctx, cancel := context.WithCancelCause(w.handlerCtx)
	j := &job{Claim: claim, cancel: cancel}
	j.expiry = time.AfterFunc(w.lease-time.Since(requested), func() { cancel(fault.ErrLeaseLost) })
	w.slots <- struct{}{}
	w.unsettled.Add(1)
	w.mu.Lock()
	w.jobs[j] = struct{}{}
	w.mu.Unlock()

	if running.Err() != nil {
		w.finish(j, errUnfinished, 0)
	} else {
		go w.handle(ctx, j)
	}
}

func (w *worker) runningJobs() []*job {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.jobs))
}

func (w *worker) handle(ctx context.Context, j *job) {
	started, err := time.Now(), errExited
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the handler panicked: %v", value)
			w.core.Log.Error("handler panicked", "error", err, "stack", string(debug.Stack()))
		} else if w.causedByShutdown(err) {
			err = errUnfinished
		}
		w.finish(j, err, time.Since(started))
	}()
	err = w.handler(ctx, Message[[]byte]{ID: j.ID, Value: j.Payload, Attempt: j.Attempt})
	// A nil pointer returned as an error panics when it is unwrapped. Let that
	// happen here, where it fails the attempt and not the process.
	_ = errors.Is(err, errExited)
}

// causedByShutdown reports whether a handler's failure says nothing about its item.
func (w *worker) causedByShutdown(err error) bool {
	return err != nil && w.handlerCtx.Err() != nil || errors.Is(err, fault.ErrClosed) && w.core.Scope.Err() != nil
}

// finish hands a job to a settle loop. Only the first call for a job counts.
func (w *worker) finish(j *job, result error, took time.Duration) {
	if j.finished.Swap(true) {
		return
	}
	j.result, j.took = result, took
	if result == nil {
		w.succeeded <- j
		return
	}
	j.settlement = w.judge(j.Claim, result)
	w.failed <- j
}

// vacate frees a finished job's slot, once. Only the job's settle loop calls it.
func (w *worker) vacate(j *job) {
	if !j.vacated {
		j.vacated = true
		<-w.slots
	}
}

// retire forgets a settled job.
func (w *worker) retire(j *job, outcome rdelay.Outcome) {
	defer w.unsettled.Done()
	w.mu.Lock()
	delete(w.jobs, j)
	j.expiry.Stop()
	w.mu.Unlock()
	j.cancel(nil)
	w.vacate(j)
	w.report(rdelay.HandleEvent{Outcome: outcome, Attempt: j.Attempt, Duration: j.took, Err: j.result})
}

func (w *worker) report(event rdelay.HandleEvent) {
	switch event.Outcome {
	case rdelay.OutcomeRetried:
		w.core.Log.Warn("an attempt failed and will be retried", "attempt", event.Attempt, "error", event.Err)
	case rdelay.OutcomeDead:
		w.core.Log.Error("an item became a dead letter", "attempt", event.Attempt, "error", event.Err)
	case rdelay.OutcomeLeaseLost:
		w.core.Log.Warn("a lease was lost, so its item may be handled twice", "attempt", event.Attempt)
	default:
	}
	event.Queue = w.core.Name
	w.core.Observe(event)
}
