package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// quiet is long enough for a consumer to be blocked on Redis again.
const quiet = 5 * time.Millisecond

// cancelling cancels 1,000 of the newest 10,000 items, one at a time.
func cancelling(pending int) work {
	return func(ctx context.Context, t *trial) error {
		later := time.Now().Add(distant)
		due := func(i int) time.Time { return later.Add(time.Duration(i) * time.Millisecond) }
		if err := t.preload(ctx, t.shrink.count(pending), due); err != nil {
			return err
		}
		newest := t.random.Perm(t.shrink.count(10_000))
		return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
			var samples []time.Duration
			for _, age := range newest[:len(newest)/10] {
				serial := t.issued - 1 - age
				began := time.Now()
				found, err := t.session.(canceller).cancel(ctx, item{serial, due(serial)})
				if !found {
					return errors.Join(fmt.Errorf("item %d was not cancelled", serial), err)
				}
				samples = append(samples, time.Since(began))
				t.gone = append(t.gone, serial)
			}
			t.readings.setPercentiles(samples, exact)
			return nil
		})
	}
}

// removing has 1,000 callers remove one item each by value, at once, as Go cancels what
// Java offered.
func removing(ctx context.Context, t *trial) error {
	later := time.Now().Add(distant)
	due := func(i int) time.Time { return later.Add(time.Duration(i) * time.Millisecond) }
	if err := t.preload(ctx, t.shrink.count(openOrders), due); err != nil {
		return err
	}
	t.gone = slices.Clone(t.random.Perm(t.issued)[:t.shrink.count(1000)])
	t.weighGo = true
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		var callers errgroup.Group
		began, samples := time.Now(), make([]time.Duration, len(t.gone))
		for i, serial := range t.gone {
			callers.Go(func() error {
				found, err := t.rdelay().queue.Remove(ctx, item{serial, due(serial)}.payload())
				if samples[i] = time.Since(began); !found {
					return errors.Join(fmt.Errorf("item %d was not removed", serial), err)
				}
				return nil
			})
		}
		err := callers.Wait()
		t.readings[cancelRate] = perSecond(len(t.gone), time.Since(began))
		t.readings.setPercentiles(samples, exact)
		return err
	})
}

// waking pushes single items to consumers that have nothing to do.
func waking(ctx context.Context, t *trial) error {
	items := make([]item, t.shrink.count(400))
	for i := range items {
		items[i] = t.next(time.Time{})
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		result, err := t.whileWaiting(ctx, job{consumers: 64, acknowledge: true}, func() error {
			for _, it := range items {
				time.Sleep(quiet)
				it.due = time.Now()
				if err := t.push(ctx, it); err != nil {
					return err
				}
			}
			return nil
		})
		if len(result.arrivals) != len(items) {
			return errors.Join(fmt.Errorf("%d of %d items arrived", len(result.arrivals), len(items)), err)
		}
		var samples []time.Duration
		for _, a := range result.arrivals {
			samples = append(samples, a.lateness())
		}
		t.readings.setPercentiles(samples, exact)
		return err
	})
}

// whileWaiting calls f once a job's consumers have had time to block, then stops them.
func (t *trial) whileWaiting(ctx context.Context, j job, f func() error) (trace, error) {
	var helper errgroup.Group
	helper.Go(func() error {
		time.Sleep(t.shrink.time(500 * time.Millisecond))
		return errors.Join(f(), t.push(ctx, pills(j.consumers)...))
	})
	result, err := t.run(ctx, j)
	return result, errors.Join(err, helper.Wait())
}

// abandoning cancels blocked takes. An item pushed after each must reach the next take.
func abandoning(ctx context.Context, t *trial) error {
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		queue := t.rdelay().queue
		var samples []time.Duration
		for range t.shrink.count(200) {
			blocked, cancel := context.WithCancel(ctx)
			cancelled := make(chan time.Time, 1)
			time.AfterFunc(quiet, func() {
				cancelled <- time.Now()
				cancel()
			})
			if _, err := queue.Take(blocked); !errors.Is(err, context.Canceled) {
				return errors.Join(errors.New("a take on an empty list ended before it was cancelled"), err)
			}
			samples = append(samples, time.Since(<-cancelled))

			if err := t.push(ctx, t.next(time.Now())); err != nil {
				return err
			}
			payload, err := queue.Take(ctx)
			if err != nil {
				return err
			}
			t.gone = append(t.gone, parseItem(payload).serial)
		}
		t.readings.setPercentiles(samples, exact)
		return nil
	})
}
