package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/outbox"
)

const (
	queueName = "order-timeouts"
	maxIDSize = 64
)

// Why a request is refused.
var (
	ErrBadID   = errors.New("an order's ID has 1 to 64 bytes")
	ErrTooLate = errors.New("the order has closed")
)

// Shop takes orders and closes those that stay unpaid.
type Shop struct {
	store     *Store
	timeouts  *delayed.Queue[string] // of order IDs, each also its own key
	outbox    *outbox.Box[string]
	timeToPay time.Duration
	now       func() time.Time
}

// NewShop opens the queue of timeouts, which closes with the client.
func NewShop(ctx context.Context, store *Store, client *rdelay.Client, timeToPay time.Duration) (*Shop, error) {
	timeouts, err := delayed.Open(ctx, client, queueName, compat.String())
	if err != nil {
		return nil, err
	}
	box, err := outbox.Open(ctx, store.db, outbox.SQLite, timeouts)
	if err != nil {
		return nil, err
	}
	return &Shop{store: store, timeouts: timeouts, outbox: box, timeToPay: timeToPay, now: time.Now}, nil
}

// Place creates an order and starts its timeout. Placing it again changes nothing.
func (s *Shop) Place(ctx context.Context, id string) (Order, error) {
	if id == "" || len(id) > maxIDSize {
		return Order{}, ErrBadID
	}
	deadline := s.now().Add(s.timeToPay)
	return s.store.Create(ctx, id, deadline, func(tx *sql.Tx) error { return s.outbox.OfferAt(ctx, tx, id, id, deadline) })
}

// Pay marks an order paid and cancels its timeout, unless it has closed.
func (s *Shop) Pay(ctx context.Context, id string) (Order, error) {
	order, err := s.store.Settle(ctx, id, Paid, func(tx *sql.Tx) error { return s.outbox.Cancel(ctx, tx, id) })
	if err == nil && order.Status == Closed {
		return order, ErrTooLate
	}
	return order, err
}

// Run relays timeouts to Redis and closes orders, until ctx ends.
func (s *Shop) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.outbox.Run(ctx) })
	group.Go(func() error { return worker.Run(ctx, s.timeouts.Ready(), s.expire, worker.WithConcurrency(4)) })
	return group.Wait()
}

// expire may run twice for one order, or race its payment. Settle decides.
func (s *Shop) expire(ctx context.Context, m worker.Message[string]) error {
	_, err := s.store.Settle(ctx, m.Value, Closed, func(*sql.Tx) error { return nil })
	if errors.Is(err, ErrNoOrder) {
		return worker.NoRetry(err)
	}
	return err
}
