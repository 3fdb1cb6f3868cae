package worker_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestEqualPayloadsStaySeparateAndLeaveNothingBehind(t *testing.T) {
	e := te.New(t)
	q := open(e, slices.Repeat([]string{"same"}, 1000)...)
	var ids sync.Map
	for range 3 {
		start(t, e, q, func(_ context.Context, m message) error {
			if _, seen := ids.LoadOrStore(m.ID, true); seen || m.Attempt != 1 || m.Value != "same" {
				t.Errorf("unexpected message %+v", m)
			}
			return nil
		}, worker.WithConcurrency(16))
	}
	te.Equal(t, "outcomes", awaitOutcomes(e, 1000), slices.Repeat([]rdelay.Outcome{rdelay.OutcomeAcknowledged}, 1000))
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestClaimsOnlyForFreeHandlers(t *testing.T) {
	e := te.New(t)
	q := open(e, "a", "b", "c", "d")
	handler, calls := byHand(e)
	start(t, e, q, handler, worker.WithConcurrency(2))
	first := te.Receive(e.Ctx, t, calls)
	te.Receive(e.Ctx, t, calls)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 2, InFlight: 2})

	first.result <- nil
	te.Equal(t, "next", te.Receive(e.Ctx, t, calls).Value, "c")
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1, InFlight: 2})
}

func TestABatchThatFinishesTogetherFreesEachHandlerOnce(t *testing.T) {
	const handlers, rounds = 64, 5
	e := te.New(t)
	q := open(e, slices.Repeat([]string{"v"}, handlers*rounds)...)
	handler, calls := byHand(e)
	start(t, e, q, handler, worker.WithConcurrency(handlers))
	for round := range rounds {
		var running []call
		for range handlers {
			running = append(running, te.Receive(e.Ctx, t, calls))
		}
		awaitOutcomes(e, round*handlers)
		te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: (rounds - round - 1) * handlers, InFlight: handlers})
		for _, c := range running {
			c.result <- nil
		}
	}
	te.Equal(t, "outcomes", awaitOutcomes(e, handlers*rounds), slices.Repeat([]rdelay.Outcome{rdelay.OutcomeAcknowledged}, handlers*rounds))
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestAnIdleWorkerBlocksInsteadOfPolling(t *testing.T) {
	e := te.NewProxied(t)
	q := open(e)
	commands := make(chan string, 100)
	e.Proxy.DropReply(func(c faultproxy.Command) bool {
		if c.Is("eval", "evalsha", "blmove") {
			commands <- strings.TrimSuffix(c[0], "sha")
		}
		return false
	})
	handler, calls := byHand(e)
	start(t, e, q, handler)
	for _, want := range []string{"eval", "blmove", "eval"} {
		te.Equal(t, "command", te.Receive(e.Ctx, t, commands), want)
	}
	te.OK(t, q.Put(e.Ctx, "a"))
	te.Equal(t, "handled", te.Receive(e.Ctx, t, calls).Value, "a")
}

func TestEveryKindOfFailureRetriesAndEndsAsADeadLetter(t *testing.T) {
	for phrase, fail := range map[string]func() error{
		"plain":            func() error { return errors.New("plain") },
		"panicked: boom":   func() error { panic("boom") },
		"runtime.Goexit":   func() error { runtime.Goexit(); return nil },
		"nil pointer":      func() error { return (*fs.PathError)(nil) },
		"context canceled": func() error { return context.Canceled },
		"cannot decode":    func() error { return &rdelay.DecodeError{} },
		"a\uFFFDa":         func() error { return errors.New(strings.Repeat("a\xff", 5000)) },
		"no reason":        func() error { return worker.RetryAfter(-1, nil) },
		"长长":               func() error { return errors.New(strings.Repeat("长", 5000)) },
	} {
		e := te.New(t)
		q := open(e, "v")
		seen := make(chan message, 3)
		before := e.Now().Truncate(time.Millisecond)
		start(t, e, q, func(_ context.Context, m message) error {
			seen <- m
			return fail()
		}, quickRetries, worker.WithMaxAttempts(3))

		te.Equal(t, phrase, awaitOutcomes(e, 3), []rdelay.Outcome{rdelay.OutcomeRetried, rdelay.OutcomeRetried, rdelay.OutcomeDead})
		letter := deadLetters(e, q)[0]
		for attempt := 1; attempt <= 3; attempt++ {
			te.Equal(t, phrase, <-seen, message{ID: letter.ID, Value: "v", Attempt: attempt, Queue: name})
		}
		if !strings.Contains(letter.LastError, phrase) || len(letter.LastError) > 4096 || string(letter.Payload) != "v" ||
			letter.Attempts != 3 || letter.Time.Before(before) || letter.Time.After(e.Now()) {
			t.Errorf("%s: the dead letter is %+v", phrase, letter)
		}
		te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Dead: 1})
	}
}

