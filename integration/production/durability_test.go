//go:build integration

package production

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

const briefly = 100 * time.Millisecond

// expectUnconfirmed checks that an offer is stored, and says that it is not durable.
func (a *app) expectUnconfirmed(q *queue, why string) {
	a.t.Helper()
	id, err := q.Offer(a.ctx, "unconfirmed", time.Hour)
	testenv.Fails(a.t, err, rdelay.ErrNotDurable, why)
	testenv.Equal(a.t, "the stored item", testenv.Found(q.Lookup(a.ctx, id)).Value, "unconfirmed")
}

func TestReplicaAck(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		master := redisserver.Start(t, flavor)
		replica := master.StartReplica()
		a := newApp(t, master.Client())
		a.expectOnReplica("orders", replica.Client())
		replica.Freeze()
		a.expectUnconfirmed(a.open("orders", delayed.WithReplicaAck(1, briefly)), "0 of 1 replicas confirmed")
	})
}

// WAIT speaks only for its own connection's writes, and a duplicate has none of its own.
func TestADuplicateOfAnUnconfirmedOfferIsConfirmedAgain(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		master := redisserver.Start(t, flavor)
		replica, key := master.StartReplica(), delayed.WithKey("order-42")
		first, second := newApp(t, master.Client()), newApp(t, master.Client())
		q := second.openProducer("orders", delayed.WithReplicaAck(1, briefly))
		patient := second.openProducer("orders", delayed.WithReplicaAck(1, time.Minute))
		second.offer(patient, "confirmed on this connection", time.Hour)

		replica.Freeze()
		id, err := first.openProducer("orders", delayed.WithReplicaAck(1, briefly)).Offer(first.ctx, "a", time.Hour, key)
		testenv.Fails(t, err, rdelay.ErrNotDurable)
		holder, err := q.Offer(second.ctx, "a", time.Hour, key)
		testenv.Fails(t, err, rdelay.ErrNotDurable)
		testenv.Fails(t, err, rdelay.ErrDuplicate)
		testenv.Equal(t, "the key's holder", holder.String(), id.String())

		replica.Thaw()
		_, err = patient.Offer(second.ctx, "a", time.Hour, key)
		testenv.Fails(t, err, rdelay.ErrDuplicate)
		testenv.Equal(t, "still unconfirmed", errors.Is(err, rdelay.ErrNotDurable), false)
		testenv.Equal(t, "items on the replica", replica.Client().ZCard(second.ctx, compat.KeysOf("orders").Timeout).Val(), 2)
	})
}

func (a *app) expectOnReplica(name string, replica redis.Cmdable) {
	a.t.Helper()
	q := a.openProducer(name, delayed.WithReplicaAck(1, time.Minute))
	for i := range int64(10) {
		a.offer(q, "confirmed", time.Hour)
		testenv.Equal(a.t, "items on the replica", testenv.Must(replica.ZCard(a.ctx, compat.KeysOf(name).Timeout).Result()), i+1)
	}
}

// A WAIT that went to another master would be confirmed by that one's replica.
func TestReplicaAckAsksTheRightMaster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	a := newApp(t, cluster.Client())
	for _, name := range namesOnEachMaster {
		replica := cluster.ReplicaFor(name)
		conn := replica.Client().Conn()
		testenv.OK(t, conn.ReadOnly(a.ctx).Err())
		a.expectOnReplica(name, conn)
		conn.Close()

		q := a.openProducer(name, delayed.WithReplicaAck(1, briefly))
		replica.Freeze()
		for range 8 {
			a.expectUnconfirmed(q, "0 of 1 replicas confirmed")
		}
		replica.Thaw()
	}
}

func TestOpenFindsTheNewMasterToAskForConfirmations(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	a := newApp(t, cluster.Client())
	confirmed := delayed.WithReplicaAck(1, time.Minute)
	a.openProducer("orders", confirmed).Close()
	cluster.Failover("orders")
	a.offer(a.openProducer("orders", confirmed), "confirmed", time.Hour)
}

