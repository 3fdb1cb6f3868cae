package worker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	retryKeys  = "rdelay:retry-keys:{orders}"
	retryIndex = "rdelay:retry-keys-index:{orders}"
)

// openKeyed returns a queue whose keys are its values' first words.
func openKeyed(e *te.Env, ready ...string) *delayed.Queue[string] {
	open(e, ready...)
	return te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String(), delayed.WithKeyFunc(func(v string) string { return strings.Fields(v)[0] })))
}

func TestAWaitingItemHoldsItsKey(t *testing.T) {
	for how, result := range map[string]error{"retry": errors.New("down"), "snooze": worker.Snooze(time.Hour)} {
		e := te.New(t)
		q := openKeyed(e, "ann from Java")
		handler, calls := byHand(e)
		start(t, e, q.Ready(), handler, slowRetries)
		first := te.Receive(e.Ctx, t, calls)
		te.Equal(t, "key", first.Key, "ann")
		first.result <- result
		awaitOutcomes(e, 1)
		te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "ann again", time.Hour)), rdelay.ErrDuplicate)

		te.Found(q.RescheduleKey(e.Ctx, "ann", e.Now()))
		te.OK(t, q.Ready().Put(e.Ctx, "wakes the worker"))
		second := te.Receive(e.Ctx, t, calls)
		for second.Key != "ann" {
			second.result <- nil
			second = te.Receive(e.Ctx, t, calls)
		}
		te.Equal(t, how+" keeps its ID", second.ID, first.ID)
		te.Equal(t, "records of a claimed item", te.Must(e.Redis.Exists(e.Ctx, retryKeys, retryIndex).Result()), 0)
		te.Must(q.Offer(e.Ctx, "ann successor", time.Hour))
		second.result <- result
		e.Await("it waits again", func() bool { return te.Must(worker.ReadStats(e.Ctx, q.Ready())).Retrying == 1 })

		te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "ann")), true)
		te.Equal(t, "retries left", te.Must(worker.ReadStats(e.Ctx, q.Ready())).Retrying, 0)
		te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), 0)
	}
}

func TestARecoveredOrUnfinishedItemHoldsItsKey(t *testing.T) {
	e := te.New(t)
	plantVersion1(e)
	q := openKeyed(e)
	started := make(chan struct{})
	stop := start(t, e, q.Ready(), func(ctx context.Context, _ message) error {
		close(started)
		<-ctx.Done()
		return ctx.Err()
	}, slowRetries, worker.WithGracePeriod(0), worker.WithMaxAttempts(10))
	te.Receive(e.Ctx, t, started)
	awaitOutcomes(e, 2)
	te.OK(t, stop())
	for _, key := range []string{"expired", "retry"} {
		te.Equal(t, key, te.Must(q.CancelKey(e.Ctx, key)), true)
	}
	te.Equal(t, "a dead letter's key", te.Must(q.CancelKey(e.Ctx, "killer")), false)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q.Ready())), worker.Stats{InFlight: 1, Retrying: 1, Dead: 2})
}

func TestAKeyFunctionThatFailsLosesNoItem(t *testing.T) {
	e := te.New(t)
	q := openKeyed(e, " ", strings.Repeat("x", 1025))
	start(t, e, q.Ready(), func(_ context.Context, m message) error { return fmt.Errorf("key %q", m.Key) }, quickRetries, worker.WithMaxAttempts(2))
	awaitOutcomes(e, 4)
	for _, letter := range deadLetters(e, q.Ready()) {
		te.Equal(t, "the handler saw", letter.LastError, `key ""`)
	}
	e.AwaitLog("the key function panicked")
}

func TestLogsAndEventsNameTheItem(t *testing.T) {
	e := te.New(t)
	q := openKeyed(e, "ann\x1b[2J v")
	start(t, e, q.Ready(), func(context.Context, message) error { panic("boom") }, quickRetries, worker.WithMaxAttempts(2))
	awaitOutcomes(e, 2)
	id := deadLetters(e, q.Ready())[0].ID
	for i, event := range te.Events[rdelay.HandleEvent](e) {
		te.Equal(t, "event", []any{event.Queue, event.ID, event.Key, event.Attempt}, []any{name, id, "ann\x1b[2J", i + 1})
	}
	for text, attempt := range map[string]int{"handler panicked": 1, "an attempt failed and will be retried": 1, "an item became a dead letter": 2} {
		e.AwaitLog(fmt.Sprintf(`%q queue=orders id=%s key="ann\x1b[2J" attempt=%d`, text, id, attempt))
	}
	te.Equal(t, "before any offer", te.Events[rdelay.OpenEvent](e), []rdelay.OpenEvent{{Queue: name}})
}

func TestRetireFreesKeys(t *testing.T) {
	e := te.New(t)
	q := openKeyed(e, "a")
	stop := start(t, e, q.Ready(), func(context.Context, message) error { return worker.Snooze(time.Hour) })
	awaitOutcomes(e, 1)
	te.OK(t, stop())
	te.Equal(t, "moved", te.Must(worker.Retire(e.Ctx, q.Ready())), 1)
	te.Equal(t, "keys left", allKeys(e), []string{name})
}

func TestARetryKeyOfTheWrongTypeDoublesNothing(t *testing.T) {
	e := te.New(t)
	q := openKeyed(e, "a")
	te.Must(e.Redis.ZAdd(e.Ctx, retryKeys, redis.Z{Member: "in the way"}).Result())
	start(t, e, q.Ready(), func(context.Context, message) error { return worker.Snooze(time.Hour) })
	te.Fails(t, awaitWorkerError(e, rdelay.StepSettle).Err, rdelay.ErrWrongType, retryKeys)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q.Ready())), worker.Stats{InFlight: 1})
	te.Must(e.Redis.Del(e.Ctx, retryKeys).Result())
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeSnoozed})
}
