package worker_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// Nothing here transfers, so the items arrive as they do from Java.
func TestAStuckWorkerShowsInTheStatsAndInLateness(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String(), delayed.WithoutTransfer()))
	te.Must(q.Offer(e.Ctx, "pending", time.Hour))
	te.Must(e.Redis.RPush(e.Ctx, name, "retry", "bury", "hang", "waits").Result())
	release := make(chan struct{})
	start(t, e, q.Ready(), func(_ context.Context, m message) error {
		if m.Value == "hang" {
			te.Receive(e.Ctx, t, release)
		}
		return map[string]error{"retry": errors.New("down"), "bury": worker.NoRetry(nil)}[m.Value]
	}, slowRetries)

	var stats rdelay.StatsEvent
	e.Await("an item has waited for two seconds", func() bool {
		return slices.ContainsFunc(te.Events[rdelay.StatsEvent](e), func(event rdelay.StatsEvent) bool {
			stats = event
			return event.ReadyWait > 2*time.Second
		})
	})
	te.Equal(t, "counts", []int{stats.Pending, stats.Ready, stats.InFlight, stats.Retrying, stats.Dead}, []int{1, 1, 1, 1, 1})
	close(release)
	awaitOutcomes(e, 4)
	for _, event := range te.Events[rdelay.HandleEvent](e)[2:] {
		if event.Lateness < stats.ReadyWait/2 {
			t.Errorf("an item that was due for over %v was %v late", stats.ReadyWait, event.Lateness)
		}
	}
}
