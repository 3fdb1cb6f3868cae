//go:build integration

package worker_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestARateLimitNeedsItsDocumentedKey(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	grant(t, e.Redis, "operations.md", 0)
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, Username: "rdelay", Password: "PASSWORD"}))
	q := list(e, "tenant:1", 1)
	te.OK(t, worker.Pause(e.Ctx, q))
	te.OK(t, worker.Resume(e.Ctx, q))
	start(t, e, q, succeed, worker.WithRateLimit("sms", 50, time.Second))
	if denial := awaitWorkerError(e, rdelay.StepRateLimit).Err.Error(); !strings.Contains(denial, `"rdelay:rate:{sms}"`) || !strings.Contains(denial, "NOPERM") {
		t.Errorf("the error names no denied key: %s", denial)
	}
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1})
	grant(t, e.Redis, "operations.md", 3)
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeAcknowledged})
}

func TestLimitsPausesAndSnoozesWorkOnAFullRedis(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	q := openKeyed(e, "a").Ready()
	te.OK(t, e.Redis.ConfigSet(e.Ctx, "maxmemory", "1").Err())
	te.OK(t, worker.Pause(e.Ctx, q))
	handler, calls := byHand(e)
	start(t, e, q, handler, worker.WithRateLimit("sms", 50, time.Second))
	e.AwaitLog("the queue is paused")
	te.OK(t, worker.Resume(e.Ctx, q))
	te.Receive(e.Ctx, t, calls).result <- worker.Snooze(0)
	te.Receive(e.Ctx, t, calls).result <- nil
	te.Equal(t, "outcomes", awaitOutcomes(e, 2), []rdelay.Outcome{rdelay.OutcomeSnoozed, rdelay.OutcomeAcknowledged})
}

func TestAGroupPollsWhereItCannotBlock(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	e.Redis = redisserver.Start(t, redisserver.WithFlavor(redisserver.Redis60)).Client()
	e.Client = e.NewClient(e.Redis)
	group, q := te.Must(worker.NewGroup(worker.WithRateLimit("sms", 50, time.Second))), openKeyed(e).Ready()
	handler, calls := byHand(e)
	te.OK(t, worker.Handle(group, q, handler))
	startGroup(t, e, group)
	e.AwaitLog("this Redis has no BLMOVE")
	te.Must(e.Redis.RPush(e.Ctx, name, "pushed").Result())
	te.Receive(e.Ctx, t, calls).result <- worker.Snooze(0)
	te.Receive(e.Ctx, t, calls).result <- nil
	te.Equal(t, "outcomes", awaitOutcomes(e, 2), []rdelay.Outcome{rdelay.OutcomeSnoozed, rdelay.OutcomeAcknowledged})
	te.Equal(t, "errors", te.Events[rdelay.WorkerErrorEvent](e), nil)
}

func TestAFrozenMasterStopsOnlyItsOwnQueues(t *testing.T) {
	t.Parallel()
	const queues, each = 12, 3
	e, cluster := te.New(t), redisserver.StartCluster(t)
	rdb := cluster.Client()
	client := e.NewClient(rdb)
	frozen := cluster.Masters()[0]
	if frozen == cluster.MasterFor("sms") {
		frozen = cluster.Masters()[1]
	}
	group := te.Must(worker.NewGroup(worker.WithConcurrency(2), worker.WithLease(time.Second), quickRetries, worker.WithRateLimit("sms", 500, time.Second)))
	handled, healthy := make(chan string, 10*queues*each), map[string]int{}
	for i := range queues {
		name := fmt.Sprint("tenant:", i)
		te.Must(rdb.RPush(e.Ctx, name, slices.Repeat([]string{"v"}, each)).Result())
		te.OK(t, worker.Handle(group, te.Must(blocking.Open(e.Ctx, client, name, compat.String())), func(_ context.Context, m message) error {
			handled <- m.Queue
			return nil
		}))
		if cluster.MasterFor(name) != frozen {
			healthy[name] = each
		}
	}
	frozen.Freeze()
	startGroup(t, e, group)
	got := map[string]int{}
	for range len(healthy) * each {
		got[te.Receive(e.Ctx, t, handled)]++
	}
	te.Equal(t, "while it is frozen", got, healthy)
	frozen.Thaw()
	for range (queues - len(healthy)) * each {
		got[te.Receive(e.Ctx, t, handled)]++
	}
	te.Equal(t, "queues served in the end", len(got), queues)
}
