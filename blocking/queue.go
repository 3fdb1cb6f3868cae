// Package blocking is a queue of items that are ready now: a Redis list, shared
// with Redisson's RBlockingQueue.
//
// It is the receiving end of a delayed queue, and can also be opened alone, which
// transfers nothing. Takes are at most once, as in Java. For at least once, give
// the queue to package worker.
package blocking

import (
	"context"
	"errors"
	"slices"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/sealed"
)

// Queue is a first-in, first-out list of values. It is safe for concurrent use.
//
// A method that finds an item but cannot decode it returns a
// [*rdelay.DecodeError]. If it has removed the item, it keeps it as a dead letter.
type Queue[T any] struct{ box[T] }

type box[T any] = sealed.Box[*handle.Queue[T]]

// Open returns the queue whose Redis key is name. It fails if Redis cannot be
// reached or the key is not a list. ctx bounds only this call.
func Open[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T]) (*Queue[T], error) {
	h, err := handle.Open(ctx, client, name, codec)
	if err != nil {
		return nil, err
	}
	return sealed.New[Queue[T]](h), nil
}

// Name returns the queue's name.
func (q *Queue[T]) Name() string { return sealed.Open(q).Name }

// Close makes blocked takes and later calls fail with [rdelay.ErrClosed], and waits
// for workers to drain. The items stay in Redis. It is safe to call more than
// once, and always returns nil.
func (q *Queue[T]) Close() error {
	sealed.Open(q).Scope.Close()
	return nil
}

// Put adds a value at the tail. It is stored at most once; see
// [rdelay.ErrOutcomeUnknown].
func (q *Queue[T]) Put(ctx context.Context, value T) error {
	h := sealed.Open(q)
	return h.Do("put", func() error {
		payload, err := h.Encode(value)
		if err != nil {
			return err
		}
		return h.Store.Put(ctx, payload)
	})
}

// Poll removes the head without waiting, and reports false if there is none.
func (q *Queue[T]) Poll(ctx context.Context) (T, bool, error) {
	h := sealed.Open(q)
	return handle.Find(h.Core, "poll", func() (value T, ok bool, err error) {
		payloads, err := h.Store.Pop(ctx, 1)
		if len(payloads) > 0 {
			value, err = h.DecodeTaken(ctx, payloads[0])
		}
		return value, len(payloads) > 0 && err == nil, err
	})
}

// Peek returns the head and leaves it there. It reports false if there is none.
func (q *Queue[T]) Peek(ctx context.Context) (T, bool, error) {
	return q.decoded("peek", func() ([]byte, bool, error) { return sealed.Open(q).Store.PeekReady(ctx) })
}

func (q *Queue[T]) decoded(op string, read func() ([]byte, bool, error)) (T, bool, error) {
	h := sealed.Open(q)
	return handle.Find(h.Core, op, func() (value T, ok bool, err error) {
		payload, ok, err := read()
		if ok {
			value, err = h.Decode(payload)
		}
		return value, ok && err == nil, err
	})
}

// Drain removes up to limit values from the head without waiting.
//
// The values that it returns have left Redis, so use them even if there is an
// error too. The error joins one [*rdelay.DecodeError] for each undecodable payload.
func (q *Queue[T]) Drain(ctx context.Context, limit int) ([]T, error) {
	h := sealed.Open(q)
	return handle.Call(h.Core, "drain", func() ([]T, error) {
		if limit < 0 {
			return nil, fault.Invalid("the limit %d is negative", limit)
		}
		var values []T
		var failures []error
		for limit > 0 {
			payloads, err := h.Store.Pop(ctx, limit)
			if len(payloads) == 0 {
				failures = append(failures, err)
				break
			}
			limit -= len(payloads)
			var undecodable []error
			for _, payload := range payloads {
				if value, err := h.Decode(payload); err != nil {
					undecodable = append(undecodable, err)
				} else {
					values = append(values, value)
				}
			}
			h.Bury(ctx, h.Store.Put, undecodable...)
			failures = append(failures, undecodable...)
			if slices.ContainsFunc(undecodable, wasReturned) {
				break // the next pop would bring it again
			}
		}
		return values, errors.Join(failures...)
	})
}

func wasReturned(err error) bool {
	failure, ok := errors.AsType[*rdelay.DecodeError](err)
	return ok && failure.Outcome == rdelay.OutcomeReturned
}

// Len returns the number of items.
func (q *Queue[T]) Len(ctx context.Context) (int, error) {
	h := sealed.Open(q)
	return handle.Call(h.Core, "len", func() (int, error) { return h.Store.ReadyLen(ctx) })
}

// Contains reports whether an item encodes to the same bytes as value. Redis scans
// the list for it in one call. With a compressing codec it compares what is inside
// the payloads, and so reads the list page by page.
func (q *Queue[T]) Contains(ctx context.Context, value T) (bool, error) {
	h := sealed.Open(q)
	return h.ByValue(ctx, "contains", value, h.ReadyContains)
}

// Remove removes the first item that encodes to the same bytes as value, and
// reports whether there was one. It searches as [Queue.Contains] does.
func (q *Queue[T]) Remove(ctx context.Context, value T) (bool, error) {
	h := sealed.Open(q)
	return h.ByValue(ctx, "remove", value, h.RemoveReady)
}

// Clear drops every item and returns how many there were.
func (q *Queue[T]) Clear(ctx context.Context) (int, error) {
	h := sealed.Open(q)
	return handle.Call(h.Core, "clear", func() (int, error) { return h.Store.ClearReady(ctx) })
}
