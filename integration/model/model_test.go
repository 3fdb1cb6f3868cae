//go:build integration

package model

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

var seed = flag.Uint64("seed", 1, "seeds the clients' choices; timing still differs from run to run")

const (
	goClients = 3
	patience  = 4 * time.Minute
	// searchWindow is how far from the order list's tail transfer looks.
	searchWindow = 100_000
)

func TestQueuesSharedWithJava(t *testing.T) {
	// Redis announces each RENAME, which is how a sort ends. And Java's scripts can run for
	// longer than the 5 s after which it answers BUSY.
	server := redisserver.Start(t, redisserver.WithConfig("notify-keyspace-events Kg", "lua-time-limit 120000"))
	peer := javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr()))
	t.Run("workers", func(t *testing.T) { playWorkers(t, server, peer) })
	for i, pending := range []int{25_000, 40_000, 120_000} {
		t.Run(fmt.Sprint(pending, " shuffled"), func(t *testing.T) {
			name := fmt.Sprint("model-", i)
			r := &round{
				t: t, name: name, keys: compat.KeysOf(name),
				rdb:    redis.NewClient(&redis.Options{Addr: server.Addr(), ReadTimeout: patience}),
				random: rand.New(rand.NewPCG(*seed, uint64(i))),
				ledger: newLedger(),
			}
			t.Cleanup(func() { r.rdb.Close() })
			r.play(peer, pending)
		})
	}
}

// round is one queue, from its loading to the verdict.
type round struct {
	t      *testing.T
	name   string
	keys   compat.Keys
	rdb    *redis.Client
	random *rand.Rand
	ledger *ledger

	sorts, misses, movedByGo, rescheduled, snapshots, deferrals atomic.Int64
}

func (r *round) play(peer *javapeer.Peer, pending int) {
	t := r.t
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	r.count(ctx, r.keys.Order, "rename_to", &r.sorts)
	r.count(ctx, compat.PrefixName("rdelay:deferred", r.name), "expire", &r.deferrals)
	java := &javaClient{round: r, random: r.fork(), polls: 2}
	var clients []*goClient
	for range goClients {
		clients = append(clients, &goClient{round: r, queue: r.open(ctx, delayed.WithoutTransfer()), random: r.fork()})
	}
	java.queue = peer.Open(t, r.name, javapeer.WithoutTransfer()) // waits for the JVM
	operator := &operator{round: r, queue: r.open(ctx, delayed.WithoutTransfer()), admin: testenv.Must(admin.Open(r.newClient(), r.name))}
	r.load(ctx, pending/2, clients, java)
	operator.load(ctx)
	r.load(ctx, pending/2, clients, nil)
	java.queue = peer.Open(t, r.name)

	editors := startLoops(ctx, t, java.step, r.compareSnapshot, clients[0].step, clients[1].step, clients[2].step)
	consumer := startLoops(ctx, t, func(ctx context.Context) error { return r.take(ctx, clients[0].queue) })
	defer editors.stop()
	defer consumer.stop()
	await := func(what string, holds func() bool) {
		t.Helper()
		awaitOrFail(ctx, t, what, holds)
	}

	// Go transfers only from here on, so every sort meets the traffic.
	await("Java has transferred and removed", func() bool {
		return r.ledger.total(delivered) > 0 && r.ledger.total(removedByJava) > 0
	})
	var movers []*delayed.Queue[string]
	for range goClients {
		movers = append(movers, r.open(ctx))
	}
	await("the order list has been sorted", func() bool { return r.sorts.Load() > 0 })
	operator.operate(ctx)
	before := r.snapshots.Load()
	await("the sorted list has seen every kind of traffic", func() bool {
		return r.snapshots.Load() >= before+2 && r.movedByGo.Load() >= 200 && r.rescheduled.Load() >= 100 && r.ledger.total(cancelled) >= 100
	})
	editors.stop()

	stopped := time.Now()
	await("what was due has moved", func() bool { return testenv.Must(movers[0].Stats(ctx)).NextDue.After(stopped) })
	java.queue.Destroy()
	for _, mover := range movers {
		mover.Close()
	}
	consumer.stop()
	testenv.OK(t, r.compareSnapshot(ctx))
	r.judge(ctx)
	if pending > searchWindow && r.misses.Load() == 0 {
		t.Error("no transfer missed its entry")
	}
	if pending > searchWindow && r.deferrals.Load() == 0 {
		t.Error("no edit waited for a shared walk")
	}
}

func (r *round) fork() *rand.Rand { return rand.New(rand.NewPCG(r.random.Uint64(), r.random.Uint64())) }

func (r *round) newClient() *rdelay.Client {
	client := rdelay.NewClient(r.rdb, rdelay.WithObserver(r), rdelay.WithLogger(slog.New(slog.NewTextHandler(r.t.Output(), nil))))
	r.t.Cleanup(func() { client.Close() })
	return client
}

