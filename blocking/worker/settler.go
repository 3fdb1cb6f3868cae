package worker

import (
	"errors"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/batch"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

var outcomes = map[store.Verdict]rdelay.Outcome{
	store.Ack:    rdelay.OutcomeAcknowledged,
	store.Retry:  rdelay.OutcomeRetried,
	store.Bury:   rdelay.OutcomeDead,
	store.ToHead: rdelay.OutcomeReturned,
	store.ToTail: rdelay.OutcomeReturned,
}

// settler ends leases, many in one call.
type settler struct {
	core   *handle.Core
	scope  *scope.Scope // its own, because draining goes on while the queue closes
	shared *batch.Batcher[store.Settlement, bool]
}

func newSettler(core *handle.Core) *settler {
	s := scope.New()
	fit := func(waiting []store.Settlement) int { return min(len(waiting), store.MaxLeases) }
	return &settler{core: core, scope: s, shared: batch.New(s, fit, core.Store.Settle)}
}

// settle keeps trying until Redis answers or the worker gives up. The lease's
// token makes that safe.
func (s *settler) settle(settlement store.Settlement) rdelay.Outcome {
	ctx := s.scope.Context()
	ifGone := rdelay.OutcomeLeaseLost
	for failures := 1; ; failures++ {
		ended, err := s.shared.Do(ctx, settlement)
		switch {
		case err == nil && ended:
			return outcomes[settlement.Verdict]
		case err == nil:
			return ifGone
		case errors.Is(err, fault.ErrOutcomeUnknown), errors.Is(err, fault.ErrWrongType):
			ifGone = rdelay.OutcomeUnknown // that very call may have ended the lease
		}
		s.core.Log.Warn("settling an item failed; trying again", "error", err)
		if !backoff.Sleep(ctx, backoff.Reconnect.Delay(failures)) {
			return ifGone
		}
	}
}
