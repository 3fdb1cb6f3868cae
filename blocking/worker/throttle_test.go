package worker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestARateLimitHoldsAcrossQueuesAndClients(t *testing.T) {
	t.Parallel()
	const limit, each = 100, 15
	e := te.New(t)
	started := e.Now()
	for range 2 {
		e.Client = e.NewClient(e.Redis)
		group := te.Must(worker.NewGroup(worker.WithConcurrency(8), worker.WithMaxAttempts(1), worker.WithRateLimit("sms", limit, time.Second)))
		for i := range 2 {
			te.OK(t, worker.Handle(group, list(e, fmt.Sprint("tenant:", i), each), succeed))
		}
		startGroup(t, e, group)
	}
	te.Equal(t, "outcomes", awaitOutcomes(e, 4*each), slices.Repeat([]rdelay.Outcome{rdelay.OutcomeAcknowledged}, 4*each))
	if took, least := e.Now().Sub(started), (4*each-limit/10)*time.Second/limit; took < least {
		t.Errorf("the items took %v, and the limit needs %v", took, least)
	}
}

func TestALimitedQueueWaitsInRedisAndHoldsUpNoOther(t *testing.T) {
	e := te.NewProxied(t)
	asked := countCommands(e, func(c faultproxy.Command) bool {
		return slices.ContainsFunc(c, func(word string) bool { return strings.HasPrefix(word, "rdelay:rate:") })
	})
	group, limited, free := te.Must(worker.NewGroup()), open(e, "a", "b", "c"), list(e, "free", 0)
	te.OK(t, worker.Handle(group, limited, succeed, worker.WithRateLimit("daily", 1, 24*time.Hour)))
	te.OK(t, worker.Handle(group, free, succeed))
	te.OK(t, worker.Handle(group, list(e, "idle", 0), succeed, worker.WithRateLimit("unused", 1000, time.Second)))
	startGroup(t, e, group)
	for handled := 1; handled <= 20; handled++ {
		awaitOutcomes(e, handled)
		te.OK(t, free.Put(e.Ctx, "v"))
	}
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, limited)), worker.Stats{Ready: 2})
	te.Equal(t, "requests for permits", asked.Load(), 1)
}

func TestItemsWaitWhileALimitCannotBeAsked(t *testing.T) {
	e := te.New(t)
	const key = "rdelay:rate:{sms}"
	te.Must(e.Redis.RPush(e.Ctx, key, "in the way").Result())
	q := open(e, "a")
	start(t, e, q, succeed, worker.WithRateLimit("sms", 50, time.Second))
	te.Fails(t, awaitWorkerError(e, rdelay.StepRateLimit).Err, rdelay.ErrWrongType, key)
	te.Equal(t, "ready", readyValues(e), []string{"a"})
	te.Must(e.Redis.Del(e.Ctx, key).Result())
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeAcknowledged})
}

func TestAPauseStopsWorkersAndNothingElse(t *testing.T) {
	t.Parallel()
	e := te.NewProxied(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
	handler, calls := byHand(e)
	start(t, e, q.Ready(), handler, quickRetries)
	te.Must(q.Offer(e.Ctx, "running", 0))
	running := te.Receive(e.Ctx, t, calls)

	te.OK(t, worker.Pause(e.Ctx, q.Ready()))
	te.OK(t, worker.Pause(e.Ctx, q.Ready()))
	running.result <- worker.RetryAfter(0, nil)
	te.Must(q.Offer(e.Ctx, "taken", 0))
	te.Must(q.Offer(e.Ctx, "waits", 0))
	te.Equal(t, "Take", te.Must(q.Take(e.Ctx)), "taken")
	e.AwaitLog("the queue is paused")

	since := time.Now()
	polls := countCommands(e, func(c faultproxy.Command) bool { return slices.Contains(c, "rdelay:paused:{orders}") })
	e.Await("the worker has looked twice", func() bool { return polls.Load() >= 2 })
	if n, took := polls.Load(), time.Since(since); n > 3+took.Milliseconds()/50 {
		t.Errorf("a paused worker asked %d times in %v", n, took)
	}
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q.Ready())), worker.Stats{Ready: 1, Retrying: 1})

	te.OK(t, worker.Resume(e.Ctx, q.Ready()))
	for _, want := range []string{"running", "waits"} {
		c := te.Receive(e.Ctx, t, calls)
		te.Equal(t, "after the pause", c.Value, want)
		c.result <- nil
	}
	awaitOutcomes(e, 3)
	te.Equal(t, "events", te.Events[rdelay.WorkerEvent](e), []rdelay.WorkerEvent{{Queue: name}, {Queue: name, Paused: true}, {Queue: name}})
}
