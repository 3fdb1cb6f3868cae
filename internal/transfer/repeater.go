package transfer

import (
	"context"
	"log/slog"
	"time"

	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/store"
)

// repeatRetry is the wait before another try at repeats that could not be advanced.
const repeatRetry = time.Second

// repeater adds the next occurrence of each repeat whose latest has fallen due.
// Every transferring process tries, and Redis lets one succeed.
type repeater struct {
	store *store.Queue
	log   *slog.Logger

	passed    int       // in this pass, the due repeats that were left to other processes
	stuck     time.Time // the earliest time among the repeats, when the last pass left any due
	notBefore time.Time // the next pass, while that stays so
}

// step does a bounded piece of that work after a transfer, which read the clock and
// the earliest time among the repeats. It returns when to run next, by Redis's
// clock, or the zero time if the queue has no repeats. Its failures are only logged:
// transfer must go on, above all when Redis is full.
func (r *repeater) step(ctx context.Context, now, earliest time.Time) (wake time.Time) {
	if earliest.IsZero() || earliest.After(now) {
		r.passed = 0
		return earliest
	}
	if earliest.Equal(r.stuck) && now.Before(r.notBefore) {
		return r.notBefore
	}
	page, err := r.store.DueRepeats(ctx, r.passed)
	if err == nil {
		wake, err = r.advance(ctx, page)
	}
	if err == nil && page.More {
		return now
	}
	if err != nil && ctx.Err() == nil {
		r.log.Error("cannot advance repeats; trying again", "error", err)
	}
	if err != nil || r.passed > 0 {
		wake = sooner(wake, now.Add(repeatRetry))
		r.passed, r.stuck, r.notBefore = 0, earliest, wake
	}
	return wake
}

// advance returns the earliest time to come that it knows of.
func (r *repeater) advance(ctx context.Context, page store.DueRepeats) (time.Time, error) {
	wake := page.Upcoming
	advances := make([]store.Advance, 0, len(page.Repeats))
	for _, repeat := range page.Repeats {
		s, err := schedule.Parse(repeat.Schedule)
		if err != nil {
			r.log.Error("cannot follow a repeat's schedule; leaving it to other processes", "repeat", repeat.Name, "error", err)
			r.passed++
			continue
		}
		next, goesOn := s.Next(repeat.Last.Time(), page.Now)
		advances = append(advances, store.Advance{DueRepeat: repeat, Next: store.Score(next.UnixMilli()), Ends: !goesOn, SkipIfBusy: s.SkipIfBusy})
		if s.SkipIfBusy {
			next = page.Now // its occurrence is due as it is added
		}
		wake = sooner(wake, next)
	}
	if err := r.store.AdvanceRepeats(ctx, advances); err != nil {
		return time.Time{}, err
	}
	return wake, nil
}

// sooner takes the zero time for never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
