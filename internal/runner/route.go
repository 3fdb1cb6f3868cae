package runner

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testclock"
)

const (
	// stallAfter is how long a server may hold slots without answering.
	stallAfter = 500 * time.Millisecond
	// maxRound is the most lanes in one round trip.
	maxRound = 128
	// fullBatch is how many finished jobs are worth a round trip, even if more are about to finish.
	fullBatch = 32
)

// route is the lanes of one client on one server. Should a slot move, its lanes
// still work, and only share a round trip with another server's.
type route struct {
	runner *Runner
	id     named
	lanes  map[*Lane]struct{}
	signal chan struct{}
	cancel context.CancelFunc

	outbox   []*Lane      // those with something to send
	reserved int          // slots of claims, and of finished jobs that are yet to be sent
	finished int          // such jobs
	starting atomic.Int32 // handlers that have not had a processor yet
	sentAt   time.Time    // of the round in flight; zero if there is none
	stalled  bool
	fastest  time.Duration // of its round trips; 0 before the first

	pollUntil time.Time // Redis has refused to block
}

func (r *Runner) routeTo(s *session.Session, server string) *route {
	id := named{s, server}
	if r.routes[id] == nil {
		rt := &route{runner: r, id: id, lanes: map[*Lane]struct{}{}, signal: make(chan struct{}, 1)}
		ctx, cancel := context.WithCancel(context.Background())
		r.routes[id], rt.cancel = rt, cancel
		r.whenRunning(func() {
			r.spawn(s, func() { rt.serve(ctx) })
			r.spawn(s, func() { rt.poll(ctx) })
		})
	}
	return r.routes[id]
}

func (rt *route) remove(l *Lane) {
	if delete(rt.lanes, l); len(rt.lanes) == 0 {
		delete(rt.runner.routes, rt.id)
		rt.cancel()
	}
}

// post has the lane's calls sent in the next round.
func (rt *route) post(l *Lane) {
	if !l.listed {
		l.listed, rt.outbox = true, append(rt.outbox, l)
	}
	if rt.maySend() {
		rt.poke()
	}
}

func (rt *route) poke() {
	select {
	case rt.signal <- struct{}{}:
	default:
	}
}

// maySend holds a round back until the handlers of the last have started. Those
// that return at once then share it, with no timer and no yielding, which are slow
// in a busy process. The last one to start pokes the route.
func (rt *route) maySend() bool { return rt.starting.Load() == 0 || rt.finished >= fullBatch }

func (rt *route) serve(ctx context.Context) {
	defer rt.id.session.Clock.Follow(testclock.Follower{BeforeJump: rt.beforeJump, AfterJump: rt.afterJump, Throttled: rt.throttled})()
	watchdog := time.AfterFunc(stallAfter, rt.checkForStall)
	defer watchdog.Stop()
	for {
		exchanges, shared := rt.gather()
		if len(exchanges) == 0 {
			select {
			case <-rt.signal:
				continue
			case <-ctx.Done():
				return
			}
		}
		if shared {
			watchdog.Reset(stallAfter)
		}
		rt.send(ctx, exchanges)
	}
}

// gather returns the next round's calls, and whether other routes share the slots.
// Finished jobs give up theirs first: Redis settles them before it runs the claims,
// so an item that kills the process takes no finished item with it.
func (rt *route) gather() (exchanges []exchange, shared bool) {
	r := rt.runner
	r.mu.Lock()
	defer r.unlock()
	if !rt.maySend() {
		return nil, false
	}
	for _, l := range rt.outbox[:min(len(rt.outbox), maxRound)] {
		exchanges = append(exchanges, exchange{lane: l, succeeded: l.takeBatch(&l.succeeded), failed: l.takeBatch(&l.failed)})
	}
	r.plan()
	for _, l := range rt.outbox[len(exchanges):min(len(rt.outbox), maxRound)] {
		exchanges = append(exchanges, exchange{lane: l})
	}
	rt.outbox = slices.Delete(rt.outbox, 0, len(exchanges))
	for i := range exchanges {
		l := exchanges[i].lane
		exchanges[i].takeClaim()
		if l.listed = false; len(l.succeeded)+len(l.failed) > 0 {
			rt.post(l)
		}
	}
	exchanges = slices.DeleteFunc(exchanges, func(e exchange) bool { return !e.claims && len(e.succeeded)+len(e.failed) == 0 })
	if len(exchanges) > 0 {
		rt.sentAt = time.Now()
	} else if len(rt.outbox) > 0 {
		rt.poke()
	}
	return exchanges, len(r.routes) > 1
}

func (rt *route) send(ctx context.Context, exchanges []exchange) {
	var round store.Round
	for i := range exchanges {
		exchanges[i].addSettling(&round)
	}
	for i := range exchanges {
		exchanges[i].addClaim(&round)
	}
	round.Send(ctx, rt.id.session.Link.Background)

	r, now := rt.runner, time.Now()
	r.mu.Lock()
	defer r.unlock()
	sent, answered := rt.sentAt, now.Sub(rt.sentAt) < link.ReplyTimeout
	rt.sentAt = time.Time{}
	for i := range exchanges {
		answered = exchanges[i].conclude(sent, now) || answered
	}
	if answered {
		rt.setStalled(false)
		rt.fastest = min(cmp.Or(rt.fastest, never), now.Sub(sent))
	}
	for _, l := range rt.outbox {
		if len(l.limiters) > 0 && l.grant > 0 && rt.id.session.Clock.Now().After(l.permits.until) {
			l.revoke() // its permits lapsed while it waited for this round
			l.refresh()
		}
	}
	r.startWaiting()
}

func (rt *route) checkForStall() {
	r := rt.runner
	r.mu.Lock()
	defer r.unlock()
	if !rt.sentAt.IsZero() && time.Since(rt.sentAt) >= stallAfter && len(r.routes) > 1 {
		rt.setStalled(true)
		r.plan()
	}
}

func (rt *route) setStalled(stalled bool) {
	if rt.stalled == stalled {
		return
	}
	rt.stalled = stalled
	for l := range rt.lanes {
		l.revoke()
		l.refresh()
	}
}