func TestAHandlerChoosesItsRetry(t *testing.T) {
	e := te.New(t)
	q := open(e, "v")
	handler, calls := byHand(e)
	start(t, e, q, handler, slowRetries)
	cause := errors.New("not yet")

	first, asked := te.Receive(e.Ctx, t, calls), e.Now()
	first.result <- fmt.Errorf("wrapped: %w", worker.RetryAfter(50*time.Millisecond, cause))
	second := te.Receive(e.Ctx, t, calls)
	te.Equal(t, "retried early", e.Now().Sub(asked) < 50*time.Millisecond, false)
	second.result <- worker.NoRetry(cause)

	te.Equal(t, "outcomes", awaitOutcomes(e, 2), []rdelay.Outcome{rdelay.OutcomeRetried, rdelay.OutcomeDead})
	te.Fails(t, te.Events[rdelay.HandleEvent](e)[1].Err, cause)
	te.Equal(t, "error kept", deadLetters(e, q)[0].LastError, "not yet")
}

func TestASnoozeUsesNoAttemptAndKeepsTheID(t *testing.T) {
	e := te.New(t)
	q := open(e, "v")
	handler, calls := byHand(e)
	start(t, e, q, handler, worker.WithMaxAttempts(2), quickRetries)
	first := te.Receive(e.Ctx, t, calls)
	first.result <- errors.New("down")
	want := message{ID: first.ID, Value: "v", Attempt: 2, Queue: name}
	for _, delay := range []time.Duration{-time.Hour, 0, 20 * time.Millisecond, math.MaxInt64} {
		c := te.Receive(e.Ctx, t, calls)
		te.Equal(t, "message", c.message, want)
		c.result <- fmt.Errorf("quiet hours: %w", worker.Snooze(delay))
	}
	te.Equal(t, "outcomes", awaitOutcomes(e, 5)[1:], slices.Repeat([]rdelay.Outcome{rdelay.OutcomeSnoozed}, 4))
	te.OK(t, te.Events[rdelay.HandleEvent](e)[4].Err)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Retrying: 1})
}

func TestSnoozingInALoopStarvesNothing(t *testing.T) {
	e := te.New(t)
	q := open(e, slices.Concat(slices.Repeat([]string{"restless"}, 20), slices.Repeat([]string{"v"}, 20))...)
	start(t, e, q, func(_ context.Context, m message) error {
		if m.Value == "restless" {
			time.Sleep(2 * time.Millisecond) // so that another is always due
			return worker.Snooze(0)
		}
		return nil
	})
	e.Await("the ready list is empty", func() bool { return len(readyValues(e)) == 0 })
}

func TestMiddlewareWrapsFromTheOutsideIn(t *testing.T) {
	e := te.New(t)
	var trace []string
	named := func(name string) worker.Middleware {
		return func(next worker.Handler[any]) worker.Handler[any] {
			return func(ctx context.Context, m worker.Message[any]) error {
				m.Value = fmt.Sprint(m.Value, " ", name)
				err := next(ctx, m)
				trace = append(trace, fmt.Sprint(name, " ", errors.Is(err, worker.ErrSnoozed)))
				return err
			}
		}
	}
	group := te.Must(worker.NewGroup(worker.WithMiddleware(named("first"), named("second"))))
	te.OK(t, worker.Handle(group, open(e, "v"), func(_ context.Context, m message) error {
		trace = append(trace, m.Value)
		return worker.Snooze(time.Hour)
	}, worker.WithMiddleware(named("own"))))
	startGroup(t, e, group)
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeSnoozed})
	te.Equal(t, "trace", trace, []string{"v first second own", "own true", "second true", "first true"})

	te.Must(e.Redis.RPush(e.Ctx, "numbers", 7).Result())
	numbers := te.Must(blocking.Open(e.Ctx, e.Client, "numbers", compat.Long()))
	te.OK(t, worker.Handle(group, numbers, func(context.Context, worker.Message[int64]) error { return nil }, worker.WithMaxAttempts(1)))
	awaitOutcomes(e, 2)
	te.Equal(t, "error", deadLetters(e, numbers)[0].LastError, "a middleware passed on a string, and the handler takes a int64")
}

