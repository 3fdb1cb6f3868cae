package delayed

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Expire makes Redis drop, undelivered, whatever is pending once ttl has passed.
// It reports false if nothing is pending now. As in Java, the expiry belongs to
// the keys, so it ends when the queue becomes empty, and spares ready items.
func (q *Queue[T]) Expire(ctx context.Context, ttl time.Duration) (bool, error) {
	return handle.Call(q.h.Core, "expire", func() (bool, error) {
		if ttl <= 0 {
			return false, fault.Invalid("the time to live %v is not positive; Clear drops items at once", ttl)
		}
		return q.h.Store.ExpireIn(ctx, ttl)
	})
}

// ExpireAt is [Queue.Expire] with a time. One in the past drops the items at once.
func (q *Queue[T]) ExpireAt(ctx context.Context, at time.Time) (bool, error) {
	return handle.Call(q.h.Core, "expire", func() (bool, error) {
		if at.IsZero() {
			return false, fault.Invalid("the time is zero; Persist clears an expiry")
		}
		score, err := store.ScoreAt(at)
		if err != nil {
			return false, err
		}
		return q.h.Store.ExpireAt(ctx, score)
	})
}

// Persist clears the expiry, and reports whether there was one.
func (q *Queue[T]) Persist(ctx context.Context) (bool, error) {
	return handle.Call(q.h.Core, "persist", func() (bool, error) { return q.h.Store.Persist(ctx) })
}

// TTL returns the time until the expiry, and reports false if there is none.
func (q *Queue[T]) TTL(ctx context.Context) (time.Duration, bool, error) {
	return handle.Find(q.h.Core, "ttl", func() (time.Duration, bool, error) { return q.h.Store.TTL(ctx) })
}
