package transfer

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// costlyCall is the number of comparisons, about half a millisecond's work, from
	// which a transfer rests for as long as it took.
	costlyCall = 10_000
	maxRest    = 20 * time.Millisecond
	// fallingBehind is the overdue age that tells a backlog from a moment's wait.
	fallingBehind = 200 * time.Millisecond
	// quietFailures is how long failures that may pass go unreported.
	quietFailures = 3 * time.Second
)

// trip is when a pipeline left, and when its replies had arrived.
type trip struct{ sent, arrived time.Time }

// outcome is what a transfer leaves to do.
type outcome struct {
	due      store.Score // of the next transfer, or store.MaxDue
	caughtUp bool
}

// transfer is the task that runs the transfer script.
func (s *Scheduler) transfer(from *server, batch []*queue, now time.Time) (run func()) {
	requests := make([]store.Transfer, len(batch))
	for i, q := range batch {
		requests[i] = store.Transfer{Queue: q.Store, MayScan: q.mayScan()}
		// The script will see whatever the hints so far announced.
		q.transferring, q.due = true, store.MaxDue
		q.transfers++
		q.catchingUp, q.toCatchUp = append(q.catchingUp, q.toCatchUp...), nil
		q.planPoll(now)
		s.wake(q)
	}
	return func() {
		batch, requests := reroute(s, from, batch, requests, func(q *queue) { q.transferring, q.due = false, atOnce })
		if len(batch) == 0 {
			return
		}
		sent := time.Now()
		results, errs := store.TransferAll(s.ctx, requests)
		trip := trip{sent, time.Now()}
		var slow sync.WaitGroup
		for i, q := range batch {
			if errs[i] != nil {
				s.failed(q, errs[i], sent)
				continue
			}
			result := results[i]
			s.report(q, result)
			finish := func() { s.transferred(q, result, q.review(result), trip) }
			if result.RepeatDue.IsZero() || result.RepeatDue.After(result.Now) {
				finish()
			} else {
				slow.Go(finish) // advancing a repeat takes round trips
			}
		}
		slow.Wait()
	}
}

// review does what a transfer's result calls for. It runs without the scheduler's
// lock, and for one queue at a time.
func (q *queue) review(result store.Transferred) outcome {
	if result.SetAside > 0 {
		q.Log.Warn("entries that are malformed, or whose due time overflowed, were set aside", "count", result.SetAside, "key", q.Store.Keys.SetAside())
	}
	if result.Damage != nil {
		q.Log.Error("transfer is working around a damaged key", "error", result.Damage)
	} else if result.Listed != result.Pending && result.OrderList == store.OrderListOn {
		remedy := "rdelay doctor can repair it"
		if canMend(result) {
			remedy = "entries that only the list has will be set aside"
		}
		q.Log.Warn("the order list disagrees with the timeout set, as after an eviction; "+remedy, "listed", result.Listed, "pending", result.Pending)
	}
	next := result.NextDue
	if wake := q.repeater.step(q.Scope.Context(), result.Now, result.RepeatDue); !wake.IsZero() {
		next = sooner(next, wake)
	}
	if next.IsZero() {
		return outcome{due: store.MaxDue, caughtUp: true}
	}
	return outcome{due: store.Score(next.UnixMilli()), caughtUp: next.After(result.Now)}
}

// report tells the queue's workers, and then its observer.
func (s *Scheduler) report(q *queue, result store.Transferred) {
	if result.Ready > 0 {
		s.mu.Lock()
		watchers := s.watchers[q.name()]
		s.mu.Unlock()
		for _, watcher := range watchers {
			(*watcher)(result.Ready)
		}
	}
	q.Report(result, nil)
}

func (s *Scheduler) transferred(q *queue, result store.Transferred, next outcome, trip trip) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.schedule(q)
	q.server.clock.adjust(result.Now, trip)
	q.transferring, q.failures, q.pending, q.damaged = false, 0, result.Pending, result.Damage != nil
	q.due = min(q.due, next.due)
	if next.caughtUp {
		release(q.catchingUp, nil)
		q.catchingUp = nil
	} else {
		q.due = atOnce
	}
	// A transfer that left before a sort ended says nothing of the list as it is.
	if current := trip.sent.After(q.lastSort); current && q.wantsSort(result) {
		s.startSort(q, store.SortAll)
	} else if current && q.wantsMending(result) {
		s.startSort(q, store.SortMend)
	}
	switch {
	case q.sorting:
		q.notBefore = trip.arrived.Add(min(restBesideSort(result), q.PollInterval))
	case result.Cost >= costlyCall && result.Overdue() < fallingBehind:
		// One search serves many items, and consumers need their turn on Redis too.
		q.notBefore = trip.arrived.Add(min(trip.arrived.Sub(trip.sent), maxRest))
	}
}

func (s *Scheduler) failed(q *queue, err error, sent time.Time) {
	// Nobody else touches the failures while the queue is transferring.
	if q.failures == 0 {
		q.failingSince = sent
	}
	lasting := !link.Temporary(err) || time.Since(q.failingSince) > quietFailures
	if lasting && q.Scope.Err() == nil {
		q.Log.Error("transfer failed; trying again", "error", err)
		q.Report(store.Transferred{}, err)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	q.failures++
	q.transferring, q.due, q.damaged = false, atOnce, errors.Is(err, fault.ErrWrongType)
	q.notBefore = time.Now().Add(min(backoff.Reconnect.Delay(q.failures), q.PollInterval))
	if lasting {
		release(q.catchingUp, fmt.Errorf("transfer for queue %q: %w", q.name(), err))
		q.catchingUp = nil
	}
	s.schedule(q)
}
