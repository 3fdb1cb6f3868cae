package worker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func onlyLease(e *te.Env) redis.Z {
	return te.Must(e.Redis.ZRangeWithScores(e.Ctx, leases, 0, 0).Result())[0]
}

func TestALeaseIsRenewedWhileTheHandlerRuns(t *testing.T) {
	e := te.New(t)
	handler, calls := byHand(e)
	start(t, e, open(e, "v"), handler, worker.WithLease(1500*time.Millisecond), worker.WithConcurrency(2))
	c := te.Receive(e.Ctx, t, calls)
	firstExpiry := time.UnixMilli(int64(onlyLease(e).Score))
	e.Await("the first lease would have run out", func() bool { return e.Now().After(firstExpiry.Add(100 * time.Millisecond)) })
	te.OK(t, c.ctx.Err())
	c.result <- nil
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeAcknowledged})
}

func TestAStaleWorkerIsCancelledAndCannotSettle(t *testing.T) {
	e := te.NewProxied(t)
	handler, calls := byHand(e)
	start(t, e, open(e, "v"), handler, worker.WithLease(500*time.Millisecond))
	stale := te.Receive(e.Ctx, t, calls)
	e.Proxy.Refuse(faultproxy.All)
	e.Proxy.Cut(faultproxy.All)

	e.Client = e.NewClient(e.Redis)
	q := open(e)
	start(t, e, q, handler, quickRetries)
	successor := te.Receive(e.Ctx, t, calls)
	te.Equal(t, "successor", successor.message, message{ID: stale.ID, Value: "v", Attempt: 2, Queue: name})
	te.Receive(e.Ctx, t, stale.ctx.Done())
	te.Fails(t, context.Cause(stale.ctx), rdelay.ErrLeaseLost)

	e.Proxy.Admit()
	stale.result <- nil
	te.Equal(t, "outcomes", awaitOutcomes(e, 2), []rdelay.Outcome{rdelay.OutcomeRetried, rdelay.OutcomeLeaseLost})
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{InFlight: 1})
	successor.result <- worker.NoRetry(nil)
	awaitOutcomes(e, 3)
	te.Equal(t, "payload kept", string(deadLetters(e, q)[0].Payload), "v")
}

func TestAWorkerReportsEachStepThatFails(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	handler, calls := byHand(e)
	start(t, e, open(e, "v"), handler, worker.WithLease(300*time.Millisecond), worker.WithConcurrency(2), slowRetries)
	c := te.Receive(e.Ctx, t, calls)
	te.Must(e.Redis.Set(e.Ctx, leases, "in the way", 0).Result())
	te.Fails(t, awaitWorkerError(e, rdelay.StepRenew).Err, rdelay.ErrWrongType, leases)
	c.result <- nil
	te.Fails(t, awaitWorkerError(e, rdelay.StepSettle).Err, rdelay.ErrWrongType, leases)
	te.Equal(t, "queue", awaitWorkerError(e, rdelay.StepClaim).Queue, name)
	te.Must(e.Redis.Del(e.Ctx, leases).Result())
}

func TestLostRepliesLoseNothing(t *testing.T) {
	for lost, want := range map[string][]rdelay.Outcome{
		"claim":       {rdelay.OutcomeRetried, rdelay.OutcomeAcknowledged},
		"acknowledge": {rdelay.OutcomeUnknown},
	} {
		e := te.NewProxied(t)
		q := open(e, "v")
		e.Proxy.DropReply(runs(lost))
		handled := make(chan string, 2)
		start(t, e, q, func(_ context.Context, m message) error {
			handled <- m.Value
			return nil
		}, worker.WithLease(time.Second), quickRetries)
		te.Equal(t, lost, awaitOutcomes(e, len(want)), want)
		te.Equal(t, "times handled", len(handled), 1)
		te.Equal(t, "keys left", allKeys(e), nil)
	}
}

