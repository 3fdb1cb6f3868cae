// Package delayedtest runs delayed queues inside a test, on an embedded Redis whose
// clock stands still until the test moves it.
//
//	server := delayedtest.NewServer(t)
//	orders := delayedtest.Open(server, "orders", compat.String())
//	orders.Offer(ctx, "order-42", 30*time.Minute)
//	server.Advance(30 * time.Minute) // order-42 is ready now
//
// Code under test that opens its own queues takes [Server.Client], and code that makes
// its own client takes [Server.Redis] or [Server.Addr].
package delayedtest

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testclock"
)

// idleTimeout turns a wait that would hang into a failure that says why.
const idleTimeout = 30 * time.Second

// Server is an embedded Redis and a client on it, both closed when the test ends.
// Its methods fail the test, so call them from the test's goroutine.
type Server struct {
	tb     testing.TB
	redis  *miniredis.Miniredis
	rdb    *redis.Client
	client *rdelay.Client
	clock  *testclock.Clock
}

// NewServer starts a server whose clock shows the current time. The options are for
// its client, which logs to the test's output unless they say otherwise.
func NewServer(tb testing.TB, options ...rdelay.Option) *Server {
	tb.Helper()
	s := &Server{tb: tb, redis: miniredis.RunT(tb)}
	var stopClock func()
	s.clock, stopClock = testclock.Register(s.Addr(), time.UnixMilli(time.Now().UnixMilli()))
	s.redis.SetTime(s.Now())
	// Under the race detector on a busy machine, one script can take many seconds here.
	s.rdb = redis.NewClient(&redis.Options{Addr: s.Addr(), ReadTimeout: idleTimeout})
	logger := rdelay.WithLogger(slog.New(slog.NewTextHandler(tb.Output(), nil)))
	s.client = rdelay.NewClient(s.rdb, append([]rdelay.Option{logger}, options...)...)
	tb.Cleanup(func() {
		s.client.Close()
		s.rdb.Close()
		stopClock()
	})
	return s
}

// Open is [delayed.Open] on the server's client.
func Open[T any](s *Server, name string, codec compat.Codec[T], options ...delayed.Option) *delayed.Queue[T] {
	s.tb.Helper()
	q, err := delayed.Open(s.tb.Context(), s.client, name, codec, options...)
	s.check(err)
	return q
}

// Client returns a client whose queues and workers follow the server's clock.
func (s *Server) Client() *rdelay.Client { return s.client }

// Redis returns a go-redis client on the server, for code that makes its own
// [rdelay.Client]. That client follows the server's clock too.
func (s *Server) Redis() *redis.Client { return s.rdb }

// Addr returns the server's host and port. An [rdelay.Client] that this process makes
// on a [redis.Client] with this address follows the server's clock too.
func (s *Server) Addr() string { return s.redis.Addr() }

// Now returns the time on the server's clock, for use with OfferAt and Reschedule.
func (s *Server) Now() time.Time { return s.clock.Now() }

// Advance moves the clock on in one jump. When it returns, due items and occurrences
// of repeats are on their ready lists, due retries and snoozed items can be claimed,
// handlers past their timeouts have failed, and expired leases have been recovered.
//
// Items that were waiting for a rate limit get the permits of d: at 50 a second,
// Advance(time.Second) lets 50 more start. In other ways a jump is like an outage. A
// repeat has one occurrence in it, so advance by one interval at a time. A running
// handler that does not time out loses its lease if d is longer; call [Server.WaitIdle]
// first unless you mean to test that.
//
// A handler's context has no deadline, since that would not be a real time, and a batch
// never waits to fill.
func (s *Server) Advance(d time.Duration) {
	s.tb.Helper()
	if d < 0 {
		s.tb.Fatalf("delayedtest: cannot move the clock back by %v", -d)
	}
	s.check(s.clock.Jump(s.tb.Context(), d, func(to time.Time) {
		s.redis.SetTime(to)
		s.redis.FastForward(d)
	}))
}

// WaitIdle waits until the named queue's workers have done all that they can at the
// clock's time: no item or repeat is due, nothing is in flight, and nothing is ready
// unless the queue is paused or its rate limit is used up. Workers may start, and a
// pattern may find the queue, after it is called. It fails the test after 30 s.
func (s *Server) WaitIdle(name string) {
	s.tb.Helper()
	queue, err := handle.Attach(s.client, name)
	s.check(err)
	ctx, cancel := context.WithTimeout(s.tb.Context(), idleTimeout)
	defer cancel()
	for tick := time.Tick(time.Millisecond); ; {
		// These two come first, as they last and the counts do not.
		throttled := s.clock.Throttled(name)
		repeats, err := queue.Store.DueRepeats(s.tb.Context(), 0)
		s.check(queue.Fail("list repeats", err))
		stats, err := queue.Store.Stats(s.tb.Context())
		s.check(queue.Fail("stats", err))
		due := len(repeats.Repeats) > 0 || stats.Pending > 0 && !stats.NextDue.After(stats.Now)
		if !due && stats.Leased == 0 && (stats.Ready+stats.RetriesDue == 0 || throttled || !stats.PausedSince.IsZero()) {
			return
		}
		select {
		case <-tick:
		case <-ctx.Done():
			s.tb.Fatalf("delayedtest: queue %q is not idle after %v (awaiting transfer: %t, ready: %d, in flight: %d, retries due: %d); is a worker running?",
				name, idleTimeout, due, stats.Ready, stats.Leased, stats.RetriesDue)
		}
	}
}

func (s *Server) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatalf("delayedtest: %v", err)
	}
}
