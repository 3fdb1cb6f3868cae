//go:build integration

package production

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// patience turns a test that would hang into a failure.
const patience = 150 * time.Second

// neverPoll leaves a queue with only its subscription to tell it of offers.
var neverPoll = delayed.WithPollInterval(time.Hour)

type queue = delayed.Queue[string]

// app is a program that uses Redis: a client that transfers and consumes, and
// another that only offers, so that hints between them must pass through Redis.
type app struct {
	t                  *testing.T
	ctx                context.Context
	rdb                redis.UniversalClient
	consumer, producer *rdelay.Client

	mu        sync.Mutex
	log       strings.Builder
	transfers map[string][]rdelay.TransferEvent
	outcomes  map[rdelay.Outcome]int
}

// newApp takes over rdb, and closes it when the test ends.
func newApp(t *testing.T, rdb redis.UniversalClient) *app {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	a := &app{t: t, ctx: ctx, rdb: rdb, transfers: map[string][]rdelay.TransferEvent{}, outcomes: map[rdelay.Outcome]int{}}
	logger := rdelay.WithLogger(slog.New(slog.NewTextHandler(a, nil)))
	a.consumer, a.producer = rdelay.NewClient(rdb, logger, rdelay.WithObserver(a)), rdelay.NewClient(rdb, logger)
	t.Cleanup(func() {
		cancel()
		a.consumer.Close()
		a.producer.Close()
		rdb.Close()
		if t.Failed() {
			t.Logf("the clients logged:\n%s", a.logged())
		}
	})
	return a
}

func (a *app) Write(line []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log.Write(line)
}

func (a *app) Observe(event rdelay.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch event := event.(type) {
	case rdelay.TransferEvent:
		a.transfers[event.Queue] = append(a.transfers[event.Queue], event)
	case rdelay.HandleEvent:
		a.outcomes[event.Outcome]++
	}
}

func (a *app) logged() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log.String()
}

func (a *app) transfersOf(name string) []rdelay.TransferEvent {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.transfers[name])
}

func (a *app) handled(outcome rdelay.Outcome) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.outcomes[outcome]
}

// open returns a queue that transfers.
func (a *app) open(name string, options ...delayed.Option) *queue {
	a.t.Helper()
	q, err := delayed.Open(a.ctx, a.consumer, name, compat.String(), options...)
	testenv.OK(a.t, err)
	return q
}

// openProducer returns a queue that does not.
func (a *app) openProducer(name string, options ...delayed.Option) *queue {
	a.t.Helper()
	q, err := delayed.Open(a.ctx, a.producer, name, compat.String(), append(options, delayed.WithoutTransfer())...)
	testenv.OK(a.t, err)
	return q
}

func (a *app) offer(q *queue, value string, delay time.Duration, options ...delayed.OfferOption) delayed.ID {
	a.t.Helper()
	id, err := q.Offer(a.ctx, value, delay, options...)
	testenv.OK(a.t, err)
	return id
}

func (a *app) expectTake(q *queue, want string) {
	a.t.Helper()
	got, err := q.Take(a.ctx)
	testenv.OK(a.t, err)
	testenv.Equal(a.t, "the item taken from "+q.Name(), got, want)
}

// background runs a task until the test ends or stop is called, which waits for it.
func (a *app) background(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(a.ctx)
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	a.t.Cleanup(stop)
	return stop
}

// work runs a worker that retries without much delay.
func (a *app) work(q *queue, handler worker.Handler[string], options ...worker.Option) (stop func()) {
	options = append(options, worker.WithBackoff(10*time.Millisecond, 50*time.Millisecond))
	return a.background(func(ctx context.Context) {
		if err := worker.Run(ctx, q.Ready(), handler, options...); err != nil {
			a.t.Error(err)
		}
	})
}

func (a *app) await(what string, holds func() bool) {
	a.t.Helper()
	for tick := time.Tick(10 * time.Millisecond); !holds(); <-tick {
		if a.ctx.Err() != nil {
			a.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (a *app) awaitLog(text string) {
	a.t.Helper()
	a.await("the log has "+text, func() bool { return strings.Contains(a.logged(), text) })
}

// awaitEmpty waits until the queue holds no item, in any state.
func (a *app) awaitEmpty(q *queue) {
	a.t.Helper()
	a.await(q.Name()+" is empty", func() bool {
		pending, err := q.Stats(a.ctx)
		if err != nil || pending.Pending > 0 {
			return false
		}
		held, err := worker.ReadStats(a.ctx, q.Ready())
		return err == nil && held == worker.Stats{}
	})
}

// info returns a number from a server's INFO, or 0 if it is not there.
func (a *app) info(server *redis.Client, label string) int {
	a.t.Helper()
	text, err := server.Info(a.ctx, "all").Result()
	testenv.OK(a.t, err)
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(label) + `(\d+)`).FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	return testenv.Must(strconv.Atoi(match[1]))
}

// calls returns how often a server has run a command, in scripts too.
func (a *app) calls(server *redis.Client, command string) int {
	a.t.Helper()
	return a.info(server, fmt.Sprintf("cmdstat_%s:calls=", command))
}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func onEveryFlavor(t *testing.T, test func(*testing.T, redisserver.Option)) {
	t.Parallel()
	for _, flavor := range redisserver.Flavors() {
		parallel(t, string(flavor), func(t *testing.T) { test(t, redisserver.WithFlavor(flavor)) })
	}
}