// plantVersion1 writes what a release stored, which every later one must open.
func plantVersion1(e *te.Env) {
	te.Must(e.Redis.HSet(e.Ctx, items,
		"a.1", "expired",
		"a.2", "killer", "a.2:failures", "9", "a.2:error", "earlier",
		"a.3", "live",
		"b.1", "retry due", "b.1:failures", "4", "b.1:error", "earlier",
		"b.2", "retry later", "b.2:failures", "1", "b.2:error", "earlier",
		"c.1", "dead", "c.1:failures", "10", "c.1:error", "gave up",
	).Result())
	te.Must(e.Redis.ZAdd(e.Ctx, leases,
		redis.Z{Score: 1, Member: "a.1"}, redis.Z{Score: 2, Member: "a.2 token"}, redis.Z{Score: 4e12, Member: "a.3"}).Result())
	te.Must(e.Redis.ZAdd(e.Ctx, retries, redis.Z{Score: 1, Member: "b.1"}, redis.Z{Score: 4e12, Member: "b.2"}).Result())
	te.Must(e.Redis.ZAdd(e.Ctx, dead, redis.Z{Score: 5, Member: "c.1"}).Result())
}

func TestAWorkerTakesOverFormatVersion1(t *testing.T) {
	e := te.New(t)
	plantVersion1(e)
	q := open(e)
	handler, calls := byHand(e)
	start(t, e, q, handler, quickRetries, worker.WithMaxAttempts(10))
	for _, want := range []message{{ID: "b.1", Value: "retry due", Attempt: 5, Queue: name}, {ID: "a.1", Value: "expired", Attempt: 2, Queue: name}} {
		c := te.Receive(e.Ctx, t, calls)
		te.Equal(t, "message", c.message, want)
		c.result <- nil
	}
	awaitOutcomes(e, 4)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{InFlight: 1, Retrying: 1, Dead: 2})
	letters := deadLetters(e, q)
	te.Equal(t, "old letter", letters[0], worker.DeadLetter{ID: "c.1", Payload: []byte("dead"), Attempts: 10, LastError: "gave up", Time: time.UnixMilli(5)})
	if killer := letters[1]; string(killer.Payload) != "killer" || killer.Attempts != 10 || !strings.Contains(killer.LastError, "lease expired") {
		t.Errorf("the item that killed ten workers is %+v", killer)
	}
}

func TestRetire(t *testing.T) {
	e := te.New(t)
	plantVersion1(e)
	q := open(e, "ready")
	te.Equal(t, "moved", te.Must(worker.Retire(e.Ctx, q)), 4)
	te.Equal(t, "ready", readyValues(e), []string{"ready", "expired", "killer", "retry due", "retry later"})
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 5, InFlight: 1, Dead: 1})
	te.Equal(t, "fields left", te.Must(e.Redis.HLen(e.Ctx, items).Result()), 4)
}

func TestSendingBackAndPurging(t *testing.T) {
	e := te.New(t)
	q := open(e, slices.Repeat([]string{"v"}, 1200)...)
	stop := start(t, e, q, func(context.Context, message) error { return errors.New("no") }, worker.WithMaxAttempts(1), worker.WithConcurrency(50))
	awaitOutcomes(e, 1200)
	te.OK(t, stop())
	letters := deadLetters(e, q)
	te.Equal(t, "letters", len(letters), 1200)

	te.Equal(t, "purged with no IDs", te.Must(worker.Purge(e.Ctx, q)), 0)
	te.Equal(t, "purged", te.Must(worker.Purge(e.Ctx, q, letters[0].ID, letters[0].ID, "", "unknown")), 1)
	te.Equal(t, "sent back", te.Must(worker.SendBack(e.Ctx, q, letters[0].ID, letters[1].ID)), 1)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1, Dead: 1198})
	te.Equal(t, "all sent back", te.Must(worker.SendBackAll(e.Ctx, q)), 1198)
	te.Equal(t, "keys left", allKeys(e), []string{name})
	te.Equal(t, "ready", readyValues(e), slices.Repeat([]string{"v"}, 1199))

	plantVersion1(e)
	te.Equal(t, "all purged", te.Must(worker.PurgeAll(e.Ctx, q)), 1)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1199, InFlight: 3, Retrying: 2})
}

func TestSideKeysOfTheWrongTypeLoseNothing(t *testing.T) {
	for _, key := range []string{items, leases, retries, dead} {
		e := te.New(t)
		q := open(e, "v")
		te.Must(e.Redis.Set(e.Ctx, key, "in the way", 0).Result())
		start(t, e, q, func(context.Context, message) error { return worker.NoRetry(nil) })
		e.AwaitLog(key + `\" is a string`)
		te.Must(e.Redis.Del(e.Ctx, key).Result())
		te.Equal(t, key, awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeDead})
		te.Equal(t, "payload kept", string(deadLetters(e, q)[0].Payload), "v")
	}
}
