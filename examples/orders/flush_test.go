//go:build integration

package main

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

type observerFunc func(rdelay.Event)

func (f observerFunc) Observe(event rdelay.Event) { f(event) }

func TestFlushingRedisHalfWayLeavesNoOrderOpen(t *testing.T) {
	const orders, unpaid = 300, 200
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	rdb := redisserver.Start(t).Client()

	var handled atomic.Int64
	flushed := make(chan error, 1)
	client := rdelay.NewClient(rdb, rdelay.WithObserver(observerFunc(func(event rdelay.Event) {
		if _, ok := event.(rdelay.HandleEvent); ok && handled.Add(1) == unpaid/2 {
			flushed <- rdb.FlushAll(ctx).Err()
		}
	})))
	t.Cleanup(func() { client.Close() })
	shop := newShop(t, client, 100*time.Millisecond)
	want := placeOrders(t, shop, "order", orders)

	ticks := make(chan time.Time)
	work(t, func(ctx context.Context) error { return shop.Run(ctx, ticks) })
	check(t, testenv.Receive(ctx, t, flushed))
	if countUnpaid(t, shop) == 0 {
		t.Fatal("the flush lost nothing")
	}
	for countUnpaid(t, shop) > 0 {
		select {
		case ticks <- time.Now():
		case <-ctx.Done():
			t.Fatalf("%d orders are still unpaid", countUnpaid(t, shop))
		}
	}
	checkSettled(t, shop, want)
}
