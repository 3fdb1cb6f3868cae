package delayed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// OfferRequest is one offer of a batch. It falls due at At or, if that is zero, after Delay.
type OfferRequest[T any] struct {
	Value   T
	Delay   time.Duration
	At      time.Time
	Options []OfferOption
}

// OfferResult is what [Queue.Offer] would have returned for one request.
type OfferResult struct {
	ID  ID
	Err error
}

// OfferBatch stores any number of values, in order, and always returns one result
// for each request.
//
// All requests are checked and encoded first, so one bad request stores nothing.
// They then go to Redis up to 500 at a time. If a call fails, OfferBatch stops and
// returns that error. The results then tell three groups apart: those before it
// are stored; its own have its error, which may be [rdelay.ErrOutcomeUnknown] or
// [rdelay.ErrNotDurable]; and the rest have an error that is neither, and are
// certainly not stored.
//
// A duplicate key is no failure of the batch. It shows only in its own result.
func (q *Queue[T]) OfferBatch(ctx context.Context, requests []OfferRequest[T]) ([]OfferResult, error) {
	results := make([]OfferResult, 0, len(requests))
	err := q.h.Do("offer", func() error {
		offers, err := q.prepareAll(requests)
		if err == nil && len(offers) > 0 && q.h.Indexer != nil {
			_, err = q.h.Indexer.CatchUp(ctx)
		}
		for err == nil && len(results) < len(offers) {
			results, err = q.sendNext(ctx, offers[len(results):], results)
		}
		return err
	})
	if err != nil {
		cause := errors.Unwrap(err)
		if errors.Is(cause, fault.ErrOutcomeUnknown) || errors.Is(cause, fault.ErrNotDurable) {
			cause = errors.New(cause.Error()) // those two would suggest that the rest may be stored
		}
		notSent := q.h.Fail("offer", fmt.Errorf("not sent, as the batch failed: %w", cause))
		for len(results) < len(requests) {
			results = append(results, OfferResult{Err: notSent})
		}
	}
	return results, err
}

func (q *Queue[T]) prepareAll(requests []OfferRequest[T]) ([]store.Offer, error) {
	offers := make([]store.Offer, len(requests))
	for i, request := range requests {
		var err error
		if offers[i], err = q.prepare(request); err != nil {
			return nil, fmt.Errorf("request %d: %w", i, err)
		}
	}
	return offers, nil
}

// sendNext makes one call, and appends a result for each offer that it settled.
func (q *Queue[T]) sendNext(ctx context.Context, offers []store.Offer, results []OfferResult) ([]OfferResult, error) {
	if err := q.h.Scope.Err(); err != nil {
		return results, err
	}
	outcomes, err := q.editor().OfferInOrder(ctx, offers)
	for _, outcome := range outcomes {
		results = append(results, OfferResult{ID: newID(outcome.ID), Err: q.h.Fail("offer", outcome.Err)})
	}
	return results, err
}
