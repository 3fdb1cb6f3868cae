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

	work(t, shop.Run)
	check(t, testenv.Receive(ctx, t, flushed))
	for left := unpaid; left > 0; time.Sleep(10 * time.Millisecond) {
		check(t, shop.store.db.QueryRowContext(ctx, `SELECT count(*) FROM orders WHERE status = ?`, Unpaid).Scan(&left))
	}
	checkSettled(t, shop, want)
}
