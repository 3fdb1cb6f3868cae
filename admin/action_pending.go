package admin

import (
	"cmp"
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// pendingPerCall keeps a call to about 10 ms in the middle of a million items.
	pendingPerCall = 128
	// worthASort is the least number of items left for which an action sorts the order list.
	worthASort = 100
)

func (t target) id() store.ID { return store.ID{Due: t.score, Tag: t.name} }

func (a *action) cancelPending(ctx context.Context) error {
	return a.editPending(ctx, func(target) store.ID { return store.ID{} })
}

func (a *action) reschedulePending(ctx context.Context) error {
	return a.editPending(ctx, func(t target) store.ID { return a.queue.store.NewID(a.dueOf(t.index, t.score.Time())) })
}

// editPending gives each item a new ID or, if that is zero, cancels it.
func (a *action) editPending(ctx context.Context, newID func(target) store.ID) error {
	return a.inTurns(ctx, func(ctx context.Context, targets []target, hasTurn bool) (outcomes []store.Outcome, sortWanted bool, err error) {
		edits := make([]store.Edit, len(targets))
		for i, t := range targets {
			edits[i] = store.Edit{Target: store.Target{ID: t.id()}, NewID: newID(t)}
		}
		err = link.Retry(ctx, func() (err error) {
			outcomes, sortWanted, err = a.queue.store.Edit(ctx, edits, store.EditOptions{HasTurn: hasTurn, InOrder: true})
			return err
		})
		if first := edits[0].NewID; first.Tag != "" {
			a.queue.core.ExpectDue(first.Due)
		}
		return outcomes, sortWanted, err
	})
}

func (a *action) releasePending(ctx context.Context) error {
	return a.inTurns(ctx, func(ctx context.Context, targets []target, hasTurn bool) ([]store.Outcome, bool, error) {
		ids := make([]store.ID, len(targets))
		for i, t := range targets {
			ids[i] = t.id()
		}
		return a.queue.store.Release(ctx, ids, hasTurn)
	})
}

// removal takes the leading targets off the order list, and stops at one that needs a turn.
type removal func(ctx context.Context, targets []target, hasTurn bool) (outcomes []store.Outcome, sortWanted bool, err error)

// inTurns shares a long order list with other processes that remove from it. If the list
// is in no order it sorts it first, since no process may be transferring that would.
func (a *action) inTurns(ctx context.Context, remove removal) error {
	var hasTurn bool
	var nextSort time.Time
	return a.inCalls(ctx, pendingPerCall, func(call context.Context, targets []target) (int, error) {
		sent := time.Now()
		outcomes, sortWanted, err := remove(call, targets, hasTurn)
		took, handled, changed := time.Since(sent), 0, 0
		hasTurn = false
		for _, outcome := range outcomes {
			switch {
			case outcome.NeedsTurn:
				hasTurn = true
			case outcome.Err != nil:
				err = cmp.Or(err, outcome.Err)
			case outcome.Done:
				handled, changed = handled+1, changed+1
			default:
				handled++
			}
		}
		if a.record(handled, changed); err != nil {
			return handled, err
		}
		if handled == 1 && len(targets) > 1 {
			// It scanned the list for one item. Such a call starts no rest in Redis, and
			// many in a row would make due items late.
			backoff.Sleep(ctx, took)
		}
		if left := a.targets.length - targets[0].index; sortWanted && left > worthASort && !a.KeepOrder && time.Now().After(nextSort) {
			started := time.Now()
			a.sortOrderList(ctx)
			nextSort = time.Now().Add(time.Since(started)) // so that sorts which give up leave time to work
		}
		if hasTurn {
			// Any error is for the next call to meet and report.
			if wait, _ := a.queue.store.ReserveTurn(ctx); wait > 0 {
				backoff.Sleep(ctx, wait)
			}
		}
		return handled, nil
	})
}

// sortOrderList may fail, as on a full Redis. The action then only takes longer.
func (a *action) sortOrderList(ctx context.Context) {
	if _, err := a.queue.runSort(ctx); err != nil && ctx.Err() == nil {
		a.queue.core.Log.Warn("sorting the order list failed; scanning it instead", "error", err)
	}
}
