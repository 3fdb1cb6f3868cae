// Package testenv gives a test a client on a Redis of its own: miniredis, or a real
// server under the integration build tag. The same tests thus run on both.
package testenv

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
)

// patience turns a wait that would hang into a failure.
const patience = 60 * time.Second

// Env is a client, what it has reported, and a direct way to its Redis.
type Env struct {
	Ctx    context.Context // ends with the test, or if it hangs
	Client *rdelay.Client
	Redis  *redis.Client // bypasses the proxy
	Proxy  *faultproxy.Proxy

	tb     testing.TB
	mu     sync.Mutex
	log    strings.Builder
	events []rdelay.Event
}

// New starts a server and a client on it.
func New(tb testing.TB, options ...rdelay.Option) *Env {
	e := start(tb)
	e.Client = e.NewClient(e.Redis, options...)
	return e
}

// NewProxied is New with a fault proxy between the client and the server.
func NewProxied(tb testing.TB, options ...rdelay.Option) *Env {
	e := start(tb)
	e.Proxy = faultproxy.Start(tb, e.Redis.Options().Addr)
	e.Client = e.NewClient(e.Connect(&redis.Options{Addr: e.Proxy.Addr()}), options...)
	return e
}

func start(tb testing.TB) *Env {
	ctx, cancel := context.WithTimeout(tb.Context(), patience)
	tb.Cleanup(cancel)
	e := &Env{Ctx: ctx, tb: tb}
	e.Redis = e.Connect(&redis.Options{Addr: Server(tb)})
	return e
}

// Connect returns a Redis client that is closed when the test ends.
func (e *Env) Connect(options *redis.Options) *redis.Client {
	rdb := redis.NewClient(options)
	e.tb.Cleanup(func() { rdb.Close() })
	return rdb
}

// NewClient returns another client that reports to e and is closed when the test ends.
func (e *Env) NewClient(rdb redis.UniversalClient, options ...rdelay.Option) *rdelay.Client {
	reporting := []rdelay.Option{rdelay.WithLogger(slog.New(slog.NewTextHandler(e, nil))), rdelay.WithObserver(e)}
	client := rdelay.NewClient(rdb, append(reporting, options...)...)
	e.tb.Cleanup(func() { client.Close() })
	return client
}

// Write collects the clients' log.
func (e *Env) Write(line []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.log.Write(line)
	return e.tb.Output().Write(line)
}

// Log returns what the clients have logged.
func (e *Env) Log() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.log.String()
}

// Observe collects the clients' events.
func (e *Env) Observe(event rdelay.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.events = append(e.events, event)
}

// Events returns the events of one kind so far.
func Events[E rdelay.Event](e *Env) []E {
	e.mu.Lock()
	defer e.mu.Unlock()
	var events []E
	for _, event := range e.events {
		if event, ok := event.(E); ok {
			events = append(events, event)
		}
	}
	return events
}

// Await waits until a condition holds.
func (e *Env) Await(what string, holds func() bool) {
	e.tb.Helper()
	for tick := time.Tick(time.Millisecond); !holds(); {
		select {
		case <-tick:
		case <-e.Ctx.Done():
			e.tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// AwaitLog waits until the clients have logged some text.
func (e *Env) AwaitLog(text string) {
	e.tb.Helper()
	e.Await("the log has "+text, func() bool { return strings.Contains(e.Log(), text) })
}

// Now returns Redis's clock.
func (e *Env) Now() time.Time { return Must(e.Redis.Time(e.Ctx).Result()) }
