//go:build integration

package production

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// usage is what the masters have seen, in all.
type usage struct{ connections, accepted, scripts, pops, commands int }

func (a *app) usageOf(masters []*redis.Client) (u usage) {
	for _, master := range masters {
		u.connections += strings.Count(master.ClientList(a.ctx).Val(), " name=app ")
		u.accepted += a.info(master, "total_connections_received:")
		u.scripts += a.calls(master, "evalsha")
		u.pops += a.calls(master, "blpop")
		u.commands += a.info(master, "total_commands_processed:")
	}
	return u
}

// It runs before the parallel tests, since it keeps a core busy.
func TestAThousandQueues(t *testing.T) {
	const count, ownPool = 1000, 8
	cluster := redisserver.StartCluster(t)
	options := cluster.Options()
	options.ClientName, options.PoolSize = "app", ownPool
	options.PipelinePoolSize = -1 // or go-redis adds a second pool to the user's
	a := newApp(t, redis.NewClusterClient(options))
	var masters []*redis.Client
	for _, master := range cluster.Masters() {
		masters = append(masters, master.Client())
	}

	queues := make([]*queue, count)
	forEach(t, count, func(i int) (err error) {
		if queues[i], err = delayed.Open(a.ctx, a.consumer, fmt.Sprint("orders-", i), compat.String()); err != nil {
			return err
		}
		return testenv.ErrOf(queues[i].Offer(a.ctx, "far off", time.Hour))
	})
	for _, master := range masters {
		held := len(master.Keys(a.ctx, compat.KeysOf("*").Timeout).Val())
		t.Logf("%s holds %d queues", master.Options().Addr, held)
		testenv.Equal(t, "a fair share", held > count/4, true)
	}
	a.await("every queue is subscribed", func() bool {
		channels := 0
		for _, node := range cluster.Nodes() {
			client := node.Client()
			channels += len(client.PubSubChannels(a.ctx, "*").Val())
			client.Close()
		}
		return channels == count
	})

	// For each master the private pool for transfers, the user's, and those of the 32 offers that
	// waited for a replica at once; and two for the subscriber.
	limit := len(masters)*(8+ownPool+32) + 2
	a.expectIdleUsage("idle", masters, queues, limit)

	var l ledger
	for _, q := range queues {
		a.background(func(ctx context.Context) {
			for value, err := range q.Ready().Consume(ctx) {
				if err != nil {
					t.Error(err)
					return
				}
				l.deliver(value)
			}
		})
	}
	a.await("the takes are connected", func() bool { return a.usageOf(masters).connections > count })
	forEach(t, count, func(i int) error {
		value, answer := l.enter(briefly)
		_, err := queues[i].Offer(a.ctx, value, briefly)
		answer(err)
		return err
	})
	a.await("every queue has delivered", func() bool { return l.total().delivered == count })
	a.expectIdleUsage("idle, with a Take on each", masters, queues, limit+count+len(masters)*128)
	t.Log(l.total())
	testenv.Equal(t, "unharmed", l.total().within(harm{}), true)
}

func forEach(t *testing.T, n int, do func(i int) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	testenv.OK(t, group.Wait())
}

// expectIdleUsage watches the masters while every queue polls four more times.
func (a *app) expectIdleUsage(state string, masters []*redis.Client, queues []*queue, connections int) {
	awaitPolls := func(n int) {
		before := make([]int, len(queues))
		for i, q := range queues {
			before[i] = len(a.transfersOf(q.Name()))
		}
		for i, q := range queues {
			a.await("a queue polls", func() bool { return len(a.transfersOf(q.Name())) >= before[i]+n })
		}
	}
	awaitPolls(1)
	start, before := time.Now(), a.usageOf(masters)
	awaitPolls(4)
	after, seconds := a.usageOf(masters), time.Since(start).Seconds()

	rate := func(from, to int) float64 { return float64(to-from) / seconds }
	scripts, pops := rate(before.scripts, after.scripts), rate(before.pops, after.pops)
	a.t.Logf("%s: %d connections; each second %.0f scripts, %.0f pops, %.0f commands with those inside scripts, %.0f new connections",
		state, after.connections, scripts, pops, rate(before.commands, after.commands), rate(before.accepted, after.accepted))
	// The window can hold one call more than it has whole intervals. The observer gets each
	// queue's counts every 5 s.
	if n := float64(len(queues)); after.connections > connections || scripts > float64(len(masters))*100*1.35+n/3 || pops > n*0.85 {
		a.t.Errorf("%s: that is more than the docs say", state)
	}
}
