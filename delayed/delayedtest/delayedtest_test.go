package delayedtest_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

func run(t *testing.T, q *delayed.Queue[string], handler worker.Handler[string], options ...worker.Option) {
	done := make(chan error)
	go func() { done <- worker.Run(t.Context(), q.Ready(), handler, options...) }()
	t.Cleanup(func() { te.OK(t, <-done) })
}

func TestAdvanceMakesExactlyTheDueItemsReady(t *testing.T) {
	ctx := t.Context()
	server := delayedtest.NewServer(t)
	orders := delayedtest.Open(server, "orders", compat.String())
	reminders := te.Must(delayed.Open(ctx, server.Client(), "reminders", compat.String()))
	id := te.Must(orders.Offer(ctx, "order-42", 30*time.Minute))
	te.Equal(t, "due", id.Due(), server.Now().Add(30*time.Minute))
	requests := make([]delayed.OfferRequest[string], 1500)
	for i := range requests {
		requests[i].At = id.Due()
	}
	te.Must(reminders.OfferBatch(ctx, requests))

	server.Advance(30*time.Minute - time.Millisecond)
	te.Equal(t, "ready a millisecond early", te.Must(orders.Ready().Len(ctx)), 0)
	server.Advance(time.Millisecond)
	te.Equal(t, "polled", te.Found(orders.Ready().Poll(ctx)), "order-42")
	te.Equal(t, "reminders ready", te.Must(reminders.Ready().Len(ctx)), len(requests))
}

func TestAdvanceMovesExpiry(t *testing.T) {
	ctx := t.Context()
	server := delayedtest.NewServer(t)
	q := delayedtest.Open(server, "orders", compat.String())
	te.Must(q.Offer(ctx, "v", time.Hour))
	te.Must(q.Expire(ctx, time.Minute))
	server.Advance(2 * time.Hour)
	te.Equal(t, "stats", te.Must(q.Stats(ctx)), delayed.Stats{})
}

func TestRetriesFollowTheDefaultBackoff(t *testing.T) {
	server := delayedtest.NewServer(t)
	q := delayedtest.Open(server, "orders", compat.String())
	var attempts atomic.Int64
	run(t, q, func(context.Context, worker.Message[string]) error {
		attempts.Add(1)
		return errors.New("down")
	})
	te.Must(q.Offer(t.Context(), "v", 0))

	began := server.Now()
	for attempt, wait := int64(1), time.Second; attempt <= 50; attempt, wait = attempt+1, min(2*wait, time.Hour) {
		server.WaitIdle("orders")
		server.Advance(wait*3/4 - time.Millisecond)
		server.WaitIdle("orders")
		te.Equal(t, "attempts", attempts.Load(), attempt)
		server.Advance(wait/4 + time.Millisecond)
	}
	te.Equal(t, "stats", te.Must(worker.ReadStats(t.Context(), q.Ready())), worker.Stats{Dead: 1})
	te.Equal(t, "the shortest waits would last a day", server.Now().Sub(began)*3/4-time.Hour > 24*time.Hour, true)
}

func TestAdvanceExpiresTheLeaseOfARunningHandler(t *testing.T) {
	server := delayedtest.NewServer(t)
	q := delayedtest.Open(server, "orders", compat.String())
	running := make(chan context.Context, 2)
	run(t, q, func(ctx context.Context, m worker.Message[string]) error {
		if running <- ctx; m.Attempt == 1 {
			<-ctx.Done()
		}
		return ctx.Err()
	})
	te.Must(q.Offer(t.Context(), "v", 0))
	first := <-running

	server.Advance(29 * time.Second)
	te.OK(t, first.Err())
	server.Advance(31 * time.Second)
	te.Fails(t, context.Cause(first), rdelay.ErrLeaseLost)
	server.Advance(time.Second)
	server.WaitIdle("orders")
	te.Equal(t, "further attempts", len(running), 1)
	te.Equal(t, "stats", te.Must(worker.ReadStats(t.Context(), q.Ready())), worker.Stats{})
}

// On a real server, a cancel in the middle of this list would wait for the clock.
func TestCancelsInALongQueueNeedNoAdvance(t *testing.T) {
	orders := delayedtest.Open(delayedtest.NewServer(t), "orders", compat.String())
	requests := make([]delayed.OfferRequest[string], 5300)
	for i := range requests {
		requests[i] = delayed.OfferRequest[string]{Value: strings.Repeat("x", 2400), Delay: time.Hour}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	middle := te.Must(orders.OfferBatch(ctx, requests))[len(requests)/2-4:][:8]
	cancelled := make(chan bool)
	for _, offered := range middle {
		go func() { cancelled <- te.Must(orders.Cancel(ctx, offered.ID)) }()
	}
	for range middle {
		te.Equal(t, "cancelled", <-cancelled, true)
	}
}