func TestAClaimPassesAMebibyteByFewItems(t *testing.T) {
	e := te.New(t)
	q := open(e, slices.Concat(slices.Repeat([]string{"tiny"}, 9), slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 12))...)
	var mu sync.Mutex
	claims := map[string]int{}
	start(t, e, q, func(_ context.Context, m message) error {
		mu.Lock()
		defer mu.Unlock()
		token, _, _ := strings.Cut(m.ID, ".")
		claims[token] += len(m.Value)
		return nil
	}, worker.WithConcurrency(64))
	awaitOutcomes(e, 21)
	te.Equal(t, "claims", len(claims), 12)
}

func TestUndecodablePayloads(t *testing.T) {
	const retried, returned, buried = rdelay.OutcomeRetried, rdelay.OutcomeReturned, rdelay.OutcomeDead
	for returns, want := range map[int][]rdelay.Outcome{
		0: {retried, buried},
		1: {returned, buried},
		3: {returned, retried, returned, retried, returned, buried},
	} {
		e := te.New(t)
		q := te.Must(blocking.Open(e.Ctx, e.Client, name, compat.Long()))
		open(e, "not a number")
		start(t, e, q, func(context.Context, worker.Message[int64]) error {
			t.Error("the handler ran")
			return nil
		}, quickRetries, worker.WithMaxAttempts(2), worker.WithUndecodableReturns(returns))

		te.Equal(t, "outcomes", awaitOutcomes(e, len(want)), want)
		letter := deadLetters(e, q)[0]
		te.Equal(t, "payload", string(letter.Payload), "not a number")
		te.Equal(t, "error names the cause", strings.Contains(letter.LastError, "cannot decode"), true)
	}
}

func TestDrainingLetsHandlersFinish(t *testing.T) {
	e := te.New(t)
	q := open(e, "a", "b")
	type key struct{}
	ctx, cancel := context.WithCancel(context.WithValue(e.Ctx, key{}, "carried"))
	defer cancel()
	te.OK(t, worker.Run(ctx, q, func(ctx context.Context, _ message) error {
		cancel()
		if ctx.Err() != nil || ctx.Value(key{}) != "carried" {
			t.Errorf("the handler's context has the error %v and the value %v", ctx.Err(), ctx.Value(key{}))
		}
		return nil
	}))
	te.Equal(t, "keys left", allKeys(e), []string{name})
	te.Equal(t, "ready", readyValues(e), []string{"b"})
}

func TestDrainingKeepsUnfinishedItemsWithNoAttemptUsed(t *testing.T) {
	e := te.New(t)
	q := open(e, "stuck", "polite", "finishes late", "unclaimed")
	started := make(chan struct{})
	stop := start(t, e, q, func(ctx context.Context, m message) error {
		started <- struct{}{}
		<-ctx.Done()
		switch m.Value {
		case "stuck":
			<-e.Ctx.Done()
		case "polite":
			return ctx.Err()
		}
		return nil
	}, worker.WithConcurrency(3), worker.WithGracePeriod(0), worker.WithMaxAttempts(1))
	for range 3 {
		te.Receive(e.Ctx, t, started)
	}
	te.OK(t, stop())
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 1, Retrying: 2})
	te.Equal(t, "kept", keptValues(e), []string{"polite", "stuck"})
}