// open gives each queue a client of its own, as separate processes would have.
func (r *round) open(ctx context.Context, options ...delayed.Option) *delayed.Queue[string] {
	return testenv.Must(delayed.Open(ctx, r.newClient(), r.name, compat.String(), options...))
}

func (r *round) Observe(event rdelay.Event) {
	if transfer, ok := event.(rdelay.TransferEvent); ok {
		r.movedByGo.Add(int64(transfer.Moved))
		if transfer.Moved == 0 && transfer.Overdue > time.Millisecond {
			r.misses.Add(1)
		}
	}
}

// count counts what Redis announces of a key.
func (r *round) count(ctx context.Context, key, kind string, counter *atomic.Int64) {
	events := r.rdb.Subscribe(ctx, "__keyspace@0__:"+key)
	r.t.Cleanup(func() { events.Close() })
	testenv.Must(events.Receive(ctx))
	go func() {
		for event := range events.Channel() {
			if event.Payload == kind {
				counter.Add(1)
			}
		}
	}()
}

// load fills the queue in random due order, and shares the items out. Among the first
// offered, which Java shares, a third fall due within a minute, so transfer keeps having to search deep.
func (r *round) load(ctx context.Context, pending int, clients []*goClient, java *javaClient) {
	requests := make([]delayed.OfferRequest[string], pending)
	forJava := func(i int) bool { return java != nil && i < 2000 && i%10 == 9 }
	for i := range requests {
		due := distantDue(r.random)
		switch {
		case forJava(i):
			// Redisson's remove reads from the head, and these stay near it after a sort.
			due = after(30 * time.Minute)
		case java != nil && i < 20_000 && r.random.IntN(3) == 0:
			due = after(time.Duration(r.random.Int64N(int64(time.Minute))))
		}
		requests[i] = delayed.OfferRequest[string]{Value: r.ledger.add(due, true), At: due}
	}
	for i, result := range testenv.Must(clients[0].queue.OfferBatch(ctx, requests)) {
		if owner := clients[i%len(clients)]; forJava(i) {
			java.removable = append(java.removable, requests[i].Value)
		} else {
			owner.items = append(owner.items, owned{requests[i].Value, result.ID})
		}
	}
}

// take keeps the ready list empty, so that an early item is seen while it is early.
func (r *round) take(ctx context.Context, queue *delayed.Queue[string]) error {
	brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	first, err := queue.Take(brief)
	if err != nil {
		if brief.Err() != nil {
			return nil
		}
		return err
	}
	r.ledger.record(first, delivered, time.Now())
	rest, err := queue.Ready().Drain(ctx, 1000)
	for _, value := range rest {
		r.ledger.record(value, delivered, time.Now())
	}
	return err
}

// judge reads what is left in one transaction, as Java's timer can outlive its queue.
func (r *round) judge(ctx context.Context) {
	tx := r.rdb.TxPipeline()
	ready, pending := tx.LRange(ctx, r.keys.Ready, 0, -1), tx.ZRangeWithScores(ctx, r.keys.Timeout, 0, -1)
	now := tx.Time(ctx)
	tx.Unlink(ctx, r.keys.Timeout, r.keys.Order)
	testenv.Must(tx.Exec(ctx))
	for _, value := range ready.Val() {
		r.ledger.record(value, delivered, now.Val())
	}
	for _, z := range pending.Val() {
		entry := testenv.Must(compat.ParseEntry([]byte(z.Member.(string))))
		r.ledger.record(string(entry.Payload), stillPending, time.UnixMilli(int64(z.Score)))
	}
	r.t.Logf("%v; %d rescheduled, %d moved by Go, %d misses, %d sorts, %d snapshots", r.ledger.totals,
		r.rescheduled.Load(), r.movedByGo.Load(), r.misses.Load(), r.sorts.Load(), r.snapshots.Load())
	r.ledger.judge(r.t)
}

func awaitOrFail(ctx context.Context, t *testing.T, what string, holds func() bool) {
	t.Helper()
	for tick := time.Tick(5 * time.Millisecond); !holds(); <-tick {
		if t.Failed() || ctx.Err() != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// loops repeat steps side by side. They stop between steps, so no outcome is unknown.
type loops struct {
	stopping atomic.Bool
	group    sync.WaitGroup
}

func startLoops(ctx context.Context, t *testing.T, steps ...func(context.Context) error) *loops {
	l := &loops{}
	for _, step := range steps {
		l.group.Go(func() {
			for !l.stopping.Load() && ctx.Err() == nil {
				if err := step(ctx); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	return l
}

func (l *loops) stop() {
	l.stopping.Store(true)
	l.group.Wait()
}
