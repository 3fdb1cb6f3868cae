package worker

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/store"
)

var errLeaseExpired = errors.New("the lease expired: its worker died, stalled or could not reach Redis")

// recoverLeases fails the attempts of workers that went silent. The backoff's
// jitter parts an item that kills its process from those that died with it.
func (w *worker) recoverLeases(ctx context.Context, expired []store.Claim) error {
	if len(expired) == 0 {
		return nil
	}
	settlements := make([]store.Settlement, len(expired))
	for i, claim := range expired {
		settlements[i] = w.afterFailure(claim, errLeaseExpired)
		settlements[i].IfExpired = true
	}
	recovered, err := w.core.Store.Settle(ctx, settlements)
	for i, ours := range recovered {
		if ours {
			w.core.Log.Warn("recovered an expired lease")
			w.report(rdelay.HandleEvent{Outcome: outcomes[settlements[i].Verdict], Attempt: expired[i].Attempt, Err: errLeaseExpired})
		}
	}
	return err
}

// catchUp does at once what a jump of Redis's clock would soon bring about.
func (w *worker) catchUp(ctx context.Context) error {
	defer w.nudge()
	for {
		claimed, err := w.core.Store.Claim(ctx, "", w.lease, 0)
		if err == nil && len(claimed.Expired) == 0 {
			return w.core.Fail("work", w.renewLeases(ctx))
		}
		if err == nil {
			err = w.recoverLeases(ctx, claimed.Expired)
		}
		if err != nil {
			return w.core.Fail("work", err)
		}
	}
}
