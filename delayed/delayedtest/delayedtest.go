// Package delayedtest runs delayed queues inside a test, on an embedded Redis whose
// clock stands still until the test moves it.
//
//	server := delayedtest.NewServer(t)
//	orders := delayedtest.Open(server, "orders", compat.String())
//	orders.Offer(ctx, "order-42", 30*time.Minute)
//	server.Advance(30 * time.Minute) // order-42 is ready now
//
// Code under test that opens its own queues takes [Server.Client].
package delayedtest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
)

// idleTimeout turns a wait that would hang into a failure that says why.
const idleTimeout = 30 * time.Second

// Server is an embedded Redis and a client on it, both closed when the test ends.
// Its methods fail the test, so call them from the test's goroutine.
type Server struct {
	tb     testing.TB
	redis  *miniredis.Miniredis
	client *rdelay.Client

	mu  sync.Mutex
	now time.Time
}

// NewServer starts a server whose clock shows the current time. The options are for
// its client, which logs to the test's output unless they say otherwise.
func NewServer(tb testing.TB, options ...rdelay.Option) *Server {
	tb.Helper()
	s := &Server{tb: tb, redis: miniredis.RunT(tb), now: time.UnixMilli(time.Now().UnixMilli())}
	s.redis.SetTime(s.now)
	rdb := redis.NewClient(&redis.Options{Addr: s.redis.Addr()})
	logger := rdelay.WithLogger(slog.New(slog.NewTextHandler(tb.Output(), nil)))
	s.client = rdelay.NewClient(rdb, append([]rdelay.Option{logger}, options...)...)
	tb.Cleanup(func() {
		s.client.Close()
		rdb.Close()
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

// Client returns the client whose queues and workers follow the server's clock.
func (s *Server) Client() *rdelay.Client { return s.client }

// Now returns the time on the server's clock, for use with OfferAt and Reschedule.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// Advance moves the clock on in one jump. When it returns, due items are on their
// ready lists, due retries can be claimed, and expired leases have been recovered.
//
// To a handler that is running, the jump is a stall: it loses its lease if d is
// longer. Call [Server.WaitIdle] first unless you mean to test that.
func (s *Server) Advance(d time.Duration) {
	s.tb.Helper()
	if d < 0 {
		s.tb.Fatalf("delayedtest: cannot move the clock back by %v", -d)
	}
	s.mu.Lock()
	s.now = s.now.Add(d)
	s.redis.SetTime(s.now)
	s.redis.FastForward(d)
	s.mu.Unlock()

	session, err := handle.SessionOf(s.client)
	s.check(err)
	s.check(session.ClockJumped(s.tb.Context()))
}

// WaitIdle waits until the named queue's workers have done all that they can at the
// clock's time: nothing is due, ready or in flight. Workers may start after it is
// called. It fails the test after 30 s.
func (s *Server) WaitIdle(name string) {
	s.tb.Helper()
	queue, err := handle.Attach(s.client, name)
	s.check(err)
	ctx, cancel := context.WithTimeout(s.tb.Context(), idleTimeout)
	defer cancel()
	for tick := time.Tick(time.Millisecond); ; {
		stats, err := queue.Store.Stats(s.tb.Context())
		s.check(queue.Fail("stats", err))
		due := stats.Pending > 0 && !stats.NextDue.After(stats.Now)
		if !due && stats.Ready+stats.Leased+stats.RetriesDue == 0 {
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
