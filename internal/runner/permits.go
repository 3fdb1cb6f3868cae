package runner

import (
	"cmp"
	"container/heap"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

// maxJitter bounds the random wait by which processes take turns at a limit. It
// costs no rate, as a permit can be taken late.
const maxJitter = 20 * time.Millisecond

// permit returns how many of its items the lane has permits for. With none, the lane
// is blocked on a limiter, and may hold some free slots while Redis is asked.
func (l *Lane) permit(items, free int) (permitted, held int) {
	if i := slices.IndexFunc(l.limiters, (*limiter).blocks); i >= 0 {
		heap.Push(&l.limiters[i].blocked, l)
		return 0, 0
	}
	for _, lim := range l.limiters {
		items = min(items, lim.available())
	}
	if items == 0 {
		heap.Push(&l.limiters[0].blocked, l)
		return 0, l.askForPermits(free)
	}
	for i, lim := range l.limiters {
		lim.permits -= items
		if i == 0 && l.grant == 0 || lim.until.Before(l.permits.until) {
			l.permits.until = lim.until
		}
		if lim.from.After(l.permits.from) {
			l.permits.from = lim.from
		}
	}
	return items, 0
}

// askForPermits asks those of the lane's limits that have none. It holds slots
// meanwhile, and the other limits' permits, so that neither is missing when the
// answer comes. It lets go of both if Redis is slow.
func (l *Lane) askForPermits(free int) (held int) {
	r, wanted := l.runner, map[*limiter]int{}
	for _, lim := range l.limiters {
		lim.asking++
		if lim.available() == 0 {
			wanted[lim] = min(free*l.BatchSize, lim.burst(), min(l.backlog, l.room())+max(len(lim.blocked)-1, 0))
			held = max(held, l.slotsFor(wanted[lim]))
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

// request asks for permits that will be used after lead, which is the least that a claim takes.
func (r Rate) request(wanted int, lead time.Duration) store.PermitRequest {
	return store.PermitRequest{Name: r.Name, Limit: r.Limit, Period: r.stretched(), MaxAge: r.maxAge(), Lead: lead, Wanted: wanted}
}

// awaitPermits waits until a job may start. If its permits have lapsed, as after a slow
// claim or a pause of the process, it gets new ones. It reports false if the job must end first.
func (l *Lane) awaitPermits(j *job) bool {
	if l.Core.Session.Clock != nil {
		return true
	}
	time.Sleep(time.Until(j.permits.from))
	if time.Now().Before(j.permits.until) {
		return true
	}
	var roundTrip time.Duration
	// The permits that lapse soonest come last.
	for _, rate := range slices.SortedFunc(slices.Values(l.Rates), func(a, b Rate) int { return cmp.Compare(b.Period, a.Period) }) {
		for missing, failures := 1+len(j.riders), 0; missing > 0; {
			sent := time.Now()
			got, err := l.Core.Store.TakePermits(j.ctx, rate.request(missing, 0))
			if took := time.Since(sent); got.Age+took-roundTrip > rate.tolerance() {
				got.Count, roundTrip = 0, took // these came late too, unless every call now takes that long
			}
			if err != nil {
				failures++
				got.Wait = backoff.Reconnect.Delay(failures)
			}
			if missing -= got.Count; missing > 0 && !backoff.Sleep(j.ctx, got.Wait) {
				return false
			}
		}
	}
	return true
}

// takePermits asks Redis, and reports whether it got any.
func (l *Lane) takePermits(lim *limiter, wanted int) bool {
	defer lim.session.Clock.Hold()()
	r := l.runner
	r.mu.Lock()
	request := lim.request(wanted, l.route.fastest)
	if clock := lim.session.Clock; clock != nil { // it stands still, so nothing is late
		request.Period, request.Lead, request.MaxAge = lim.Period, 0, lim.credit.maxAge(clock.Now())
	}
	r.mu.Unlock()
	sent := time.Now()
	got, err := l.Core.Store.TakePermits(l.upkeep, request)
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
		lim.from = now.Add(request.Lead)
		age := min(got.Age, lim.maxAge())
		if lim.session.Clock == nil {
			age += max(now.Sub(sent)-request.Lead, 0) // a slow reply has aged them
		}
		lim.add(got.Count, lim.from.Add(lim.tolerance()-age))
		lim.credit.items -= got.Count
	}
	if got.Wait > 0 {
		lim.credit = credit{since: now.Add(got.Wait)}
		toFill := min(l.BatchWait, lim.maxAge()/2)
		lim.closeFor(got.Wait + max(toFill, rand.N(min(lim.maxAge()/2, maxJitter)+1)))
	}
	return got.Count > 0
}
