// Package batch lets concurrent callers share one call to Redis.
package batch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/scope"
)

const (
	// maxRequests bounds the work of forming a batch when many wait.
	maxRequests = 1000
	// maxIdle is how long a sender waits for more work.
	maxIdle = 5 * time.Second
)

// Config says how a Batcher forms and sends its calls.
type Config[In, Out any] struct {
	// Fit returns how many of the leading requests one call can carry.
	Fit func([]In) int

	// Send answers at least the first request, or fails them all. Those that it leaves
	// unanswered go in a later call. Its context ends when no caller is left.
	Send func(context.Context, []In) ([]Out, error)

	// SecondCallAt is how many requests must wait before a second call joins the one
	// in flight. With 0, none does.
	SecondCallAt int

	// Overlap, if set, returns how many requests may be in flight, in any number of
	// calls, before the next one has to wait.
	Overlap func() int
}

// Batcher sends a request at once if none is in flight. Requests that arrive
// meanwhile go together in the next call, so nobody waits on a timer.
type Batcher[In, Out any] struct {
	config Config[In, Out]
	scope  *scope.Scope
	wake   chan struct{}

	mu      sync.Mutex
	waiting []*request[In, Out]
	senders int // goroutines that send calls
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

// New returns a Batcher, which starts no goroutine until it is used.
func New[In, Out any](s *scope.Scope, config Config[In, Out]) *Batcher[In, Out] {
	return &Batcher[In, Out]{config: config, scope: s, wake: make(chan struct{}, 1)}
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

// sendable returns how many waiting requests may leave now. Many requests are split
// evenly over two calls, so that Redis runs one while the callers of the other prepare
// their next.
func (b *Batcher[In, Out]) sendable() int {
	waiting, all, threshold := len(b.waiting), len(b.waiting)+b.awaited, b.config.SecondCallAt
	switch {
	case b.calls > 0 && b.config.Overlap != nil && b.awaited < b.config.Overlap():
		return min(waiting, maxRequests)
	case b.calls > 1, b.calls == 1 && (threshold == 0 || waiting < threshold):
		return 0
	case threshold == 0 || all < 2*threshold:
		return min(waiting, maxRequests)
	default:
		return min(waiting, (all+1)/2, maxRequests)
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
		// Its connection may be dead, so the others must not wait behind it.
		r.call.cancel()
		b.calls--
		b.senders--
		b.dispatch()
	}
}

// drain stays between calls: growing a new goroutine's stack to go-redis's depth
// would cost a single caller a tenth of its time.
func (b *Batcher[In, Out]) drain(ctx context.Context) {
	idle := time.NewTicker(maxIdle)
	defer idle.Stop()
	for worked := false; ; {
		closed := ctx.Err() != nil
		if c := b.next(); c != nil {
			outs, err := b.config.Send(c.ctx, inputs(c.requests))
			c.cancel()
			if worked = true; !b.answer(c, outs, err) {
				return
			}
		} else if closed || !b.await(ctx, idle, &worked) {
			return
		}
	}
}

// await waits for work, and reports false if the sender has retired for lack of any.
func (b *Batcher[In, Out]) await(ctx context.Context, idle *time.Ticker, worked *bool) bool {
	select {
	case <-b.wake:
	case <-ctx.Done():
	case <-idle.C:
		b.mu.Lock()
		defer b.mu.Unlock()
		if !*worked && len(b.waiting) == 0 {
			b.senders--
			return false
		}
		*worked = false
	}
	return true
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
	n = b.config.Fit(inputs(b.waiting[:n]))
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
