package transfer

import (
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// poll is the task that looks for what no message announced. It asks only whether
// an item is due soon, and earlier than expected; a transfer finds out the rest.
func (s *Scheduler) poll(from *server, batch []*queue, now time.Time) (run func()) {
	polls, transfers := make([]store.Poll, len(batch)), make(map[*queue]int, len(batch))
	for i, q := range batch {
		// Two intervals reach past the next poll, even if that is slow.
		soon := from.clock.scoreAt(now.Add(q.PollInterval).Add(q.PollInterval))
		polls[i] = store.Poll{Queue: q.Store, By: min(soon, q.due-1), Empty: q.pending == 0}
		q.polling, transfers[q] = true, q.transfers
		q.planPoll(now)
	}
	return func() {
		batch, polls := reroute(s, from, batch, polls, func(q *queue) { q.polling, q.pollAt = false, time.Time{} })
		if len(batch) == 0 {
			return
		}
		for i, answer := range store.PollAll(s.ctx, polls) {
			if q := batch[i]; s.polled(q, answer, transfers[q]) {
				s.report(q, store.Transferred{Pending: answer.Pending, Ready: answer.Ready})
			}
		}
	}
}

// polled takes a poll's answer, and reports whether it is the last word on the queue.
func (s *Scheduler) polled(q *queue, answer store.Polled, transfersBefore int) (final bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.schedule(q)
	q.polling = false
	overtaken := q.transfers != transfersBefore
	if answer.Err == nil && !overtaken {
		q.pending = answer.Pending
	}
	// The transfer also reports a failure, if that lasts.
	if !overtaken && (answer.Soon || answer.Err != nil) {
		q.due = atOnce
	}
	return !overtaken && q.due != atOnce
}
