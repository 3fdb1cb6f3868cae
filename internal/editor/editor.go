// Package editor offers, cancels, reschedules and finds one queue's pending items, as
// bytes. Concurrent callers share calls to Redis, and so passes over the order list.
//
// An edit first goes out at once, with whatever else is waiting. If it needs a pass
// over a long order list while the queue rests from another, Redis sends it back. It
// then waits for this process's next turn with all others in its half of the list, and
// holds up no edit that is cheap.
package editor

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/batch"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// sharedCallTimeout stands in for the callers' deadlines, which a shared call
	// cannot follow, on a Redis client that relies on them.
	sharedCallTimeout = 15 * time.Second
	// secondCallAt is how many edits are worth the fixed cost of a call.
	secondCallAt = 16
)

// Config is what an Editor needs of its queue.
type Config struct {
	Store *store.Queue
	Scope *scope.Scope

	// Canonical, if set, turns payloads that hold equal values into equal bytes.
	Canonical func(payload []byte) ([]byte, bool)

	ExpectDue func(store.Score) // tells transfer when it has work
	Report    func(Offers)
}

// Offers counts offers that were answered, or failed, together.
type Offers struct {
	Stored, Duplicates, Failed int
	Err                        error
}

// Editor is safe for concurrent use.
type Editor struct {
	config Config

	lanes    lanes
	searches *batch.Batcher[search, found]
}

type lane = batch.Batcher[store.Edit, store.Outcome]

// lanes has a turn for each half of the order list, which halves the longest call.
type lanes struct {
	first, fromHead, fromTail *lane
}

// New returns an Editor that lives as long as the scope.
func New(config Config) *Editor {
	e := &Editor{config: config}
	withTurn := store.EditOptions{HasTurn: true}
	e.lanes = lanes{e.newLane(store.EditOptions{}), e.newLane(withTurn), e.newLane(withTurn)}
	e.searches = batch.New(config.Scope, batch.Config[search, found]{Fit: fitSearches, Send: e.searchAll, SecondCallAt: 1})
	return e
}

func (e *Editor) newLane(options store.EditOptions) *lane {
	var overlap overlap
	config := batch.Config[store.Edit, store.Outcome]{
		Fit: store.FitEdits,
		Send: func(ctx context.Context, edits []store.Edit) ([]store.Outcome, error) {
			size := 0
			for i := range edits {
				size += len(edits[i].Entry)
			}
			began := time.Now()
			ctx, cancel := context.WithDeadline(ctx, began.Add(sharedCallTimeout+link.SendTime(size)).Add(e.config.Store.ConfirmTime()))
			defer cancel()
			outcomes, err := e.send(ctx, edits, options)
			overlap.observe(began, outcomes)
			return outcomes, err
		},
	}
	if options.HasTurn {
		config.Before = e.awaitTurn
	} else {
		config.SecondCallAt, config.Overlap = secondCallAt, overlap.allowed
	}
	return batch.New(e.config.Scope, config)
}

// awaitTurn leaves any error for the call that follows to meet and report.
func (e *Editor) awaitTurn(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sharedCallTimeout)
	defer cancel()
	if wait, _ := e.config.Store.ReserveTurn(ctx); wait > 0 {
		backoff.Sleep(ctx, wait)
	}
}

// send makes one call, and tells transfer and the observer what it did.
func (e *Editor) send(ctx context.Context, edits []store.Edit, options store.EditOptions) ([]store.Outcome, error) {
	outcomes, sortWanted, err := e.config.Store.Edit(ctx, edits, options)
	var offers Offers
	earliest := store.Score(store.MaxDue)
	for i, outcome := range outcomes {
		if outcome.Done && outcome.ID.Tag != "" {
			earliest = min(earliest, outcome.ID.Due)
		}
		switch {
		case !edits[i].IsOffer():
			continue
		case outcome.Done:
			offers.Stored++
		case errors.Is(outcome.Err, fault.ErrDuplicate):
			offers.Duplicates++
		}
		if errors.Is(outcome.Err, fault.ErrNotDurable) {
			offers.Err = outcome.Err
		}
	}
	if sortWanted {
		earliest = 0
	}
	if earliest < store.MaxDue {
		e.config.ExpectDue(earliest)
	}
	if offers.Stored+offers.Duplicates > 0 {
		e.config.Report(offers)
	}
	return outcomes, err
}

// apply shares calls with concurrent edits. Each caller tries again by itself, so
// nothing is sent for one that has given up.
func (l lanes) apply(ctx context.Context, edit store.Edit) (outcome store.Outcome) {
	for next := l.first; ; {
		err := link.Retry(ctx, func() (err error) {
			outcome, err = next.Do(ctx, edit)
			return err
		})
		switch {
		case err != nil:
			return store.Outcome{Err: err}
		case !outcome.NeedsTurn:
			return outcome
		case outcome.FromTail:
			next = l.fromTail
		default:
			next = l.fromHead
		}
	}
}

// Cancel removes a pending item, and reports whether there was one.
func (e *Editor) Cancel(ctx context.Context, target store.Target) (bool, error) {
	outcome := e.lanes.apply(ctx, store.Edit{Target: target})
	return outcome.Done, outcome.Err
}

// CancelAll removes up to a page of items, and returns how many it found, also on an
// error. If any may have been removed unseen, that is the error.
func (e *Editor) CancelAll(ctx context.Context, targets []store.Target) (removed int, err error) {
	var mu sync.Mutex
	var cancels sync.WaitGroup
	for _, target := range targets {
		cancels.Go(func() {
			found, failure := e.Cancel(ctx, target)
			mu.Lock()
			defer mu.Unlock()
			if found {
				removed++
			}
			if err = cmp.Or(err, failure); errors.Is(failure, fault.ErrOutcomeUnknown) {
				err = failure
			}
		})
	}
	cancels.Wait()
	return removed, err
}

// Reschedule gives a pending item a new due time, and so a new ID, which it also
// returns with ErrOutcomeUnknown.
func (e *Editor) Reschedule(ctx context.Context, target store.Target, due store.Score) (store.ID, bool, error) {
	edit := store.Edit{Target: target, NewID: e.config.Store.NewID(due)}
	outcome := e.lanes.apply(ctx, edit)
	if errors.Is(outcome.Err, fault.ErrOutcomeUnknown) {
		outcome.ID = edit.NewID
		e.config.ExpectDue(due)
	}
	return outcome.ID, outcome.Done, outcome.Err
}
