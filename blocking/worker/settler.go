package worker

import (
	"context"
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
	store.Retry:  rdelay.OutcomeRetried,
	store.Bury:   rdelay.OutcomeDead,
	store.ToHead: rdelay.OutcomeReturned,
	store.ToTail: rdelay.OutcomeReturned,
}

// settler ends leases, many in one call. It keeps trying until Redis answers or the
// worker gives up, which a lease's token makes safe.
type settler struct {
	core        *handle.Core
	scope       *scope.Scope // its own, because draining goes on while the queue closes
	acks        *batch.Batcher[string, bool]
	settlements *batch.Batcher[store.Settlement, bool]
}

func newSettler(core *handle.Core) *settler {
	s := scope.New()
	return &settler{
		core:        core,
		scope:       s,
		acks:        batch.New(s, fitLeases, core.Store.Acknowledge),
		settlements: batch.New(s, fitLeases, core.Store.Settle),
	}
}

func fitLeases[T any](waiting []T) int { return min(len(waiting), store.MaxLeases) }

func (s *settler) acknowledge(lease string) rdelay.Outcome {
	return s.persist(rdelay.OutcomeAcknowledged, func(ctx context.Context) (bool, error) { return s.acks.Do(ctx, lease) })
}

func (s *settler) settle(settlement store.Settlement) rdelay.Outcome {
	return s.persist(outcomes[settlement.Verdict], func(ctx context.Context) (bool, error) { return s.settlements.Do(ctx, settlement) })
}

func (s *settler) persist(ifEnded rdelay.Outcome, end func(context.Context) (bool, error)) rdelay.Outcome {
	ctx := s.scope.Context()
	ifGone := rdelay.OutcomeLeaseLost
	for failures := 1; ; failures++ {
		ended, err := end(ctx)
		switch {
		case err == nil && ended:
			return ifEnded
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
