package runner

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
)

// maxJitter bounds the random wait by which processes take turns at a limit. It
// costs no rate, as a permit can be taken late.
const maxJitter = 20 * time.Millisecond

// limiter is a runner's side of one rate limit.
type limiter struct {
	Rate

	runner  *Runner
	session *session.Session
	users   int
	blocked laneHeap // lanes that wait for it
	opened  bool     // it is in Runner.opened

	permits int
	until   time.Time // when they lapse
	fresh   bool      // they have just come, so even the briefest limit makes progress

	asking   int  // requests for permits that involve it
	closed   bool // Redis has no permit until the timer fires
	timer    *time.Timer
	failures int

	credit credit // only on a test's clock
}

// tolerance is how far a handler's start may lie behind its permit's time. Permits
// are evenly spaced, so a window then holds at most a tenth more, or one more.
func (r Rate) tolerance() time.Duration {
	spacing := float64(r.Period) / float64(r.Limit)
	return min(time.Duration(spacing*float64(max(r.Limit/10, 1))), r.Period/10)
}

// Of the tolerance, two fifths are for taking a permit late, and two more for using
// it. The rest is for the claim.
func (r Rate) maxAge() time.Duration   { return r.tolerance() / 5 * 2 }
func (r Rate) lifetime() time.Duration { return r.tolerance() / 5 * 4 }

// burst returns the most permits that can be had at once.
func (r Rate) burst() int { return 1 + int(float64(r.maxAge())/float64(r.Period)*float64(r.Limit)) }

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

// permit returns how many of its slots the lane has permits for. With none, the lane
// is blocked on a limiter, and may hold some free slots while Redis is asked.
func (l *Lane) permit(slots, free int) (permitted, held int) {
	if i := slices.IndexFunc(l.limiters, (*limiter).blocks); i >= 0 {
		heap.Push(&l.limiters[i].blocked, l)
		return 0, 0
	}
	for _, lim := range l.limiters {
		slots = min(slots, lim.available())
	}
	if slots == 0 {
		heap.Push(&l.limiters[0].blocked, l)
		return 0, l.askForPermits(free)
	}
	for i, lim := range l.limiters {
		lim.permits -= slots
		if i == 0 && l.grant == 0 || lim.until.Before(l.permitsUntil) {
			l.permitsUntil = lim.until
		}
	}
	return slots, 0
}

// askForPermits asks those of the lane's limits that have none. It holds slots
// meanwhile, and the other limits' permits, so that neither is missing when the
// answer comes. It lets go of both if Redis is slow.
func (l *Lane) askForPermits(free int) (held int) {
	r, wanted := l.runner, map[*limiter]int{}
	for _, lim := range l.limiters {
		lim.asking++
		if lim.available() == 0 {
			wanted[lim] = min(free, lim.burst(), min(l.backlog, l.room())+max(len(lim.blocked)-1, 0))
			held = max(held, wanted[lim])
		}
	}
	r.asking += held
	holding := true
	letGo := func(asked bool) {
		if !asked && holding {
			holding, r.asking = false, r.asking-held
		}
		for _, lim := range l.limiters {
			if asked == (wanted[lim] > 0) {
				lim.asking--
				lim.open()
			}
		}
	}
	slow := time.AfterFunc(stallAfter, func() {
		r.mu.Lock()
		defer r.unlock()
		if holding {
			letGo(false)
			r.plan()
		}
	})
	l.tasks.Go(func() {
		for _, lim := range l.limiters {
			if wanted[lim] > 0 && !l.takePermits(lim, wanted[lim]) {
				break
			}
		}
		slow.Stop()
		r.mu.Lock()
		defer r.unlock()
		for _, lim := range l.limiters {
			lim.fresh = holding
		}
		if holding {
			letGo(false)
		}
		letGo(true)
		r.plan()
		for _, lim := range l.limiters {
			lim.fresh = false
		}
	})
	return held
}

// takePermits asks Redis, and reports whether it got any.
func (l *Lane) takePermits(lim *limiter, wanted int) bool {
	defer lim.session.Clock.Hold()()
	r := l.runner
	r.mu.Lock()
	maxAge := lim.maxAge()
	if clock := lim.session.Clock; clock != nil {
		maxAge = lim.credit.maxAge(clock.Now())
	}
	r.mu.Unlock()
	got, err := l.Core.Store.TakePermits(l.upkeep, store.PermitRequest{
		Name: lim.Name, Limit: lim.Limit, Period: lim.Period, MaxAge: maxAge, Wanted: wanted,
	})
	if l.upkeep.Err() != nil {
		return false
	}
	if err != nil {
		l.reportError(rdelay.StepRateLimit, fmt.Errorf("the rate limit %.100q: %w", lim.Name, err))
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		lim.failures++
		lim.closeFor(backoff.Reconnect.Delay(lim.failures))
		return false
	}
	now := lim.session.Clock.Now()
	lim.failures = 0
	if got.Count > 0 {
		lim.add(got.Count, now.Add(lim.lifetime()-min(got.Age, lim.maxAge())))
		lim.credit.items -= got.Count
	}
	if got.Wait > 0 {
		lim.credit = credit{since: now.Add(got.Wait)}
		lim.closeFor(got.Wait + rand.N(min(lim.maxAge()/2, maxJitter)+1))
	}
	return got.Count > 0
}
