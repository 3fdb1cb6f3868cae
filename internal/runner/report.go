package runner

import (
	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/store"
)

// report runs a call to the logger or the observer once Runner.mu is released, and
// before the lane is done.
func (l *Lane) report(call func()) {
	l.unsettled.Add(1)
	l.runner.reports = append(l.runner.reports, func() {
		defer l.unsettled.Done()
		call()
	})
}

func outcomeOf(verdict store.Verdict) rdelay.Outcome {
	switch verdict {
	case store.Retry:
		return rdelay.OutcomeRetried
	case store.Snooze:
		return rdelay.OutcomeSnoozed
	case store.Bury:
		return rdelay.OutcomeDead
	case store.Keep, store.ToTail:
		return rdelay.OutcomeReturned
	default: // a job that succeeded needs no verdict
		return rdelay.OutcomeAcknowledged
	}
}

func (l *Lane) reportJob(j *job) {
	event := rdelay.HandleEvent{Outcome: rdelay.OutcomeLeaseLost, Duration: j.took, Abandoned: j.abandoned}
	switch {
	case j.settled:
		event.Outcome = outcomeOf(j.settlement.Verdict)
	case j.maybeSettled:
		event.Outcome = rdelay.OutcomeUnknown
	}
	if j.settlement.Verdict != store.Snooze {
		event.Err = j.result
	}
	if j.abandoned && !j.rider {
		l.Core.Log.Error("a handler ignored its timeout, and was left running", j.LogAttrs()...)
	}
	l.reportItem(&j.Item, event)
}

func (l *Lane) reportItem(item *Item, event rdelay.HandleEvent) {
	switch log := l.Core.Log; event.Outcome {
	case rdelay.OutcomeRetried:
		log.Warn("an attempt failed and will be retried", item.LogAttrs("error", event.Err)...)
	case rdelay.OutcomeDead:
		log.Error("an item became a dead letter", item.LogAttrs("error", event.Err)...)
	case rdelay.OutcomeLeaseLost:
		log.Warn("a lease was lost, so its item may be handled twice", item.LogAttrs()...)
	default:
	}
	event.Queue, event.ID, event.Key, event.Attempt = l.Core.Name, item.ID, item.Key(), item.Attempt
	if event.Outcome == rdelay.OutcomeAcknowledged {
		event.Lateness = l.sinceDue(item.ID)
	}
	l.Core.Observe(event)
}

func (l *Lane) reportError(step rdelay.WorkerStep, err error) {
	switch log := l.Core.Log; step {
	case rdelay.StepClaim:
		log.Error("claim failed; trying again", "error", err)
	case rdelay.StepRenew:
		log.Warn("renewing leases failed; trying again", "error", err)
	case rdelay.StepSettle:
		log.Warn("settling items failed; trying again", "error", err)
	case rdelay.StepRateLimit:
		log.Error("cannot get permits, so items wait; trying again", "error", err)
	}
	l.Core.Observe(rdelay.WorkerErrorEvent{Queue: l.Core.Name, Step: step, Err: l.Core.Fail(string(step), err)})
}

func (l *Lane) reportPause(paused bool) {
	if paused {
		l.Core.Log.Info("the queue is paused")
	} else {
		l.Core.Log.Info("the queue was resumed")
	}
	l.Core.Observe(rdelay.WorkerEvent{Queue: l.Core.Name, Paused: paused})
}
