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

// patience is how long a cancelled consumer waits for a silent Redis to say
// whether it popped an item.
const patience = link.ReplyTimeout - 500*time.Millisecond

// Item is a payload and the index of the queue that it came from.
type Item struct {
	From    int
	Payload []byte
}

// Line is the consumers that wait on some ready lists, served in order by one
// goroutine. A pop never asks for more items than there are consumers, and a
// consumer stays while the pop in flight may need it. So no item is popped for
// nobody.
type Line struct {
	scope  *scope.Scope
	log    *slog.Logger
	source source // used by the serving goroutine alone

	mu        sync.Mutex
	waiting   []*consumer
	serving   bool
	reserved  int                // items that the pop in flight may bring
	interrupt context.CancelFunc // hurries that pop
	lastErr   error
}

type consumer struct {
	leaving bool
	served  chan outcome
}

type outcome struct {
	item Item
	err  error
	left bool
}

// NewLine returns a line on at least one queue. Earlier queues have priority.
func NewLine(s *scope.Scope, log *slog.Logger, queues ...*store.Queue) *Line {
	return &Line{scope: s, log: log, source: source{queues: queues, waiter: store.NewWaiter(queues...)}}
}

// Take waits for an item, through any fault that may pass.
func (l *Line) Take(ctx context.Context) (Item, error) {
	if ctx.Err() != nil {
		return Item{}, link.Interrupted(ctx, nil)
	}
	c := &consumer{served: make(chan outcome, 1)}
	if err := l.join(c); err != nil {
		return Item{}, err
	}
	select {
	case o := <-c.served:
		return o.item, o.err
	case <-ctx.Done():
	case <-l.scope.Context().Done():
		ctx = l.scope.Context()
	}
	if o := l.leave(c); !o.left {
		return o.item, o.err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return Item{}, link.Interrupted(ctx, l.lastErr)
}

func (l *Line) join(c *consumer) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.serving {
		if err := l.scope.Go(l.serve); err != nil {
			return err
		}
		l.serving = true
	}
	l.waiting = append(l.waiting, c)
	return nil
}

func (l *Line) leave(c *consumer) outcome {
	l.mu.Lock()
	c.leaving = true
	l.dismissLeavers(l.reserved)
	if slices.Contains(l.waiting, c) {
		l.interrupt()
	}
	l.mu.Unlock()

	select {
	case o := <-c.served:
		return o
	case <-time.After(patience):
	}
	l.mu.Lock()
	if i := slices.Index(l.waiting, c); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
		c.served <- outcome{left: true}
	}
	l.mu.Unlock()
	return <-c.served
}

// dismissLeavers lets go of those who want to leave, while more than keep wait.
func (l *Line) dismissLeavers(keep int) {
	spare := len(l.waiting) - keep
	l.waiting = slices.DeleteFunc(l.waiting, func(c *consumer) bool {
		if !c.leaving || spare <= 0 {
			return false
		}
		spare--
		c.served <- outcome{left: true}
		return true
	})
}

func (l *Line) serve(ctx context.Context) {
	for failures := 0; ; {
		popCtx, interrupt := context.WithCancel(ctx)
		limit := l.reserve(interrupt)
		if limit == 0 {
			interrupt()
			return
		}
		items, err := l.source.pop(popCtx, limit)
		if popCtx.Err() != nil && errors.Is(err, context.Canceled) {
			err = nil
		}
		interrupt()
		l.putBack(ctx, l.deliver(items, err))

		if err == nil || link.Permanent(err) {
			failures = 0
			continue
		}
		if errors.Is(err, fault.ErrOutcomeUnknown) {
			l.log.Warn("connection lost during a take; an item in flight may be lost, and at most one item for each waiting take", "error", err)
		} else {
			l.log.Warn("take failed; trying again", "error", err)
		}
		failures++
		backoff.Sleep(ctx, backoff.Reconnect.Delay(failures))
	}
}

// reserve returns how many items the next pop may bring, or 0 to stop serving.
func (l *Line) reserve(interrupt context.CancelFunc) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.scope.Err(); err != nil {
		l.failAll(err)
	}
	l.serving = len(l.waiting) > 0
	l.reserved, l.interrupt = l.source.limit(len(l.waiting)), interrupt
	return l.reserved
}

// deliver hands out items, and returns any whose consumer ran out of patience.
func (l *Line) deliver(items []Item, err error) (unwanted []Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserved, l.lastErr = 0, err
	l.dismissLeavers(len(items))
	n := min(len(items), len(l.waiting))
	for i, c := range l.waiting[:n] {
		c.served <- outcome{item: items[i]}
	}
	l.waiting = slices.Delete(l.waiting, 0, n)
	if link.Permanent(err) {
		l.failAll(err)
	}
	return items[n:]
}

func (l *Line) failAll(err error) {
	for _, c := range l.waiting {
		c.served <- outcome{err: err}
	}
	l.waiting = nil
}

func (l *Line) putBack(ctx context.Context, items []Item) {
	for _, item := range slices.Backward(items) {
		if err := l.source.queues[item.From].PutBack(context.WithoutCancel(ctx), item.Payload); err != nil {
			l.log.Error("an item that arrived after its take gave up could not be put back", "error", err)
		}
	}
}
