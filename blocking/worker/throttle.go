package worker

import (
	"context"
	"slices"
	"time"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/runner"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	minPeriod = time.Second // Go's timers and a network are too coarse to keep a shorter one
	maxPeriod = 366 * 24 * time.Hour
	maxRate   = 1_000_000 // a second
)

// WithRateLimit lets at most limit attempts start in each period, evenly spaced. The
// limit is kept in the queue's Redis under its name, and so is shared by all queues and
// processes that use that name. Items wait in Redis, and use no attempt for it.
//
// No window of the period's length holds more than the limit, and a backlog gets over nine
// tenths of it. Retries and snoozed items count too. If a queue has
// several limits, its own or its group's, they all apply. If Redis denies the limit's
// key or cannot be reached, items wait, and the worker reports it.
//
// The name has 1 to 1,024 bytes, the period is from 1 s to 366 days, and the rate is at
// most a million a second. Two rates under one name are an error within
// a group. Across processes, as during a deploy, the total is held to the higher one.
func WithRateLimit(name string, limit int, period time.Duration) Option {
	return option{"WithRateLimit", anywhere, func(c *config) error {
		switch {
		case name == "" || len(name) > store.MaxNameSize:
			return fault.Invalid("WithRateLimit needs a name of 1 to %d bytes, not %d", store.MaxNameSize, len(name))
		case limit < 1:
			return fault.Invalid("WithRateLimit needs a limit of at least 1, not %d", limit)
		case period < minPeriod || period > maxPeriod:
			return fault.Invalid("WithRateLimit needs a period from %v to 366 days, not %v; starts are evenly spaced, so for 1 a millisecond write 1000 a second", minPeriod, period)
		case float64(limit) > maxRate*period.Seconds():
			return fault.Invalid("WithRateLimit needs at most %d a second, not %d per %v", maxRate, limit, period)
		}
		rate := runner.Rate{Name: name, Limit: limit, Period: period}
		if i := slices.IndexFunc(c.Rates, func(r runner.Rate) bool { return r.Name == name }); i < 0 {
			c.Rates = append(c.Rates, rate)
		} else if c.Rates[i] != rate {
			return runner.RateConflict(c.Rates[i], rate)
		}
		return nil
	}}
}

// Pause stops every worker of the queue, in all processes, until [Resume]. Once it
// returns, nothing more is claimed; handlers that have an item finish it. The pause is
// stored in Redis, so it outlasts restarts. Pausing a paused queue changes nothing.
//
// Offers and transfer go on. Take and Java consumers are not paused.
func Pause[T any](ctx context.Context, queue *blocking.Queue[T]) error {
	return setPaused(ctx, "pause", queue, true)
}

// Resume ends a [Pause], if there is one. Workers notice within a second.
func Resume[T any](ctx context.Context, queue *blocking.Queue[T]) error {
	return setPaused(ctx, "resume", queue, false)
}

func setPaused[T any](ctx context.Context, op string, queue *blocking.Queue[T], paused bool) error {
	h, err := inside(op, queue)
	if err != nil {
		return err
	}
	return h.Do(op, func() error { return h.Store.SetPaused(ctx, paused) })
}
