// Package editor offers, cancels, reschedules and finds one queue's pending items, as
// bytes. Concurrent callers share calls to Redis.
//
// An edit goes out at once, with whatever else is waiting. If it needs a walk of a long
// order list while that rests from another, Redis keeps it for the next walk, which all
// processes share. Its caller waits for that answer, and holds up no other edit.
package editor

import (
	"cmp"
	"context"
	"errors"
	"slices"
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

	// IgnoreRests is for a test's server, whose clock stands still, so that no rest would end.
	IgnoreRests bool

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

	// Calls that only offer, or only cancel, have scripts that cost Redis much less.
	offers, removals *batch.Batcher[store.Edit, store.Outcome]

	overlap  overlap
	deferred collector
	searches *batch.Batcher[search, found]
}

// New returns an Editor that lives as long as the scope.
func New(config Config) *Editor {
	e := &Editor{config: config}
	shared := batch.Config[store.Edit, store.Outcome]{Fit: store.FitEdits, Send: e.sendShared, SecondCallAt: secondCallAt, Overlap: e.overlap.allowed}
	e.offers, e.removals = batch.New(config.Scope, shared), batch.New(config.Scope, shared)
	e.deferred = collector{editor: e, hurry: make(chan struct{}, 1)}
	e.searches = batch.New(config.Scope, batch.Config[search, found]{Fit: fitSearches, Send: e.searchAll, SecondCallAt: 1})
	return e
}

func (e *Editor) sendShared(ctx context.Context, edits []store.Edit) ([]store.Outcome, error) {
	size := 0
	for i := range edits {
		size += len(edits[i].Entry)
	}
	began := time.Now()
	ctx, cancel := context.WithDeadline(ctx, began.Add(sharedCallTimeout+link.SendTime(size)).Add(e.config.Store.ConfirmTime()))
	defer cancel()
	outcomes, sortWanted, err := e.config.Store.Edit(ctx, edits, e.unlessIgnored(store.Defer))
	e.overlap.observe(began, outcomes)
	e.note(edits, outcomes, sortWanted)
	return outcomes, err
}

func (e *Editor) unlessIgnored(resting store.Resting) store.Resting {
	if e.config.IgnoreRests {
		return store.Walk
	}
	return resting
}

// note tells transfer and the observer what a call did.
func (e *Editor) note(edits []store.Edit, outcomes []store.Outcome, sortWanted bool) {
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
}

// apply shares calls with concurrent edits. Each caller tries again by itself, so
// nothing is sent for one that has given up.
func (e *Editor) apply(ctx context.Context, edit store.Edit) (outcome store.Outcome) {
	shared := e.removals
	if edit.IsOffer() && !edit.Replace {
		shared = e.offers
	}
	var earlier pieces
	for {
		err := link.Retry(ctx, func() (err error) {
			outcome, err = shared.Do(ctx, edit)
			return err
		})
		if err != nil {
			outcome = store.Outcome{Err: err}
		} else if outcome.Ticket != "" {
			outcome = e.deferred.await(ctx, edit, outcome)
		}
		if !outcome.Again {
			return earlier.conclude(outcome)
		}
		earlier.add(&edit, outcome)
	}
}

// ApplyInOrder applies the leading edits with calls of its own, and answers at least the
// first. It also reports whether removals have become costly enough for a sort.
//
// Deferred edits could be applied in any order, so this waits for a rest to end and then
// walks the order list itself.
func (e *Editor) ApplyInOrder(ctx context.Context, edits []store.Edit) (outcomes []store.Outcome, sortWanted bool) {
	edits = edits[:store.FitEdits(edits)]
	var answered []store.Outcome
	var earlier pieces // of the first edit
	for resting := e.unlessIgnored(store.Stop); ; resting = store.Walk {
		err := link.Retry(ctx, func() (err error) {
			outcomes, sortWanted, err = e.config.Store.Edit(ctx, edits, resting)
			return err
		})
		if err != nil {
			outcomes, sortWanted = slices.Repeat([]store.Outcome{{Err: err}}, len(edits)), false
		} else {
			e.note(edits, outcomes, sortWanted)
		}
		outcomes[0] = earlier.conclude(outcomes[0])
		last := len(outcomes) - 1
		if !outcomes[last].Again {
			return append(answered, outcomes...), sortWanted
		}
		if answered = append(answered, outcomes[:last]...); last > 0 {
			if !outcomes[last].Partial { // an edit that has begun must get an answer
				return answered, sortWanted
			}
			edits, earlier = edits[last:], pieces{}
		}
		earlier.removed = earlier.removed || outcomes[last].Partial
		if resting == store.Stop {
			backoff.Sleep(ctx, outcomes[last].Wait)
		}
	}
}

// Cancel removes a pending item, and reports whether there was one.
func (e *Editor) Cancel(ctx context.Context, target store.Target) (bool, error) {
	outcome := e.apply(ctx, store.Edit{Target: target})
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
	outcome := e.apply(ctx, edit)
	if errors.Is(outcome.Err, fault.ErrOutcomeUnknown) {
		outcome.ID = edit.NewID
		e.config.ExpectDue(due)
	}
	return outcome.ID, outcome.Done, outcome.Err
}
