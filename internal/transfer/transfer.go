package transfer

import (
	"context"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// costlyCall is the number of comparisons, about half a millisecond's work, from
	// which a transfer rests for as long as it took.
	costlyCall = 10_000
	maxRest    = 20 * time.Millisecond
	// fallingBehind is the overdue age that tells a backlog from a moment's wait.
	fallingBehind = 200 * time.Millisecond
)

// transfer is the loop that moves a queue's due items to its ready list. It runs
// at the head's due time, on a hint of an earlier one, and in any case once in
// each poll interval.
type transfer struct {
	Queue

	scheduler *Scheduler
	alarm     *alarm

	mu     sync.Mutex // one step at a time
	sorter sorter
}

// pause is what a step asks of the loop. The zero value is to go on at once.
type pause struct {
	caughtUp bool
	clock    redisClock
	rest     time.Duration // to wait even if something falls due
}

func (t *transfer) run(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		next, err := t.step(ctx)
		if err != nil && ctx.Err() == nil {
			t.Log.Error("transfer failed; trying again", "error", err)
			t.Report(store.Transferred{}, err)
			failures++
			backoff.Sleep(ctx, min(backoff.Reconnect.Delay(failures), t.PollInterval))
			continue
		}
		failures = 0
		if next.rest > 0 {
			backoff.Sleep(ctx, next.rest)
		}
		if next.caughtUp {
			t.alarm.wait(ctx, next.clock, t.PollInterval-next.rest)
		}
	}
}

// catchUp returns once nothing is due.
func (t *transfer) catchUp(ctx context.Context) error {
	for {
		if next, err := t.step(ctx); err != nil || next.caughtUp {
			return err
		}
	}
}

func (t *transfer) step(ctx context.Context) (pause, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.sorter.step(ctx) {
		return pause{}, nil
	}

	t.alarm.reset()
	sent := time.Now()
	result, err := t.Store.Transfer(ctx, t.sorter.mayScan())
	if err != nil {
		return pause{}, err
	}
	next := pause{clock: redisClock{reading: result.Now, arrived: time.Now()}}
	t.report(result)
	t.sorter.weigh(result)

	if !result.NextDue.IsZero() {
		t.alarm.expect(store.Score(result.NextDue.UnixMilli()))
	}
	next.caughtUp = !t.sorter.busy() && (result.NextDue.IsZero() || result.NextDue.After(result.Now))
	if result.Cost >= costlyCall && result.Overdue() < fallingBehind && !t.sorter.busy() {
		// One search serves many items, and consumers need their turn on Redis too.
		next.rest = min(next.clock.arrived.Sub(sent), maxRest)
	}
	return next, nil
}

func (t *transfer) report(result store.Transferred) {
	log := t.Log
	if result.SetAside > 0 {
		log.Warn("malformed entries were set aside", "count", result.SetAside, "key", t.Store.Keys.SetAside)
	}
	if result.Damage != nil {
		log.Error("transfer is working around a damaged key", "error", result.Damage)
	} else if result.Listed != result.Pending {
		log.Warn("the order list disagrees with the timeout set, as after an eviction; rdelay doctor can repair it",
			"listed", result.Listed, "pending", result.Pending)
	}
	if result.Ready > 0 {
		t.scheduler.sawReady(t.Store.Keys.Ready, result.Ready)
	}
	t.Report(result, nil)
}