func TestDiskAck(t *testing.T) {
	t.Parallel()
	expectRefusal := func(t *testing.T, options ...redisserver.Option) {
		a := newApp(t, redisserver.Start(t, options...).Client())
		_, err := delayed.Open(a.ctx, a.producer, "orders", compat.String(), delayed.WithDiskAck(time.Second))
		if err == nil || !strings.Contains(err.Error(), "cannot have offers confirmed") {
			t.Errorf("Open returned %v", err)
		}
	}
	parallel(t, "without WAITAOF", func(t *testing.T) { expectRefusal(t, redisserver.WithFlavor(redisserver.Redis6), withAOF) })
	for _, name := range []redisserver.Flavor{redisserver.Redis8, redisserver.Valkey} {
		parallel(t, string(name), func(t *testing.T) {
			flavor := redisserver.WithFlavor(name)
			expectRefusal(t, flavor)

			server := redisserver.Start(t, flavor, redisserver.WithConfig("appendonly yes", "appendfsync everysec"))
			a := newApp(t, server.Client())
			q := a.open("orders", delayed.WithDiskAck(time.Minute))
			id := a.offer(q, "synced", time.Hour)
			server.Restart()
			testenv.Equal(t, "the item after a crash", testenv.Found(q.Lookup(a.ctx, id)).Value, "synced")

			q = a.open("orders", delayed.WithDiskAck(briefly))
			testenv.OK(t, a.rdb.ConfigSet(a.ctx, "appendfsync", "no").Err())
			a.expectUnconfirmed(q, "did not sync to disk")
		})
	}
}

// The master dies while its replica lags. Unconfirmed offers are the control, which
// shows that this does lose items.
func TestFailoverToALaggingReplica(t *testing.T) {
	t.Parallel()
	type topology func(*testing.T) (rdb redis.UniversalClient, master, replica *redisserver.Server)
	for name, start := range map[string]topology{
		"Cluster": func(t *testing.T) (redis.UniversalClient, *redisserver.Server, *redisserver.Server) {
			cluster := redisserver.StartCluster(t)
			return cluster.Client(), cluster.MasterFor("orders"), cluster.ReplicaFor("orders")
		},
		"Sentinel": func(t *testing.T) (redis.UniversalClient, *redisserver.Server, *redisserver.Server) {
			group := redisserver.StartSentinel(t)
			return group.Client(), group.Master(), group.Replica()
		},
	} {
		parallel(t, name, func(t *testing.T) {
			rdb, master, replica := start(t)
			a := newApp(t, rdb)
			tr := a.startTraffic(trafficOptions{producer: []delayed.Option{delayed.WithReplicaAck(1, briefly)}, lease: shortLease})
			control := a.openProducer("{orders}:plain", delayed.WithoutReplicaAck())
			a.await("the replica confirms an item that will be pending", func() bool { return tr.worked.offer(a.ctx, 3*time.Second) == nil })

			tr.survive("failover", func() {
				replica.Freeze()
				execute(t, master.Client(), "CLIENT KILL TYPE replica")
				a.offer(control, "lost", time.Hour)
				for _, l := range tr.lanes() {
					testenv.Fails(t, l.offer(a.ctx, time.Second), rdelay.ErrNotDurable)
				}
				master.Kill()
				replica.Thaw()
			})
			tr.finish(harm{lost: takers, doubled: some}, harm{doubled: some})
			testenv.Equal(t, "unconfirmed offers that survived", testenv.Must(control.Len(a.ctx)), 0)
		})
	}
}

func TestAChangeThatIsNotDurableIsMadeAllTheSame(t *testing.T) {
	t.Parallel()
	a := newApp(t, redisserver.Start(t).Client())
	q := a.openProducer("orders", delayed.WithReplicaAck(1, time.Millisecond))
	testenv.Fails(t, q.Repeat(a.ctx, "digest", "send", delayed.Cron("@yearly", "UTC")), rdelay.ErrNotDurable)
	item, popped, err := q.PopPending(a.ctx)
	testenv.Fails(t, err, rdelay.ErrNotDurable)
	testenv.Equal(t, "popped", []any{item.Value, popped}, []any{"send", true})

	// The first removal is still not confirmed, so this false is not either.
	_, err = q.Cancel(a.ctx, item.ID)
	testenv.Fails(t, err, rdelay.ErrNotDurable)
}
