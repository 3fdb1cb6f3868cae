package subscriber

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
)

const pingInterval = 2 * time.Second

// errNoListeners ends a connection that nobody needs.
var errNoListeners = errors.New("no listeners")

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
	s.forgetConnection()
	conn, closeConn := s.link.PubSub(ctx)
	defer closeConn()
	if err := s.reconcile(ctx, conn); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.receive(ctx, conn) })
	group.Go(func() error { return s.send(ctx, conn) })
	group.Go(func() error {
		<-ctx.Done()
		closeConn() // nothing else interrupts a receive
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
			err = s.reconcile(ctx, conn)
		case <-ticker.C:
			s.askAgain()
			if err = s.reconcile(ctx, conn); err == nil {
				err = conn.Ping(ctx)
			}
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// reconcile asks for each topic separately, so that an ACL that denies one leaves
// the others working.
func (s *Subscriber) reconcile(ctx context.Context, conn *redis.PubSub) error {
	add, drop, err := s.differences()
	if err == nil {
		err = sendEach(ctx, drop, conn.Unsubscribe, conn.PUnsubscribe)
	}
	if err == nil {
		err = sendEach(ctx, add, conn.Subscribe, conn.PSubscribe)
	}
	return err
}

func sendEach(ctx context.Context, topics []topic, forChannel, forPattern func(context.Context, ...string) error) error {
	for _, t := range topics {
		send := forChannel
		if t.pattern {
			send = forPattern
		}
		if err := send(ctx, t.name); err != nil {
			return err
		}
	}
	return nil
}

// receive treats silence as failure, since every ping brings a reply.
func (s *Subscriber) receive(ctx context.Context, conn *redis.PubSub) error {
	for {
		received, err := conn.ReceiveTimeout(ctx, link.ReplyTimeout)
		if redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "unknown command") {
			s.refuse(err)
		} else if err != nil {
			return err
		}
		switch received := received.(type) {
		case *redis.Subscription:
			if pattern := received.Kind == "psubscribe"; pattern || received.Kind == "subscribe" {
				s.deliver(topic{name: received.Channel, pattern: pattern}, "")
			}
		case *redis.Message:
			if received.Pattern != "" {
				s.deliver(topic{name: received.Pattern, pattern: true}, received.Channel)
			} else {
				s.deliver(topic{name: received.Channel}, received.Payload)
			}
		}
	}
}
