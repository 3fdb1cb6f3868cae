//go:build integration

package production

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

func failoverClient(o *redis.FailoverOptions) redis.UniversalClient {
	return redis.NewFailoverClient(o)
}

func failoverClusterClient(o *redis.FailoverOptions) redis.UniversalClient {
	return redis.NewFailoverClusterClient(o)
}

// One group serves two checks in turn, as it is slow to start.
func TestSentinelIsNeededOnlyForAFailover(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		connect func(*redis.FailoverOptions) redis.UniversalClient
		options []redisserver.Option
	}{
		"failover client":         {connect: failoverClient},
		"TLS":                     {connect: failoverClient, options: []redisserver.Option{redisserver.WithTLS()}},
		"failover cluster client": {connect: failoverClusterClient},
	} {
		parallel(t, name, func(t *testing.T) {
			group := redisserver.StartSentinel(t, c.options...)
			a := newApp(t, c.connect(group.Options()))
			a.expectNoConnectionsWhileIdle(group)
			a.expectDeliveryWithoutSentinels(group)
		})
	}
}

func (a *app) expectNoConnectionsWhileIdle(group *redisserver.Sentinel) {
	master := group.Master().Client()
	servers := []*redis.Client{master}
	for _, sentinel := range group.Sentinels() {
		servers = append(servers, sentinel.Client())
	}
	connections := func() (n int) {
		for _, server := range servers {
			n += a.info(server, "total_connections_received:")
		}
		return n
	}
	taken := a.open("taken")
	defer a.background(func(ctx context.Context) { _, _ = taken.Take(ctx) })()
	defer a.work(a.open("worked"), func(context.Context, worker.Message[string]) error { return nil })()
	a.await("three pops pass with no new connection", func() bool {
		before, pops := connections(), a.calls(master, "blpop")
		a.await("three pops", func() bool { return a.calls(master, "blpop") >= pops+3 })
		return connections() == before
	})
}

// With every sentinel frozen, it does not matter which one go-redis has chosen, and
// nothing can wait for another.
func (a *app) expectDeliveryWithoutSentinels(group *redisserver.Sentinel) {
	master := group.Master().Client()
	a.offer(a.openProducer("earlier"), "so that the producer knows its master", time.Hour)
	for _, sentinel := range group.Sentinels() {
		sentinel.Freeze()
		defer sentinel.Thaw()
	}
	// The subscriber and each of these takes need a new connection.
	testenv.Must(master.ClientKillByFilter(a.ctx, "TYPE", "pubsub").Result())
	const queues = 6
	taken := make(chan string, queues)
	for i := range queues {
		q := a.open(fmt.Sprint("orders", i), neverPoll)
		a.background(func(ctx context.Context) {
			value, _ := q.Take(ctx)
			taken <- value
		})
	}
	a.await("the takes are blocked", func() bool { return a.blockedTakes(master) == queues })
	for i := range queues {
		a.offer(a.openProducer(fmt.Sprint("orders", i)), "delivered", 0)
		testenv.Equal(a.t, "the item", testenv.Receive(a.ctx, a.t, taken), "delivered")
	}
}

// A consumer sends nothing through the user's client, which alone hears of a failover.
func TestAConsumerFollowsEachManualFailover(t *testing.T) {
	t.Parallel()
	group := redisserver.StartSentinel(t)
	a := newApp(t, group.Client())
	q := a.open("orders")
	a.background(func(ctx context.Context) { _, _ = q.Take(ctx) })
	for round := range 2 {
		old := group.Master().Client()
		a.await("the take is blocked", func() bool { return a.blockedTakes(old) == 1 })
		execute(t, old, "ACL SETUSER default -slaveof -replicaof")
		fresh := group.Failover().Client()
		promoted := time.Now()
		a.await("the take has moved", func() bool { return a.blockedTakes(fresh) == 1 })
		t.Logf("the take moved %v after the sentinels agreed", time.Since(promoted).Round(10*time.Millisecond))
		if round == 0 {
			execute(t, old, "ACL SETUSER default +@all")
			group.Rejoin()
		}
	}
}

// A host fails, with the master and the one sentinel that go-redis listens to.
func TestAMasterDiesWithTheChosenSentinel(t *testing.T) {
	t.Parallel()
	group := redisserver.StartSentinel(t)
	a := newApp(t, group.Client())
	q := a.open("orders")
	var chosen *redisserver.Server
	a.await("go-redis has chosen", func() bool {
		for _, sentinel := range group.Sentinels() {
			if strings.Contains(sentinel.Client().ClientList(a.ctx).Val(), "flags=P") {
				chosen = sentinel
			}
		}
		return chosen != nil
	})
	master, replica := group.Master(), group.Replica().Client()
	chosen.Freeze()
	defer chosen.Thaw()
	master.Kill()
	struck := time.Now()
	a.await("the replica is promoted", func() bool { return replica.RPush(a.ctx, "orders", "found").Err() == nil })
	a.expectTake(q, "found")
	t.Logf("recovered after %v", time.Since(struck).Round(100*time.Millisecond))
	a.offer(q, "offered", 0)
	a.expectTake(q, "offered")
}

// After SENTINEL FAILOVER the old master goes on as one for some ten seconds, and
// nothing closes the connections to it.
func TestSentinelManualFailover(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*redis.FailoverOptions) redis.UniversalClient{
		"failover client": failoverClient, "failover cluster client": failoverClusterClient,
	} {
		parallel(t, name, func(t *testing.T) {
			group := redisserver.StartSentinel(t)
			a := newApp(t, connect(group.Options()))
			tr := a.startTraffic(trafficOptions{lease: shortLease})
			unpolled := a.open("unpolled", neverPoll)
			old := group.Master().Client()
			execute(t, old, "ACL SETUSER default -slaveof -replicaof") // so that the clients must leave by themselves

			tr.survive("SENTINEL FAILOVER", func() {
				fresh := group.Failover().Client()
				// Until then, items can still flow through the old master.
				a.await("the new master serves everything", func() bool {
					return a.calls(fresh, "blpop") > 0 && a.calls(fresh, "subscribe") > 0 && a.quiet(old)
				})
			})
			a.offer(a.openProducer("unpolled"), "heard", 0)
			a.expectTake(unpolled, "heard")
			tr.finish(harm{doubled: some}, harm{doubled: some})
		})
	}
}

// quiet reports whether a server ran no script while the traffic made several offers.
func (a *app) quiet(server *redis.Client) bool {
	before := a.calls(server, "evalsha")
	time.Sleep(10 * offerPace)
	return a.calls(server, "evalsha") == before
}
