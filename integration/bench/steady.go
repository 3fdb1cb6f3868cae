package main

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

// steadyRate is how many items fall due in a second, and steadySettle how long a
// contender has to catch up with a list that is out of order.
const (
	steadyRate   = 200
	steadySettle = 3 * time.Second
)

func steady(pending int, window time.Duration) work {
	return func(ctx context.Context, t *trial) error {
		window := t.shrink.time(window)
		j, err := t.prepareSteady(ctx, t.shrink.count(pending), window)
		if err != nil {
			return err
		}
		return t.timeArrivals(ctx, j, t.shrink.time(steadySettle), window)
	}
}

// prepareSteady loads items due at random times, and returns a job that offers as many as fall due.
func (t *trial) prepareSteady(ctx context.Context, pending int, window time.Duration) (job, error) {
	j := paced(steadyRate, window)
	for _, delay := range t.delays(j.offers, 0, time.Duration(pending)*time.Second/steadyRate) {
		if delay >= window {
			delay += distant // as the loaded ones are
		}
		j.delays = append(j.delays, delay)
	}
	return j, t.preloadShuffled(ctx, pending, window)
}

// debouncing replaces one key every 50 ms, with a day's delay, while shuffled items fall due.
func debouncing(ctx context.Context, t *trial) error {
	window := t.shrink.time(9 * time.Second)
	queue, err := delayed.Open(ctx, t.newClient(t.server.Client()), queueName, compat.Bytes(), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	if err := t.preloadShuffled(ctx, t.shrink.count(openOrders), window); err != nil {
		return err
	}
	it := t.next(time.Now().Add(day))
	replace := func() error {
		_, err := queue.Offer(ctx, it.payload(), day, delayed.WithKey(it.key()), delayed.WithReplace())
		return err
	}
	if err := replace(); err != nil {
		return err
	}
	var debouncer errgroup.Group
	end := time.Now().Add(window)
	debouncer.Go(func() error {
		for tick := time.Tick(50 * time.Millisecond); (<-tick).Before(end); {
			if err := replace(); err != nil && !errors.Is(err, rdelay.ErrClosed) {
				return err
			}
		}
		return nil
	})
	return errors.Join(t.timeArrivals(ctx, job{}, t.shrink.time(steadySettle), window), debouncer.Wait())
}

// preloadShuffled stores items that fall due in random order at the steady rate, and
// returns as the window begins.
func (t *trial) preloadShuffled(ctx context.Context, pending int, window time.Duration) error {
	horizon := time.Duration(pending) * time.Second / steadyRate

	// The window begins after loading, however long that takes. An item's due time is
	// in its bytes, so the few within the window are written last, over placeholders.
	items, soon := make([]item, pending), map[int]time.Duration{}
	var far []item
	later := time.Now().Add(distant)
	for i := range items {
		offset := t.between(0, horizon)
		if items[i] = t.next(later.Add(offset)); offset < window {
			soon[i] = offset
		} else {
			far = append(far, items[i])
		}
	}
	if err := errors.Join(t.list(ctx, items), t.schedule(ctx, far)); err != nil {
		return err
	}
	start := time.Now().Add(t.shrink.time(time.Second)).Truncate(time.Millisecond)
	pipe := t.rdb.Pipeline()
	var near []item
	for i, offset := range soon {
		near = append(near, item{items[i].serial, start.Add(offset)})
		if !t.noList {
			pipe.LSet(ctx, keys.Order, int64(i), near[len(near)-1].entry())
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if err := t.schedule(ctx, near); err != nil {
		return err
	}
	time.Sleep(time.Until(start))
	return nil
}
