package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
)

// testDeadline is the context of a handler whose timeout goes by a test's clock. It
// has no Deadline, which callers would compare with the real time.
type testDeadline struct{ context.Context }

func (c testDeadline) Err() error {
	if errors.Is(context.Cause(c.Context), fault.ErrHandlerTimeout) {
		return context.DeadlineExceeded
	}
	return c.Context.Err()
}

func (rt *route) currentLanes() []*Lane {
	rt.runner.mu.Lock()
	defer rt.runner.mu.Unlock()
	return slices.Collect(maps.Keys(rt.lanes))
}

// timedOut returns the jobs that are past their timeouts at a time of a test's clock.
func (l *Lane) timedOut(at time.Time) []*job {
	l.runner.mu.Lock()
	defer l.runner.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(l.jobs)), func(j *job) bool { return j.deadline.IsZero() || j.deadline.After(at) })
}

// credit lets the items that waited for a rate limit when a test's clock jumped have
// the permits of the time that it skipped.
type credit struct {
	items int
	since time.Time // of the first permit that nobody has taken, as far as is known
}

// maxAge is otherwise 0, as nothing is late on a clock that stands still.
func (c credit) maxAge(now time.Time) time.Duration {
	if c.items <= 0 {
		return 0
	}
	return max(now.Sub(c.since), 0)
}

// beforeJump extends the leases of the handlers that a jump of a test's clock will
// time out, as their heartbeat would have, and gives the rate limits their credit.
func (rt *route) beforeJump(ctx context.Context, to time.Time) (err error) {
	now, waiting := rt.id.session.Clock.Now(), map[*limiter]int{}
	for _, l := range rt.currentLanes() {
		err = errors.Join(err, l.Core.Fail("work", l.renew(ctx, l.timedOut(to), to.Sub(now)+l.Lease)))
		for _, lim := range l.limiters {
			found, lookErr := l.Core.Store.Claim(ctx, "", l.Lease, 0)
			if err = errors.Join(err, l.Core.Fail("work", lookErr)); found.Paused {
				found.Backlog = 0
			}
			waiting[lim] += found.Backlog
		}
	}
	rt.runner.mu.Lock()
	defer rt.runner.mu.Unlock()
	for lim, items := range waiting {
		if lim.credit.items <= 0 && lim.credit.since.Before(now) {
			lim.credit.since = now
		}
		lim.credit.items = items
	}
	return err
}

// afterJump does at once what the jump would soon bring about.
func (rt *route) afterJump(ctx context.Context) (err error) {
	lanes, now := rt.currentLanes(), rt.id.session.Clock.Now()
	for _, l := range lanes {
		for _, j := range l.timedOut(now) {
			j.cancel(fault.ErrHandlerTimeout)
			time.AfterFunc(windDown, func() { l.abandon(j) })
		}
	}
	for _, l := range lanes {
		for len(l.timedOut(now)) > 0 && backoff.Sleep(ctx, time.Millisecond) {
			continue
		}
		err = errors.Join(err, l.Core.Fail("work", l.catchUp(ctx)))
	}

	r := rt.runner
	r.mu.Lock()
	defer r.unlock()
	for _, l := range lanes {
		for _, lim := range l.limiters {
			lim.reopen()
		}
		l.full = false
		l.wake(1)
	}
	r.plan()
	return err
}

// catchUp recovers the expired leases, and tells the handlers that have lost theirs.
func (l *Lane) catchUp(ctx context.Context) error {
	for {
		found, err := l.Core.Store.Claim(ctx, "", l.Lease, 0)
		if err == nil && len(found.Expired) == 0 {
			return l.renew(ctx, l.currentJobs(), l.Lease)
		}
		if err == nil {
			err = l.recoverLeases(ctx, found.Expired)
		}
		if err != nil {
			return err
		}
	}
}

// throttled reports whether a queue's items wait for a rate limit and nothing else.
func (rt *route) throttled(queue string) bool {
	r := rt.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lanes[named{rt.id.session, queue}]
	return l != nil && l.grant == 0 && !l.claiming &&
		slices.ContainsFunc(l.limiters, func(lim *limiter) bool { return lim.asking == 0 && lim.blocks() })
}
