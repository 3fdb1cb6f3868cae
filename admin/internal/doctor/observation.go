package doctor

import (
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	ratePeriod   = time.Minute
	minRateSpan  = 2 * time.Second // over less, one item would be a rate
	flowInterval = 10 * time.Second
)

// Observation is one reading of a queue, with what earlier readings add to it. Consumers
// leave no trace in Redis, so only a comparison shows whether there are any.
type Observation struct {
	store.Watched

	// ReadyWait is how long the oldest ready item has waited, and ReadyIdle how long none was taken.
	ReadyWait, ReadyIdle time.Duration

	// untouched says that the ready items were there at the first reading, that none has been
	// taken since, and that the record does not know when they came.
	untouched bool
	// retriesSince is the time since which retries have been due, and none was claimed.
	retriesSince time.Time
	firstRead    time.Time

	flow  flow   // up to now
	flows []flow // up to a few times within the ratePeriod
}

// flow counts the items that have passed through a queue by some time.
type flow struct {
	at                  time.Time
	offered, due, taken float64
}

// Rates is admin.Rates.
type Rates struct {
	Period              time.Duration
	Offered, Due, Taken float64
}

// Observe adds a reading to the last observation, which may be nil and is not changed.
func Observe(last *Observation, w store.Watched) *Observation {
	o := &Observation{Watched: w, firstRead: w.Now, retriesSince: w.Now, flow: flow{at: w.Now}}
	if last != nil {
		o.firstRead = last.firstRead
	}

	// The record is the better witness, but its last note may be from a process that has
	// ended. If items were taken after that, it says for ever that they just were.
	wait, idle := w.At(w.Now)
	if o.ReadyWait, o.ReadyIdle = wait, idle; idle < time.Millisecond {
		o.ReadyWait, o.ReadyIdle = w.Seen.At(w.Now)
		o.ReadyWait = max(o.ReadyWait, wait)
		o.untouched = w.Ready > 0 && !w.Seen.IdleSince.After(o.firstRead)
	}

	switch {
	case last != nil && last.RetriesDue > 0:
		if w.FirstRetry == last.FirstRetry && w.RetriesDue >= last.RetriesDue {
			o.retriesSince = last.retriesSince
		}
	case w.FirstRetry > 0:
		o.retriesSince = w.FirstRetry.Time()
	}

	if last != nil && w.Now.Sub(last.Now) <= store.Forecast {
		o.flow, o.flows = o.flowAfter(last), last.flows
	}
	if len(o.flows) == 0 || w.Now.Sub(o.flows[len(o.flows)-1].at) >= flowInterval {
		o.flows = append(slices.Clip(o.flows), o.flow)
	}
	for w.Now.Sub(o.flows[0].at) > ratePeriod {
		o.flows = o.flows[1:]
	}
	return o
}

// flowAfter estimates, since nothing in Redis counts: what was about to fall due at the last
// reading and is no longer pending has been transferred.
func (o *Observation) flowAfter(last *Observation) flow {
	elapsed, grown := o.Now.Sub(last.Now), float64(o.Ready-last.Ready)
	due := max(last.dueWithin(elapsed)-o.dueWithin(0), grown, 0)
	if o.Ready > 0 && o.ReadyIdle >= elapsed {
		due, grown = max(grown, 0), max(grown, 0) // none was taken, so any that are missing were cancelled
	} else if o.Kept > 0 {
		due = max(due, float64(o.Ready-o.Kept))
	}
	f := last.flow
	return flow{o.Now, f.offered + due + float64(o.Pending-last.Pending), f.due + due, f.taken + due - grown}
}

func (o *Observation) dueWithin(d time.Duration) float64 {
	if len(o.DueBy) == 0 {
		return 0
	}
	second := min(int(max(d, 0)/time.Second), len(o.DueBy)-2)
	return float64(o.DueBy[second]) + float64(o.DueBy[second+1]-o.DueBy[second])*(d.Seconds()-float64(second))
}

// Rates returns those of up to the last minute, or none if the readings span too little.
func (o *Observation) Rates() Rates {
	from, to := o.flows[0], o.flow
	period := to.at.Sub(from.at)
	if period < minRateSpan {
		return Rates{}
	}
	seconds := period.Seconds()
	return Rates{period, max(to.offered-from.offered, 0) / seconds, (to.due - from.due) / seconds, (to.taken - from.taken) / seconds}
}

// handled returns the number of items that a worker is known to be working on.
func (o *Observation) handled() int { return o.Leased - o.Expired }

// unattended reports whether nothing explains why items wait.
func (o *Observation) unattended() bool { return o.handled() == 0 && o.PausedSince.IsZero() }

// Unsure reports whether more readings must show if anybody takes the queue's items.
func (o *Observation) Unsure() bool {
	retriesWait := o.RetriesDue > 0 && o.Now.Sub(o.retriesSince) > maxIdle
	return (o.untouched || retriesWait) && o.unattended() && o.Now.Sub(o.firstRead) < firstLook
}
