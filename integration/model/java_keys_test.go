//go:build integration

package model

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	keyedQueue = "orders"
	// keyedLoad is enough for a sort.
	keyedLoad = store.OrderedLimit + 1500
	// traceSuffix is the part of Java's values that Go does not know.
	traceSuffix = ":trace"
)

func TestGoCancelsJavasItemsByKey(t *testing.T) {
	t.Run("one server, new layout", func(t *testing.T) {
		server := redisserver.Start(t)
		playKeys(t, server.Client(), server, javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr())))
	})
	t.Run("Cluster, old layout", func(t *testing.T) {
		cluster := redisserver.StartCluster(t)
		playKeys(t, cluster.Client(), cluster.MasterFor(keyedQueue), javapeer.Start(t, javapeer.Redisson3_21, javapeer.Cluster(cluster.Addrs()...)))
	})
}

// keyRound is a queue on which Java offers, removes and transfers, and Go knows only keys.
type keyRound struct {
	t      *testing.T
	rdb    redis.UniversalClient
	java   *javapeer.Queue
	ledger *ledger
	old    chan string // the keys of the first load, in random order

	decoded, offered, steps atomic.Int64
}

func playKeys(t *testing.T, rdb redis.UniversalClient, master *redisserver.Server, peer *javapeer.Peer) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	r := &keyRound{t: t, rdb: rdb, java: peer.Open(t, keyedQueue), ledger: newLedger()}
	random := rand.New(rand.NewPCG(*seed, 0))
	r.load(random)

	// The first scan meets a full Redis, and the death of the process that began it.
	te.OK(t, master.Client().ConfigSet(ctx, "maxmemory", "1").Err())
	r.dieWhileIndexing(ctx)
	var steps []func(context.Context) error
	for range goClients {
		queue := r.open(ctx, func() { r.decoded.Add(1) })
		te.OK(t, r.cancel(ctx, queue, <-r.old))
		steps = append(steps, r.payer(queue, rand.New(rand.NewPCG(random.Uint64(), 0))))
	}
	te.OK(t, master.Client().ConfigSet(ctx, "maxmemory", "0").Err())

	traffic := startLoops(ctx, t, steps...)
	defer traffic.stop()
	goOn := func() {
		goal := r.steps.Load() + 100
		awaitOrFail(ctx, t, "there has been traffic", func() bool { return r.steps.Load() >= goal })
	}
	goOn()
	r.sort(ctx)
	goOn()
	for _, keep := range []bool{false, true} {
		te.OK(t, te.Must(admin.Open(r.newClient(), keyedQueue)).SetOrderList(ctx, keep))
		goOn()
	}
	traffic.stop()

	if most := keyedLoad + goClients*r.offered.Load(); r.decoded.Load() > most {
		t.Errorf("the key function saw %d values, and %d would do if the queue were scanned once", r.decoded.Load(), most)
	}
	r.judge(ctx)
}

func (r *keyRound) newClient() *rdelay.Client {
	client := rdelay.NewClient(r.rdb)
	r.t.Cleanup(func() { client.Close() })
	return client
}

// open starts a process that leaves transfer to Java, and calls onKey in its key function.
func (r *keyRound) open(ctx context.Context, onKey func()) *delayed.Queue[string] {
	keyOf := func(value string) string {
		onKey()
		return strings.TrimSuffix(value, traceSuffix)
	}
	return te.Must(delayed.Open(ctx, r.newClient(), keyedQueue, compat.String(), delayed.WithKeyFunc(keyOf), delayed.WithoutTransfer()))
}

func (r *keyRound) offer(count int, delay time.Duration) (keys []string) {
	values := make([]string, count)
	for i := range values {
		keys = append(keys, r.ledger.add(after(delay), false))
		values[i] = keys[i] + traceSuffix
	}
	r.java.OfferAll(values, delay)
	return keys
}

func (r *keyRound) load(random *rand.Rand) {
	var keys []string
	for len(keys) < keyedLoad {
		keys = append(keys, r.offer(100, time.Until(distantDue(random)).Truncate(time.Millisecond))...)
	}
	r.old = make(chan string, len(keys))
	for _, i := range random.Perm(len(keys))[:keyedLoad-store.OrderedLimit-1] {
		r.old <- keys[i]
	}
}

// dieWhileIndexing starts a process that falls silent amid its third page.
func (r *keyRound) dieWhileIndexing(ctx context.Context) {
	dead, calls := make(chan struct{}), 0
	r.open(ctx, func() {
		if calls++; calls == 1200 {
			close(dead)
			<-ctx.Done()
		}
	})
	te.Receive(ctx, r.t, dead)
}

// cancel cancels an item that only its falling due can have taken away.
func (r *keyRound) cancel(ctx context.Context, queue *delayed.Queue[string], key string) error {
	found, err := queue.CancelKey(ctx, key)
	if found {
		r.ledger.record(key, cancelled, time.Now())
	}
	r.ledger.update(key, func(h *history) {
		if h.missed = !found; err == nil && !found && time.Now().Before(h.due) {
			err = fmt.Errorf("the cancel of %s reported false before it was due", key)
		}
	})
	return err
}

// payer has Java offer two items, and at once cancels the first, or an old one.
func (r *keyRound) payer(queue *delayed.Queue[string], random *rand.Rand) func(context.Context) error {
	return func(ctx context.Context) error {
		defer r.steps.Add(1)
		r.offered.Add(2)
		if random.IntN(40) == 0 { // seldom, as it reads the whole list
			r.offerAndRemove()
		}
		key := r.offer(2, []time.Duration{0, 2 * time.Millisecond, time.Hour}[random.IntN(3)])[0]
		if random.IntN(4) == 0 {
			select {
			case key = <-r.old:
			default:
			}
		}
		return r.cancel(ctx, queue, key)
	}
}

// offerAndRemove takes away the list's newest entry, where an indexer might keep a cursor.
func (r *keyRound) offerAndRemove() {
	r.offered.Add(1)
	key := r.offer(1, time.Hour)[0]
	if r.java.Remove(key + traceSuffix) { // it sees little while the list is off
		r.ledger.record(key, removedByJava, time.Now())
	}
}

func (r *keyRound) sort(ctx context.Context) {
	queue := te.Must(handle.Attach(r.newClient(), keyedQueue)).Store
	awaitOrFail(ctx, r.t, "the list is sorted", func() bool { return te.Must(queue.Sort(ctx, store.SortAll, true)) == store.SortDone })
}

// judge also checks that every item that is left has its key.
func (r *keyRound) judge(ctx context.Context) {
	queue, keys := r.open(ctx, func() {}), compat.KeysOf(keyedQueue)
	awaitOrFail(ctx, r.t, "Java has moved what was due", func() bool {
		return te.Must(queue.Stats(ctx)).NextDue.After(time.Now().Add(time.Minute))
	})
	te.Equal(r.t, "an unknown key", te.Must(queue.CancelKey(ctx, "unknown")), false)
	for _, value := range te.Must(r.rdb.LRange(ctx, keys.Ready, 0, -1).Result()) {
		r.ledger.record(strings.TrimSuffix(value, traceSuffix), delivered, time.Now())
	}
	for item, err := range queue.Pending(ctx) {
		if te.OK(r.t, err); item.Key+traceSuffix != item.Value {
			r.t.Fatalf("%s has the key %q", item.Value, item.Key)
		}
		r.ledger.record(item.Key, stillPending, item.Due)
	}
	te.Equal(r.t, "Java's size", r.java.Size(), r.ledger.total(stillPending))
	r.t.Log(r.ledger.totals)
	r.ledger.judge(r.t)
}
