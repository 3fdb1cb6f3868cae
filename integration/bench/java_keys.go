package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const (
	javaOrders = 200_000

	secondStart metric = "Second start s"
)

func javaKeyScenarios() []scenario {
	alone := []contender{ours}
	return []scenario{
		{"java-keys", cancelTable, "By key among 200,000 of Java's, 200/s from 16 clients, beside as many offers as Java's", alone, cancellingJavasOrders},
		{"java-keys-start", cancelTable, "The same queue, from Open to the first cancel", alone, openingJavasOrders},
	}
}

func javaKeyTargets() []target {
	return []target{
		{"java-keys", "p99 at most 50 ms", atMost(p99, 50)},
		notBusy("java-keys", 25),
		{"java-keys-start", "the first process in 5 s", atMost(startTime, 5)},
		{"java-keys-start", "a second in 0.1 s", atMost(secondStart, 0.1)},
	}
}

func (t *trial) preloadJavasOrders(ctx context.Context) (pending int, err error) {
	pending = t.shrink.count(javaOrders)
	return pending, t.preload(ctx, pending, func(i int) time.Time { return t.began.Add(distant - time.Duration(pending-i)*5*time.Millisecond) })
}

// openByKey opens the queue as a new process that has a key function.
func (t *trial) openByKey(ctx context.Context) (*delayed.Queue[[]byte], error) {
	keyOf := func(payload []byte) string { return parseItem(payload).key() }
	return delayed.Open(ctx, t.newClient(t.server.Client()), queueName, compat.Bytes(), delayed.WithKeyFunc(keyOf))
}

func mustCancel(ctx context.Context, queue *delayed.Queue[[]byte], serial int) error {
	found, err := queue.CancelKey(ctx, item{serial: serial}.key())
	if err == nil && !found {
		return fmt.Errorf("order %d is pending, but its cancel reported false", serial)
	}
	return err
}

func openingJavasOrders(ctx context.Context, t *trial) error {
	pending, err := t.preloadJavasOrders(ctx)
	if err != nil {
		return err
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		for i, m := range []metric{startTime, secondStart} {
			began := time.Now()
			queue, err := t.openByKey(ctx)
			if err == nil {
				err = mustCancel(ctx, queue, pending/2+i)
			}
			if err != nil {
				return err
			}
			t.readings[m], t.gone = reading{Value: time.Since(began).Seconds()}, append(t.gone, pending/2+i)
		}
		return nil
	})
}

// cancellingJavasOrders cancels orders of any age, each just after an offer in Redisson's commands.
func cancellingJavasOrders(ctx context.Context, t *trial) error {
	const clients, rate = 16, 200
	pending, err := t.preloadJavasOrders(ctx)
	queues := make([]*delayed.Queue[[]byte], clients)
	for i := 0; i < clients && err == nil; i++ {
		if queues[i], err = t.openByKey(ctx); err == nil {
			_, _, err = queues[i].LookupKey(ctx, item{}.key()) // waits for the first scan
		}
	}
	if err != nil {
		return err
	}
	t.gone = t.random.Perm(pending)[:t.shrink.count(5*rate)]
	return t.watch(ctx, func(ctx context.Context, began time.Time) error {
		took := make([]time.Duration, len(t.gone))
		requests, ctx := errgroup.WithContext(ctx)
		for i, serial := range t.gone {
			start := began.Add(time.Duration(i) * time.Second / rate)
			time.Sleep(time.Until(start))
			offered := t.next(start.Add(distant))
			requests.Go(func() error {
				tx := t.rdb.TxPipeline()
				tx.Do(ctx, "zadd", keys.Timeout, offered.score(), offered.entry())
				tx.RPush(ctx, keys.Order, offered.entry())
				_, err := tx.Exec(ctx)
				return err
			})
			requests.Go(func() error {
				defer func() { took[i] = time.Since(start) }()
				return mustCancel(ctx, queues[i%clients], serial)
			})
		}
		err := requests.Wait()
		t.readings[cancelRate] = perSecond(len(took), time.Since(began))
		t.readings.setPercentiles(took, exact)
		return err
	})
}
