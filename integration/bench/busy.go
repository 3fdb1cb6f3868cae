package main

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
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

func workingWhileBusy(ctx context.Context, t *trial) error {
	if err := t.preloadReady(ctx, t.shrink.count(400_000)); err != nil {
		return err
	}
	return whileBusy(func() error { return t.workFor(ctx, busyCallers, busyWindow) })
}
