package worker_test

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/scripts"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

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
	ctx, cancel := context.WithCancel(e.Ctx)
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = worker.Run(ctx, q, handler, options...)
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

func allKeys(e *te.Env) []string { return te.Must(e.Redis.Keys(e.Ctx, "*").Result()) }

// runs matches the calls of a script.
func runs(script string) func(faultproxy.Command) bool {
	source := scripts.Sources()[script]
	hash := redis.NewScript(source).Hash()
	return func(c faultproxy.Command) bool { return c.Is("eval", "evalsha") && (c[1] == source || c[1] == hash) }
}
