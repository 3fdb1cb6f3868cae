package admin

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// itemsPerCall bounds how long one call of an action holds Redis.
	itemsPerCall = 500
	// callTimeout stands in for the caller's deadline, on a Redis client that relies on one.
	callTimeout = 15 * time.Second
)

// ActionOptions configures an action on a [Selection]. The zero value is ready to use.
type ActionOptions struct {
	Progress Progress // counts the items changed or gone

	// KeepOrder never sorts the order list, as [delayed.WithoutSorting] does not. An
	// action on many of over 10,000 pending items may then scan the list for each.
	KeepOrder bool
}

// Outcome is what an action did. When ctx ends, the action lets its call to Redis
// finish and then stops, so the counts hold after an error too.
type Outcome struct {
	Changed int

	// Gone counts the items that had left their state first, and the IDs in the selector
	// that named no item. They may still wait in another state: see [Selection.FellDue].
	Gone int

	// Unknown counts the items, 500 at most, that may or may not have been changed. They
	// were in a call that failed with [rdelay.ErrOutcomeUnknown] or [rdelay.ErrNotDurable].
	Unknown int

	// Left counts the items that are as they were: those that the action did not reach
	// before an error, and malformed entries, which cannot be released.
	Left int
}

// Remove deletes the items for good: it cancels pending, ready and retrying ones, and
// purges dead and set-aside ones. An item that counts as changed is never delivered.
//
// Ready items have no identity. If a consumer takes a selected one meanwhile, an equal
// payload that was not selected may be removed in its place.
func (s *Selection) Remove(ctx context.Context, options ActionOptions) (Outcome, error) {
	return s.act(ctx, "remove", When{}, options, steps{
		StatePending:  (*action).cancelPending,
		StateReady:    func(a *action, ctx context.Context) error { return a.editReady(ctx, false) },
		StateRetrying: func(a *action, ctx context.Context) error { return a.editRetries(ctx, false) },
		StateDead:     func(a *action, ctx context.Context) error { return a.removeDead(ctx, store.Delete) },
		StateSetAside: func(a *action, ctx context.Context) error { return a.removeAside(ctx, store.Delete) },
	})
}

// Reschedule gives pending, ready and retrying items new due times. A pending item
// keeps its key and gets a new ID. A ready one becomes pending, with no key. A retry
// keeps its ID, its key and its attempts.
func (s *Selection) Reschedule(ctx context.Context, when When, options ActionOptions) (Outcome, error) {
	return s.act(ctx, "reschedule", when, options, steps{
		StatePending:  (*action).reschedulePending,
		StateReady:    func(a *action, ctx context.Context) error { return a.editReady(ctx, true) },
		StateRetrying: func(a *action, ctx context.Context) error { return a.editRetries(ctx, true) },
	})
}

// Release delivers the items now. Pending, dead and set-aside ones go to the ready
// list's tail, even if no process is transferring, and dead letters start again with no
// attempts. A retry becomes due, so that a worker takes it with its attempts.
func (s *Selection) Release(ctx context.Context, options ActionOptions) (Outcome, error) {
	return s.act(ctx, "release", When{}, options, steps{
		StatePending:  (*action).releasePending,
		StateRetrying: func(a *action, ctx context.Context) error { return a.editRetries(ctx, true) },
		StateDead:     func(a *action, ctx context.Context) error { return a.removeDead(ctx, store.Requeue) },
		StateSetAside: func(a *action, ctx context.Context) error { return a.removeAside(ctx, store.Requeue) },
	})
}

// steps has what an action does in each state that allows it.
type steps map[State]func(*action, context.Context) error

// action is one run of steps on a selection.
type action struct {
	ActionOptions

	queue   *Queue
	when    When
	now     time.Time // by Redis's clock, when it started
	started time.Time // by this one

	targets       *targetList // of the state that it has reached
	before, total int         // the selected items of earlier states, and of all
	outcome       Outcome     // without the IDs that named no item
}

func (s *Selection) act(ctx context.Context, op string, when When, options ActionOptions, steps steps) (Outcome, error) {
	a := &action{ActionOptions: options, queue: s.queue, when: when, total: s.length(), started: time.Now()}
	err := s.queue.core.Do(op, func() error {
		for _, state := range s.states {
			if steps[state] == nil {
				return fault.Invalid("that cannot be done to %s items", state)
			}
		}
		if err := when.validate(); err != nil {
			return err
		}
		if op == "release" { // the other actions put nothing on the ready list
			if err := s.queue.core.CheckName(ctx); err != nil {
				return err
			}
			defer s.queue.core.NoteChange(ctx, store.Server)
		}
		stats, err := s.queue.store.Stats(ctx)
		a.now = stats.Now.Truncate(time.Millisecond)
		for _, state := range s.states {
			if a.targets = s.targets[state]; a.targets != nil && err == nil {
				err = steps[state](a, ctx)
				a.before += a.targets.length
			}
		}
		return err
	})
	outcome := a.outcome
	outcome.Left = a.total - outcome.Changed - outcome.Gone - outcome.Unknown
	outcome.Gone += s.absent
	return outcome, err
}

func (s *Selection) length() (total int) {
	for _, targets := range s.targets {
		total += targets.length
	}
	return total
}

// allTargets yields them in the order in which they were selected.
func (s *Selection) allTargets() iter.Seq2[State, target] {
	return func(yield func(State, target) bool) {
		for _, state := range s.states {
			if s.targets[state] == nil {
				continue
			}
			for t := range s.targets[state].all() {
				if !yield(state, t) {
					return
				}
			}
		}
	}
}

// record takes note of a call that handled so many items, and changed some of them.
func (a *action) record(handled, changed int) {
	a.outcome.Changed += changed
	a.outcome.Gone += handled - changed
	a.Progress.report(a.outcome.Changed+a.outcome.Gone, a.total)
}

// dueOf returns the new due time of the state's index-th item.
func (a *action) dueOf(index int, old time.Time) store.Score {
	return a.when.due(a.now, old, float64(a.before+index)/float64(a.total))
}

// uninterrupted starts a write only while ctx lasts, and then lets it finish. Cut short,
// its outcome would be unknown. size is the bytes of payload that it sends.
func uninterrupted[T any](ctx context.Context, size int, write func(context.Context) (T, error)) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout+link.SendTime(size))
	defer cancel()
	return write(ctx)
}

// inCalls gives call the next targets, up to size at a time, until it has handled all.
func (a *action) inCalls(ctx context.Context, size int, call func(context.Context, []target) (handled int, err error)) error {
	var waiting []target
	send := func() error {
		handled, err := uninterrupted(ctx, 0, func(ctx context.Context) (int, error) { return call(ctx, waiting) })
		waiting = slices.Delete(waiting, 0, handled)
		return err
	}
	for next := range a.targets.all() {
		for waiting = append(waiting, next); len(waiting) == size || len(waiting) > 0 && next.index == a.targets.length-1; {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return nil
}
