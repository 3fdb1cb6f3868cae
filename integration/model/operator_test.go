//go:build integration

package model

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// midway is a delay that puts an item in the middle of a sorted list of distant ones.
const midway = 90 * time.Minute

// operator does every operation that removes from the order list, each on an item in the
// middle of a long one, while the other clients keep that list resting.
type operator struct {
	*round
	queue *delayed.Queue[string]
	admin *admin.Queue
	items []owned // keyed by their values, and one for each operation
	names []string
}

type operation func(context.Context, owned) error

// load runs when half of the round's items are there.
func (o *operator) load(ctx context.Context) {
	for range o.operations() {
		due := after(midway)
		value := o.ledger.add(due, true)
		o.items = append(o.items, owned{value, testenv.Must(o.queue.OfferAt(ctx, value, due, delayed.WithKey(value)))})
	}
	for range 3 {
		name := o.ledger.add(after(midway), false)
		testenv.OK(o.t, o.queue.Repeat(ctx, name, name, delayed.Every(midway)))
		o.names = append(o.names, name)
	}
}

func (o *operator) operate(ctx context.Context) {
	for i, operation := range o.operations() {
		if err := operation(ctx, o.items[i]); err != nil {
			o.t.Errorf("operation %d: %v", i, err)
		}
	}
	testenv.Equal(o.t, "stopped", testenv.Must(o.queue.StopRepeat(ctx, o.names[0])), true)
	testenv.OK(o.t, o.queue.Repeat(ctx, o.names[1], o.ledger.add(time.Now(), false), delayed.Every(midway)))
	testenv.OK(o.t, o.queue.Repeat(ctx, o.names[2], o.ledger.add(time.Now(), false), delayed.Every(2*midway)))
	for _, name := range o.names {
		o.ledger.record(name, cancelled, time.Now())
	}
}

func (o *operator) operations() []operation {
	q, later := o.queue, after(2*midway)
	rescheduled := func(_ delayed.ID, found bool, err error) (bool, error) { return found, err }
	replacement := func(it owned) delayed.OfferRequest[string] {
		options := []delayed.OfferOption{delayed.WithKey(it.value), delayed.WithReplace()}
		return delayed.OfferRequest[string]{Value: o.ledger.add(later, true), At: later, Options: options}
	}
	return []operation{
		o.removing(func(ctx context.Context, it owned) (bool, error) { return q.Cancel(ctx, it.id) }),
		o.removing(func(ctx context.Context, it owned) (bool, error) { return q.CancelKey(ctx, it.value) }),
		o.removing(func(ctx context.Context, it owned) (bool, error) { return q.Remove(ctx, it.value) }),
		o.removing(func(ctx context.Context, it owned) (bool, error) {
			removed, err := q.RemoveFunc(ctx, func(item delayed.Item[string]) bool { return item.Value == it.value })
			return removed == 1, err
		}),
		o.removing(func(ctx context.Context, it owned) (bool, error) {
			request := replacement(it)
			return true, testenv.ErrOf(q.OfferAt(ctx, request.Value, request.At, request.Options...))
		}),
		o.removing(func(ctx context.Context, it owned) (bool, error) {
			return true, testenv.ErrOf(q.OfferBatch(ctx, []delayed.OfferRequest[string]{replacement(it)}))
		}),
		o.removing(o.acting(func(ctx context.Context, s *admin.Selection) (admin.Outcome, error) {
			return s.Remove(ctx, admin.ActionOptions{})
		})),
		o.moving(later, func(ctx context.Context, it owned) (bool, error) { return rescheduled(q.Reschedule(ctx, it.id, later)) }),
		o.moving(later, func(ctx context.Context, it owned) (bool, error) {
			return rescheduled(q.RescheduleKey(ctx, it.value, later))
		}),
		o.moving(later, o.acting(func(ctx context.Context, s *admin.Selection) (admin.Outcome, error) {
			return s.Reschedule(ctx, admin.At(later), admin.ActionOptions{})
		})),
		o.moving(time.Now(), o.acting(func(ctx context.Context, s *admin.Selection) (admin.Outcome, error) {
			return s.Release(ctx, admin.ActionOptions{})
		})),
	}
}

type edit func(context.Context, owned) (found bool, err error)

func (e edit) mustFind(ctx context.Context, it owned) error {
	found, err := e(ctx, it)
	if !found {
		return errors.Join(fmt.Errorf("item %s is pending, but was not found", it.value), err)
	}
	return err
}

func (o *operator) removing(remove edit) operation {
	return func(ctx context.Context, it owned) error {
		o.ledger.record(it.value, cancelled, time.Now())
		return remove.mustFind(ctx, it)
	}
}

func (o *operator) moving(due time.Time, move edit) operation {
	return func(ctx context.Context, it owned) error {
		o.ledger.update(it.value, func(h *history) { h.due = due })
		return move.mustFind(ctx, it)
	}
}

func (o *operator) acting(act func(context.Context, *admin.Selection) (admin.Outcome, error)) edit {
	return func(ctx context.Context, it owned) (bool, error) {
		selection, err := o.admin.Select(ctx, admin.Selector{Key: it.value}, admin.SelectOptions{})
		if err != nil {
			return false, err
		}
		outcome, err := act(ctx, selection)
		return outcome.Changed == 1, err
	}
}
