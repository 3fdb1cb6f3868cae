// Package worker consumes a ready list with acknowledgement, so that an item
// outlives the process that was handling it.
//
// A worker claims an item under a lease, in the step that takes it off the list,
// and renews the lease while the handler runs. If the handler fails the item is
// retried, and after its last attempt kept as a dead letter. If the process dies,
// any other worker recovers the item when the lease runs out.
//
// [Run] serves one queue. A [Group] serves many, of any payload types, with one
// limit on handlers:
//
//	group, err := worker.NewGroup(worker.WithConcurrency(64))
//	err = worker.Handle(group, orders.Ready(), closeOrder, worker.WithWeight(4))
//	err = worker.Handle(group, texts.Ready(), sendText, worker.WithRateLimit("sms", 50, time.Second))
//	err = group.Run(ctx)
//
// Delivery is at least once, so a handler must be idempotent. Java producers need
// no change, and Java consumers may take from the same list.
package worker

import (
	"context"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/runner"
	"github.com/rdelay/rdelay/internal/sealed"
)

// Message is an item in a handler's hands.
type Message[T any] struct {
	ID      string // the same in every attempt; equal values have different IDs
	Value   T
	Attempt int    // counted from 1; a snooze does not count
	Queue   string // the queue's name
	Key     string // from the queue's key function; empty if it has none
}

// Handler does an item's work, and its result is the outcome. nil acknowledges the
// item. An error or a panic retries it; see also [RetryAfter], [NoRetry] and [Snooze].
//
// ctx has the values of the context given to [Run]. It ends when the lease is
// lost, with the cause [rdelay.ErrLeaseLost]; at the timeout, if [WithTimeout] sets
// one; or when the grace period is over.
type Handler[T any] func(ctx context.Context, m Message[T]) error

// Run handles the queue's items until ctx ends. It claims an item only when a
// handler is free, blocks on Redis while idle, and outlasts faults, which it logs.
//
// When ctx ends Run claims no more, and running handlers get the grace period to
// finish. Then their contexts are cancelled, and what they have not acknowledged a
// second later keeps its ID and its attempt count, and is the next that any worker claims.
// Run then returns nil, even if a handler ignores its context and is still running.
//
// Within that second [RetryAfter], [NoRetry] and [Snooze] still count, unless they
// wrap the context's error or [rdelay.ErrClosed], and RetryAfter makes no dead letter.
//
// Closing the queue or the client drains too, and Run returns [rdelay.ErrClosed].
// Handlers cannot use a queue that is closing; one that fails with ErrClosed counts
// as unfinished. Run's only other error is [rdelay.ErrInvalid].
func Run[T any](ctx context.Context, queue *blocking.Queue[T], handler Handler[T], options ...Option) error {
	h, err := inside("work", queue)
	if err != nil {
		return err
	}
	return h.Do("work", func() error {
		c, err := defaults().with(inRun, options)
		if err != nil {
			return err
		}
		g := &Group{runner: runner.New(c.Concurrency)}
		if err := add(g, h, handler, c, false); err != nil {
			return err
		}
		running, release := h.Scope.Bind(ctx)
		defer release()
		if _ = g.runner.Run(running); ctx.Err() == nil {
			return fault.ErrClosed
		}
		return nil
	})
}

func inside[T any](op string, queue *blocking.Queue[T]) (*handle.Queue[T], error) {
	if queue == nil {
		return nil, &rdelay.Error{Op: op, Err: fault.Invalid("the queue is nil")}
	}
	return sealed.Open(queue), nil
}
