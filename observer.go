package rdelay

import "time"

// Observer is told what a client's queues do. Package prom has one for Prometheus.
//
// Observe is called on the goroutine that did the work, from many at once. It
// must return quickly, and must not call back into the client.
type Observer interface {
	Observe(Event)
}

// Event is an [OfferEvent], a [TransferEvent] or a [HandleEvent]. Later releases
// may add kinds, so ignore those that you do not know.
type Event interface{ isEvent() }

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

// HandleEvent reports what a worker did with one item.
type HandleEvent struct {
	Queue    string
	Outcome  Outcome
	Attempt  int
	Duration time.Duration // in the handler; 0 if none ran, as when a lease is recovered
	Err      error         // why the attempt failed
}

func (OfferEvent) isEvent()    {}
func (TransferEvent) isEvent() {}
func (HandleEvent) isEvent()   {}

// Outcome is where an item went after an attempt.
type Outcome string

// The outcomes.
const (
	OutcomeAcknowledged Outcome = "acknowledged" // done and gone
	OutcomeRetried      Outcome = "retried"      // waiting for another attempt
	OutcomeDead         Outcome = "dead"         // kept as a dead letter
	OutcomeReturned     Outcome = "returned"     // back on the ready list
	OutcomeLeaseLost    Outcome = "lease_lost"   // no longer this worker's to settle
	OutcomeUnknown      Outcome = "unknown"      // settled or else recovered; Redis's reply was lost
)
