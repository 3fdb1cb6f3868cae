package delayedtest_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func work(t *testing.T, add func(*worker.Group) error, options ...worker.Option) {
	group := te.Must(worker.NewGroup(options...))
	te.OK(t, add(group))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- group.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		te.OK(t, <-ended)
	})
}

func TestARepeatSkipsWhileItsLastOccurrenceIsBusy(t *testing.T) {
	ctx, server := t.Context(), delayedtest.NewServer(t)
	q := delayedtest.Open(server, "jobs", compat.String())
	te.OK(t, q.Repeat(ctx, "sweep", "sweep", delayed.Every(time.Minute).SkipIfBusy()))
	want := func(what string, stats worker.Stats) {
		t.Helper()
		for range 3 {
			server.Advance(time.Minute)
		}
		te.Equal(t, what, te.Must(worker.ReadStats(ctx, q.Ready())), stats)
	}
	want("with no consumer", worker.Stats{Ready: 1})
	te.Must(q.Take(ctx))
	want("after a take", worker.Stats{Ready: 1})

	started, results := make(chan string, 10), make(chan error)
	work(t, func(group *worker.Group) error {
		return worker.Handle(group, q.Ready(), func(_ context.Context, m worker.Message[string]) error {
			started <- m.Value
			return <-results
		})
	}, worker.WithConcurrency(4), worker.WithLease(24*time.Hour))
	<-started
	te.OK(t, q.Repeat(ctx, "sweep", "changed", delayed.Every(time.Minute).SkipIfBusy()))
	want("while it runs", worker.Stats{InFlight: 1})

	results <- worker.RetryAfter(time.Hour, errors.New("down"))
	server.WaitIdle("jobs")
	want("while it awaits a retry", worker.Stats{Retrying: 1})

	server.Advance(time.Hour)
	<-started
	results <- worker.NoRetry(nil)
	server.WaitIdle("jobs")
	server.Advance(time.Minute)
	te.Equal(t, "the occurrence after a dead letter", <-started, "changed")
	results <- nil
	server.WaitIdle("jobs")
	te.Must(q.StopRepeat(ctx, "sweep"))
	te.Equal(t, "keys left", server.Redis().Keys(ctx, "rdelay:busy:*").Val(), nil)
}

func TestARepeatRunsFromItsStartUntilItsEnd(t *testing.T) {
	for _, skips := range []bool{false, true} {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		q := delayedtest.Open(server, "jobs", compat.String())
		schedule := delayed.Every(time.Hour).From(server.Now().Add(3 * time.Hour)).Until(server.Now().Add(5 * time.Hour))
		if skips {
			schedule = schedule.SkipIfBusy()
		}
		var occurrences []int
		for range 7 {
			te.OK(t, q.Repeat(ctx, "sale", "remind", schedule)) // as each start of a program does
			server.Advance(time.Hour)
			occurrences = append(occurrences, len(te.Must(q.Ready().Drain(ctx, 10))))
		}
		te.Equal(t, "occurrences in each hour", occurrences, []int{0, 0, 1, 1, 1, 0, 0})
		for repeat := range q.Repeats(ctx) {
			t.Errorf("%s is left", repeat.Name)
		}
	}
}

func TestBatchesDoNotWaitOnAClockThatStandsStill(t *testing.T) {
	server := delayedtest.NewServer(t)
	q := delayedtest.Open(server, "jobs", compat.String())
	te.Must(q.OfferBatch(t.Context(), slices.Repeat([]delayed.OfferRequest[string]{{Value: "v", Delay: time.Minute}}, 25)))
	sizes := make(chan int, 25)
	work(t, func(group *worker.Group) error {
		return worker.HandleBatch(group, q.Ready(), 10, time.Hour, func(_ context.Context, batch []worker.Message[string]) error {
			sizes <- len(batch)
			return nil
		})
	})
	server.Advance(time.Minute)
	server.WaitIdle("jobs")
	te.Equal(t, "batches", []int{<-sizes, <-sizes, <-sizes}, []int{10, 10, 5})
}
