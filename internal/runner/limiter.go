package runner

import (
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/session"
)

// validity is when permits may be used.
type validity struct{ from, until time.Time }

// limiter is a runner's side of one rate limit.
type limiter struct {
	Rate

	runner  *Runner
	session *session.Session
	users   int
	blocked laneHeap // lanes that wait for it
	opened  bool     // it is in Runner.opened

	permits int
	validity
	fresh bool // they have just come, so even the briefest limit makes progress

	asking   int  // requests for permits that involve it
	closed   bool // Redis has no permit until the timer fires
	timer    *time.Timer
	failures int

	credit credit // only on a test's clock
}

// tolerance is how far a handler's start may lie behind its permit's time.
func (r Rate) tolerance() time.Duration { return r.Period / 14 }

// stretched is the time over which Limit permits are spread. It is the period and the
// tolerance, so that no period holds more starts than the limit, however late each one is.
func (r Rate) stretched() time.Duration { return r.Period + r.tolerance() }

// Of the tolerance, two fifths are for taking a permit late, and the rest for using it.
func (r Rate) maxAge() time.Duration { return r.tolerance() / 5 * 2 }

// burst returns the most permits that can be had at once.
func (r Rate) burst() int {
	return 1 + int(float64(r.maxAge())/float64(r.stretched())*float64(r.Limit))
}

func (r *Runner) checkRates(s *session.Session, rates []Rate) error {
	for _, rate := range rates {
		if lim := r.limiters[named{s, rate.Name}]; lim != nil && lim.Rate != rate {
			return RateConflict(lim.Rate, rate)
		}
	}
	return nil
}

// RateConflict is the error for two rates under one name.
func RateConflict(a, b Rate) error {
	return fault.Invalid("the rate limit %.100q is given as both %d per %v and %d per %v", a.Name, a.Limit, a.Period, b.Limit, b.Period)
}

// HoldRates claims the names of rate limits for queues that are yet to be found, so
// that a second rate under one of them is refused when it is given.
func (r *Runner) HoldRates(s *session.Session, rates []Rate) (release func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkRates(s, rates); err != nil {
		return nil, err
	}
	held := make([]*limiter, len(rates))
	for i, rate := range rates {
		held[i] = r.useLimiter(s, rate)
	}
	return func() {
		r.mu.Lock()
		defer r.unlock()
		for _, lim := range held {
			lim.release()
		}
	}, nil
}

func (r *Runner) useLimiter(s *session.Session, rate Rate) *limiter {
	id := named{s, rate.Name}
	if r.limiters[id] == nil {
		r.limiters[id] = &limiter{Rate: rate, runner: r, session: s}
	}
	r.limiters[id].users++
	return r.limiters[id]
}

func (lim *limiter) release() {
	if lim.users--; lim.users == 0 {
		delete(lim.runner.limiters, named{lim.session, lim.Name})
		lim.reopen()
	}
}

func (lim *limiter) available() int {
	if lim.permits > 0 && !lim.fresh && lim.session.Clock.Now().After(lim.until) {
		lim.permits = 0
	}
	return lim.permits
}

func (lim *limiter) blocks() bool { return lim.asking > 0 || lim.closed && lim.available() == 0 }

func (lim *limiter) add(permits int, until time.Time) {
	if lim.available() == 0 || until.Before(lim.until) {
		lim.until = until
	}
	lim.permits += permits
	lim.open()
}

// open has plan look at the limiter's blocked lanes again.
func (lim *limiter) open() {
	if !lim.opened {
		lim.opened, lim.runner.opened = true, append(lim.runner.opened, lim)
	}
}

func (lim *limiter) reopen() {
	if lim.timer != nil {
		lim.timer.Stop()
	}
	lim.closed = false
	lim.open()
}

func (lim *limiter) closeFor(d time.Duration) {
	if lim.closed = true; lim.timer != nil {
		lim.timer.Stop()
	}
	lim.timer = time.AfterFunc(d, func() {
		lim.runner.mu.Lock()
		defer lim.runner.unlock()
		lim.reopen()
		lim.runner.plan()
	})
}
