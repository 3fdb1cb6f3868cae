// Package worker consumes a ready list with acknowledgement, so that an item
// outlives the process that was handling it.
//
// A worker claims an item under a lease, in the step that takes it off the list,
// and renews the lease while the handler runs. If the handler fails the item is
// retried, and after its last attempt kept as a dead letter. If the process dies,
// any other worker recovers the item when the lease runs out.
//
// Delivery is at least once, so a handler must be idempotent. Java producers need
// no change, and Java consumers may take from the same list.
package worker

import (
	"context"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/sealed"
)

// Message is an item in a handler's hands.
type Message[T any] struct {
	ID      string // the same in every attempt; equal values have different IDs
	Value   T
	Attempt int // counted from 1
}

// Handler does an item's work, and its result is the outcome. nil acknowledges the
// item. An error or a panic retries it; see also [RetryAfter] and [NoRetry].
//
// ctx has the values of the context given to [Run]. It ends when the lease is
// lost, with the cause [rdelay.ErrLeaseLost], or when the grace period is over.
type Handler[T any] func(ctx context.Context, m Message[T]) error

// Run handles the queue's items until ctx ends. It claims an item only when a
// handler is free, blocks on Redis while idle, and outlasts faults, which it logs.
//
// When ctx ends Run claims no more, and running handlers get the grace period to
// finish. Then their contexts are cancelled, and what they have not acknowledged a
// second later goes back to the head of the ready list, where it starts afresh.
// Run then returns nil, even if a handler ignores its context and is still running.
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
		c, err := newConfig(options)
		if err != nil {
			return err
		}
		if handler == nil {
			return fault.Invalid("the handler is nil")
		}
		if err := h.Scope.Enter(); err != nil {
			return err
		}
		defer h.Scope.Leave()
		newWorker(ctx, h.Core, c, bind(h, handler)).run(ctx)
		if ctx.Err() == nil {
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

// bind hides the value's type from the rest of the package.
func bind[T any](h *handle.Queue[T], handler Handler[T]) Handler[[]byte] {
	return func(ctx context.Context, m Message[[]byte]) error {
		value, err := h.Decode(m.Value)
		if err != nil {
			return undecodableError{err}
		}
		return handler(ctx, Message[T]{ID: m.ID, Value: value, Attempt: m.Attempt})
	}
}

// windDown is how long cancelled handlers have to return before their items are
// given back regardless.
const windDown = time.Second

type worker struct {
	config

	core    *handle.Core
	handler Handler[[]byte]
	slots   chan struct{} // holds a token for each job
	nudged  chan struct{} // there may be work that the ready list does not show

	// Finished jobs, apart so that a failure that cannot be stored holds up no success.
	succeeded, failed chan *job

	// Both outlast Run's context, for draining. Upkeep is renewing and settling.
	handlerCtx, upkeepCtx      context.Context
	cancelHandlers, stopUpkeep context.CancelFunc

	mu        sync.Mutex
	jobs      map[*job]struct{}
	unsettled sync.WaitGroup
}

func newWorker(ctx context.Context, core *handle.Core, c config, handler Handler[[]byte]) *worker {
	w := &worker{
		config:    c,
		core:      core,
		handler:   handler,
		slots:     make(chan struct{}, c.concurrency),
		nudged:    make(chan struct{}, 1),
		succeeded: make(chan *job, c.concurrency),
		failed:    make(chan *job, c.concurrency),
		jobs:      map[*job]struct{}{},
	}
	w.handlerCtx, w.cancelHandlers = context.WithCancel(context.WithoutCancel(ctx))
	w.upkeepCtx, w.stopUpkeep = context.WithCancel(context.Background())
	return w
}

func (w *worker) run(ctx context.Context) {
	defer w.core.Session.OnClockJump(w.catchUp)()
	var upkeep sync.WaitGroup
	upkeep.Go(func() { w.heartbeat(w.upkeepCtx) })
	upkeep.Go(func() { w.settleLoop(w.succeeded, w.acknowledge) })
	upkeep.Go(func() { w.settleLoop(w.failed, w.carryOutVerdicts) })

	ctx, release := w.core.Scope.Bind(ctx)
	defer release()
	w.claimLoop(ctx)
	w.drain()

	w.cancelHandlers()
	w.stopUpkeep()
	close(w.succeeded)
	close(w.failed)
	upkeep.Wait()
}

// drain returns once every job is retired.
func (w *worker) drain() {
	settled := make(chan struct{})
	go func() {
		w.unsettled.Wait()
		close(settled)
	}()
	settledWithin := func(d time.Duration) bool {
		select {
		case <-settled:
			return true
		case <-time.After(d):
			return false
		}
	}

	if settledWithin(w.grace) {
		return
	}
	w.cancelHandlers()
	if settledWithin(windDown) {
		return
	}
	for _, j := range w.runningJobs() {
		w.finish(j, errUnfinished, 0)
	}
	if !settledWithin(link.ReplyTimeout) {
		w.stopUpkeep() // Redis is away, and will recover the leases later
		<-settled
	}
}
