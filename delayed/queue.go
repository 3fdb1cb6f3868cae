// Package delayed is a queue whose items become ready at a time of your choice,
// shared with Redisson's RDelayedQueue.
//
// An item is pending from its offer until it falls due. A transfer then moves it
// to the ready list, where Take, a worker or a Java consumer gets it. Methods
// here act on pending items; [Queue.Ready] has those for the ready ones.
package delayed

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/editor"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/sealed"
)

// Queue is a delayed queue of values. It is safe for concurrent use, and any
// number of Go and Java processes may have the same queue open.
type Queue[T any] struct {
	h     *handle.Queue[T]
	ready *blocking.Queue[T]
	*lazyEditor
}

// lazyEditor makes a queue's editor at first use, since most of many queues are idle.
// It is a pointer in Queue, which a func field would make incomparable.
type lazyEditor struct{ editor func() *editor.Editor }

// Open returns the named queue. The name is the one that Java passes to
// getBlockingQueue, after any NameMapper.
//
// The queue transfers due items from now until it is closed, whatever becomes of
// ctx, unless it is opened with [WithoutTransfer]. Open fails if Redis cannot be
// reached, a key has the wrong type, or the codec's Validate method objects.
func Open[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T], options ...Option) (*Queue[T], error) {
	h, err := handle.OpenDelayed(ctx, client, name, codec)
	if err != nil {
		return nil, err
	}
	q := &Queue[T]{h: h, ready: sealed.New[blocking.Queue[T]](h)}
	if err := q.start(ctx, options); err != nil {
		h.Scope.Close()
		return nil, h.Fail("open", err)
	}
	return q, nil
}

func (q *Queue[T]) start(ctx context.Context, options []Option) error {
	c, err := newConfig(options)
	if err != nil {
		return err
	}
	if c.keyFunc != nil {
		if err := q.h.SetKeyFunc(c.keyFunc); err != nil {
			return err
		}
	}
	if err := q.h.Store.SetDurability(ctx, c.durability); err != nil {
		return fmt.Errorf("cannot have offers confirmed: %w", err)
	}
	q.lazyEditor = &lazyEditor{sync.OnceValue(q.h.NewEditor)}
	if q.h.HasKeyFunc() {
		if err := q.h.StartIndexer(); err != nil {
			return err
		}
	}
	q.h.Observe(rdelay.OpenEvent{Queue: q.h.Name})
	if c.noTransfer {
		return nil
	}
	return q.h.StartTransfer(c.transfer)
}

// Name returns the queue's name.
func (q *Queue[T]) Name() string { return q.h.Name }

// Close stops this process's transfer and closes the ready list; see
// [blocking.Queue.Close]. The items stay in Redis.
func (q *Queue[T]) Close() error { return q.ready.Close() }

// Ready returns the list that due items arrive on. It is the other half of q, so
// closing either closes both.
func (q *Queue[T]) Ready() *blocking.Queue[T] { return q.ready }

// Take waits for a due item and removes it. It is short for q.Ready().Take(ctx);
// see [blocking.Queue.Take].
func (q *Queue[T]) Take(ctx context.Context) (T, error) { return q.ready.Take(ctx) }

// Len returns the number of pending items, as Java's size does.
func (q *Queue[T]) Len(ctx context.Context) (int, error) {
	return handle.Call(q.h.Core, "len", func() (int, error) { return q.h.Store.Len(ctx) })
}

// Stats is a queue at one instant.
type Stats struct {
	Pending int
	Ready   int
	NextDue time.Time     // zero if nothing is pending
	Overdue time.Duration // how long the oldest pending item has been due, by Redis's clock
}

// Stats returns the queue's counts. An Overdue that keeps growing means that
// nothing transfers.
func (q *Queue[T]) Stats(ctx context.Context) (Stats, error) {
	return handle.Call(q.h.Core, "stats", func() (Stats, error) {
		s, err := q.h.Store.Stats(ctx)
		return Stats{Pending: s.Pending, Ready: s.Ready, NextDue: s.NextDue, Overdue: s.Overdue()}, err
	})
}
