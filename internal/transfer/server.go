package transfer

import (
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// Redis runs a pipeline's commands back to back, so each has a limit on its weight.
// A unit is about what it takes to move one item.
const (
	pipelineWeight = 1024
	pollWeight     = 2
	scriptWeight   = 64
)

// server is one master. Each has its own lines, so a silent one holds up only the
// queues that it has.
type server struct {
	name   string
	queues int
	clock  clock

	// Together the lines use the 8 connections of link.Link.Transfer.
	due, audits, polls line
	sorts              chan struct{} // a token for each sort under way
}

func newServer(name string) *server {
	return &server{
		name:   name,
		due:    line{room: 5, weigh: (*queue).dueWeight},
		audits: line{room: 1, weigh: (*queue).auditWeight},
		polls:  line{room: 2, weigh: func(*queue) int { return pollWeight }},
		sorts:  make(chan struct{}, maxSorts),
	}
}

// dueWeight assumes that every pending item is due.
func (q *queue) dueWeight() int { return q.auditWeight() + max(q.pending, 0) }

func (q *queue) auditWeight() int {
	switch {
	case q.damaged:
		return pipelineWeight // naming the key takes another round trip
	case q.pending == unknown:
		return 2 * scriptWeight
	}
	return scriptWeight
}

// pollLine returns the line for a queue's next poll. A long queue may need a sort,
// which only the transfer script can tell.
func (s *server) pollLine(q *queue) *line {
	if q.polls++; q.polls%(1+(s.queues-1)/auditsPerInterval) == 0 || q.pending > store.OrderedLimit {
		return &s.audits
	}
	return &s.polls
}

// line is queues that wait for a connection, first come first served.
type line struct {
	waiting []*queue // with those that have left for another line
	room    int      // for more pipelines in flight
	weigh   func(*queue) int
}

func (l *line) join(q *queue) {
	if q.line != l {
		q.line, l.waiting = l, append(l.waiting, q)
	}
}

// next takes the queues for one pipeline, and keeps their scopes from closing.
func (l *line) next() (batch []*queue) {
	for weight := 0; len(l.waiting) > 0; l.waiting[0], l.waiting = nil, l.waiting[1:] {
		q := l.waiting[0]
		if q.line != l {
			continue
		}
		if weight += l.weigh(q); weight > pipelineWeight && len(batch) > 0 {
			break
		}
		if q.line = nil; q.Scope.Enter() == nil {
			batch = append(batch, q)
		}
	}
	return batch
}

// A task readies a batch under the scheduler's lock, and returns the part that talks
// to Redis. That part takes the lock as it needs.
type task func(from *server, batch []*queue, now time.Time) (run func())

// send starts a line's pipelines.
func (s *Scheduler) send(from *server, l *line, prepare task) {
	for l.room > 0 {
		batch := l.next()
		if len(batch) == 0 {
			return
		}
		l.room--
		run := prepare(from, batch, time.Now())
		go func() {
			run()
			s.mu.Lock()
			l.room++
			s.dispatch()
			s.mu.Unlock()
			for _, q := range batch {
				q.Scope.Leave()
			}
		}()
	}
}

// reroute returns the requests whose queues are still on a server. It hands each of
// the others, after undo, to the server that has it, as after a Cluster's failover.
func reroute[R any](s *Scheduler, from *server, batch []*queue, requests []R, undo func(*queue)) (staying []*queue, theirs []R) {
	for i, q := range batch {
		switch name := q.Store.Server(s.ctx); name {
		case "": // one server, or a slot map that may take a timeout to fail each time
			return append(staying, batch[i:]...), append(theirs, requests[i:]...)
		case from.name:
			staying, theirs = append(staying, q), append(theirs, requests[i])
		default:
			s.mu.Lock()
			undo(q)
			s.place(q, name)
			s.mu.Unlock()
		}
	}
	if len(staying) < len(batch) {
		s.mu.Lock()
		s.dispatch()
		s.mu.Unlock()
	}
	return staying, theirs
}
