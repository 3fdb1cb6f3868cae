//go:build integration

package conformance_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/blocking"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

type outcome struct {
	value string
	err   error
}

// begin starts a take, and returns the function that waits for its result.
func begin(ctx context.Context, take func(context.Context) (string, error)) func() (string, error) {
	done := make(chan outcome, 1)
	go func() {
		value, err := take(ctx)
		done <- outcome{value, err}
	}()
	return func() (string, error) {
		o := <-done
		return o.value, o.err
	}
}

func awaitBlocked(e *te.Env, server *redis.Client) {
	e.Await("a client blocks", func() bool {
		return !strings.Contains(te.Must(server.Info(e.Ctx, "clients").Result()), "blocked_clients:0")
	})
}

// testTake
func TestTakeWaitsForAPut(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.Client, "list")
	taken := begin(e.Ctx, q.Take)
	awaitBlocked(e, e.Redis)

	put(t, q, "a")
	te.Equal(t, "taken", te.Must(taken()), "a")
}

// testPoll, testShortPoll
func TestTakeEndsAtItsDeadline(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.Client, "list")
	for _, timeout := range []time.Duration{10 * time.Microsecond, 300 * time.Millisecond} {
		wantTimeout(t, timeout, q.Take)
	}
}

func wantTimeout(t *testing.T, timeout time.Duration, take func(context.Context) (string, error)) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	ctx, cancel := context.WithDeadline(t.Context(), deadline)
	defer cancel()
	te.Fails(t, te.ErrOf(take(ctx)), context.DeadlineExceeded)
	if early := time.Until(deadline); early > 0 {
		t.Errorf("gave up %v before the deadline", early)
	}
}

// testTakeInterrupted, testPollInterrupted, testTakeAsyncCancel, testPollAsyncCancel
func TestCancelledTakesHoldNoConnectionAndSwallowNothing(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr, PoolSize: 1})), "list")
	for range 10 {
		ctx, cancel := context.WithCancel(e.Ctx)
		taken := begin(ctx, q.Take)
		awaitBlocked(e, e.Redis)
		cancel()
		te.Fails(t, te.ErrOf(taken()), context.Canceled)
	}

	put(t, q, "a", "b")
	te.Equal(t, "left", drain(e, q), []string{"a", "b"})
}

// takeAny returns the name of the queue together with the value.
func takeAny(queues ...*list) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		value, from, err := blocking.TakeAny(ctx, queues...)
		if err != nil {
			return "", err
		}
		return from.Name() + ":" + value, nil
	}
}

// testPollFromAny, testPollFromAnyWithName
func TestTakeAnyWaitsOnEveryQueue(t *testing.T) {
	e := te.New(t)
	high, middle, low := openList(e, e.Client, "high"), openList(e, e.Client, "middle"), openList(e, e.Client, "low")
	taken := begin(e.Ctx, takeAny(high, middle, low))
	awaitBlocked(e, e.Redis)

	put(t, low, "a")
	put(t, high, "b")
	te.Equal(t, "taken", te.Must(taken()), "low:a")
}

// testPollFirstFromAny
func TestTakeAnyPrefersEarlierQueues(t *testing.T) {
	e := te.New(t)
	high, low := openList(e, e.Client, "high"), openList(e, e.Client, "low")
	put(t, low, "a")
	put(t, high, "b", "c", "cleared")

	for _, want := range []string{"high:b", "high:c"} {
		te.Equal(t, "taken", te.Must(takeAny(high, low)(e.Ctx)), want)
	}
	te.Must(high.Clear(e.Ctx))
	te.Equal(t, "taken", te.Must(takeAny(high, low)(e.Ctx)), "low:a")
	wantTimeout(t, 50*time.Millisecond, takeAny(high, low))
}

// testPollLastAndOfferFirstTo and testTakeLastAndOfferFirstTo, where Java moves
// the tail to the head.
func TestTakeToWaitsAndMovesTheHeadToTheTail(t *testing.T) {
	e := te.New(t)
	source, destination := openList(e, e.Client, "{pair}source"), openList(e, e.Client, "{pair}destination")
	move := func(ctx context.Context) (string, error) { return source.TakeTo(ctx, destination) }
	put(t, destination, "a", "b")
	moved := begin(e.Ctx, move)
	awaitBlocked(e, e.Redis)

	put(t, source, "c")
	te.Equal(t, "moved", te.Must(moved()), "c")
	wantTimeout(t, 50*time.Millisecond, move)

	put(t, source, "d", "e")
	te.Equal(t, "moved", te.Found(source.PollTo(e.Ctx, destination)), "d")
	te.Equal(t, "destination", drain(e, destination), []string{"a", "b", "c", "d"})
	te.Equal(t, "source", drain(e, source), []string{"e"})
}

// testSubscribeOnElements
func TestConsumeTakesNothingAfterItsLoop(t *testing.T) {
	e := te.New(t)
	q := openList(e, e.Client, "list")
	consumed := begin(e.Ctx, func(ctx context.Context) (string, error) {
		var seen []string
		for value, err := range q.Consume(ctx) {
			if seen = append(seen, value); err != nil || len(seen) == 3 {
				return strings.Join(seen, ""), err
			}
		}
		return "", ctx.Err()
	})
	awaitBlocked(e, e.Redis)

	put(t, q, "a", "b", "c", "d")
	te.Equal(t, "consumed", te.Must(consumed()), "abc")
	put(t, q, "e")
	te.Equal(t, "left", drain(e, q), []string{"d", "e"})
}
