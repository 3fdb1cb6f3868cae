package runner

import (
	"context"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	sms    = Rate{Name: "sms", Limit: 50, Period: time.Second}
	tenant = Rate{Name: "tenant", Limit: 5, Period: time.Second}
)

func limitedBy(rates ...Rate) func(*Queue) { return func(q *Queue) { q.Rates = rates } }

// stock gives a limit some permits, and has Redis refuse more.
func stock(lim *limiter, permits int, lastFor time.Duration) {
	lim.closed = true
	lim.add(permits, time.Now().Add(lastFor))
}

// The fullest window begins with every permit that is as old as a permit may get.
func TestNoWindowHoldsMoreThanTheLimit(t *testing.T) {
	for _, limit := range []int{1, 2, 9, 10, 19, 50, 999, 1000} {
		for _, period := range []time.Duration{time.Second, 366 * 24 * time.Hour} {
			rate := Rate{Limit: limit, Period: period}
			spacing := float64(rate.request(1, 0).Period) / float64(limit)
			if fullest := float64(period+rate.tolerance()) / spacing; fullest > float64(limit)+1e-9 {
				t.Errorf("%d per %v lets %.2f into a window", limit, period, fullest)
			}
			if sustained := float64(period) / spacing; sustained < 0.93*float64(limit) {
				t.Errorf("%d per %v sustains only %.2f", limit, period, sustained)
			}
		}
	}
}

func TestAJobWhosePermitHasLapsedWaitsForAnother(t *testing.T) {
	p := newPlanner(t, 1)
	l := p.lane("q", 0, limitedBy(Rate{Name: "daily", Limit: 1, Period: 24 * time.Hour}))
	ctx, cancel := context.WithTimeout(p.env.Ctx, time.Second)
	defer cancel()
	valid, lapsed := &job{ctx: ctx, permits: validity{until: time.Now().Add(time.Hour)}}, &job{ctx: ctx}
	te.Equal(t, "they may start", []bool{l.awaitPermits(lapsed), l.awaitPermits(valid), l.awaitPermits(lapsed)}, []bool{true, true, false})
}

func TestRedisGivesNoMoreThanABurst(t *testing.T) {
	e := te.New(t)
	rate := Rate{Name: "daily", Limit: 1000, Period: 24 * time.Hour}
	request := rate.request(20, 0)
	var counts []int
	for _, queue := range []string{"a", "b", "c"} {
		counts = append(counts, te.Must(queueOn(e.Client, queue).Core.Store.TakePermits(e.Ctx, request)).Count)
	}
	te.Equal(t, "permits", counts, []int{20, rate.burst() - 20, 0})
}

func TestLanesShareALimitsPermitsByWeight(t *testing.T) {
	p := newPlanner(t, 1)
	light := p.lane("light", flood, limitedBy(sms))
	p.lane("heavy", flood, func(q *Queue) { q.Rates, q.Weight = []Rate{sms}, 3 })
	served := map[string]int{}
	for range 40 {
		stock(light.limiters[0], 1, time.Hour)
		for name, slots := range p.serve(2) {
			served[name] += slots
		}
	}
	te.Equal(t, "slots", served, map[string]int{"light": 10, "heavy": 30})
}

func TestALaneThatWaitsForPermitsHoldsNoSlot(t *testing.T) {
	p := newPlanner(t, 8)
	stock(p.lane("limited", flood, limitedBy(sms)).limiters[0], 3, time.Hour)
	p.lane("free", flood, nil)
	te.Equal(t, "slots", p.serve(3), map[string]int{"limited": 3, "free": 21})
}

func TestEveryLimitOfALaneIsCharged(t *testing.T) {
	p := newPlanner(t, 8)
	l := p.lane("q", flood, limitedBy(sms, tenant))
	stock(l.limiters[0], 5, time.Hour)
	stock(l.limiters[1], 2, time.Hour)
	te.Equal(t, "slots", p.serve(2), map[string]int{"q": 2})
	te.Equal(t, "permits left", []int{l.limiters[0].available(), l.limiters[1].available()}, []int{3, 0})
}

func TestAnUnusedPermitPassesToAnotherLane(t *testing.T) {
	p := newPlanner(t, 8)
	emptied := p.lane("emptied", 1, limitedBy(sms))
	p.lane("waiting", flood, limitedBy(sms))
	stock(emptied.limiters[0], 1, time.Hour)
	p.plan()
	te.Equal(t, "grant", emptied.grant, 1)
	emptied.watching = true // so that it does not block on Redis
	emptied.learn(store.Claimed{Wait: -1}, time.Now())
	te.Equal(t, "slots", p.serve(1), map[string]int{"waiting": 1})
}

func TestAPermitLapses(t *testing.T) {
	p := newPlanner(t, 8)
	stock(p.lane("q", flood, limitedBy(sms)).limiters[0], 5, -time.Millisecond)
	te.Equal(t, "slots", p.serve(1), nil)
}

func TestANameIsFreeOnceItsLanesAreGone(t *testing.T) {
	e, r := te.New(t), New(1)
	run(t, e, r)
	add := func(name string, rate Rate) (*Lane, error) {
		q := queueOn(e.Client, name)
		q.Rates = []Rate{rate}
		return r.Add(q)
	}
	faster := Rate{Name: sms.Name, Limit: 100, Period: time.Second}
	for _, l := range []*Lane{te.Must(add("a", sms)), te.Must(add("b", sms))} {
		te.Fails(t, te.ErrOf(add("c", faster)), fault.ErrInvalid, "both 50 per 1s and 100 per 1s")
		l.Stop()
		awaitEnd(e, l)
	}
	te.Must(add("c", faster))
}
