package worker

import (
	"context"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Stats counts a queue's items at one instant, across all of its workers.
type Stats struct {
	Ready    int
	InFlight int // under a lease, even an expired one
	Retrying int
	Dead     int
}

// ReadStats returns the queue's counts.
func ReadStats[T any](ctx context.Context, queue *blocking.Queue[T]) (Stats, error) {
	return onStore("stats", queue, func(s *store.Queue) (Stats, error) {
		all, err := s.Stats(ctx)
		return Stats{Ready: all.Ready, InFlight: all.Leased, Retrying: all.Retrying, Dead: all.Dead}, err
	})
}

// Retire moves every item that awaits a retry, or whose lease has expired, to the
// ready list's tail, and returns how many it moved, also on an error. Call it after
// the last worker has stopped for good, since only workers look at those items.
// Live leases and dead letters stay.
func Retire[T any](ctx context.Context, queue *blocking.Queue[T]) (int, error) {
	return onStore("retire", queue, func(s *store.Queue) (int, error) {
		expired, err := s.RemoveHeldUpToNow(ctx, s.Keys.Leases(), store.Requeue)
		if err != nil {
			return expired, err
		}
		retries, err := s.RemoveHeldUpTo(ctx, s.Keys.Retries(), store.Requeue, store.MaxDue)
		return expired + retries, err
	})
}

func onStore[T, R any](op string, queue *blocking.Queue[T], run func(*store.Queue) (R, error)) (result R, err error) {
	h, err := inside(op, queue)
	if err != nil {
		return result, err
	}
	return handle.Call(h.Core, op, func() (R, error) { return run(h.Store) })
}
