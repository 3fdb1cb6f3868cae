package worker

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/batch"
)

// claimLoop claims as many items as there are free handlers, until ctx ends.
func (w *worker) claimLoop(ctx context.Context) {
	for failures := 0; ; {
		free := w.awaitFreeSlots(ctx)
		if free == 0 {
			return
		}
		sent := time.Now()
		claimed, err := w.core.Store.Claim(ctx, uuid.NewString(), w.lease, free)
		for _, claim := range claimed.Claims {
			w.start(ctx, claim, sent)
		}
		if err == nil {
			err = w.recoverLeases(ctx, claimed.Expired)
		}
		if claimed.Vanished > 0 {
			w.core.Log.Error("items awaiting a retry are gone, as after an eviction", "count", claimed.Vanished)
		}
		if err != nil && ctx.Err() == nil {
			w.core.Log.Error("claim failed; trying again", "error", err)
			failures++
			backoff.Sleep(ctx, backoff.Reconnect.Delay(failures))
			continue
		}
		failures = 0
		if claimed.Wait != 0 {
			w.idle(ctx, claimed.Wait)
		}
	}
}

// awaitFreeSlots returns how many handlers are free, or 0 when ctx ends. Only the
// claim loop fills slots, so they stay free until it does.
func (w *worker) awaitFreeSlots(ctx context.Context) int {
	select {
	case w.slots <- struct{}{}:
		<-w.slots
	case <-ctx.Done():
	}
	free := func() int { return cap(w.slots) - len(w.slots) }
	if len(w.slots) > 0 {
		batch.Gather(free)
	}
	if ctx.Err() != nil {
		return 0
	}
	return free()
}

// idle waits for the ready list, or for limit unless that is negative.
func (w *worker) idle(ctx context.Context, limit time.Duration) {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	select {
	case wait := <-w.core.Store.AwaitReady():
		if wait.Err != nil {
			w.core.Log.Warn("cannot block on the ready list; polling instead", "error", wait.Err)
		}
	case <-timeout:
	case <-w.nudged:
	case <-ctx.Done():
	}
}

func (w *worker) nudge() {
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}
