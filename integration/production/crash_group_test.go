//go:build integration

package production

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/repeatwatch"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// groupEnv makes the test binary a process with a worker group, on the Cluster that it names.
const groupEnv = "RDELAY_TEST_GROUP"

const (
	digestQueue = "tenant:digest"
	// batchQueue is served in batches, under a limit that the leases of killed processes count against.
	batchQueue, batchesInFlight = "batches", 60
	digestInterval              = 100 * time.Millisecond
	// stubborn starts the value of an item that is snoozed for ever, so only a cancel ends it.
	stubborn = "stubborn-"
)

func ownKey(value string) string { return value }

// runGroupProcess serves every tenant until it is killed. It prints what it has done: an
// item's value, or an occurrence's ID.
func runGroupProcess(addrs string) {
	go exitWithParent()
	rdb := redis.NewClusterClient(&redis.ClusterOptions{Addrs: strings.Split(addrs, ",")})
	client := rdelay.NewClient(rdb, rdelay.WithLogger(slog.New(slog.DiscardHandler)))
	group := testenv.Must(worker.NewGroup(worker.WithConcurrency(8), worker.WithLease(time.Second), worker.WithMaxAttempts(1000),
		worker.WithBackoff(20*time.Millisecond, 100*time.Millisecond), worker.WithTimeout(200*time.Millisecond), worker.WithRateLimit("all", 1000, time.Second)))
	handler := func(ctx context.Context, m worker.Message[string]) error {
		switch luck := rand.N(20); {
		case m.Queue == digestQueue:
			return testenv.ErrOf(fmt.Println(digestQueue, m.ID))
		case strings.HasPrefix(m.Value, stubborn):
			fmt.Println(m.Value)
			return worker.Snooze(100 * time.Millisecond)
		case luck == 0:
			<-ctx.Done()
			return ctx.Err()
		case luck < 4:
			return errors.New("it failed")
		case luck < 8:
			return worker.Snooze(rand.N(50 * time.Millisecond))
		}
		time.Sleep(rand.N(10 * time.Millisecond))
		return testenv.ErrOf(fmt.Println(m.Value))
	}
	if err := worker.HandlePattern(group, client, "tenant:*", compat.String(), handler, worker.WithKeyFunc(ownKey)); err != nil {
		panic(err)
	}
	batches := testenv.Must(delayed.Open(context.Background(), client, batchQueue, compat.String()))
	batchHandler := func(ctx context.Context, batch []worker.Message[string]) error {
		results := make([]error, len(batch))
		for i, m := range batch {
			results[i] = handler(ctx, m)
		}
		return worker.Each(results)
	}
	if err := worker.HandleBatch(group, batches.Ready(), 10, 20*time.Millisecond, batchHandler, worker.WithMaxInFlight(batchesInFlight)); err != nil {
		panic(err)
	}
	panic(group.Run(context.Background()))
}

// Items are snoozed, fail, time out, wait for permits and sit out a pause, while the
// processes that serve them, and advance a repeat, are killed again and again.
func TestNothingIsLostWhenGroupsAreKilled(t *testing.T) {
	t.Parallel()
	const items, stubbornItems, processes = 900, 30, 2
	cluster := redisserver.StartCluster(t)
	a := newApp(t, cluster.Client())
	var tenants []*queue
	for _, name := range namesOnEachMaster {
		tenants = append(tenants, a.openProducer("tenant:{"+name+"}", delayed.WithKeyFunc(ownKey)))
	}
	batches := a.openProducer(batchQueue)
	var (
		l           ledger
		mu          sync.Mutex
		occurrences = map[string]bool{}
		snoozed     = map[string]bool{}
		kills       atomic.Int64
	)
	record := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case strings.HasPrefix(line, digestQueue):
			occurrences[line] = true
		case strings.HasPrefix(line, stubborn):
			snoozed[line] = true
		default:
			l.deliver(line)
		}
	}
	locked := func(holds func() bool) func() bool {
		return func() bool {
			mu.Lock()
			defer mu.Unlock()
			return holds()
		}
	}

	digests, watch := a.openProducer(digestQueue), repeatwatch.New(a.rdb, digestQueue, digestInterval)
	testenv.OK(t, digests.Repeat(a.ctx, "digest", "digest", delayed.Every(digestInterval)))
	stops := []func(){a.background(func(ctx context.Context) {
		for backoff.Sleep(ctx, digestInterval/5) {
			if err := watch.Look(a.ctx); err != nil {
				t.Error(err)
			}
			if leases := testenv.Must(worker.ReadStats(a.ctx, batches.Ready())).InFlight; leases > batchesInFlight {
				t.Errorf("%d items are in flight", leases)
			}
		}
	})}
	for range processes {
		stops = append(stops, a.background(func(ctx context.Context) {
			for ctx.Err() == nil {
				a.runProcess(ctx, groupEnv+"="+strings.Join(cluster.Addrs(), ","), 50+rand.N(100), record)
				kills.Add(1)
			}
		}))
	}

	tenantOf := func(i int) *queue { return tenants[i%len(tenants)] }
	for i := range stubbornItems {
		a.offer(tenantOf(i), fmt.Sprint(stubborn, i), 0)
	}
	for i := range items {
		delay := rand.N(2 * time.Second)
		value, answer := l.enter(delay)
		if i%4 == 0 {
			a.offer(batches, value, delay)
		} else {
			a.offer(tenantOf(i), value, delay)
		}
		answer(nil)
	}
	testenv.OK(t, worker.Pause(a.ctx, tenantOf(0).Ready()))
	killsAtPause := kills.Load()
	a.await("the pause has outlasted the processes", func() bool { return kills.Load() >= killsAtPause+2*processes })
	testenv.OK(t, worker.Resume(a.ctx, tenantOf(0).Ready()))
	a.await("the stubborn items have been snoozed", locked(func() bool { return len(snoozed) == stubbornItems }))

	// A lost item is never found here, and one that outlives its cancel never lets its queue empty.
	for i := range stubbornItems {
		key := fmt.Sprint(stubborn, i)
		a.await(key+" is cancelled", func() bool { return testenv.Must(tenantOf(i).CancelKey(a.ctx, key)) })
	}
	a.await("the repeat has gone on", locked(func() bool { return len(occurrences) >= 10 }))
	testenv.Must(digests.StopRepeat(a.ctx, "digest"))
	for _, q := range append(tenants, digests, batches) {
		a.awaitEmpty(q)
	}
	for _, stop := range stops {
		stop()
	}

	t.Logf("%d kills, %d occurrences: %v", kills.Load(), len(occurrences), l.total())
	testenv.Equal(t, "nothing lost or early", l.total().within(harm{doubled: some}), true)
	testenv.OK(t, watch.Judge(len(occurrences)))
}
