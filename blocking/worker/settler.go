package worker

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/batch"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// When a crowd of jobs finishes together, Redis sets the pace, so the next claim goes out
// while they are settled. Otherwise an item is settled before its handler gets another,
// and one that kills the process takes no finished item with it.
const crowd = 16

var outcomes = map[store.Verdict]rdelay.Outcome{
	"":           rdelay.OutcomeAcknowledged, // a job that succeeded needs no verdict
	store.Retry:  rdelay.OutcomeRetried,
	store.Bury:   rdelay.OutcomeDead,
	store.ToHead: rdelay.OutcomeReturned,
	store.ToTail: rdelay.OutcomeReturned,
}

// endLeases ends the leases of the leading jobs, and reports which it found.
type endLeases func(context.Context, []*job) ([]bool, error)

func (w *worker) acknowledge(ctx context.Context, jobs []*job) ([]bool, error) {
	leases := make([]string, len(jobs))
	for i, j := range jobs {
		leases[i] = j.Lease
	}
	return w.core.Store.Acknowledge(ctx, leases)
}

func (w *worker) carryOutVerdicts(ctx context.Context, jobs []*job) ([]bool, error) {
	defer w.nudge() // a retry may be due sooner than the claim loop thinks
	settlements := make([]store.Settlement, len(jobs))
	for i, j := range jobs {
		settlements[i] = j.settlement
	}
	return w.core.Store.Settle(ctx, settlements)
}

// settleLoop settles finished jobs, many in one call, until the channel is closed.
func (w *worker) settleLoop(finished <-chan *job, end endLeases) {
	for first := range finished {
		if len(w.slots) > 1 {
			batch.Gather(func() int { return len(finished) })
		}
		jobs := []*job{first}
		for len(finished) > 0 && len(jobs) < store.MaxLeases {
			jobs = append(jobs, <-finished)
		}
		if len(jobs) >= crowd {
			for _, j := range jobs {
				w.vacate(j)
			}
		}
		w.settle(jobs, end)
	}
}

// settle keeps trying until Redis answers or the worker gives up, which a lease's
// token makes safe.
func (w *worker) settle(jobs []*job, end endLeases) {
	ifGone := rdelay.OutcomeLeaseLost
	for failures := 0; len(jobs) > 0 && w.upkeepCtx.Err() == nil; {
		ended, err := end(w.upkeepCtx, jobs)
		for i, ours := range ended {
			if ours {
				w.retire(jobs[i], outcomes[jobs[i].settlement.Verdict])
			} else {
				w.retire(jobs[i], ifGone)
			}
		}
		jobs = jobs[len(ended):]
		if errors.Is(err, fault.ErrOutcomeUnknown) || errors.Is(err, fault.ErrWrongType) {
			ifGone = rdelay.OutcomeUnknown // that very call may have ended leases
		}
		if err != nil {
			w.core.Log.Warn("settling items failed; trying again", "error", err)
			failures++
			backoff.Sleep(w.upkeepCtx, backoff.Reconnect.Delay(failures))
		}
	}
	for _, j := range jobs {
		w.retire(j, ifGone)
	}
}
