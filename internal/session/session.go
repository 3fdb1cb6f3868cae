// Package session holds what all queues of one client share.
package session

import (
	"log/slog"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/monitor"
	"github.com/rdelay/rdelay/internal/quietlog"
	"github.com/rdelay/rdelay/internal/record"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/subscriber"
	"github.com/rdelay/rdelay/internal/testclock"
	"github.com/rdelay/rdelay/internal/transfer"
)

// Session is the inside of an rdelay.Client.
type Session struct {
	Link  *link.Link
	Scope *scope.Scope
	Log   *slog.Logger
	Tags  *store.Tags
	Clock *testclock.Clock // nil except on a server of package delayedtest

	Transfers *transfer.Scheduler
	Records   *record.Keeper
	Monitor   *monitor.Monitor

	subscriber *subscriber.Subscriber
	subscribe  sync.Once
	unfollow   func()
}

// New returns a session on rdb. It opens no connection yet.
func New(rdb redis.UniversalClient, logger *slog.Logger) (*Session, error) {
	log := quietlog.New(logger)
	l, err := link.New(rdb, log)
	if err != nil {
		return nil, err
	}
	s := &Session{
		Link:       l,
		Scope:      scope.New(),
		Log:        log,
		Records:    record.NewKeeper(),
		Tags:       store.NewTags(),
		subscriber: subscriber.New(l, log),
		Clock:      testclock.Of(rdb),
	}
	s.Transfers = transfer.NewScheduler(s.Scope.Context(), s.Listen)
	s.Monitor = monitor.New(s.Scope, l.Transfer)
	s.unfollow = s.Clock.Follow(testclock.Follower{AfterJump: s.Transfers.CatchUp})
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

// Close stops every queue, and only then drops the connections that they need
// to finish cleanly.
func (s *Session) Close() {
	s.unfollow()
	s.Scope.Close()
	s.Records.Close()
	s.Link.Close()
	s.Records.Wait()
}
