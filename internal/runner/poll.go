package runner

import (
	"context"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// maxBlocking is the most queues for which a runner keeps a blocked connection each.
	maxBlocking = 16

	// Idle ready lists are polled this often, or less often if there are so many
	// that it would load Redis. A look, which reads retries and leases too, is rarer still.
	pollInterval = 250 * time.Millisecond
	pollSpacing  = 100 * time.Microsecond
	pollsPerLook = 8
	// The most commands, and the most scripts, in one round trip.
	maxPolls = 500
	maxLooks = 64

	blockAgainAfter = time.Second
	never           = 100 * 365 * 24 * time.Hour
)

// watchReadyList wakes the lane when an item arrives, if it may block for that.
func (l *Lane) watchReadyList() {
	r, rt := l.runner, l.route
	if l.watching || len(r.lanes) > maxBlocking || time.Now().Before(rt.pollUntil) {
		return
	}
	l.watching = true
	l.tasks.Go(func() {
		var err error
		select {
		case wait := <-l.Core.Store.AwaitReady():
			err = wait.Err
		case <-l.upkeep.Done():
			return
		}
		var refusedFor time.Duration
		switch {
		case err == nil:
		case link.LacksCommand(err.Error()):
			refusedFor = never
			l.Core.Log.Info("this Redis has no BLMOVE; polling instead")
		default:
			refusedFor = blockAgainAfter
			l.Core.Log.Warn("cannot block on the ready list; polling instead", "error", err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if l.watching = false; err != nil {
			rt.pollUntil = time.Now().Add(refusedFor)
		}
		l.wake(1)
	})
}

// probe is one lane's part of a poll. It has one of the answers.
type probe struct {
	lane   *Lane
	claims uint64 // the lane's, when the probe was planned

	found  *store.Answer[store.Claimed] // all that a claim would tell, by a script
	ready  *store.Answer[int]
	leased *store.Answer[int]
	paused *store.Answer[bool]
}

func (p *probe) err() error {
	switch {
	case p.found != nil:
		return p.found.Err
	case p.ready != nil:
		return p.ready.Err
	case p.leased != nil:
		return p.leased.Err
	}
	return p.paused.Err
}

// poll finds the work that nothing announces. It uses the pool of the other polls,
// and so delays no claim.
func (rt *route) poll(ctx context.Context) {
	for pause := store.PollInterval; backoff.Sleep(ctx, pause); {
		var idle, toLook []*Lane
		idle, toLook, pause = rt.lanesToPoll()
		for lanes := range slices.Chunk(idle, maxPolls) {
			rt.probe(ctx, lanes, false)
		}
		for lanes := range slices.Chunk(toLook, maxLooks) {
			rt.probe(ctx, lanes, true)
		}
	}
}

// lanesToPoll spreads the looks over the polls, so that they never hold Redis for long.
func (rt *route) lanesToPoll() (idle, toLook []*Lane, pause time.Duration) {
	r, now := rt.runner, time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	pause = max(pollInterval, time.Duration(len(rt.lanes))*pollSpacing)
	for l := range rt.lanes {
		switch {
		case !l.active() || l.claiming || l.watching && !l.paused && !l.full:
		case (rt.stalled || now.Sub(l.lookedAt) >= pollsPerLook*pause) && len(toLook) <= len(rt.lanes)/pollsPerLook:
			toLook = append(toLook, l)
		case l.claimable() == 0 || l.paused:
			idle = append(idle, l)
		}
	}
	if len(r.lanes) <= maxBlocking && now.Before(rt.pollUntil.Add(pollInterval)) {
		pause = store.PollInterval
	}
	return idle, toLook, pause
}

func (rt *route) probe(ctx context.Context, lanes []*Lane, look bool) {
	var round store.Round
	r, probes := rt.runner, make([]probe, len(lanes))
	r.mu.Lock()
	for i, l := range lanes {
		p := &probes[i]
		switch p.lane, p.claims = l, l.claims; {
		case look:
			l.woken, p.found = false, round.Look(l.Core.Store, l.MaxInFlight)
		case l.paused:
			p.paused = round.IsPaused(l.Core.Store)
		case l.full:
			p.leased = round.CountLeased(l.Core.Store)
		default:
			p.ready = round.CountReady(l.Core.Store)
		}
	}
	r.mu.Unlock()
	round.Send(ctx, rt.id.session.Link.Transfer)

	now := time.Now()
	r.mu.Lock()
	defer r.unlock()
	for _, p := range probes {
		if p.err() == nil && rt.sentAt.IsZero() {
			rt.setStalled(false)
		}
		if l := p.lane; l.active() && !l.claiming && l.claims == p.claims { // a claim knows better
			p.conclude(now)
		}
	}
}

func (p *probe) conclude(now time.Time) {
	switch l, err := p.lane, p.err(); {
	case err != nil:
		if p.found != nil {
			l.lookedAt = now // or a few broken queues would use up every poll's looks
		}
		l.report(func() { l.reportError(rdelay.StepClaim, err) })
	case p.found != nil:
		l.learn(p.found.Value, now)
		if l.backlog > 0 && (l.abandoned >= maxAbandoned(l.Concurrency) || l.runner.tooManyAbandoned()) {
			l.report(func() { l.reportError(rdelay.StepClaim, errTooManyAbandoned) })
		}
	case p.paused != nil && !p.paused.Value, p.leased != nil && p.leased.Value < l.MaxInFlight:
		l.askToLook()
	case p.ready != nil && p.ready.Value > 0:
		l.wake(p.ready.Value)
	}
}
