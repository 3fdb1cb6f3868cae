package worker_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestATimeoutEndsTheContextAndFailsTheAttempt(t *testing.T) {
	e := te.New(t)
	q := open(e, "v")
	start(t, e, q, func(ctx context.Context, m message) error {
		<-ctx.Done()
		if _, ok := ctx.Deadline(); !ok || !errors.Is(context.Cause(ctx), rdelay.ErrHandlerTimeout) {
			t.Errorf("the context has no deadline, or ended with %v", context.Cause(ctx))
		}
		if m.Attempt == 2 {
			return nil // the work was done, if late
		}
		return ctx.Err()
	}, worker.WithTimeout(10*time.Millisecond), quickRetries)
	te.Equal(t, "outcomes", awaitOutcomes(e, 2), []rdelay.Outcome{rdelay.OutcomeRetried, rdelay.OutcomeAcknowledged})
	event := te.Events[rdelay.HandleEvent](e)[0]
	te.Fails(t, event.Err, rdelay.ErrHandlerTimeout)
	te.Fails(t, event.Err, context.DeadlineExceeded)
	te.Equal(t, "abandoned", event.Abandoned, false)
}

func TestHungHandlersLoseTheirSlotsAndAreBounded(t *testing.T) {
	t.Parallel()
	const handlers = 16
	e := te.New(t)
	group := te.Must(worker.NewGroup(worker.WithConcurrency(handlers), slowRetries))
	q, other := open(e, slices.Repeat([]string{"v"}, 3*handlers)...), list(e, "other", 0)
	handler, calls := byHand(e)
	te.OK(t, worker.Handle(group, q, handler, worker.WithTimeout(time.Millisecond)))
	te.OK(t, worker.Handle(group, other, succeed))
	startGroup(t, e, group)

	te.Equal(t, "why it stopped", errors.Unwrap(awaitWorkerError(e, rdelay.StepClaim).Err).Error(), "too many handlers are still running after their timeouts")
	e.Await("no lease is held", func() bool { return inFlight(e, q) == 0 })
	hung := len(calls)
	if hung < handlers || hung >= 2*handlers {
		t.Fatalf("%d handlers hang", hung)
	}
	awaitOutcomes(e, hung)
	for _, event := range te.Events[rdelay.HandleEvent](e) {
		te.Fails(t, event.Err, rdelay.ErrHandlerTimeout, "ignored its context")
		te.Equal(t, "abandoned", event.Abandoned, true)
	}
	e.AwaitLog(`left running" queue=orders id=`)
	te.OK(t, other.Put(e.Ctx, "v"))
	te.Equal(t, "another queue's item", awaitOutcomes(e, hung+1)[hung], rdelay.OutcomeAcknowledged)
	te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 3*handlers - hung, Retrying: hung})

	for i := range 3 * handlers {
		if c := te.Receive(e.Ctx, t, calls); i < hung {
			c.result <- worker.NoRetry(nil)
		} else {
			c.result <- nil
		}
	}
	te.Equal(t, "dead letters from results that came too late", len(deadLetters(e, q)), 0)
}
