// Package session holds what all queues of one client share.
package session

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/quietlog"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/subscriber"
	"github.com/rdelay/rdelay/internal/transfer"
)

// Session is the inside of an rdelay.Client.
type Session struct {
	Link  *link.Link
	Scope *scope.Scope
	Log   *slog.Logger
	Tags  *store.Tags

	Transfers *transfer.Scheduler

	subscriber *subscriber.Subscriber
	subscribe  sync.Once

	mu       sync.Mutex
	sleepers map[*func(context.Context) error]struct{}
}

// New returns a session on rdb. It opens no connection yet.
func New(rdb redis.UniversalClient, logger *slog.Logger) (*Session, error) {
	l, err := link.New(rdb)
	if err != nil {
		return nil, err
	}
	log := quietlog.New(logger)
	s := &Session{
		Link:       l,
		Scope:      scope.New(),
		Log:        log,
		Tags:       store.NewTags(),
		subscriber: subscriber.New(l, log),
		sleepers:   map[*func(context.Context) error]struct{}{},
	}
	s.Transfers = transfer.NewScheduler(s.Scope.Context(), s.Listen)
	return s, nil
}

// Subscriber returns the session's one subscriber, which runs from the first call.
func (s *Session) Subscriber() *subscriber.Subscriber {
	s.subscribe.Do(func() {
		_ = s.Scope.Go(s.subscriber.Run) // once closed, nobody is left to listen
	})
	return s.subscriber
}

// Listen adds a listener to a channel.
func (s *Session) Listen(channel string, listener subscriber.Listener) (stop func()) {
	return s.Subscriber().Listen(channel, listener)
}

// OnClockJump registers how a loop that sleeps by Redis's clock catches up.
func (s *Session) OnClockJump(catchUp func(context.Context) error) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sleepers[&catchUp] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sleepers, &catchUp)
	}
}

// ClockJumped returns once every loop has caught up with Redis's clock.
func (s *Session) ClockJumped(ctx context.Context) error {
	s.mu.Lock()
	sleepers := slices.Collect(maps.Keys(s.sleepers))
	s.mu.Unlock()
	err := s.Transfers.CatchUp(ctx)
	for _, catchUp := range sleepers {
		err = errors.Join(err, (*catchUp)(ctx))
	}
	return err
}

// Close stops every queue, and only then drops the connections that they need
// to finish cleanly.
func (s *Session) Close() {
	s.Scope.Close()
	s.Link.Close()
}
