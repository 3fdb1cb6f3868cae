package transfer

import (
	"container/heap"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	atOnce store.Score = 0

	// unknown stands for a count that has not been read yet.
	unknown = -1

	// pollSlots is how many moments of each poll interval the polls gather at, so
	// that they share round trips.
	pollSlots = 10
	// auditsPerInterval is about how many of a server's polls, in each interval, run
	// the transfer script. That also reads Redis's clock, tidies the index of offer
	// keys and notices damage.
	auditsPerInterval = 100
)

var epoch = time.Now()

// queue is a Queue and what the scheduler knows of it.
type queue struct {
	Queue
	plan
	sorter

	repeater repeater
}

type plan struct {
	server  *server
	removed bool

	due       store.Score // the earliest hint since the last transfer left
	notBefore time.Time   // a rest, or the pause after a failure
	pollAt    time.Time
	polls     int
	pending   int // at the last look, or unknown

	heapIndex int // -1 unless asleep
	wakeAt    time.Time
	line      *line // that it waits in

	transferring, polling bool
	transfers             int // that have left, to tell a poll's answer from a newer one
	failures              int
	failingSince          time.Time
	damaged               bool

	// Callers of CatchUp, before and after a transfer has left for them.
	toCatchUp, catchingUp []chan error
}

func (q *queue) name() string { return q.Store.Keys.Ready }

func release(callers []chan error, err error) {
	for _, result := range callers {
		result <- err
	}
}

// place hands a queue to the named server.
func (s *Scheduler) place(q *queue, name string) {
	if q.removed {
		return
	}
	if s.servers[name] == nil {
		s.servers[name] = newServer(name)
	}
	if q.server != nil {
		q.server.queues--
	}
	q.server, q.line = s.servers[name], nil
	q.server.queues++
	s.schedule(q)
}

// schedule puts a queue in a line if it has something to do, and otherwise to sleep
// until it has. Every change of a plan ends with it, and then with dispatch.
func (s *Scheduler) schedule(q *queue) {
	if q.removed {
		return
	}
	now := time.Now()
	wakeAt, expected := q.transferAt()
	switch {
	case q.transferring:
		s.wake(q)
		return
	case expected && !wakeAt.After(now):
		s.wake(q)
		q.server.due.join(q)
		return
	case q.polling || q.line != nil:
	case q.failures > 0 || q.due == atOnce: // the transfer that it is waiting to run will do
	case !q.pollAt.After(now):
		q.server.pollLine(q).join(q)
	case !expected || q.pollAt.Before(wakeAt):
		wakeAt, expected = q.pollAt, true
	}
	if !expected {
		s.wake(q)
	} else if q.wakeAt = wakeAt; q.heapIndex < 0 {
		heap.Push(&s.asleep, q)
	} else {
		heap.Fix(&s.asleep, q.heapIndex)
	}
}

// transferAt returns when the next transfer should leave, if one is expected.
func (q *queue) transferAt() (at time.Time, expected bool) {
	if q.due >= store.MaxDue {
		return at, false
	}
	if at = q.server.clock.departure(q.due); at.Before(q.notBefore) {
		at = q.notBefore
	}
	return at, true
}

func (s *Scheduler) wake(q *queue) {
	if q.heapIndex >= 0 {
		heap.Remove(&s.asleep, q.heapIndex)
	}
}

// planPoll sets the next poll at the last slot that is within the interval.
func (q *queue) planPoll(now time.Time) {
	q.pollAt = now.Add(q.PollInterval - now.Sub(epoch)%(q.PollInterval/pollSlots))
}

// ring is what the alarm calls.
func (s *Scheduler) ring() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for now := time.Now(); len(s.asleep) > 0 && !s.asleep[0].wakeAt.After(now); {
		s.schedule(s.asleep[0])
	}
	s.dispatch()
}

// dispatch sends what the lines have room for, and sets the alarm.
func (s *Scheduler) dispatch() {
	for _, server := range s.servers {
		s.send(server, &server.polls, s.poll)
		s.send(server, &server.audits, s.transfer)
		s.send(server, &server.due, s.transfer) // Go runs the newest goroutine first
	}
	if len(s.asleep) > 0 {
		s.alarm.set(s.asleep[0].wakeAt)
	}
}

// sleepers is a heap of queues by the time to wake them.
type sleepers []*queue

func (h sleepers) Len() int           { return len(h) }
func (h sleepers) Less(i, j int) bool { return h[i].wakeAt.Before(h[j].wakeAt) }

func (h sleepers) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = i, j
}

func (h *sleepers) Push(element any) {
	q := element.(*queue)
	q.heapIndex, *h = len(*h), append(*h, q)
}

func (h *sleepers) Pop() any {
	last := len(*h) - 1
	q := (*h)[last]
	q.heapIndex, (*h)[last], *h = -1, nil, (*h)[:last]
	return q
}
