//go:build integration

package production

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// network is an app that reaches the master of the "orders" slot through a proxy.
type network struct {
	*app

	proxy  *faultproxy.Proxy
	server *redis.Client // that master, directly
}

func proxiedServer(t *testing.T) network {
	server := redisserver.Start(t)
	proxy := faultproxy.Start(t, server.Addr())
	return network{newApp(t, redis.NewClient(&redis.Options{Addr: proxy.Addr()})), proxy, server.Client()}
}

func proxiedCluster(t *testing.T) network {
	cluster := redisserver.StartCluster(t)
	master := cluster.MasterFor("orders")
	proxy := faultproxy.Start(t, master.Addr())
	options := cluster.Options()
	options.Dialer = func(ctx context.Context, kind, addr string) (net.Conn, error) {
		if addr == master.Addr() {
			addr = proxy.Addr()
		}
		return new(net.Dialer).DialContext(ctx, kind, addr)
	}
	return network{newApp(t, redis.NewClusterClient(options)), proxy, master.Client()}
}

func onServerAndCluster(t *testing.T, test func(*testing.T, network)) {
	t.Parallel()
	parallel(t, "server", func(t *testing.T) { test(t, proxiedServer(t)) })
	parallel(t, "Cluster", func(t *testing.T) { test(t, proxiedCluster(t)) })
}

func (n network) awaitSubscribed(name string) {
	n.t.Helper()
	channel := "redisson_delay_queue_channel:{" + name + "}"
	n.await("the subscription to "+name, func() bool { return n.server.PubSubNumSub(n.ctx, channel).Val()[channel] > 0 })
}

func TestSubscriberFaults(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]func(network) (struck int){
		"killed": func(n network) int {
			return int(testenv.Must(n.server.ClientKillByFilter(n.ctx, "TYPE", "pubsub").Result()))
		},
		"refused": func(n network) int {
			n.proxy.Refuse(faultproxy.Subscribers)
			return n.proxy.Cut(faultproxy.Subscribers)
		},
		"silently dropped": func(n network) int { return n.proxy.Blackhole(faultproxy.Subscribers) },
	} {
		parallel(t, name, func(t *testing.T) {
			n := proxiedServer(t)
			tr := n.startTraffic(trafficOptions{})
			polled, unpolled := n.open("polled"), n.open("unpolled", neverPoll)
			n.awaitSubscribed("unpolled")

			var struck time.Time
			tr.survive(name, func() {
				struck = time.Now()
				testenv.Equal(t, "subscriber connections", fault(n), 1)
			})
			n.expectNextTransferToMove(polled)

			// The first may be found by the transfer that follows a subscription;
			// only a message can tell of the second.
			producer := n.openProducer("unpolled")
			n.offer(producer, "during", 0)
			n.proxy.Admit()
			n.expectTake(unpolled, "during")
			t.Logf("the subscription was back after at most %v", time.Since(struck).Round(10*time.Millisecond))
			n.offer(producer, "after", 0)
			n.expectTake(unpolled, "after")
			n.awaitLog("subscriber lost its connection")
			tr.finishUnharmed()
		})
	}
}

// The user's client would wait for ever for the greeting of a silent server.
func TestSubscriberOutlastsASilentHandshake(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	silent := testenv.Must(net.Listen("tcp", "127.0.0.1:0")) // connects, and never answers
	defer silent.Close()
	var silenceNext atomic.Bool
	a := newApp(t, redis.NewClient(&redis.Options{
		Addr: server.Addr(), ReadTimeout: -1,
		Dialer: func(ctx context.Context, kind, addr string) (net.Conn, error) {
			if silenceNext.Swap(false) {
				addr = silent.Addr().String()
			}
			return new(net.Dialer).DialContext(ctx, kind, addr)
		},
	}))
	n := network{app: a, server: server.Client()}
	q := n.open("orders", neverPoll)
	n.awaitSubscribed("orders")
	n.await("the transfer has its connection", func() bool { return len(n.transfersOf(q.Name())) > 0 })

	silenceNext.Store(true)
	testenv.Must(n.server.ClientKillByFilter(n.ctx, "TYPE", "pubsub").Result())
	n.awaitSubscribed("orders")
	testenv.Equal(t, "the silent server is still to come", silenceNext.Load(), false)
}

