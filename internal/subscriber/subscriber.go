// Package subscriber keeps one pub/sub connection alive for all of a client's
// queues. go-redis's own health check never waits for the pong and its channel
// methods hide errors, so this one receives and pings by itself.
package subscriber

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
)

const pingInterval = 2 * time.Second

// errNoListeners ends a connection that nobody needs.
var errNoListeners = errors.New("no listeners")

// Listener is called with each message, and with "" after each confirmed
// subscription, since messages may have been missed before it. It must not block.
type Listener func(message string)

// Subscriber routes messages to listeners.
type Subscriber struct {
	link    *link.Link
	log     *slog.Logger
	changed chan struct{}

	mu        sync.Mutex
	listeners map[string][]*Listener
	confirmed map[string]bool // on this connection; false while only asked for
}

// New returns a Subscriber, which does nothing until Run.
func New(l *link.Link, log *slog.Logger) *Subscriber {
	return &Subscriber{link: l, log: log, changed: make(chan struct{}, 1), listeners: map[string][]*Listener{}}
}

// Listen adds a listener to a channel until stop is called.
func (s *Subscriber) Listen(channel string, listener Listener) (stop func()) {
	s.edit(channel, func(listeners []*Listener) []*Listener { return append(listeners, &listener) })
	return func() {
		s.edit(channel, func(listeners []*Listener) []*Listener {
			return slices.DeleteFunc(listeners, func(other *Listener) bool { return other == &listener })
		})
	}
}

func (s *Subscriber) edit(channel string, change func([]*Listener) []*Listener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listeners[channel] = change(s.listeners[channel]); len(s.listeners[channel]) == 0 {
		delete(s.listeners, channel)
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Run holds a connection whenever there are listeners, until ctx ends.
func (s *Subscriber) Run(ctx context.Context) {
	for failures := 1; ctx.Err() == nil; failures++ {
		connected := time.Now()
		err := s.serve(ctx)
		if time.Since(connected) > pingInterval {
			failures = 1
		}
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, errNoListeners):
			select {
			case <-s.changed:
			case <-ctx.Done():
			}
		default:
			s.log.Warn("subscriber lost its connection; polling until it returns", "error", err)
			backoff.Sleep(ctx, backoff.Reconnect.Delay(failures))
		}
	}
}

// serve runs one connection until it fails.
func (s *Subscriber) serve(ctx context.Context) error {
	s.mu.Lock()
	s.confirmed = map[string]bool{}
	s.mu.Unlock()

	conn, hangUp := s.link.PubSub(ctx)
	defer hangUp()
	if err := s.reconcile(ctx, conn, false); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.receive(ctx, conn) })
	group.Go(func() error { return s.send(ctx, conn) })
	group.Go(func() error {
		<-ctx.Done()
		hangUp() // nothing else interrupts a receive
		return nil
	})
	return group.Wait()
}

func (s *Subscriber) send(ctx context.Context, conn *redis.PubSub) (err error) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for err == nil {
		select {
		case <-s.changed:
			err = s.reconcile(ctx, conn, false)
		case <-ticker.C:
			if err = s.reconcile(ctx, conn, true); err == nil {
				err = conn.Ping(ctx)
			}
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// reconcile asks for each channel separately, so that an ACL that denies one
// leaves the others working.
func (s *Subscriber) reconcile(ctx context.Context, conn *redis.PubSub, askAgain bool) error {
	add, drop, err := s.differences(askAgain)
	if err == nil && len(drop) > 0 {
		err = conn.Unsubscribe(ctx, drop...)
	}
	for i := 0; err == nil && i < len(add); i++ {
		err = conn.Subscribe(ctx, add[i])
	}
	return err
}

func (s *Subscriber) differences(askAgain bool) (add, drop []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.listeners) == 0 {
		return nil, nil, errNoListeners
	}
	for channel := range s.listeners {
		if confirmed, asked := s.confirmed[channel]; !asked || askAgain && !confirmed {
			s.confirmed[channel] = false
			add = append(add, channel)
		}
	}
	for channel := range s.confirmed {
		if len(s.listeners[channel]) == 0 {
			delete(s.confirmed, channel)
			drop = append(drop, channel)
		}
	}
	return add, drop, nil
}

// receive treats silence as failure, since every ping brings a reply.
func (s *Subscriber) receive(ctx context.Context, conn *redis.PubSub) error {
	for {
		received, err := conn.ReceiveTimeout(ctx, link.ReplyTimeout)
		if redis.IsPermissionError(err) {
			s.log.Warn("subscription refused; polling instead", "error", err)
		} else if err != nil {
			return err
		}
		switch received := received.(type) {
		case *redis.Subscription:
			if received.Kind == "subscribe" {
				s.deliver(received.Channel, "")
			}
		case *redis.Message:
			s.deliver(received.Channel, received.Payload)
		}
	}
}

func (s *Subscriber) deliver(channel, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, asked := s.confirmed[channel]; asked {
		s.confirmed[channel] = true
	}
	for _, listener := range s.listeners[channel] {
		(*listener)(message)
	}
}
