package worker_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func startBatches[T any](t *testing.T, e *te.Env, q *blocking.Queue[T], size int, wait time.Duration, handler worker.BatchHandler[T], options ...worker.Option) (stop func() error) {
	group := te.Must(worker.NewGroup(options...))
	te.OK(t, worker.HandleBatch(group, q, size, wait, handler))
	return startGroup(t, e, group)
}

func valuesOf[T any](batch []worker.Message[T]) (values []T) {
	for _, m := range batch {
		values = append(values, m.Value)
	}
	return values
}

func TestABatchGoesWhenItIsFullOrItsWaitIsOver(t *testing.T) {
	t.Parallel()
	e := te.NewProxied(t)
	q, batches := open(e, "a", "b", "c", "d"), make(chan []string, 10)
	record := func(_ context.Context, batch []message) error {
		batches <- valuesOf(batch)
		return nil
	}
	stop := startBatches(t, e, q, 3, time.Hour, record, worker.WithConcurrency(4))
	te.Equal(t, "the first batch", te.Receive(e.Ctx, t, batches), []string{"a", "b", "c"})
	awaitOutcomes(e, 3)
	te.Equal(t, "the rest waits in Redis", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1})

	since, looks := time.Now(), countCommands(e, runs("claim"))
	e.Await("the worker has looked twice", func() bool { return looks.Load() >= 2 })
	if n, took := looks.Load(), time.Since(since); n > 3+took.Milliseconds()/50 {
		t.Errorf("a worker that waits for its batch asked %d times in %v", n, took)
	}
	te.Must(e.Redis.RPush(e.Ctx, name, "e", "f", "g").Result())
	te.Equal(t, "the second batch", te.Receive(e.Ctx, t, batches), []string{"d", "e", "f"})
	te.OK(t, stop())

	startBatches(t, e, q, 3, 10*time.Millisecond, record)
	te.Equal(t, "a short batch", te.Receive(e.Ctx, t, batches), []string{"g"})
}

func TestEachItemOfABatchHasItsOwnResult(t *testing.T) {
	e := te.New(t)
	q := te.Must(blocking.Open(e.Ctx, e.Client, name, compat.Long()))
	te.Must(e.Redis.RPush(e.Ctx, name, 3, 1, "not a number", 0, 2).Result())
	down := errors.New("down")
	var seen string
	startBatches(t, e, q, 5, time.Hour, func(_ context.Context, batch []worker.Message[int64]) error {
		slices.SortFunc(batch, func(a, b worker.Message[int64]) int { return int(a.Value - b.Value) })
		return worker.Each([]error{nil, down, worker.NoRetry(down), worker.Snooze(time.Hour)})
	}, slowRetries, worker.WithMiddleware(func(next worker.Handler[any]) worker.Handler[any] {
		return func(ctx context.Context, m worker.Message[any]) error {
			values := valuesOf(m.Value.([]worker.Message[int64]))
			m.Value = slices.Clone(m.Value.([]worker.Message[int64])) // so the worker does not see the sorting
			err := next(ctx, m)
			seen = fmt.Sprint(values, m.Attempt, errors.Is(err, down), " ", err)
			return fmt.Errorf("traced: %w", err)
		}
	}))
	const acknowledged, retried, snoozed, buried = rdelay.OutcomeAcknowledged, rdelay.OutcomeRetried, rdelay.OutcomeSnoozed, rdelay.OutcomeDead
	te.Equal(t, "outcomes", awaitOutcomes(e, 5), []rdelay.Outcome{acknowledged, snoozed, retried, retried, buried})
	te.Equal(t, "the dead letter", string(deadLetters(e, q)[0].Payload), "2")
	te.Equal(t, "what middleware saw", seen, "[3 1 0 2] 1 true 3 of 4 items failed, the first with: down")
}

func TestResultsThatApplyToAWholeBatch(t *testing.T) {
	down, fine := errors.New("down"), worker.Each([]error{nil, nil})
	for want, c := range map[string]struct {
		result  func(batch []message) error
		outcome rdelay.Outcome
	}{
		"down":                       {func([]message) error { return down }, rdelay.OutcomeRetried},
		"panicked: boom":             {func([]message) error { panic("boom") }, rdelay.OutcomeRetried},
		"1 results for a batch of 2": {func([]message) error { return worker.Each([]error{nil}) }, rdelay.OutcomeRetried},
		"0 results for a batch of 2": {func([]message) error { return worker.Each(nil) }, rdelay.OutcomeRetried},
		"no failure\ndown":           {func([]message) error { return errors.Join(fine, down) }, rdelay.OutcomeRetried},
		"1 of 2 items failed":        {func([]message) error { return errors.Join(worker.Each([]error{nil, worker.NoRetry(nil)}), down) }, rdelay.OutcomeRetried},
		"2 results, and no failure":  {func([]message) error { return worker.NoRetry(fine) }, rdelay.OutcomeDead},
		"overwrote messages": {func(batch []message) error {
			batch[1] = batch[0]
			return worker.Each([]error{nil, down})
		}, rdelay.OutcomeRetried},
		"<nil>": {func(batch []message) error {
			clear(batch) // as slices.DeleteFunc does
			return nil
		}, rdelay.OutcomeAcknowledged},
	} {
		e := te.New(t)
		startBatches(t, e, open(e, "a", "b"), 2, time.Hour, func(_ context.Context, batch []message) error { return c.result(batch) }, slowRetries)
		te.Equal(t, want, awaitOutcomes(e, 2), []rdelay.Outcome{c.outcome, c.outcome})
		for _, event := range te.Events[rdelay.HandleEvent](e) {
			if !strings.Contains(fmt.Sprint(event.Err), want) {
				t.Errorf("the error %v does not say %q", event.Err, want)
			}
		}
	}
}