// expectNextTransferToMove shows that an item is at most one safety poll late: no
// transfer that starts after it is due passes it over.
func (a *app) expectNextTransferToMove(q *queue) {
	a.t.Helper()
	testenv.Must(a.openProducer(q.Name()).OfferAt(a.ctx, "due", time.Unix(1, 0)))
	offered, before := time.Now(), len(a.transfersOf(q.Name()))
	a.expectTake(q, "due")
	late := time.Since(offered)
	a.t.Logf("an item on a quiet queue was %v late", late.Round(time.Millisecond))

	mover := -1
	a.await("the transfer is reported", func() bool {
		mover = slices.IndexFunc(a.transfersOf(q.Name()), func(e rdelay.TransferEvent) bool { return e.Moved > 0 })
		return mover >= 0
	})
	if passed := mover - before; passed > 1 || late > 10*time.Second { // one may have been in flight
		a.t.Errorf("%d transfers passed over a due item, for %v", passed, late)
	}
}

func TestScriptFlush(t *testing.T) {
	onServerAndCluster(t, func(t *testing.T, n network) {
		tr := n.startTraffic(trafficOptions{consumer: []delayed.Option{neverPoll}})
		loads := n.calls(n.server, "eval")
		for range 5 {
			tr.survive("SCRIPT FLUSH", func() { testenv.OK(t, n.server.ScriptFlush(n.ctx).Err()) })
		}
		tr.finishUnharmed()
		if again := n.calls(n.server, "eval") - loads; again < 5 {
			t.Errorf("scripts were loaded again only %d times", again)
		}
	})
}

func TestEveryConnectionGoesSilent(t *testing.T) {
	onServerAndCluster(t, func(t *testing.T, n network) {
		tr := n.startTraffic(trafficOptions{lease: shortLease})
		n.leaveIdleConnections()
		quiet := n.open("orders")
		taken := make(chan time.Time, 1)
		n.background(func(ctx context.Context) {
			if value, err := quiet.Take(ctx); value != "late" {
				t.Errorf("Take returned %q and %v", value, err)
			}
			taken <- time.Now()
		})
		n.await("both queues' takes are blocked", func() bool { return n.blockedTakes(n.server) == 2 })
		direct := newApp(t, redis.NewClient(&redis.Options{Addr: n.server.Options().Addr})).openProducer("orders")

		var silenced time.Time
		tr.survive("silence", func() {
			silenced = time.Now()
			n.proxy.Blackhole(faultproxy.All)
			n.offer(direct, "late", link.BlockTime+time.Second) // when the dead pop has expired
		})
		took := testenv.Receive(n.ctx, t, taken).Sub(silenced)
		t.Logf("the same Take call returned after %v", took.Round(10*time.Millisecond))
		if took > 15*time.Second {
			t.Error("that is over 15 s")
		}
		n.awaitLog("an item in flight may be lost")
		tr.finish(harm{lost: takers}, harm{doubled: some})
	})
}

// With a thousand queues starting at once, a connection can take this long.
func TestASlowConnectionDoesNotCutAPopShort(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	var slow atomic.Bool
	a := newApp(t, redis.NewClient(&redis.Options{
		Addr: server.Addr(),
		Dialer: func(ctx context.Context, kind, addr string) (net.Conn, error) {
			if slow.Swap(false) {
				time.Sleep(link.ReplyTimeout - link.BlockTime + 500*time.Millisecond)
			}
			return new(net.Dialer).DialContext(ctx, kind, addr)
		},
		DialTimeout: time.Minute,
	}))
	q, direct := a.openProducer("orders"), server.Client()
	slow.Store(true)
	a.background(func(ctx context.Context) { _, _ = q.Take(ctx) })
	a.await("the first pop has ended", func() bool { return a.calls(direct, "blpop") > 1 })
	testenv.Equal(t, "the log", a.logged(), "")
}

// leaveIdleConnections fills the pool of blocking connections with more than a
// Take could try, one by one, in 15 s.
func (n network) leaveIdleConnections() {
	const idle = 12
	var stops []func()
	for i := range idle {
		q := n.open(fmt.Sprint("{orders}:", i), delayed.WithoutTransfer())
		stops = append(stops, n.background(func(ctx context.Context) { _, _ = q.Take(ctx) }))
	}
	n.await("the takes are blocked", func() bool { return n.blockedTakes(n.server) >= idle })
	for _, stop := range stops {
		stop()
	}
}

