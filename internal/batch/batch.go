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

// maxRequests bounds the work of forming a batch behind a long line.
const maxRequests = 1000

// Batcher sends a request at once if none is in flight. Requests that arrive
// meanwhile go together in the next call, so nobody waits on a timer.
type Batcher[In, Out any] struct {
	scope *scope.Scope
	fit   func([]In) int
	send  func(context.Context, []In) ([]Out, error)
	wake  chan struct{}

	mu      sync.Mutex
	waiting []*request[In, Out]
	sending bool // a goroutine serves the line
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
// send answers at least the first of them, or fails them all; those that it
// leaves unanswered go in the next call. Its context ends when no caller is left.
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
	b.ensureSending()
	b.mu.Unlock()
	select {
	case b.wake <- struct{}{}:
	default:
	}

	select {
	case <-r.done:
	case <-ctx.Done():
		b.abandon(r)
	}
	return r.out, r.err
}

func (b *Batcher[In, Out]) ensureSending() {
	if !b.sending {
		b.sending = b.scope.Go(b.drain) == nil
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
	if r.call.awaited--; r.call.awaited == 0 {
		// Its connection may be dead, so the line must not wait behind it.
		r.call.cancel()
		b.sending = false
		b.ensureSending()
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
	ins := make([]In, min(len(requests), maxRequests))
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
		return nil
	}
	n := b.fit(inputs(b.waiting))
	c := &call[In, Out]{requests: b.waiting[:n:n], awaited: n}
	b.waiting = b.waiting[n:]
	// The first caller lends its context's values, for tracing, but may not cancel
	// for the others.
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(c.requests[0].ctx))
	for _, r := range c.requests {
		r.call = c
	}
	return c
}

// answer reports false if every caller left, and so another goroutine has taken over.
func (b *Batcher[In, Out]) answer(c *call[In, Out], outs []Out, err error) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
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
	return c.awaited > 0
}
