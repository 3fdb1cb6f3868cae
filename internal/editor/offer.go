package editor

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// Offer stores one item.
func (e *Editor) Offer(ctx context.Context, offer store.Offer) store.Outcome {
	outcome := e.apply(ctx, store.Edit{Offer: offer})
	if failed(outcome) {
		e.config.Report(Offers{Failed: 1, Err: outcome.Err})
	}
	return outcome
}

func failed(outcome store.Outcome) bool {
	return outcome.Err != nil && !outcome.Done && !errors.Is(outcome.Err, fault.ErrDuplicate) && !errors.Is(outcome.Err, store.ErrBehind)
}

// OfferInOrder stores the leading offers with a call of its own, and answers at least
// the first. An error means that no more should be sent; it is in the outcomes too.
func (e *Editor) OfferInOrder(ctx context.Context, offers []store.Offer) ([]store.Outcome, error) {
	var edits []store.Edit
	for i := 0; i < len(offers) && !store.BatchFull(i, 0); i++ {
		edits = append(edits, store.Edit{Offer: offers[i]})
	}
	outcomes, _ := e.ApplyInOrder(ctx, edits)
	var stop error
	failures := 0
	for _, outcome := range outcomes {
		if failed(outcome) {
			failures++
		}
		if failed(outcome) || errors.Is(outcome.Err, fault.ErrNotDurable) {
			stop = outcome.Err
		}
	}
	if failures > 0 {
		e.config.Report(Offers{Failed: failures, Err: stop})
	}
	return outcomes, stop
}
