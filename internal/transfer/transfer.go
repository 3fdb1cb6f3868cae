// Package transfer moves due items to their ready lists, and sorts the order
// lists that are costly to search.
//
// One Scheduler serves all the queues of a client. An idle queue is an entry in a
// heap, with no goroutine. When its time comes it joins a line of its server, and
// a goroutine sends the front of that line as one pipeline.
package transfer

import (
	"container/heap"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/subscriber"
)

// Limits on Options.PollInterval.
const (
	DefaultPollInterval = time.Second
	MinPollInterval     = 10 * time.Millisecond
)

// Options are a user's choices for one queue.
type Options struct {
	PollInterval time.Duration
	KeepOrder    bool // never sort the order list
}

// Queue is a queue to transfer for.
type Queue struct {
	Options

	Store *store.Queue
	Scope *scope.Scope // transfer ends with it
	Log   *slog.Logger
	// Report is told of each transfer, of each poll that found nothing to
	// transfer, and of each failure.
	Report func(store.Transferred, error)
}

// Listen adds a listener to a pub/sub channel.
type Listen func(channel string, listener subscriber.Listener) (stop func())

// Scheduler transfers for all the queues of one client.
type Scheduler struct {
	ctx    context.Context
	listen Listen

	mu       sync.Mutex // guards what follows, every server, and every queue's plan
	queues   map[string][]*queue
	watchers map[string][]*func(int)
	servers  map[string]*server
	asleep   sleepers
	alarm    *alarm // nil while there are no queues
	started  int
}

// NewScheduler returns a Scheduler for queues whose scopes end before ctx does.
func NewScheduler(ctx context.Context, listen Listen) *Scheduler {
	return &Scheduler{
		ctx: ctx, listen: listen,
		queues: map[string][]*queue{}, watchers: map[string][]*func(int){}, servers: map[string]*server{},
	}
}

// Start transfers for a queue until its scope closes.
func (s *Scheduler) Start(config Queue) error {
	if err := config.Scope.Enter(); err != nil {
		return err
	}
	q := &queue{Queue: config, plan: plan{due: store.MaxDue, pending: unknown, heapIndex: -1}}
	q.repeater = repeater{store: q.Store, log: q.Log}
	s.mu.Lock()
	if s.alarm == nil {
		s.alarm = newAlarm(s.ring)
	}
	s.started++
	q.polls = s.started // spreads the queues' audits over the polls
	s.queues[q.name()] = append(s.queues[q.name()], q)
	s.place(q, "")
	s.dispatch()
	s.mu.Unlock()

	stopListening := s.listen(q.Store.Keys.Channel, func(message string) { s.hear(q, message) })
	context.AfterFunc(q.Scope.Context(), func() {
		defer q.Scope.Leave()
		stopListening()
		s.remove(q)
	})
	return nil
}

func (s *Scheduler) remove(q *queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q.removed, q.line = true, nil
	q.server.queues--
	if q.heapIndex >= 0 {
		heap.Remove(&s.asleep, q.heapIndex)
	}
	release(append(q.catchingUp, q.toCatchUp...), nil)
	q.catchingUp, q.toCatchUp = nil, nil
	if without(s.queues, q.name(), q); len(s.queues) == 0 {
		s.alarm.close()
		s.alarm = nil
	}
}

// hear takes a pub/sub message. A hint can only bring a transfer forward, so a
// wrong one costs a call and nothing else.
func (s *Scheduler) hear(q *queue, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if due, err := strconv.ParseInt(message, 10, 64); err == nil {
		s.expect(q, store.Score(due))
		return
	}
	q.pollAt = time.Time{}
	s.schedule(q)
	s.dispatch()
}

func (s *Scheduler) expect(q *queue, due store.Score) {
	if due = max(due, atOnce); due < q.due {
		q.due = due
		s.schedule(q)
		s.dispatch()
	}
}

// ExpectDue makes the named queue's transfer run no later than due.
func (s *Scheduler) ExpectDue(name string, due store.Score) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.queues[name] {
		s.expect(q, due)
	}
}

// OnReady calls watcher whenever a transfer or a poll finds items on the named
// queue's ready list.
func (s *Scheduler) OnReady(name string, watcher func(ready int)) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers[name] = append(s.watchers[name], &watcher)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		without(s.watchers, name, &watcher)
	}
}

// CatchUp transfers for every queue, and returns once none has anything due.
func (s *Scheduler) CatchUp(ctx context.Context) (err error) {
	var results []chan error
	s.mu.Lock()
	for _, queues := range s.queues {
		for _, q := range queues {
			result := make(chan error, 1)
			results, q.toCatchUp = append(results, result), append(q.toCatchUp, result)
			q.due, q.notBefore = atOnce, time.Time{}
			s.schedule(q)
		}
	}
	s.dispatch()
	s.mu.Unlock()
	for _, result := range results {
		select {
		case failure := <-result:
			err = errors.Join(err, failure)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// without takes a member off a name's list. It leaves the old list as it is, for
// those who are reading it.
func without[T comparable](byName map[string][]T, name string, member T) {
	byName[name] = slices.DeleteFunc(slices.Clone(byName[name]), func(other T) bool { return other == member })
	if len(byName[name]) == 0 {
		delete(byName, name)
	}
}
