package delayedtest_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// counter is a queue whose worker counts its attempts.
type counter struct {
	*delayed.Queue[string]

	t        *testing.T
	server   *delayedtest.Server
	attempts atomic.Int64
}

func count(t *testing.T, server *delayedtest.Server, name string, result error, options ...worker.Option) *counter {
	c := &counter{Queue: delayedtest.Open(server, name, compat.String()), t: t, server: server}
	run(t, c.Queue, func(context.Context, worker.Message[string]) error {
		c.attempts.Add(1)
		return result
	}, options...)
	return c
}

func (c *counter) offer(items int) {
	te.Must(c.OfferBatch(c.t.Context(), make([]delayed.OfferRequest[string], items)))
}

// after advances the clock, and checks the number of attempts so far.
func (c *counter) after(d time.Duration, want int64) {
	c.t.Helper()
	if d > 0 {
		c.server.Advance(d)
	}
	c.server.WaitIdle(c.Name())
	te.Equal(c.t, "attempts", c.attempts.Load(), want)
}

func TestSnoozesFollowTheClock(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "texts", worker.Snooze(8*time.Hour), worker.WithMaxAttempts(1))
	c.offer(1)
	c.after(0, 1)
	c.after(8*time.Hour-time.Millisecond, 1)
	c.after(time.Millisecond, 2)
	c.after(8*time.Hour, 3)
}

func TestRateLimitsFollowTheClock(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "texts", nil, worker.WithConcurrency(4), worker.WithRateLimit("sms", 50, time.Second))
	c.offer(200)
	c.after(0, 1)
	c.after(19*time.Millisecond, 1)
	c.after(time.Millisecond, 2)
	c.after(time.Second, 52)
	c.after(2*time.Second, 152)
	c.after(time.Hour, 200)
	c.offer(10)
	c.after(0, 201) // the idle time saved up nothing
}

func TestEveryLimitOfAQueueApplies(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "texts", nil,
		worker.WithRateLimit("provider", 10, time.Second), worker.WithRateLimit("tenant", 2, time.Minute))
	c.offer(10)
	c.after(0, 1)
	c.after(29*time.Second, 1)
	c.after(time.Second, 2)
	c.after(time.Minute, 4)
}

func TestRetriesNeedPermits(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "texts", worker.RetryAfter(0, nil), worker.WithRateLimit("sms", 1, time.Minute))
	c.offer(1)
	c.after(0, 1)
	c.after(59*time.Second, 1)
	c.after(time.Second, 2)
}

func TestRepeatsFollowTheClock(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "digests", nil)
	te.OK(t, c.Repeat(t.Context(), "daily", "v", delayed.Every(24*time.Hour)))
	for day := range int64(3) {
		c.after(24*time.Hour, day+1)
	}
	c.after(7*24*time.Hour, 4)
}

func TestAPausedQueueIsIdle(t *testing.T) {
	c := count(t, delayedtest.NewServer(t), "texts", nil)
	te.OK(t, worker.Pause(t.Context(), c.Ready()))
	c.offer(2)
	c.after(time.Hour, 0)
	te.OK(t, worker.Resume(t.Context(), c.Ready()))
	c.after(0, 2)
}

func TestTimeoutsFollowTheClock(t *testing.T) {
	server := delayedtest.NewServer(t)
	q := delayedtest.Open(server, "orders", compat.String())
	running := make(chan context.Context, 1)
	run(t, q, func(ctx context.Context, _ worker.Message[string]) error {
		running <- ctx
		<-ctx.Done()
		return ctx.Err()
	}, worker.WithTimeout(time.Hour), worker.WithMaxAttempts(1), worker.WithLease(20*time.Minute))
	te.Must(q.Offer(t.Context(), "v", 0))
	ctx := <-running
	server.Advance(10 * time.Minute)
	te.OK(t, ctx.Err())
	server.Advance(50 * time.Minute)
	te.Fails(t, ctx.Err(), context.DeadlineExceeded)
	te.Fails(t, context.Cause(ctx), rdelay.ErrHandlerTimeout)
	te.Equal(t, "stats", te.Must(worker.ReadStats(t.Context(), q.Ready())), worker.Stats{Dead: 1})
}

func TestAClientOfTheCodeUnderTestFollowsTheClock(t *testing.T) {
	server := delayedtest.NewServer(t)
	own := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer own.Close()
	for _, rdb := range []*redis.Client{server.Redis(), own} {
		client := rdelay.NewClient(rdb)
		q := te.Must(delayed.Open(t.Context(), client, "orders", compat.String()))
		te.Must(q.Offer(t.Context(), "v", time.Hour))
		server.Advance(time.Hour)
		te.Equal(t, "polled", te.Found(q.Ready().Poll(t.Context())), "v")
		te.OK(t, errors.Join(q.Close(), client.Close()))
	}
}
