package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// worthASort is the least number of items left for which an action sorts the order list.
const worthASort = 100

func (t target) id() store.ID { return store.ID{Due: t.score, Tag: t.name} }

func (a *action) cancelPending(ctx context.Context) error {
	return a.editPending(ctx, func(target) store.Edit { return store.Edit{} })
}

func (a *action) reschedulePending(ctx context.Context) error {
	return a.editPending(ctx, func(t target) store.Edit {
		return store.Edit{NewID: a.queue.store.NewID(a.dueOf(t.index, t.score.Time()))}
	})
}

func (a *action) releasePending(ctx context.Context) error {
	return a.editPending(ctx, func(target) store.Edit { return store.Edit{Release: true} })
}

// editPending sorts the order list first if that is in no order, since no process may be
// transferring that would.
func (a *action) editPending(ctx context.Context, editOf func(target) store.Edit) error {
	editor := a.queue.core.NewEditor()
	var nextSort time.Time
	return a.inCalls(ctx, itemsPerCall, func(call context.Context, targets []target) (int, error) {
		edits := make([]store.Edit, len(targets))
		for i, t := range targets {
			edits[i] = editOf(t)
			edits[i].Target.ID = t.id()
		}
		outcomes, sortWanted := editor.ApplyInOrder(call, edits)
		var handled, changed int
		var err error
		for i, outcome := range outcomes {
			err = cmp.Or(err, outcome.Err)
			a.targets.settle(targets[i].index, a.fateOfEdit(targets[i], outcome))
			if outcome.Done {
				changed++
			}
			if outcome.Done || outcome.Err == nil {
				handled++
			} else if errors.Is(outcome.Err, fault.ErrOutcomeUnknown) {
				a.outcome.Unknown++
			}
		}
		if a.record(handled, changed); err != nil {
			return handled, err
		}
		if left := a.targets.length - targets[0].index; sortWanted && left > worthASort && !a.KeepOrder && time.Now().After(nextSort) {
			started := time.Now()
			a.sortOrderList(ctx)
			nextSort = time.Now().Add(time.Since(started)) // so that sorts which give up leave time to work
		}
		return handled, nil
	})
}

func (a *action) fateOfEdit(t target, outcome store.Outcome) fate {
	switch {
	case outcome.Done && outcome.Err == nil:
		return changed
	case outcome.Done || errors.Is(outcome.Err, fault.ErrOutcomeUnknown):
		return maybeChanged
	case outcome.Err == nil && t.score.Time().Sub(a.now) < time.Since(a.started)+time.Second: // Java's clock may be ahead
		return fellDue
	case outcome.Err == nil:
		return gone
	}
	return unreached
}

// sortOrderList may fail, as on a full Redis. The action then only takes longer.
func (a *action) sortOrderList(ctx context.Context) {
	if _, err := a.queue.runSort(ctx); err != nil && ctx.Err() == nil {
		a.queue.core.Log.Warn("sorting the order list failed; scanning it instead", "error", err)
	}
}
