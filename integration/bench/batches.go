package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
)

const batchSize, batchWait = 100, 20 * time.Millisecond

// handleAll runs a group in each of several clients until a number of items have been
// acknowledged. note is called for one batch at a time, and produce runs meanwhile.
func (t *trial) handleAll(ctx context.Context, clients, items, size int, note func([]item), produce func() error, options ...worker.Option) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var one sync.Mutex
	handler := func(_ context.Context, batch []worker.Message[[]byte]) error {
		arrived := make([]item, len(batch))
		for i, m := range batch {
			arrived[i] = parseItem(m.Value)
		}
		note(arrived)
		one.Lock()
		defer one.Unlock()
		for _, it := range arrived {
			t.gone = append(t.gone, it.serial)
		}
		if len(t.gone) == items {
			stop()
		}
		return nil
	}
	var groups errgroup.Group
	for range clients {
		ready, err := blocking.Open(ctx, t.newClient(t.server.Client()), queueName, compat.Bytes())
		if err != nil {
			return err
		}
		group, err := worker.NewGroup(options...)
		if err := errors.Join(err, worker.HandleBatch(group, ready, size, batchWait, handler)); err != nil {
			return err
		}
		groups.Go(func() error { return group.Run(running) })
	}
	return errors.Join(produce(), groups.Wait(), ctx.Err())
}

func nothing() error { return nil }

// batching empties a ready list in batches.
func batching(ctx context.Context, t *trial) error {
	items := t.shrink.count(400_000)
	if err := t.preloadReady(ctx, items); err != nil {
		return err
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		began := time.Now()
		err := t.handleAll(ctx, 1, items, batchSize, func([]item) {}, nothing, worker.WithConcurrency(64))
		t.readings[callRate] = perSecond(items, time.Since(began))
		return err
	})
}

// batchingAlone times items that each come alone, from the end of their batch's wait.
func batchingAlone(ctx context.Context, t *trial) error {
	items := t.shrink.count(100)
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		var samples []time.Duration
		beyondWait := make(chan time.Duration)
		err := t.handleAll(ctx, 1, items, batchSize, func(batch []item) { beyondWait <- time.Since(batch[0].due) - batchWait }, func() error {
			for range items {
				time.Sleep(quiet)
				if err := t.push(ctx, t.next(time.Now())); err != nil {
					return err
				}
				samples = append(samples, <-beyondWait)
			}
			return nil
		})
		t.readings.setPercentiles(samples, exact)
		return err
	})
}

// oneAtATime times the gaps between handlers, with three clients under a limit of one.
func oneAtATime(ctx context.Context, t *trial) error {
	items := t.shrink.count(1000)
	if err := t.preloadReady(ctx, items); err != nil {
		return err
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		var alone sync.Mutex
		var gaps []time.Duration
		var last time.Time
		overlapped := make(chan struct{}, items)
		err := t.handleAll(ctx, 3, items, 1, func([]item) {
			if !alone.TryLock() {
				overlapped <- struct{}{}
				return
			}
			defer alone.Unlock()
			if !last.IsZero() {
				gaps = append(gaps, time.Since(last))
			}
			time.Sleep(time.Millisecond)
			last = time.Now()
		}, nothing, worker.WithConcurrency(8), worker.WithMaxInFlight(1))
		if len(overlapped) > 0 {
			return fmt.Errorf("%d handlers ran beside another", len(overlapped))
		}
		t.readings.setPercentiles(gaps, exact)
		return err
	})
}
