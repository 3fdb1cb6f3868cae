package delayedtest_test

import (
	"context"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func nextOccurrence(t *testing.T, q *delayed.Queue[string]) delayed.Item[string] {
	t.Helper()
	te.Equal(t, "pending", te.Must(q.Len(t.Context())), 1)
	return te.Found(q.PeekPending(t.Context()))
}

func TestAdvanceMovesRepeats(t *testing.T) {
	ctx, server := t.Context(), delayedtest.NewServer(t)
	q, start := delayedtest.Open(server, "digests", compat.String()), server.Now()
	te.OK(t, q.Repeat(ctx, "digest", "send", delayed.Every(time.Hour)))
	advance := func(d time.Duration, wantReady int, wantNext time.Duration) {
		t.Helper()
		server.Advance(d)
		te.Equal(t, "ready", len(te.Must(q.Ready().Drain(ctx, 100))), wantReady)
		te.Equal(t, "next", nextOccurrence(t, q).Due.Sub(start), wantNext)
	}
	advance(time.Hour-time.Millisecond, 0, time.Hour)
	advance(time.Millisecond, 1, 2*time.Hour)
	advance(10*time.Hour+time.Minute, 1, 12*time.Hour) // a jump is an outage

	te.Must(q.Cancel(ctx, nextOccurrence(t, q).ID))
	advance(time.Hour, 0, 13*time.Hour)
	te.Must(q.Clear(ctx))
	advance(time.Hour, 0, 14*time.Hour)
	te.Must(q.Expire(ctx, time.Minute))
	advance(time.Hour, 0, 15*time.Hour)
	advance(time.Hour, 1, 16*time.Hour)

	te.Must(q.StopRepeat(ctx, "digest"))
	server.Advance(5 * time.Hour)
	te.Equal(t, "after it is stopped", te.Must(q.Stats(ctx)), delayed.Stats{})
}

func TestACronRepeatFiresOnceOnTheDaysThatClocksChange(t *testing.T) {
	ctx, server := t.Context(), delayedtest.NewServer(t)
	q, paris := delayedtest.Open(server, "digests", compat.String()), te.Must(time.LoadLocation("Europe/Paris"))
	// The last week of March and of October, in which the clocks skip and repeat 02:30.
	te.OK(t, q.Repeat(ctx, "digest", "send", delayed.Cron("30 2 25-31 3,10 *", "Europe/Paris")))
	days := map[string]bool{}
	for range 14 {
		server.Advance(nextOccurrence(t, q).Due.Sub(server.Now()))
		days[server.Now().In(paris).Format("01-02")] = true
	}
	te.Equal(t, "days and occurrences", []int{len(days), te.Must(q.Ready().Len(ctx))}, []int{14, 14})
}

func TestWaitIdleWaitsUntilAPatternHasAddedTheNextOccurrence(t *testing.T) {
	ctx, server := t.Context(), delayedtest.NewServer(t)
	q := delayedtest.Open(server, "tenant:acme", compat.String(), delayed.WithoutTransfer())
	te.OK(t, q.Repeat(ctx, "digest", "send", delayed.Every(time.Hour)))
	te.Must(q.Cancel(ctx, nextOccurrence(t, q).ID)) // so that only the repeat is due
	server.Advance(time.Hour)

	group, done := te.Must(worker.NewGroup()), make(chan error)
	te.OK(t, worker.HandlePattern(group, server.Client(), "tenant:*", compat.String(), func(context.Context, worker.Message[string]) error { return nil }))
	go func() { done <- group.Run(ctx) }()
	t.Cleanup(func() { te.OK(t, <-done) })
	server.WaitIdle(q.Name())
	te.Equal(t, "next", nextOccurrence(t, q).Due.Sub(server.Now()), time.Hour)
}
