package blocking

import (
	"context"
	"errors"
	"iter"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/taker"
)

// Take removes the head, and waits for one if need be. For a timeout, give ctx a
// deadline. Concurrent takes share one connection and are served in order.
//
// Take keeps waiting through dropped connections, restarts and failovers. It gives
// up only when ctx ends, the queue is closed, or Redis returns a permanent
// error, such as for a key of the wrong type or a missing permission.
//
// Cancellation loses nothing. Take returns either ctx's error, with the item
// still in Redis, or the item and a nil error, even though ctx has just ended. It
// does so within 50 ms while Redis answers, 2 s if the queue's Cluster slot has just
// begun to migrate, and 5 s otherwise.
//
// An item is delivered at most once: if the process or the connection dies while
// it is on its way, it is lost. Waiting takes share a pop, so one lost reply can
// cost an item for each of them.
func (q *Queue[T]) Take(ctx context.Context) (T, error) {
	h := sealed.Open(q)
	return handle.Call(h.Core, "take", func() (value T, err error) {
		item, err := h.Taker.Take(ctx)
		if err != nil {
			return value, err
		}
		return h.DecodeTaken(ctx, item.Payload)
	})
}

// Consume takes items one at a time, as the loop asks for them.
//
// It ends silently when ctx ends. It yields a [*rdelay.DecodeError] and goes on;
// any other error is the last thing that it yields.
func (q *Queue[T]) Consume(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for {
			value, err := q.Take(ctx)
			_, undecodable := errors.AsType[*rdelay.DecodeError](err)
			failed := err != nil && !undecodable
			if failed && ctx.Err() != nil || !yield(value, err) || failed {
				return
			}
		}
	}
}

// TakeAny is [Queue.Take] on the first of the queues that has an item, so their
// order is their priority. It also returns the queue that the item came from.
//
// The queues must belong to one client. On Cluster, give them one hash tag;
// queues in different slots are polled in turn every 50 ms. Unlike Take, each
// waiting call holds a connection of its own.
func TakeAny[T any](ctx context.Context, queues ...*Queue[T]) (value T, from *Queue[T], err error) {
	if len(queues) == 0 || queues[0] == nil {
		return value, nil, &rdelay.Error{Op: "take", Err: fault.Invalid("TakeAny needs at least one queue, and none may be nil")}
	}
	first := sealed.Open(queues[0])
	stores := make([]*store.Queue, len(queues))
	for i, q := range queues {
		h, err := queues[0].sibling(q)
		if err != nil {
			return value, nil, first.Fail("take", err)
		}
		var release context.CancelFunc
		ctx, release = h.Scope.Bind(ctx)
		defer release()
		stores[i] = h.Store
	}
	item, err := taker.New(first.Scope, first.Log, stores...).Take(ctx)
	if err != nil {
		return value, nil, first.Fail("take", err)
	}
	h := sealed.Open(queues[item.From])
	value, err = h.DecodeTaken(ctx, item.Payload)
	return value, queues[item.From], h.Fail("take", err)
}

// sibling returns the inside of a queue that can be used together with q.
func (q *Queue[T]) sibling(other *Queue[T]) (*handle.Queue[T], error) {
	if other == nil {
		return nil, fault.Invalid("the other queue is nil")
	}
	h := sealed.Open(other)
	if h.Session != sealed.Open(q).Session {
		return nil, fault.Invalid("queue %q belongs to another client", h.Name)
	}
	return h, h.Scope.Err()
}

// PollTo moves the head to the tail of destination in one step, so the item is in
// one of the two whatever fails, and returns it. It reports false if q is empty.
// The payload moves unchanged, even if it cannot be decoded.
//
// Both queues must belong to one client and, on Cluster, have one hash tag.
func (q *Queue[T]) PollTo(ctx context.Context, destination *Queue[T]) (T, bool, error) {
	return q.decoded("move", func() ([]byte, bool, error) {
		to, err := q.sibling(destination)
		if err != nil {
			return nil, false, err
		}
		return sealed.Open(q).Store.MoveTo(ctx, to.Store)
	})
}

// TakeTo is [Queue.PollTo], but waits for an item as [Queue.Take] does. If a reply is
// lost it returns [rdelay.ErrOutcomeUnknown], since an item may have moved.
func (q *Queue[T]) TakeTo(ctx context.Context, destination *Queue[T]) (T, error) {
	h := sealed.Open(q)
	ctx, release := h.Scope.Bind(ctx)
	defer release()
	for {
		value, ok, err := q.PollTo(ctx, destination)
		_, undecodable := errors.AsType[*rdelay.DecodeError](err)
		if ok || undecodable || link.Permanent(err) || errors.Is(err, fault.ErrClosed) || errors.Is(err, fault.ErrOutcomeUnknown) {
			return value, err
		}
		if err != nil {
			backoff.Sleep(ctx, backoff.Reconnect.Limit)
		}
		select {
		case <-h.Store.AwaitReady():
		case <-ctx.Done():
			return value, h.Fail("move", link.Interrupted(ctx, errors.Unwrap(err)))
		}
	}
}