// dropReply waits until the reply to a call of the named script has been lost.
func (n network) dropReply(script string) {
	n.t.Helper()
	testenv.Receive(n.ctx, n.t, n.proxy.DropReply(faultproxy.Runs(script)))
}

const drops = 10

func (n network) surviveDrops(tr *traffic, script string) {
	n.t.Helper()
	tr.survive("lost replies to "+script, func() {
		for range drops {
			n.dropReply(script)
		}
	})
}

func TestLostReplies(t *testing.T) {
	onServerAndCluster(t, func(t *testing.T, n network) {
		// One cluster serves every case, in turn.
		run := func(name string, test func(*testing.T, network)) {
			t.Run(name, func(t *testing.T) { test(t, network{newApp(t, reconnect(n.rdb)), n.proxy, n.server}) })
		}
		run("offer", loseOfferReplies)
		run("cancel", loseCancelReplies)
		run("claim", loseClaimReplies)
		run("acknowledgement", func(t *testing.T, n network) {
			tr := n.startTraffic(trafficOptions{})
			n.surviveDrops(tr, "acknowledge")
			tr.finishUnharmed()
			unknown := n.handled(rdelay.OutcomeUnknown)
			testenv.Equal(t, "unknown outcomes are reported", unknown > 0, true)
			testenv.Equal(t, "outcomes", unknown+n.handled(rdelay.OutcomeAcknowledged), tr.worked.total().delivered)
		})
		run("transfer", func(_ *testing.T, n network) {
			tr := n.startTraffic(trafficOptions{})
			n.surviveDrops(tr, "transfer")
			tr.finishUnharmed()
		})
		run("take", func(t *testing.T, n network) {
			tr := n.startTraffic(trafficOptions{})
			tr.survive("a lost reply to BLPOP", func() {
				testenv.Receive(n.ctx, t, n.proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("BLPOP") }))
			})
			n.awaitLog("an item in flight may be lost")
			tr.finish(harm{lost: 1}, harm{})
		})
	})
}

// reconnect returns a new client like rdb.
func reconnect(rdb redis.UniversalClient) redis.UniversalClient {
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		return redis.NewClusterClient(&redis.ClusterOptions{Addrs: cluster.Options().Addrs, Dialer: cluster.Options().Dialer})
	}
	return redis.NewClient(&redis.Options{Addr: rdb.(*redis.Client).Options().Addr})
}

func loseOfferReplies(t *testing.T, n network) {
	tr := n.startTraffic(trafficOptions{})
	n.surviveDrops(tr, "offer")
	tr.finish(harm{}, harm{})
	taken, worked := tr.taken.total(), tr.worked.total()
	testenv.Equal(t, "offers with ErrOutcomeUnknown", taken.uncertain+worked.uncertain, drops)
	testenv.Equal(t, "items delivered", taken.delivered+worked.delivered, taken.confirmed+worked.confirmed+drops)
}

func loseCancelReplies(t *testing.T, n network) {
	tr := n.startTraffic(trafficOptions{})
	q := n.open("orders")
	tr.survive("lost replies to cancel", func() {
		for range drops {
			id := n.offer(q, "cancelled", time.Hour)
			n.proxy.DropReply(faultproxy.Runs("edit"))
			// Sent again, it would answer false: too late, the item will be delivered.
			testenv.Fails(t, testenv.ErrOf(q.Cancel(n.ctx, id)), rdelay.ErrOutcomeUnknown)
			testenv.Equal(t, "pending items", testenv.Must(q.Len(n.ctx)), 0)
		}
	})
	tr.finishUnharmed()
}

func loseClaimReplies(_ *testing.T, n network) {
	tr := n.startTraffic(trafficOptions{lease: shortLease})
	tr.survive("lost replies to claim", func() {
		// A claim can be empty, so go on until one has stranded an item.
		n.await("a lease is recovered", func() bool {
			n.dropReply("claim")
			tr.awaitFlow(1)
			return n.handled(rdelay.OutcomeRetried) > 0
		})
	})
	tr.finish(harm{}, harm{})
}
