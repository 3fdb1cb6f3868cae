// Package taker serves blocked consumers, any number of them, over one connection.
package taker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

// cancelTimeout is how long a cancelled consumer waits for a silent Redis to say
// whether it popped an item.
const cancelTimeout = link.ReplyTimeout - 500*time.Millisecond

// Item is a payload and the index of the queue that it came from.
type Item struct {
	From    int
	Payload []byte
}

// Taker serves the Take calls that wait on some ready lists, in order, from one
// goroutine. A pop never asks for more items than there are consumers, and a
// cancelled consumer waits while the pop in flight may bring an item for it. So
// every popped item has a consumer.
type Taker struct {
	scope  *scope.Scope
	log    *slog.Logger
	source source // used by the serving goroutine alone

	mu        sync.Mutex
	waiting   []*consumer
	serving   bool
	reserved  int                // items that the pop in flight may bring
	interrupt context.CancelFunc // makes that pop return early
	lastErr   error
}

type consumer struct {
	cancelled bool
	served    chan outcome
}

type outcome struct {
	item      Item
	err       error
	cancelled bool
}

// New returns a Taker on at least one queue. Earlier queues have priority.
func New(s *scope.Scope, log *slog.Logger, queues ...*store.Queue) *Taker {
	return &Taker{scope: s, log: log, source: source{queues: queues, waiter: store.NewWaiter(queues...)}}
}

// Take waits for an item, and retries after temporary errors.
func (t *Taker) Take(ctx context.Context) (Item, error) {
	if ctx.Err() != nil {
		return Item{}, link.Interrupted(ctx, nil)
	}
	c := &consumer{served: make(chan outcome, 1)}
	if err := t.enqueue(c); err != nil {
		return Item{}, err
	}
	select {
	case o := <-c.served:
		return o.item, o.err
	case <-ctx.Done():
	case <-t.scope.Context().Done():
		ctx = t.scope.Context()
	}
	if o := t.cancel(c); !o.cancelled {
		return o.item, o.err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return Item{}, link.Interrupted(ctx, t.lastErr)
}

func (t *Taker) enqueue(c *consumer) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.serving {
		if err := t.scope.Go(t.serve); err != nil {
			return err
		}
		t.serving = true
	}
	t.waiting = append(t.waiting, c)
	return nil
}

func (t *Taker) cancel(c *consumer) outcome {
	t.mu.Lock()
	c.cancelled = true
	t.releaseCancelled(t.reserved)
	if slices.Contains(t.waiting, c) {
		t.interrupt()
	}
	t.mu.Unlock()

	select {
	case o := <-c.served:
		return o
	case <-time.After(cancelTimeout):
	}
	t.mu.Lock()
	if i := slices.Index(t.waiting, c); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
		c.served <- outcome{cancelled: true}
	}
	t.mu.Unlock()
	return <-c.served
}

// releaseCancelled lets cancelled consumers return, as long as keep consumers remain.
func (t *Taker) releaseCancelled(keep int) {
	spare := len(t.waiting) - keep
	t.waiting = slices.DeleteFunc(t.waiting, func(c *consumer) bool {
		if !c.cancelled || spare <= 0 {
			return false
		}
		spare--
		c.served <- outcome{cancelled: true}
		return true
	})
}

func (t *Taker) serve(ctx context.Context) {
	for failures := 0; ; {
		popCtx, interrupt := context.WithCancel(ctx)
		limit := t.reserve(interrupt)
		if limit == 0 {
			interrupt()
			return
		}
		items, err := t.source.pop(popCtx, limit)
		if popCtx.Err() != nil && errors.Is(err, context.Canceled) {
			err = nil
		}
		interrupt()
		t.putBack(ctx, t.deliver(items, err))

		if err == nil || link.Permanent(err) {
			failures = 0
			continue
		}
		if errors.Is(err, fault.ErrOutcomeUnknown) {
			t.log.Warn("connection lost during a take; an item in flight may be lost, and at most one item for each waiting take", "error", err)
		} else {
			t.log.Warn("take failed; trying again", "error", err)
		}
		failures++
		backoff.Sleep(ctx, backoff.Reconnect.Delay(failures))
	}
}

// reserve returns how many items the next pop may bring, or 0 to stop serving.
func (t *Taker) reserve(interrupt context.CancelFunc) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.scope.Err(); err != nil {
		t.failAll(err)
	}
	t.serving = len(t.waiting) > 0
	t.reserved, t.interrupt = t.source.limit(len(t.waiting)), interrupt
	return t.reserved
}

// deliver hands out items, and returns those whose consumer stopped waiting after cancelTimeout.
func (t *Taker) deliver(items []Item, err error) (unwanted []Item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.reserved, t.lastErr = 0, err
	t.releaseCancelled(len(items))
	n := min(len(items), len(t.waiting))
	for i, c := range t.waiting[:n] {
		c.served <- outcome{item: items[i]}
	}
	t.waiting = slices.Delete(t.waiting, 0, n)
	if link.Permanent(err) {
		t.failAll(err)
	}
	return items[n:]
}

func (t *Taker) failAll(err error) {
	for _, c := range t.waiting {
		c.served <- outcome{err: err}
	}
	t.waiting = nil
}

func (t *Taker) putBack(ctx context.Context, items []Item) {
	for _, item := range slices.Backward(items) {
		if err := t.source.queues[item.From].PutBack(context.WithoutCancel(ctx), item.Payload); err != nil {
			t.log.Error("an item that arrived after its take gave up could not be put back", "error", err)
		}
	}
}
