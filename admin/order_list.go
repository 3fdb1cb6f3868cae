package admin

import (
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// OrderList says whether a queue keeps its order list; see [Queue.SetOrderList].
type OrderList string

// The settings.
const (
	OrderListOn         OrderList = "on"
	OrderListOff        OrderList = "off"
	OrderListRebuilding OrderList = "rebuilding" // on its way from off to on
)

const (
	// maxRebuilds is how often a rebuild may start.
	maxRebuilds  = 20
	rebuildPause = 100 * time.Millisecond
)

var errOrphans = fault.Invalid("the order list holds entries that the timeout set has lost; repair the queue first")

// SetOrderList says whether the queue keeps its order list, for every process at once.
// The queue may be in use.
//
// The list is a second copy of the pending items, in offer order. Without it the queue
// needs less memory, and a cancel is cheap at any length. Java can still offer, transfer
// and take, but its remove, contains, size and iterators see almost no items, so Java can
// no longer cancel. Go's methods that read offer order use due order. And if Redis evicts
// the timeout set, no copy of its payloads is left.
//
// Turning the list off is [rdelay.ErrInvalid] while it holds entries that are not
// pending; [Queue.Repair] sets those aside. Turning it on returns when the list has been
// rebuilt, in due order. If that is interrupted, a process that transfers finishes it.
func (q *Queue) SetOrderList(ctx context.Context, keep bool) error {
	return q.core.Do("set order list", func() error {
		if keep {
			return q.rebuildOrderList(ctx)
		}
		return q.core.Change(ctx, store.Writer, func() error { return q.dropOrderList(ctx) })
	})
}

func (q *Queue) dropOrderList(ctx context.Context) error {
	for page, err := range q.store.Audit(ctx, false) {
		if err != nil {
			return err
		}
		if page.Orphans > 0 {
			return errOrphans
		}
	}
	setting, err := q.store.SetOrderList(ctx, store.OrderListOff)
	if err == nil && setting != store.OrderListOff {
		return errOrphans
	}
	return err
}

func (q *Queue) rebuildOrderList(ctx context.Context) error {
	if _, err := q.store.SetOrderList(ctx, store.OrderListRebuilding); err != nil {
		return err
	}
	return q.finishRebuild(ctx)
}

func (q *Queue) finishRebuild(ctx context.Context) error {
	for rebuilds := 0; ; rebuilds++ {
		switch stats, err := q.store.Stats(ctx); {
		case err != nil || stats.OrderList == store.OrderListOn:
			return err
		case stats.OrderList == store.OrderListOff:
			return errors.New("someone turned the order list off during its rebuild")
		case rebuilds == maxRebuilds:
			return errors.New("the rebuild keeps stopping, as it does when Redis is full; processes that transfer will go on trying")
		}
		state, err := q.runSort(ctx)
		if err != nil {
			return err
		}
		if state == store.SortAborted {
			backoff.Sleep(ctx, rebuildPause)
		}
	}
}

// runSort starts or joins a sort of the order list, and returns how that ended.
func (q *Queue) runSort(ctx context.Context) (store.SortState, error) {
	state, err := q.store.Sort(ctx, store.SortAll, true)
	for state == store.SortCopying {
		state, err = q.store.Sort(ctx, store.SortAll, false)
	}
	return state, err
}
