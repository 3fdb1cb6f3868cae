package rdelay

import (
	"slices"
	"time"
)

// Observer is told what a client's queues do. Package prom has one for Prometheus.
//
// Observe is called on the goroutine that did the work, from many at once. It
// must return quickly, and must not call back into the client.
type Observer interface {
	Observe(Event)
}

// MultiObserver returns an observer that tells each of the given ones in turn. It
// skips any that is nil.
func MultiObserver(observers ...Observer) Observer {
	return multiObserver(slices.DeleteFunc(slices.Clone(observers), func(o Observer) bool { return o == nil }))
}

type multiObserver []Observer

func (m multiObserver) Observe(event Event) {
	for _, observer := range m {
		observer.Observe(event)
	}
}

// Event is one of this package's types whose names end in Event. Later releases
// may add kinds, so ignore those that you do not know.
type Event interface{ isEvent() }

// OpenEvent reports that a delayed queue was opened. It comes before the queue's
// first offer, so that counters can start at 0.
type OpenEvent struct{ Queue string }

// ReleaseEvent reports that a pattern has let go of a queue that it had found.
// Forget what you keep for that queue; if it is found again, its events start afresh.
type ReleaseEvent struct{ Queue string }

// OfferEvent reports offers that were answered, or failed, together.
type OfferEvent struct {
	Queue      string
	Stored     int
	Duplicates int   // refused because their key was taken
	Failed     int   // not stored, or not known to be
	Err        error // why they failed, or why the stored ones are not confirmed
}

// TransferEvent reports one run of a queue's transfer. It runs at least once in
// each poll interval, so the event doubles as a heartbeat.
type TransferEvent struct {
	Queue    string
	Moved    int           // items that became ready
	SetAside int           // malformed entries
	Lateness time.Duration // of the first item moved, which was the latest

	// The queue after the run.
	Pending int
	Ready   int
	Overdue time.Duration // how long the oldest pending item has been due

	Err error // if set, only Queue is
}

// HandleEvent reports what a worker did with one item, or a take with one that it could not decode.
type HandleEvent struct {
	Queue    string
	Outcome  Outcome
	Attempt  int
	Duration time.Duration // in the handler; 0 if none ran, as when a lease is recovered
	Err      error         // why the attempt failed

	// Lateness is, for an acknowledged item, the time from when it fell due until now, with
	// all its retries and snoozes. A ready item has no due time, so the start is an estimate
	// from the queue's record, good to a second or two. It is 0 if nothing is known.
	Lateness time.Duration

	ID  string // the item's, as in its worker.Message
	Key string // from the queue's key function, if it has one

	// Abandoned means that the handler ignored its timeout, and is still running.
	Abandoned bool
}

// StatsEvent reports a whole queue's counts. It comes every 5 s for each queue that the
// client transfers for or has a worker on, and less often beyond 2,500 such queues.
type StatsEvent struct {
	Queue string

	Pending, Ready, InFlight, Retrying, Dead int

	// ReadyWait is how long the oldest ready item has waited, whoever moved it there and
	// whoever consumes. It is a lower bound: the time counts from when a Go process first saw the item.
	ReadyWait time.Duration

	Err error // if set, only Queue is
}

// OutboxEvent reports what an outbox's relay has done since its last event. The first
// comes when the outbox is opened, so that counters can start at 0. A running relay sends
// one at least each second, unless it waits for Redis or the database.
type OutboxEvent struct {
	Queue string

	Sent     int // offers and cancels that this relay applied to Redis, Replayed included
	Replayed int // those that Redis had had before, and lost
	Overdue  int // replayed offers that were already due, and so may be delivered twice
	Losses   int // times that it found Redis to have lost data, and began a replay

	// Lag is the age of the oldest change that Redis lacks, or of a replay under way. It is
	// known while Redis is down; while the database is down, it keeps its last value.
	Lag time.Duration

	Err error // why a step failed; the relay tries again
}

// WorkerEvent reports that a worker has started on a queue, or has found it paused
// or resumed. The first comes before any [HandleEvent], so that counters can start at 0.
type WorkerEvent struct {
	Queue  string
	Paused bool
}

// WorkerErrorEvent reports that a worker could not do a step of its own. It tries
// again, and reports each failure.
type WorkerErrorEvent struct {
	Queue string
	Step  WorkerStep
	Err   error
}

// WorkerStep is something that a worker asks of Redis.
type WorkerStep string

// The steps.
const (
	StepClaim     WorkerStep = "claim"      // looking for items, and leasing them
	StepRenew     WorkerStep = "renew"      // extending leases
	StepSettle    WorkerStep = "settle"     // storing outcomes, also of expired leases
	StepRateLimit WorkerStep = "rate_limit" // asking a rate limit for permits
)

func (OpenEvent) isEvent()        {}
func (ReleaseEvent) isEvent()     {}
func (OfferEvent) isEvent()       {}
func (TransferEvent) isEvent()    {}
func (HandleEvent) isEvent()      {}
func (StatsEvent) isEvent()       {}
func (OutboxEvent) isEvent()      {}
func (WorkerEvent) isEvent()      {}
func (WorkerErrorEvent) isEvent() {}

// Outcome is where an item went after an attempt.
type Outcome string

// The outcomes.
const (
	OutcomeAcknowledged Outcome = "acknowledged" // done and gone
	OutcomeRetried      Outcome = "retried"      // waiting for another attempt
	OutcomeSnoozed      Outcome = "snoozed"      // waiting, with no attempt used
	OutcomeDead         Outcome = "dead"         // kept as a dead letter
	OutcomeReturned     Outcome = "returned"     // back on the ready list, or kept unfinished at shutdown
	OutcomeLeaseLost    Outcome = "lease_lost"   // no longer this worker's to settle
	OutcomeUnknown      Outcome = "unknown"      // settled or else recovered; Redis's reply was lost
)
