package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const (
	queueName = "order-timeouts"
	scanPage  = 500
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
	timeToPay time.Duration
	now       func() time.Time
}

// NewShop opens the queue of timeouts, which closes with the client.
func NewShop(ctx context.Context, store *Store, client *rdelay.Client, timeToPay time.Duration) (*Shop, error) {
	timeouts, err := delayed.Open(ctx, client, queueName, compat.String())
	if err != nil {
		return nil, err
	}
	return &Shop{store: store, timeouts: timeouts, timeToPay: timeToPay, now: time.Now}, nil
}

// Place creates an order and starts its timeout. Placing it again changes nothing.
func (s *Shop) Place(ctx context.Context, id string) (Order, error) {
	if id == "" || len(id) > maxIDSize {
		return Order{}, ErrBadID
	}
	order, err := s.store.Create(ctx, id, s.now().Add(s.timeToPay))
	if err != nil || order.Status != Unpaid {
		return order, err
	}
	// The order stands even if Redis is down: the next scan offers its timeout.
	_, err = s.timeouts.OfferAt(ctx, id, order.Deadline, delayed.WithKey(id))
	if err != nil && !errors.Is(err, rdelay.ErrDuplicate) {
		slog.Warn("left a timeout to the scan", "order", id, "error", err)
	}
	return order, nil
}

// Pay marks an order paid, unless it has closed.
func (s *Shop) Pay(ctx context.Context, id string) (Order, error) {
	order, err := s.store.Settle(ctx, id, Paid)
	if err != nil {
		return order, err
	}
	if order.Status == Closed {
		return order, ErrTooLate
	}
	// Cancelling only saves work: a timeout does nothing to a paid order.
	if _, err := s.timeouts.CancelKey(ctx, id); err != nil {
		slog.Warn("could not cancel a timeout", "order", id, "error", err)
	}
	return order, nil
}

// Run closes orders until ctx ends. It scans for lost timeouts now and at each tick.
func (s *Shop) Run(ctx context.Context, ticks <-chan time.Time) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return worker.Run(ctx, s.timeouts.Ready(), s.expire, worker.WithConcurrency(4))
	})
	group.Go(func() error {
		for {
			if err := s.scan(ctx); err != nil && ctx.Err() == nil {
				slog.Error("scan failed", "error", err)
			}
			select {
			case <-ticks:
			case <-ctx.Done():
				return nil
			}
		}
	})
	return group.Wait()
}

// expire may run twice for one order, or race its payment. Settle decides.
func (s *Shop) expire(ctx context.Context, m worker.Message[string]) error {
	_, err := s.store.Settle(ctx, m.Value, Closed)
	if errors.Is(err, ErrNoOrder) {
		return worker.NoRetry(err)
	}
	return err
}

// scan offers every unpaid order's timeout again. The key refuses those still pending.
func (s *Shop) scan(ctx context.Context) error {
	for after := ""; ; {
		orders, err := s.store.Unpaid(ctx, after, scanPage)
		if err != nil || len(orders) == 0 {
			return err
		}
		requests := make([]delayed.OfferRequest[string], len(orders))
		for i, order := range orders {
			requests[i] = delayed.OfferRequest[string]{
				Value: order.ID, At: order.Deadline, Options: []delayed.OfferOption{delayed.WithKey(order.ID)},
			}
		}
		if _, err := s.timeouts.OfferBatch(ctx, requests); err != nil {
			return err
		}
		after = orders[len(orders)-1].ID
	}
}
