package runner

import (
	"errors"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// What one call may carry to Redis, and have it free, beyond the first job's.
	maxSentBytes  = 1 << 20
	maxFreedBytes = 16 << 20
)

// exchange is one lane's part of a round. Its three calls fail apart, so that an
// outcome that cannot be stored holds up no acknowledgement.
type exchange struct {
	lane              *Lane
	succeeded, failed []*job
	claims            bool
	request           store.ClaimRequest
	permits           validity

	acknowledged, settled *store.Answer[[]bool]
	claimed               *store.Answer[store.Claimed]
}

// takeBatch takes one call's worth of jobs off the front of a list.
func (l *Lane) takeBatch(list *[]*job) []*job {
	n, sent, freed := 0, 0, 0
	for ; n < min(len(*list), store.MaxLeases) && sent < maxSentBytes && freed < maxFreedBytes; n++ {
		j := (*list)[n]
		sent, freed = sent+len(j.settlement.Cause)+len(j.Key()), freed+len(j.Payload)
		if j.inFlight = true; j.state == finished {
			l.move(j, sending)
		}
	}
	if n == 0 {
		return nil
	}
	batch := slices.Clone((*list)[:n])
	*list = slices.Delete(*list, 0, n)
	l.makeRoom(n)
	l.refresh()
	return batch
}

func (e *exchange) takeClaim() {
	l := e.lane
	if !l.active() {
		l.revoke()
	} else if e.claims = l.grant > 0 || l.look; e.claims {
		if l.grant > 0 {
			l.readyFirst = l.snoozes && !l.readyFirst
		}
		e.request = store.ClaimRequest{Lease: l.Lease, Limit: l.grant, ReadyFirst: l.readyFirst, MaxInFlight: l.MaxInFlight}
		e.permits = l.permits
		l.grant, l.claiming, l.woken = 0, true, false
		l.claims++
		l.unsettled.Add(1)
	}
	l.look = false
}

func (e *exchange) addSettling(round *store.Round) {
	q := e.lane.Core.Store
	if len(e.succeeded) > 0 {
		e.acknowledged = round.Acknowledge(q, leasesOf(e.succeeded))
	}
	if len(e.failed) > 0 {
		settlements := make([]store.Settlement, len(e.failed))
		for i, j := range e.failed {
			settlements[i] = j.settlement
		}
		e.settled = round.Settle(q, settlements)
	}
}

func leasesOf(jobs []*job) []string {
	leases := make([]string, len(jobs))
	for i, j := range jobs {
		leases[i] = j.Lease
	}
	return leases
}

func (e *exchange) addClaim(round *store.Round) {
	switch q := e.lane.Core.Store; {
	case e.request.Limit > 0:
		e.request.Token = newToken(e.lane.oldestDue())
		e.claimed = round.Claim(q, e.request)
	case e.claims:
		e.claimed = round.Look(q, e.lane.MaxInFlight)
	}
}

// conclude acts on the answers, and reports whether any call worked.
func (e *exchange) conclude(sent, now time.Time) (worked bool) {
	l := e.lane
	if e.acknowledged != nil {
		worked = l.concludeSettling(e.succeeded, e.acknowledged, &l.succeeded)
	}
	if e.settled != nil {
		worked = l.concludeSettling(e.failed, e.settled, &l.failed) || worked
		// A retry may be due sooner than the lane thinks. Even this round's claim can
		// have missed it: a call whose script Redis has yet to load runs last.
		if e.claims {
			l.woken = true
		} else if l.active() {
			l.askToLook()
		}
	}
	if e.claims {
		worked = e.concludeClaim(sent, now) || worked
	}
	return worked
}

func (e *exchange) concludeClaim(sent, now time.Time) bool {
	l, found, err := e.lane, e.claimed.Value, e.claimed.Err
	defer l.unsettled.Done()
	l.claiming = false
	l.reserve(-l.slotsFor(e.request.Limit))
	if unused := e.request.Limit - len(found.Claims); unused > 0 {
		l.refund(unused, e.permits.until)
	}
	for batch := range slices.Chunk(found.Claims, l.BatchSize) {
		l.failures = 0
		l.admit(batch, l.Lease-now.Sub(sent), e.permits)
	}
	if found.Vanished > 0 {
		l.report(func() {
			l.Core.Log.Error("items awaiting a retry are gone, as after an eviction", "count", found.Vanished)
		})
	}
	switch {
	case l.stopping:
	case err != nil:
		l.report(func() { l.reportError(rdelay.StepClaim, err) })
		l.suspend(func() bool { return false })
		l.refresh()
	default:
		l.learn(found, now)
	}
	return err == nil
}

// concludeSettling retires the jobs that Redis answered for. It sends the others
// again until the lane gives up, which a lease's token makes safe.
func (l *Lane) concludeSettling(jobs []*job, answer *store.Answer[[]bool], list *[]*job) bool {
	ended, err := answer.Value, answer.Err
	for i, ours := range ended {
		jobs[i].settled = ours
	}
	l.retire(jobs[:len(ended)])
	rest := jobs[len(ended):]
	if len(rest) == 0 {
		return true
	}
	for _, j := range rest {
		// That very call may have ended the lease.
		j.maybeSettled = j.maybeSettled || errors.Is(err, fault.ErrOutcomeUnknown) || errors.Is(err, fault.ErrWrongType)
		j.inFlight = false
		l.move(j, stuck)
	}
	l.refresh()
	sendAgain := func() {
		if l.upkeep.Err() == nil {
			*list = append(rest, *list...)
			l.route.post(l)
		}
	}
	switch {
	case l.upkeep.Err() != nil:
		l.retire(rest)
	case err == nil:
		sendAgain()
	default:
		l.report(func() { l.reportError(rdelay.StepSettle, err) })
		rest[0].settleFailures++
		time.AfterFunc(backoff.Reconnect.Delay(rest[0].settleFailures), func() {
			l.runner.mu.Lock()
			defer l.runner.mu.Unlock()
			sendAgain()
		})
	}
	return err == nil
}
