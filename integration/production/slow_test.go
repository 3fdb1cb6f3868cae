//go:build integration

package production

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// The item needs 9 s, which is over go-redis's default timeouts and rdelay's own. An
// offer gets half the bandwidth, so that it also passes the 15 s of a shared call.
func TestALargeItemCrossesASlowLink(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("0123456789abcdef", 9<<20/16)
	server := redisserver.Start(t)
	direct := newApp(t, server.Client())
	put := func(a *app, q *queue) { testenv.OK(a.t, direct.openProducer(q.Name()).Ready().Put(a.ctx, large)) }

	// Each stores the item or reads it over the slow link, and returns what arrived.
	var running sync.WaitGroup
	defer running.Wait()
	for name, cross := range map[string]func(*app, *queue) string{
		"Offer": func(a *app, q *queue) string {
			return testenv.Found(direct.openProducer(q.Name()).Lookup(a.ctx, a.offer(q, large, time.Hour))).Value
		},
		"Put": func(a *app, q *queue) string {
			testenv.OK(a.t, q.Ready().Put(a.ctx, large))
			return testenv.Found(direct.openProducer(q.Name()).Ready().Poll(a.ctx))
		},
		"Lookup": func(a *app, q *queue) string {
			direct.offer(direct.openProducer(q.Name()), large, time.Hour, delayed.WithKey("key"))
			return testenv.Found(q.LookupKey(a.ctx, "key")).Value
		},
		"Take":  func(a *app, q *queue) string { put(a, q); return testenv.Must(q.Take(a.ctx)) },
		"Drain": func(a *app, q *queue) string { put(a, q); return testenv.Must(q.Ready().Drain(a.ctx, 5))[0] },
		"PollTo": func(a *app, q *queue) string {
			put(a, q)
			return testenv.Found(q.Ready().PollTo(a.ctx, a.openProducer("destination").Ready()))
		},
		"worker": func(a *app, q *queue) string {
			put(a, q)
			handled := make(chan string, 1)
			a.work(q, func(_ context.Context, m worker.Message[string]) error { handled <- m.Value; return nil })
			return testenv.Receive(a.ctx, a.t, handled)
		},
	} {
		running.Go(func() { // t.Parallel would take a turn for each
			t.Run(name, func(t *testing.T) {
				proxy := faultproxy.Start(t, server.Addr())
				proxy.SetBandwidth(1 << 20)
				if name == "Offer" {
					proxy.SetBandwidth(1 << 19)
				}
				a := newApp(t, redis.NewClient(&redis.Options{Addr: proxy.Addr(), ReadTimeout: 3 * time.Second}))
				if got := cross(a, a.openProducer(name)); got != large {
					t.Errorf("%d of %d bytes arrived", len(got), len(large))
				}
			})
		})
	}
}
