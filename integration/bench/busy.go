package main

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	busyCallers = 8
	busyWindow  = 4 * time.Second
)

// whileBusy calls f with four goroutines spinning on two processors.
func whileBusy(f func() error) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var (
		done     atomic.Bool
		spinners sync.WaitGroup
	)
	for range 4 {
		spinners.Go(func() {
			for !done.Load() { //nolint:revive // spinning is the work
			}
		})
	}
	defer spinners.Wait()
	defer done.Store(true)
	return f()
}

func offeringWhileBusy(ctx context.Context, t *trial) error {
	return whileBusy(func() error { return offering(busyCallers, busyWindow)(ctx, t) })
}

// workingWhileBusy counts the items that handlers get through within the window.
func workingWhileBusy(ctx context.Context, t *trial) error {
	if err := t.preloadReady(ctx, t.shrink.count(400_000)); err != nil {
		return err
	}
	return whileBusy(func() error {
		return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
			var stopper errgroup.Group
			stopper.Go(func() error {
				time.Sleep(t.shrink.time(busyWindow))
				return t.store(ctx, "lpush", keys.Ready, pills(busyCallers), appendPayload)
			})
			result, err := t.run(ctx, job{consumers: busyCallers, acknowledge: true})
			t.readings[callRate] = perSecond(len(result.arrivals), result.elapsed)
			return errors.Join(err, stopper.Wait())
		})
	})
}
