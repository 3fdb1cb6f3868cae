package delayed

import (
	"context"
	"iter"
	"time"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Item is a pending item. One that comes with a [*rdelay.DecodeError] has every
// field but Value.
type Item[T any] struct {
	ID    ID
	Value T
	Due   time.Time
	Key   string // from its offer, or from a key function that has seen it
}

func (q *Queue[T]) decode(pending store.Pending) (Item[T], error) {
	value, err := q.h.Decode(pending.Payload)
	return Item[T]{ID: newID(pending.ID), Value: value, Due: pending.ID.Due.Time(), Key: pending.Key}, err
}

func (q *Queue[T]) decoded(op string, read func() (store.Pending, bool, error)) (Item[T], bool, error) {
	return handle.Find(q.h.Core, op, func() (item Item[T], ok bool, err error) {
		pending, ok, err := read()
		if ok {
			item, err = q.decode(pending)
		}
		return item, ok && err == nil, err
	})
}

// Lookup returns the item with an ID, and reports false if it is not pending.
func (q *Queue[T]) Lookup(ctx context.Context, id ID) (Item[T], bool, error) {
	return q.lookup(ctx, id.target)
}

// LookupKey returns the item that holds a key, and reports false if none does. With
// [WithKeyFunc] it may be one that awaits a retry or a snooze, which has the zero ID. Of
// several it returns the first due.
func (q *Queue[T]) LookupKey(ctx context.Context, key string) (Item[T], bool, error) {
	return q.lookup(ctx, byKey(key))
}

func (q *Queue[T]) lookup(ctx context.Context, locate locator) (Item[T], bool, error) {
	return q.decoded("lookup", func() (store.Pending, bool, error) {
		target, err := locate()
		if err != nil {
			return store.Pending{}, false, err
		}
		var item store.Pending
		ok, err := q.find(ctx, target, func(target store.Target) (ok bool, err error) {
			item, ok, err = q.h.Store.Lookup(ctx, target)
			return ok, err
		})
		return item, ok, err
	})
}

// PeekPending returns the pending item that was offered first, as Java's peek
// does, and reports false if nothing is pending. On a long queue that transfer has
// sorted (see [WithoutSorting]), or one with no order list, it is the first due.
func (q *Queue[T]) PeekPending(ctx context.Context) (Item[T], bool, error) {
	return q.decoded("peek pending", func() (store.Pending, bool, error) { return q.h.Store.First(ctx) })
}

// Contains reports whether a pending item encodes to the same bytes as value. It
// searches as [Queue.Remove] does.
func (q *Queue[T]) Contains(ctx context.Context, value T) (bool, error) {
	return q.byValue(ctx, "contains", value, q.editor().Contains, func(store.ID) (bool, error) { return true, nil })
}

// Pending iterates over the pending items in due order, reading a page at a time.
// It yields once each item that stays pending meanwhile, and may yield those that
// come or go. The loop may cancel items.
//
// It yields a [*rdelay.DecodeError] and goes on; any other error is the last
// thing that it yields.
func (q *Queue[T]) Pending(ctx context.Context) iter.Seq2[Item[T], error] {
	return func(yield func(Item[T], error) bool) {
		err := q.h.Do("list", func() error {
			for page, err := range q.h.Store.PendingPages(ctx) {
				if err != nil {
					return err
				}
				for _, pending := range page {
					if item, err := q.decode(pending); !yield(item, q.h.Fail("list", err)) {
						return nil
					}
				}
			}
			return nil
		})
		if err != nil {
			yield(Item[T]{}, err)
		}
	}
}