func TestAnExplicitResultCountsAfterTheGracePeriod(t *testing.T) {
	e := te.New(t)
	cause := errors.New("the handler's own reason")
	results := map[string]error{
		"no retry": worker.NoRetry(cause), "retry after": worker.RetryAfter(time.Hour, cause), "snooze": worker.Snooze(time.Hour),
		"plain": cause, "cancelled": worker.NoRetry(fmt.Errorf("query: %w", context.Canceled)), "closed": worker.RetryAfter(time.Hour, rdelay.ErrClosed),
	}
	q := open(e, slices.Collect(maps.Keys(results))...)
	started := make(chan struct{})
	stop := start(t, e, q, func(ctx context.Context, m message) error {
		started <- struct{}{}
		<-ctx.Done()
		return results[m.Value]
	}, worker.WithConcurrency(len(results)), worker.WithGracePeriod(0), worker.WithMaxAttempts(1))
	for range results {
		te.Receive(e.Ctx, t, started)
	}
	te.OK(t, stop())
	te.Equal(t, "kept", keptValues(e), []string{"cancelled", "closed", "plain"})
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Retrying: 5, Dead: 1})
	te.Equal(t, "dead letter", string(deadLetters(e, q)[0].Payload), "no retry")
}

func TestClosingTheClientDrains(t *testing.T) {
	e := te.New(t)
	q := open(e, "a")
	started, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- worker.Run(e.Ctx, q, func(ctx context.Context, _ message) error {
			close(started)
			<-ctx.Done()
			return ctx.Err()
		}, worker.WithGracePeriod(0))
	}()
	te.Receive(e.Ctx, t, started)
	te.OK(t, e.Client.Close())
	te.Equal(t, "kept", keptValues(e), []string{"a"})
	te.Fails(t, <-ended, rdelay.ErrClosed)
}

func TestAHandlerThatMeetsTheClosingQueueSpendsNoAttempt(t *testing.T) {
	e := te.New(t)
	q := open(e, "a")
	handler, calls := byHand(e)
	stop := start(t, e, q, handler, worker.WithMaxAttempts(1))
	c := te.Receive(e.Ctx, t, calls)
	go q.Close()
	e.Await("the queue is closing", func() bool { return te.ErrOf(q.Len(e.Ctx)) != nil })
	c.result <- q.Put(e.Ctx, "follow-up")
	te.Equal(t, "outcomes", awaitOutcomes(e, 1), []rdelay.Outcome{rdelay.OutcomeReturned})
	_ = stop()
	te.Equal(t, "kept", keptValues(e), []string{"a"})
}

func TestBadArgumentsClaimNothing(t *testing.T) {
	e := te.New(t)
	q := open(e, "a")
	handler, _ := byHand(e)
	for phrase, option := range map[string]worker.Option{
		"handlers, not 0":                  worker.WithConcurrency(0),
		"handlers, not 100001":             worker.WithConcurrency(100_001),
		"WithLease needs at least 100ms":   worker.WithLease(time.Millisecond),
		"WithMaxAttempts":                  worker.WithMaxAttempts(0),
		"not 2s and 1s":                    worker.WithBackoff(2*time.Second, time.Second),
		"not 0s and 1s":                    worker.WithBackoff(0, time.Second),
		"WithGracePeriod":                  worker.WithGracePeriod(-1),
		"WithUndecodableReturns":           worker.WithUndecodableReturns(-1),
		"positive time, not 0s":            worker.WithTimeout(0),
		"WithMiddleware was given nil":     worker.WithMiddleware(nil),
		"returned a nil handler":           worker.WithMiddleware(func(worker.Handler[any]) worker.Handler[any] { return nil }),
		"a name of 1 to 1024 bytes, not 0": worker.WithRateLimit("", 1, time.Second),
		"a limit of at least 1, not 0":     worker.WithRateLimit("sms", 0, time.Second),
		"1s to 366 days, not 1ns":          worker.WithRateLimit("sms", 1, 1),
		"at most 1000000 a second":         worker.WithRateLimit("sms", 1_000_001, time.Second),
		"or HandlePattern, not in Run":     worker.WithWeight(2),
		"an option is nil":                 nil,
	} {
		te.Fails(t, worker.Run(e.Ctx, q, handler, option), rdelay.ErrInvalid, phrase)
	}
	te.Fails(t, worker.Run(e.Ctx, q, nil), rdelay.ErrInvalid, "handler is nil")
	te.Fails(t, worker.Run(e.Ctx, nil, handler), rdelay.ErrInvalid, "queue is nil")
	te.Equal(t, "ready", readyValues(e), []string{"a"})
}
