package delayed

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Cancel removes a pending item. If it reports true, the item will never be
// delivered. False means too late or unknown: the item is ready or consumed, or
// was cancelled or rescheduled before, or never existed.
//
// An item that is due but not yet transferred can still be cancelled. If the reply
// is lost, or the master changes before a replica has the cancel, the error is
// [rdelay.ErrOutcomeUnknown]; calling again is safe, but its false may then mean that the
// first call worked. With [rdelay.ErrNotDurable] it reports what the master did.
//
// Concurrent cancels share a call to Redis. In the middle of a long queue they also
// share a pass over its order list, and may wait for one; see docs/cancelling.md. The
// item stays pending while the cancel waits, and if ctx ends, the cancel is withdrawn.
func (q *Queue[T]) Cancel(ctx context.Context, id ID) (bool, error) {
	return q.cancel(ctx, id.target)
}

// CancelKey is [Queue.Cancel] for the item that holds a key. With [WithKeyFunc] it
// removes every pending item with that key, Java's too, and every one that awaits a retry
// or a snooze. One that is ready or in a handler holds no key, and is not affected.
//
// In a long queue, several holders may take several calls to Redis. If one is transferred in
// between, the others are removed all the same, and the answer is false. A failure in between
// is [rdelay.ErrOutcomeUnknown].
func (q *Queue[T]) CancelKey(ctx context.Context, key string) (bool, error) {
	return q.cancel(ctx, byKey(key))
}

// locator checks how the caller named an item.
type locator func() (store.Target, error)

func byKey(key string) locator {
	return func() (store.Target, error) { return store.Target{Key: key}, handle.CheckKey(key) }
}

func (q *Queue[T]) cancel(ctx context.Context, locate locator) (bool, error) {
	return handle.Call(q.h.Core, "cancel", func() (bool, error) {
		target, err := locate()
		if err != nil {
			return false, err
		}
		return q.find(ctx, target, func(target store.Target) (bool, error) { return q.editor().Cancel(ctx, target) })
	})
}

// Reschedule gives a pending item a new due time, in one step, and returns its new
// ID; the old one becomes unknown. The item keeps its key, and moves to the end of
// offer order. False means what it does for [Queue.Cancel]. The zero time is
// [rdelay.ErrInvalid].
//
// With [rdelay.ErrOutcomeUnknown] it reports false but still returns the new ID: if
// the item is pending, it is under one of the two.
func (q *Queue[T]) Reschedule(ctx context.Context, id ID, due time.Time) (ID, bool, error) {
	return q.reschedule(ctx, id.target, due)
}

// RescheduleKey is [Queue.Reschedule] for the item that holds a key or, of several, the
// first due. If that awaits a retry or a snooze, it keeps its attempts, and the ID is zero.
func (q *Queue[T]) RescheduleKey(ctx context.Context, key string, due time.Time) (ID, bool, error) {
	return q.reschedule(ctx, byKey(key), due)
}

func (q *Queue[T]) reschedule(ctx context.Context, locate locator, due time.Time) (ID, bool, error) {
	return handle.Find(q.h.Core, "reschedule", func() (ID, bool, error) {
		target, err := locate()
		if err != nil {
			return ID{}, false, err
		}
		if due.IsZero() {
			return ID{}, false, store.ErrZeroTime
		}
		score, err := store.ScoreAt(due)
		if err != nil {
			return ID{}, false, err
		}
		var id store.ID
		ok, err := q.find(ctx, target, func(target store.Target) (ok bool, err error) {
			id, ok, err = q.editor().Reschedule(ctx, target, score)
			return ok, err
		})
		return newID(id), ok, err
	})
}

// Remove removes one pending item that encodes to the same bytes as value, and
// reports whether there was one. Like Java's remove it picks the first offered,
// though deep in a long queue it picks the first due.
//
// With [WithKeyFunc] it looks the value's key up, and picks the first due. Otherwise it
// searches page by page, so it takes time in proportion to the queue's length but never
// holds Redis for long. Concurrent calls share one search.
//
// With a compressing codec it compares what is inside the payloads, which it must
// then read from Redis.
func (q *Queue[T]) Remove(ctx context.Context, value T) (bool, error) {
	return q.byValue(ctx, "remove", value, q.editor().Remove, func(id store.ID) (bool, error) {
		return q.editor().Cancel(ctx, store.Target{ID: id})
	})
}

// RemoveFunc removes every pending item for which pick returns true, and returns
// how many it removed, also on an error. It sees items as [Queue.Pending] does.
//
// Items that cannot be decoded are kept and do not stop it. The first one's
// [*rdelay.DecodeError] is returned at the end.
func (q *Queue[T]) RemoveFunc(ctx context.Context, pick func(Item[T]) bool) (int, error) {
	return handle.Call(q.h.Core, "remove", func() (total int, firstUndecodable error) {
		for page, err := range q.h.Store.PendingPages(ctx) {
			if err != nil {
				return total, err
			}
			var picked []store.Target
			for _, pending := range page {
				item, err := q.decode(pending)
				if err == nil && pick(item) {
					picked = append(picked, store.Target{ID: pending.ID})
				} else if firstUndecodable == nil {
					firstUndecodable = err
				}
			}
			removed, err := q.editor().CancelAll(ctx, picked)
			if total += removed; err != nil {
				return total, err
			}
		}
		return total, firstUndecodable
	})
}

// PopPending removes and returns what [Queue.PeekPending] would, due or not, as
// Java's poll does. With [rdelay.ErrOutcomeUnknown] it reports false but still
// returns the item, which may have been removed; with [rdelay.ErrNotDurable] it reports
// true. One that cannot be decoded becomes
// a dead letter.
func (q *Queue[T]) PopPending(ctx context.Context) (Item[T], bool, error) {
	return handle.Find(q.h.Core, "pop pending", func() (Item[T], bool, error) {
		for {
			pending, found, err := q.h.Store.First(ctx)
			if !found {
				return Item[T]{}, false, err
			}
			item, decodeErr := q.decode(pending)
			removed, err := q.editor().Cancel(ctx, store.Target{ID: pending.ID})
			if removed || errors.Is(err, fault.ErrOutcomeUnknown) {
				q.h.Bury(ctx, nil, decodeErr)
			}
			if removed || err != nil {
				return item, removed && decodeErr == nil, cmp.Or(err, decodeErr)
			}
		}
	})
}

// Clear drops every pending item and returns how many there were. Ready items stay.
func (q *Queue[T]) Clear(ctx context.Context) (int, error) {
	return handle.Call(q.h.Core, "clear", func() (int, error) { return q.h.Store.Clear(ctx) })
}
