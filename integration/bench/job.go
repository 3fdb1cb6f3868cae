package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// contender names a way to run a delayed queue.
type contender string

const (
	ours     contender = "rdelay"
	redisson contender = "redisson"
	bullMQ   contender = "bullmq"
	plain    contender = "plain"
	floor    contender = "floor"
)

var everyone = []contender{ours, redisson, bullMQ, plain, floor}

// session is a contender, connected to one Redis.
type session interface {
	// open starts moving due items.
	open(ctx context.Context) error
	run(ctx context.Context, j job) (trace, error)
	close() error
}

// canceller is a session that can cancel an item that Java offered.
type canceller interface {
	cancel(ctx context.Context, it item) (bool, error)
}

// job is the traffic of one trial. BenchPeer.java runs it in the same way.
type job struct {
	producers   int
	offers      int           // at most
	offerFor    time.Duration // at most
	interval    time.Duration // between offers, or 0 for as fast as they go
	delays      []time.Duration
	firstSerial int
	keyed       bool

	consumers   int  // each stops at a pill
	acknowledge bool // where the contender can
}

// trace is what happened in a job.
type trace struct {
	offered  int
	elapsed  time.Duration
	arrivals []arrival
}

type (
	offerFunc   func(ctx context.Context, it item, delay time.Duration) error
	takeFunc    func(ctx context.Context) ([]byte, error)
	consumeFunc func(ctx context.Context, consumers int, record func(item)) error
)

func (j job) run(ctx context.Context, offer offerFunc, consume consumeFunc) (trace, error) {
	var (
		t       trace
		mu      sync.Mutex
		claimed atomic.Int64
	)
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	group.Go(func() error {
		return consume(ctx, j.consumers, func(it item) {
			now := time.Now()
			mu.Lock()
			defer mu.Unlock()
			t.arrivals = append(t.arrivals, arrival{it, now})
		})
	})
	for range j.producers {
		group.Go(func() error {
			for time.Since(began) < j.offerFor {
				i := int(claimed.Add(1)) - 1
				if i >= j.offers {
					break
				}
				time.Sleep(time.Duration(i)*j.interval - time.Since(began))
				delay := j.delays[i%len(j.delays)]
				if err := offer(ctx, item{j.firstSerial + i, time.Now().Add(delay)}, delay); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	t.offered, t.elapsed = min(int(claimed.Load()), j.offers), time.Since(began)
	return t, err
}

// taking consumes with one goroutine for each consumer.
func taking(take takeFunc) consumeFunc {
	return func(ctx context.Context, consumers int, record func(item)) error {
		group, ctx := errgroup.WithContext(ctx)
		for range consumers {
			group.Go(func() error {
				for {
					payload, err := take(ctx)
					if err != nil {
						return err
					}
					it := parseItem(payload)
					if it.isPill() {
						return nil
					}
					record(it)
				}
			})
		}
		return group.Wait()
	}
}
