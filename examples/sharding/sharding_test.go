//go:build integration

package sharding_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/examples/sharding"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestOrdersSpreadOverTheMastersAndMeetInOneGroup(t *testing.T) {
	const total = 300
	cluster := redisserver.StartCluster(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	client := rdelay.NewClient(cluster.Client())
	defer client.Close()
	orders := te.Must(sharding.Open(ctx, client, "orders", compat.String()))

	order := func(n int) string { return fmt.Sprint("order-", n) }
	for n := range total {
		te.Must(orders.For(order(n)).Offer(ctx, order(n), time.Hour, delayed.WithKey(order(n))))
	}
	held := map[*redisserver.Server]int{}
	for _, shard := range orders {
		held[cluster.MasterFor(shard.Name())] += te.Must(shard.Len(ctx))
	}
	for _, master := range cluster.Masters() {
		t.Logf("%s holds %d", master.Addr(), held[master])
		te.Equal(t, "a master has its share", held[master] >= total/6, true)
	}

	want := map[string]int{}
	for n := range total {
		if id := order(n); n%3 == 0 {
			te.Equal(t, "cancelled", te.Must(orders.For(id).CancelKey(ctx, id)), true)
		} else {
			te.Found(orders.For(id).RescheduleKey(ctx, id, time.Now()))
			want[id] = 1
		}
	}

	handled := make(chan string, 2*total)
	group := te.Must(worker.NewGroup(worker.WithConcurrency(8)))
	te.OK(t, orders.Handle(group, func(_ context.Context, m worker.Message[string]) error {
		handled <- m.Value
		return nil
	}))
	running, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- group.Run(running) }()
	got := map[string]int{}
	for range want {
		got[te.Receive(ctx, t, handled)]++
	}
	stop()
	te.OK(t, <-done)
	te.Equal(t, "handled", got, want)
	for _, shard := range orders {
		te.Equal(t, "left in "+shard.Name(), te.Must(shard.Len(ctx))+te.Must(shard.Ready().Len(ctx))+len(handled), 0)
	}
}
