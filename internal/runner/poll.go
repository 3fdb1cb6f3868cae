package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// maxBlocking is the most queues for which a runner keeps a blocked connection each.
	maxBlocking = 16

	// Idle ready lists are polled this often, or less often if there are so many
	// that it would load Redis. Retries, leases and the pause are read less often still.
	pollInterval = 250 * time.Millisecond
	pollSpacing  = 100 * time.Microsecond
	pollsPerLook = 8
	maxPolls     = 250 // in one round trip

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
		case strings.Contains(err.Error(), "unknown command"):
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

// probe is one lane's part of a poll.
type probe struct {
	lane   *Lane
	claims uint64 // the lane's, when the probe was planned
	full   bool   // a look, and not just the ready list's length

	ready *store.Answer[int]
	found *store.Answer[store.Claimed]
}

// poll finds the work that nothing announces. It uses the pool of the other polls,
// and so delays no claim.
func (rt *route) poll(ctx context.Context) {
	for pause := store.PollInterval; backoff.Sleep(ctx, pause); {
		var all []probe
		all, pause = rt.planProbes()
		for probes := range slices.Chunk(all, maxPolls) {
			var round store.Round
			for i, p := range probes {
				if p.full {
					probes[i].found = round.Look(p.lane.Core.Store)
				} else {
					probes[i].ready = round.CountReady(p.lane.Core.Store)
				}
			}
			round.Send(ctx, rt.id.session.Link.Transfer)
			rt.concludeProbes(probes)
		}
	}
}

func (rt *route) planProbes() (probes []probe, pause time.Duration) {
	r, now := rt.runner, time.Now()
	r.mu.Lock()
	defer r.unlock()
	pause = max(pollInterval, time.Duration(len(rt.lanes))*pollSpacing)
	for l := range rt.lanes {
		if !l.active() || l.claiming || l.watching {
			continue
		}
		age := now.Sub(l.lookedAt)
		if full := age >= pollsPerLook*pause || (l.paused || rt.stalled) && age >= pollInterval/2; full || l.backlog == 0 && !l.paused {
			probes = append(probes, probe{lane: l, claims: l.claims, full: full})
			l.woken = l.woken && !full
		}
	}
	if len(r.lanes) <= maxBlocking && now.Before(rt.pollUntil.Add(pollInterval)) {
		pause = store.PollInterval
	}
	return probes, pause
}

func (rt *route) concludeProbes(probes []probe) {
	r, now := rt.runner, time.Now()
	r.mu.Lock()
	defer r.unlock()
	for _, p := range probes {
		l := p.lane
		var err error
		if p.full {
			err = p.found.Err
		} else {
			err = p.ready.Err
		}
		if err == nil && rt.sentAt.IsZero() {
			rt.setStalled(false)
		}
		switch {
		case !l.active() || l.claiming || l.claims != p.claims: // a claim knows better
		case err != nil:
			l.report(func() { l.reportError(rdelay.StepClaim, err) })
		case p.full:
			l.learn(p.found.Value, now)
			if l.backlog > 0 && (l.abandoned >= maxAbandoned(l.Concurrency) || r.tooManyAbandoned()) {
				l.report(func() { l.reportError(rdelay.StepClaim, errTooManyAbandoned) })
			}
		case p.ready.Value > 0:
			l.wake(p.ready.Value)
		}
	}
}