func TestABatchTimesOutAndIsKeptAtShutdownAsAWhole(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	q, batches := open(e, "a", "b"), make(chan []message, 10)
	hang := func(_ context.Context, batch []message) error {
		batches <- batch
		<-e.Ctx.Done()
		return nil
	}
	stop := startBatches(t, e, q, 2, time.Hour, hang, worker.WithGracePeriod(0))
	first := te.Receive(e.Ctx, t, batches)
	te.OK(t, stop())

	startBatches(t, e, q, 2, time.Hour, hang, worker.WithTimeout(time.Millisecond), slowRetries)
	te.Equal(t, "after a deploy", te.Receive(e.Ctx, t, batches), first)
	te.Equal(t, "outcomes", awaitOutcomes(e, 4), []rdelay.Outcome{rdelay.OutcomeReturned, rdelay.OutcomeReturned, rdelay.OutcomeRetried, rdelay.OutcomeRetried})
	te.Fails(t, te.Events[rdelay.HandleEvent](e)[3].Err, rdelay.ErrHandlerTimeout)
}

func TestABatchTakesOneSlotAndAPermitForEachItem(t *testing.T) {
	e := te.New(t)
	q, sizes, release := list(e, name, 100), make(chan int, 100), make(chan struct{})
	startBatches(t, e, q, 10, 0, func(_ context.Context, batch []message) error {
		sizes <- len(batch)
		<-release
		return nil
	}, worker.WithConcurrency(2), worker.WithRateLimit("daily", 1000, 24*time.Hour))
	te.Equal(t, "batches at once", []int{te.Receive(e.Ctx, t, sizes), te.Receive(e.Ctx, t, sizes)}, []int{10, 10})
	te.Equal(t, "in flight", inFlight(e, q), 20)
	close(release)
	te.Equal(t, "what is left of a burst of 27", te.Receive(e.Ctx, t, sizes), 7)
}

func TestBadBatchesAndLimitsAreRefused(t *testing.T) {
	e := te.New(t)
	group, q, handler := te.Must(worker.NewGroup()), open(e), func(context.Context, []message) error { return nil }
	for phrase, err := range map[string]error{
		"1 to 500, not 0":       worker.HandleBatch(group, q, 0, 0, handler),
		"1 to 500, not 501":     worker.HandleBatch(group, q, 501, 0, handler),
		"not negative, not -1s": worker.HandleBatch(group, q, 1, -time.Second, handler),
		"handler is nil":        worker.HandleBatch(group, q, 1, 0, nil),
		"at least 1, not 0":     worker.HandleBatch(group, q, 1, 0, handler, worker.WithMaxInFlight(0)),
		"write 1000 a second":   worker.HandleBatch(group, q, 1, 0, handler, worker.WithRateLimit("sms", 1, time.Millisecond)),
	} {
		te.Fails(t, err, rdelay.ErrInvalid, phrase)
	}
}

func TestMaxInFlightHoldsAcrossClients(t *testing.T) {
	for _, limit := range []int{1, 5} {
		e := te.New(t)
		var running, most atomic.Int64
		busy := func(items int) {
			now := running.Add(int64(items))
			for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); seen = most.Load() {
				continue
			}
			time.Sleep(time.Millisecond)
			running.Add(-int64(items))
		}
		for n := range 60 {
			te.Must(e.Redis.RPush(e.Ctx, name, strconv.Itoa(n)).Result())
		}
		options := []worker.Option{worker.WithConcurrency(8), worker.WithMaxInFlight(limit)}
		for range 2 {
			e.Client = e.NewClient(e.Redis)
			start(t, e, open(e), func(context.Context, message) error { busy(1); return nil }, options...)
			e.Client = e.NewClient(e.Redis)
			startBatches(t, e, open(e), 3, 10*time.Millisecond, func(_ context.Context, batch []message) error { busy(len(batch)); return nil }, options...)
		}
		te.Equal(t, "outcomes", awaitOutcomes(e, 60), slices.Repeat([]rdelay.Outcome{rdelay.OutcomeAcknowledged}, 60))
		if most.Load() > int64(limit) {
			t.Errorf("%d items ran at once, under a limit of %d", most.Load(), limit)
		}
	}
}

func TestAWorkerThatIsHeldBackWaitsAndThenTakesOver(t *testing.T) {
	t.Parallel()
	e := te.NewProxied(t)
	handler, calls := byHand(e)
	proxied := e.Client
	e.Client = e.NewClient(e.Redis)
	stopFirst := start(t, e, open(e, "a", "b"), handler, worker.WithMaxInFlight(1), worker.WithGracePeriod(0))
	first := te.Receive(e.Ctx, t, calls)

	e.Client = proxied
	since, asked := time.Now(), countCommands(e, func(c faultproxy.Command) bool { return slices.Contains(c, leases) })
	start(t, e, open(e), handler, worker.WithMaxInFlight(1))
	e.Await("the second worker has asked a few times", func() bool { return asked.Load() >= 4 })
	if n, took := asked.Load(), time.Since(since); n > 4+took.Milliseconds()/50 || len(calls) > 0 {
		t.Errorf("it asked %d times in %v, and started %d handlers", n, took, len(calls))
	}
	te.OK(t, stopFirst())
	second := te.Receive(e.Ctx, t, calls)
	te.Equal(t, "the item that the first left", second.message, first.message)
	second.result <- nil
	te.Receive(e.Ctx, t, calls).result <- nil
}
