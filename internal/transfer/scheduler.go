// Package transfer moves due items to their ready lists, and sorts the order
// lists that are costly to search.
package transfer

import (
	"context"
	"errors"
	"log/slog"
	"slices"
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
	// Report is told of each transfer, and of each failure.
	Report func(store.Transferred, error)
}

// Listen adds a listener to a pub/sub channel.
type Listen func(channel string, listener subscriber.Listener) (stop func())

// Scheduler transfers for all the queues of one client.
type Scheduler struct {
	listen Listen

	mu       sync.Mutex
	queues   map[string][]*transfer
	watchers map[string][]*func(int)
}

// NewScheduler returns a Scheduler with no queues.
func NewScheduler(listen Listen) *Scheduler {
	return &Scheduler{listen: listen, queues: map[string][]*transfer{}, watchers: map[string][]*func(int){}}
}

// Start transfers for a queue until its scope closes.
func (s *Scheduler) Start(q Queue) error {
	t := &transfer{Queue: q, scheduler: s, alarm: newAlarm(), sorter: sorter{store: q.Store, log: q.Log, forbidden: q.KeepOrder}}
	stopListening := s.listen(q.Store.Keys.Channel, t.alarm.hear)
	remove := register(&s.mu, s.queues, q.Store.Keys.Ready, t)
	stop := func() {
		remove()
		stopListening()
	}
	err := q.Scope.Go(func(ctx context.Context) {
		defer stop()
		t.run(ctx)
	})
	if err != nil {
		stop()
	}
	return err
}

// ExpectDue makes the named queue's transfer run no later than due.
func (s *Scheduler) ExpectDue(name string, due store.Score) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.queues[name] {
		t.alarm.expect(due)
	}
}

// RequestSort starts a sort of the named queue's order list, if one is allowed.
func (s *Scheduler) RequestSort(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.queues[name] {
		t.sorter.requested.Store(true)
		t.alarm.expect(0)
	}
}

// OnReady calls watcher whenever a transfer or a poll finds items on the named
// queue's ready list.
func (s *Scheduler) OnReady(name string, watcher func(ready int)) (stop func()) {
	return register(&s.mu, s.watchers, name, &watcher)
}

func (s *Scheduler) sawReady(name string, ready int) {
	s.mu.Lock()
	watchers := s.watchers[name]
	s.mu.Unlock()
	for _, watcher := range watchers {
		(*watcher)(ready)
	}
}

// CatchUp returns once no queue has anything due.
func (s *Scheduler) CatchUp(ctx context.Context) (err error) {
	var all []*transfer
	s.mu.Lock()
	for _, queues := range s.queues {
		all = append(all, queues...)
	}
	s.mu.Unlock()
	for _, t := range all {
		err = errors.Join(err, t.catchUp(ctx))
	}
	return err
}

func register[T comparable](mu *sync.Mutex, byName map[string][]T, name string, member T) (remove func()) {
	mu.Lock()
	defer mu.Unlock()
	byName[name] = append(byName[name], member)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		byName[name] = slices.DeleteFunc(slices.Clone(byName[name]), func(other T) bool { return other == member })
		if len(byName[name]) == 0 {
			delete(byName, name)
		}
	}
}
