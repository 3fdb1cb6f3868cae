// Package batch lets concurrent callers share one call to Redis.
package batch

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/scope"
)

const (
	// maxRequests bounds the work of forming a batch behind a long line.
	maxRequests = 1000
	// A crowd is split over two calls, so that Redis runs one while the callers of the
	// other prepare their next requests. Fewer than worthACall wait for the call
	// in flight, since each call has a fixed cost.
	maxCalls   = 2
	worthACall = 16
)

// Batcher sends a request at once if none is in flight. Requests that arrive
// meanwhile go together in the next call, so nobody waits on a timer.
type Batcher[In, Out any] struct {
	scope *scope.Scope
	fit   func([]In) int
	send  func(context.Context, []In) ([]Out, error)
	wake  chan struct{}

	mu      sync.Mutex
	waiting []*request[In, Out]
	senders int // goroutines that serve the line
	calls   int // in flight and awaited
	awaited int // requests in those calls
}

type request[In, Out any] struct {
	ctx       context.Context
	in        In
	call      *call[In, Out] // nil while it waits
	abandoned bool
	out       Out
	err       error
	done      chan struct{}
}

// call is the requests in flight together.
type call[In, Out any] struct {
	requests []*request[In, Out]
	awaited  int // by how many callers
	ctx      context.Context
	cancel   context.CancelFunc
}

// New returns a Batcher. fit says how many leading requests one call can carry.
// send, which may run concurrently, answers at least the first of them or fails them
// all; those that it leaves unanswered go in a later call. Its context ends when no
// caller is left.
func New[In, Out any](s *scope.Scope, fit func([]In) int, send func(context.Context, []In) ([]Out, error)) *Batcher[In, Out] {
	return &Batcher[In, Out]{scope: s, fit: fit, send: send, wake: make(chan struct{}, 1)}
}

// Do sends in and returns its answer. If ctx ends first, the request is
// withdrawn or, when that is too late, the error is ErrOutcomeUnknown too.
func (b *Batcher[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	if err := ctx.Err(); err != nil {
		var zero Out
		return zero, err
	}
	r := &request[In, Out]{ctx: ctx, in: in, done: make(chan struct{})}
	b.mu.Lock()
	b.waiting = append(b.waiting, r)
	b.dispatch()
	b.mu.Unlock()

	select {
	case <-r.done:
	case <-ctx.Done():
		b.abandon(r)
	}
	return r.out, r.err
}

// sendable returns how many waiting requests may leave now.
func (b *Batcher[In, Out]) sendable() int {
	waiting, crowd := len(b.waiting), len(b.waiting)+b.awaited
	switch {
	case b.calls == maxCalls, b.calls > 0 && waiting < worthACall:
		return 0
	case crowd < maxCalls*worthACall:
		return waiting
	default:
		return min(waiting, (crowd+1)/maxCalls, maxRequests)
	}
}

// dispatch finds a sender for the requests that may leave.
func (b *Batcher[In, Out]) dispatch() {
	switch {
	case b.sendable() == 0:
	case b.senders > b.calls:
		select {
		case b.wake <- struct{}{}:
		default:
		}
	case b.scope.Go(b.drain) == nil:
		b.senders++
	}
	b.refuseIfClosed()
}

func (b *Batcher[In, Out]) refuseIfClosed() {
	if err := b.scope.Err(); err != nil {
		for _, r := range b.waiting {
			r.err = err
			close(r.done)
		}
		b.waiting = nil
	}
}

func (b *Batcher[In, Out]) abandon(r *request[In, Out]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-r.done:
		return
	default:
	}
	r.abandoned, r.err = true, r.ctx.Err()
	if r.call == nil {
		b.waiting = slices.DeleteFunc(b.waiting, func(other *request[In, Out]) bool { return other == r })
		return
	}
	r.err = fmt.Errorf("%w: %w", fault.ErrOutcomeUnknown, r.err)
	b.awaited--
	if r.call.awaited--; r.call.awaited == 0 {
		// Its connection may be dead, so the line must not wait behind it.
		r.call.cancel()
		b.calls--
		b.senders--
		b.dispatch()
	}
}

// drain stays between calls: growing a new goroutine's stack to go-redis's depth
// would cost a lone caller a tenth of its time.
func (b *Batcher[In, Out]) drain(ctx context.Context) {
	for shared := false; ; {
		closed := ctx.Err() != nil
		if shared {
			Gather(b.queued)
		}
		if c := b.next(); c != nil {
			outs, err := b.send(c.ctx, inputs(c.requests))
			c.cancel()
			if !b.answer(c, outs, err) {
				return
			}
			shared = len(c.requests) > 1
			continue
		}
		if closed {
			return
		}
		select {
		case <-b.wake:
		case <-ctx.Done():
		}
	}
}

func (b *Batcher[In, Out]) queued() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return min(len(b.waiting), maxRequests)
}

func inputs[In, Out any](requests []*request[In, Out]) []In {
	ins := make([]In, len(requests))
	for i := range ins {
		ins[i] = requests[i].in
	}
	return ins
}

func (b *Batcher[In, Out]) next() *call[In, Out] {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.refuseIfClosed()
	if len(b.waiting) == 0 {
		b.waiting = nil
	}
	n := b.sendable()
	if n == 0 {
		return nil
	}
	n = b.fit(inputs(b.waiting[:n]))
	c := &call[In, Out]{requests: b.waiting[:n:n], awaited: n}
	b.waiting = b.waiting[n:]
	// The first caller lends its context's values, for tracing, but may not cancel
	// for the others.
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(c.requests[0].ctx))
	for _, r := range c.requests {
		r.call = c
	}
	b.calls++
	b.awaited += n
	b.dispatch()
	return c
}

// answer reports false if every caller left, and so another goroutine has taken over.
func (b *Batcher[In, Out]) answer(c *call[In, Out], outs []Out, err error) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.awaited == 0 {
		return false
	}
	b.calls--
	b.awaited -= c.awaited
	var again []*request[In, Out]
	for i, r := range c.requests {
		switch {
		case r.abandoned:
		case err != nil:
			r.err = err
			close(r.done)
		case i < len(outs):
			r.out = outs[i]
			close(r.done)
		default:
			r.call = nil
			again = append(again, r)
		}
	}
	b.waiting = slices.Insert(b.waiting, 0, again...)
	return true
}
