package worker_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/scripts"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const (
	name    = "orders"
	items   = "rdelay:items:{orders}"
	leases  = "rdelay:leases:{orders}"
	retries = "rdelay:retries:{orders}"
	dead    = "rdelay:dead:{orders}"
)

type message = worker.Message[string]

var (
	quickRetries = worker.WithBackoff(time.Millisecond, time.Millisecond)
	slowRetries  = worker.WithBackoff(time.Hour, time.Hour)
)

func open(e *te.Env, values ...string) *blocking.Queue[string] {
	for _, value := range values {
		te.Must(e.Redis.RPush(e.Ctx, name, value).Result())
	}
	return te.Must(blocking.Open(e.Ctx, e.Client, name, compat.String()))
}

// start runs a worker. stop cancels it and returns Run's result.
func start[T any](t *testing.T, e *te.Env, q *blocking.Queue[T], handler worker.Handler[T], options ...worker.Option) (stop func() error) {
	return inBackground(t, e, func(ctx context.Context) error { return worker.Run(ctx, q, handler, options...) })
}

func inBackground(t *testing.T, e *te.Env, run func(context.Context) error) (stop func() error) {
	ctx, cancel := context.WithCancel(e.Ctx)
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = run(ctx)
	}()
	stop = func() error {
		cancel()
		<-done
		return err
	}
	t.Cleanup(func() { _ = stop() })
	return stop
}

// call is a handler that the test has yet to answer.
type call struct {
	message

	ctx    context.Context
	result chan error
}

// byHand returns a handler that ignores its context and waits for the test's answer.
func byHand(e *te.Env) (worker.Handler[string], <-chan call) {
	calls := make(chan call, 100)
	return func(ctx context.Context, m message) error {
		c := call{message: m, ctx: ctx, result: make(chan error, 1)}
		calls <- c
		select {
		case err := <-c.result:
			return err
		case <-e.Ctx.Done():
			return e.Ctx.Err()
		}
	}, calls
}

func awaitOutcomes(e *te.Env, n int) (outcomes []rdelay.Outcome) {
	e.Await("the items are settled", func() bool { return len(te.Events[rdelay.HandleEvent](e)) >= n })
	for _, event := range te.Events[rdelay.HandleEvent](e) {
		outcomes = append(outcomes, event.Outcome)
	}
	return outcomes
}

func deadLetters[T any](e *te.Env, q *blocking.Queue[T]) (letters []worker.DeadLetter) {
	for letter, err := range worker.DeadLetters(e.Ctx, q) {
		letters = append(letters, te.Must(letter, err))
	}
	return letters
}

func readyValues(e *te.Env) []string { return te.Must(e.Redis.LRange(e.Ctx, name, 0, -1).Result()) }

// keptValues returns, sorted, the items that were unfinished at a shutdown.
func keptValues(e *te.Env) (values []string) {
	for _, id := range te.Must(e.Redis.ZRange(e.Ctx, retries, 0, -1).Result()) {
		if e.Redis.ZScore(e.Ctx, retries, id).Val() == 0 {
			values = append(values, e.Redis.HGet(e.Ctx, items, id).Val())
		}
	}
	return slices.Sorted(slices.Values(values))
}

func allKeys(e *te.Env) []string { return te.Keys(e.Ctx, e.Redis) }

// runs matches the calls of a script.
func runs(script string) func(faultproxy.Command) bool {
	source := scripts.Source(script)
	hash := redis.NewScript(source).Hash()
	return func(c faultproxy.Command) bool { return c.Is("eval", "evalsha") && (c[1] == source || c[1] == hash) }
}

// list opens a ready list that holds its own name that many times.
func list(e *te.Env, name string, items int) *blocking.Queue[string] {
	if items > 0 {
		te.Must(e.Redis.RPush(e.Ctx, name, slices.Repeat([]string{name}, items)).Result())
	}
	return te.Must(blocking.Open(e.Ctx, e.Client, name, compat.String()))
}

// startGroup runs a group. stop cancels it and returns Run's result.
func startGroup(t *testing.T, e *te.Env, group *worker.Group) (stop func() error) {
	return inBackground(t, e, group.Run)
}

// countCommands counts what the client sends through the proxy from now on.
func countCommands(e *te.Env, match func(faultproxy.Command) bool) *atomic.Int64 {
	var count atomic.Int64
	e.Proxy.DropReply(func(c faultproxy.Command) bool {
		if match(c) {
			count.Add(1)
		}
		return false
	})
	return &count
}

func awaitWorkerError(e *te.Env, step rdelay.WorkerStep) (event rdelay.WorkerErrorEvent) {
	e.Await("the step "+string(step)+" fails", func() bool {
		for _, event = range te.Events[rdelay.WorkerErrorEvent](e) {
			if event.Step == step {
				return true
			}
		}
		return false
	})
	return event
}

func succeed(context.Context, message) error { return nil }

// plantRetry stores a retry that has long been due, as another process would.
func plantRetry(e *te.Env, id string) {
	te.Must(e.Redis.HSet(e.Ctx, items, id, id, id+":failures", 1).Result())
	te.Must(e.Redis.ZAdd(e.Ctx, retries, redis.Z{Score: 1, Member: id}).Result())
}
