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

// Batcher sends a request at once if none is in flight. Requests that arrive
// meanwhile go together in the next call, so nobody waits on a timer.
type Batcher[In, Out any] struct {
	scope *scope.Scope
	fit   func([]In) int
	send  func(context.Context, []In) ([]Out, error)

	mu      sync.Mutex
	waiting []*call[In, Out]
	sending bool
}

type call[In, Out any] struct {
	ctx       context.Context
	in        In
	inFlight  bool
	abandoned bool
	out       Out
	err       error
	done      chan struct{}
}

// New returns a Batcher. fit says how many leading requests one call can carry.
// send answers at least the first of them, or fails them all; those that it
// leaves unanswered go in the next call.
func New[In, Out any](s *scope.Scope, fit func([]In) int, send func(context.Context, []In) ([]Out, error)) *Batcher[In, Out] {
	return &Batcher[In, Out]{scope: s, fit: fit, send: send}
}

// Do sends in and returns its answer. If ctx ends first, the request is
// withdrawn or, when that is too late, the error is ErrOutcomeUnknown too.
func (b *Batcher[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	c := &call[In, Out]{ctx: ctx, in: in, done: make(chan struct{})}
	if err := b.enqueue(c); err != nil {
		return c.out, err
	}
	select {
	case <-c.done:
	case <-ctx.Done():
		if err := b.abandon(c); err != nil {
			var zero Out
			return zero, err
		}
	}
	return c.out, c.err
}

func (b *Batcher[In, Out]) enqueue(c *call[In, Out]) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.sending {
		if err := b.scope.Go(b.drain); err != nil {
			return err
		}
		b.sending = true
	}
	b.waiting = append(b.waiting, c)
	return nil
}

// abandon returns nil if the answer has arrived after all.
func (b *Batcher[In, Out]) abandon(c *call[In, Out]) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-c.done:
		return nil
	default:
	}
	if c.inFlight {
		c.abandoned = true
		return fmt.Errorf("%w: %w", fault.ErrOutcomeUnknown, c.ctx.Err())
	}
	b.waiting = slices.DeleteFunc(b.waiting, func(other *call[In, Out]) bool { return other == c })
	return c.ctx.Err()
}

func (b *Batcher[In, Out]) drain(context.Context) {
	for {
		calls, ins := b.next()
		if len(calls) == 0 {
			return
		}
		if err := b.scope.Err(); err != nil {
			b.answer(calls, nil, err)
			continue
		}
		// The first caller lends its context's values, for tracing, but may not
		// cancel for the others.
		outs, err := b.send(context.WithoutCancel(calls[0].ctx), ins)
		b.answer(calls, outs, err)
	}
}

// maxCalls bounds the work of forming a batch behind a long line.
const maxCalls = 1000

func (b *Batcher[In, Out]) next() ([]*call[In, Out], []In) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		b.waiting, b.sending = nil, false
		return nil, nil
	}
	ins := make([]In, min(len(b.waiting), maxCalls))
	for i := range ins {
		ins[i] = b.waiting[i].in
	}
	n := b.fit(ins)
	calls := b.waiting[:n:n]
	b.waiting = b.waiting[n:]
	for _, c := range calls {
		c.inFlight = true
	}
	return calls, ins[:n]
}

func (b *Batcher[In, Out]) answer(calls []*call[In, Out], outs []Out, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var again []*call[In, Out]
	for i, c := range calls {
		switch {
		case err != nil:
			c.err = err
			close(c.done)
		case i < len(outs):
			c.out = outs[i]
			close(c.done)
		case !c.abandoned:
			c.inFlight = false
			again = append(again, c)
		}
	}
	b.waiting = slices.Insert(b.waiting, 0, again...)
}
