package editor

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// Offer stores one item.
func (e *Editor) Offer(ctx context.Context, offer store.Offer) store.Outcome {
	outcome := e.lanes.apply(ctx, store.Edit{Offer: offer})
	if failed(outcome) {
		e.config.Report(Offers{Failed: 1, Err: outcome.Err})
	}
	return outcome
}

func failed(outcome store.Outcome) bool {
	return outcome.Err != nil && !outcome.Done && !errors.Is(outcome.Err, fault.ErrDuplicate)
}

// OfferInOrder stores the leading offers with a call of its own, and answers at least
// the first. An error means that no more should be sent; it is in the outcomes too.
func (e *Editor) OfferInOrder(ctx context.Context, offers []store.Offer) ([]store.Outcome, error) {
	var edits []store.Edit
	for i := 0; i < len(offers) && !store.BatchFull(i, 0); i++ {
		edits = append(edits, store.Edit{Offer: offers[i]})
	}
	outcomes := e.sendInOrder(ctx, edits[:store.FitEdits(edits)])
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

func (e *Editor) sendInOrder(ctx context.Context, edits []store.Edit) (outcomes []store.Outcome) {
	options := store.EditOptions{InOrder: true}
	for {
		err := link.Retry(ctx, func() (err error) {
			outcomes, err = e.send(ctx, edits, options)
			return err
		})
		if err != nil {
			outcomes = make([]store.Outcome, len(edits))
			for i := range outcomes {
				outcomes[i].Err = err
			}
		}
		if last := len(outcomes) - 1; outcomes[last].NeedsTurn {
			outcomes = outcomes[:last]
		}
		if len(outcomes) > 0 {
			return outcomes
		}
		e.awaitTurn(ctx)
		options.HasTurn = true
	}
}
