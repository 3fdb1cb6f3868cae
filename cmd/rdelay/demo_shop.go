package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/jackson"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/compat/serialization"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/backoff"
)

// The payloads of a made-up shop, in the codecs that its Java services might use.
type (
	orderTimeout struct {
		OrderID  int64
		Customer string
		Amount   float64
		Items    []string
	}
	reminder struct {
		UserID            int64
		Channel, Template string
	}
	webhook struct {
		Event   string `json:"event"`
		OrderID int64  `json:"orderId"`
		URL     string `json:"url"`
	}
)

func (orderTimeout) JavaClass() string           { return "com.shop.order.OrderTimeout" }
func (orderTimeout) JavaSerialVersionUID() int64 { return 1 }
func (reminder) JavaClass() string               { return "com.shop.notify.Reminder" }

func (orderTimeout) JavaFields() []string {
	return []string{"long orderId", "String customer", "double amount", "List<String> items"}
}

// demoEncoder also writes the shop's objects, for which there is no jar.
type demoEncoder struct{ compat.Encoder }

func (e demoEncoder) Encode(codec, class, text string) ([]byte, error) {
	switch {
	case codec == "serialization" && class == orderTimeout{}.JavaClass():
		return encodeFromJSON(serialization.New[orderTimeout](), text)
	case codec == "jackson" && class == reminder{}.JavaClass():
		return encodeFromJSON(jackson.New[reminder](), text)
	}
	return e.Encoder.Encode(codec, class, text)
}

func encodeFromJSON[T any](codec compat.Codec[T], text string) ([]byte, error) {
	var value T
	parser := json.NewDecoder(strings.NewReader(text))
	parser.DisallowUnknownFields()
	if err := parser.Decode(&value); err != nil {
		return nil, fmt.Errorf("the payload is not the class's fields as JSON: %w", err)
	}
	return codec.Encode(value)
}

// demoShop keeps some queues busy, and some in trouble.
type demoShop struct {
	client  *rdelay.Client
	workers *worker.Group
	traffic []func(context.Context) error // each offers one more item
	serial  atomic.Int64
}

// trade offers items in waves, until ctx ends.
func (s *demoShop) trade(ctx context.Context) error {
	for started := time.Now(); ; {
		pause := time.Duration(float64(150*time.Millisecond) * (1.3 - math.Sin(time.Since(started).Seconds()/8)))
		if !backoff.Sleep(ctx, pause) {
			return nil
		}
		if err := oneOf(s.traffic...)(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (s *demoShop) orders(ctx context.Context) error {
	q, err := delayed.Open(ctx, s.client, "orders:unpaid", serialization.New[orderTimeout](),
		delayed.WithKeyFunc(func(o orderTimeout) string { return fmt.Sprint("order-", o.OrderID) }))
	if err != nil {
		return err
	}
	offer := func(ctx context.Context, delay time.Duration) error {
		_, err := q.Offer(ctx, orderTimeout{
			OrderID: s.serial.Add(1), Customer: fmt.Sprint("C-", 1000+rand.N(9000)), Amount: float64(500+rand.N(30000)) / 100,
			Items: []string{oneOf("tea-sencha", "kettle-steel", "mug-blue"), oneOf("gift-wrap", "filter-paper", "spoon-bamboo")},
		}, delay)
		return err
	}
	s.traffic = append(s.traffic, func(ctx context.Context) error { return offer(ctx, 30*time.Minute) })
	return errors.Join(
		times(400, func() error { return offer(ctx, rand.N(25*time.Minute)+rand.N(25*time.Minute)) }),
		times(100, func() error { return offer(ctx, rand.N(10*time.Minute)) }),
		worker.Handle(s.workers, q.Ready(), takesUpTo[orderTimeout](4*time.Second)))
}

func (s *demoShop) webhooks(ctx context.Context) error {
	q, err := delayed.Open(ctx, s.client, "webhooks", compat.JSON[webhook]())
	if err != nil {
		return err
	}
	const gone, busy = "https://erp.example/v1/hooks", "https://crm.example/events"
	offer := func(ctx context.Context, url string, delay time.Duration) error {
		_, err := q.Offer(ctx, webhook{oneOf("order.paid", "order.shipped", "refund.issued"), s.serial.Add(1), url}, delay)
		return err
	}
	s.traffic = append(s.traffic, func(ctx context.Context) error {
		return offer(ctx, oneOf(busy, "https://mail.example/in", "https://stock.example/sync"), rand.N(time.Minute))
	})
	deliver := func(ctx context.Context, m worker.Message[webhook]) error {
		switch {
		case m.Value.URL == gone:
			return worker.NoRetry(fmt.Errorf("POST %s: 410 Gone", gone))
		case m.Value.URL == busy && rand.N(3) > 0:
			return fmt.Errorf("POST %s: 503 Service Unavailable", busy)
		}
		return takesUpTo[webhook](3*time.Second)(ctx, m)
	}
	return errors.Join(
		times(7, func() error { return offer(ctx, gone, 0) }),
		times(12, func() error { return offer(ctx, busy, 0) }),
		times(30, func() error { return offer(ctx, busy, rand.N(4*time.Minute)) }),
		worker.Handle(s.workers, q.Ready(), deliver, worker.WithBackoff(30*time.Second, 5*time.Minute), worker.WithMaxAttempts(4)))
}

func (s *demoShop) reminders(ctx context.Context) error {
	for _, channel := range []string{"email", "push", "sms"} {
		q, err := delayed.Open(ctx, s.client, "reminders:"+channel, jackson.New[reminder]())
		if err != nil {
			return err
		}
		offer := func(ctx context.Context, within time.Duration) error {
			_, err := q.Offer(ctx, reminder{s.serial.Add(1), channel, oneOf("cart-left", "rate-order", "trial-ends")}, rand.N(within))
			return err
		}
		s.traffic = append(s.traffic, func(ctx context.Context) error { return offer(ctx, oneOf(20*time.Second, time.Hour)) })
		err = errors.Join(
			times(60+rand.N(90), func() error { return offer(ctx, oneOf(time.Minute, 6*time.Hour, 24*time.Hour)) }),
			worker.Handle(s.workers, q.Ready(), takesUpTo[reminder](2*time.Second)))
		if err == nil && channel == "sms" {
			err = worker.Pause(ctx, q.Ready())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *demoShop) coupons(ctx context.Context) error {
	q, err := delayed.Open(ctx, s.client, "coupons:expiry", kryo.New[string]())
	if err != nil {
		return err
	}
	return times(200, func() error {
		_, err := q.Offer(ctx, fmt.Sprint(oneOf("SPRING-", "WELCOME-", "VIP-"), s.serial.Add(1)), rand.N(28*24*time.Hour))
		return err
	})
}

func (s *demoShop) reports(ctx context.Context) error {
	q, err := delayed.Open(ctx, s.client, "reports", compat.String())
	if err != nil {
		return err
	}
	return errors.Join(
		q.Repeat(ctx, "stock", "count the stock", delayed.Every(45*time.Second)),
		q.Repeat(ctx, "digest", "send the daily digest", delayed.Cron("30 9 * * *", "Asia/Shanghai")),
		q.Repeat(ctx, "invoices", "close the month", delayed.Cron("@monthly", "UTC")),
		worker.Handle(s.workers, q.Ready(), takesUpTo[string](5*time.Second)))
}

// refunds stalls, as a Redisson queue does when no process has it open.
func (s *demoShop) refunds(ctx context.Context) error {
	q, err := delayed.Open(ctx, s.client, "refunds:review", kryo.New[string](), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	return times(60, func() error {
		_, err := q.OfferAt(ctx, fmt.Sprint("refund-", s.serial.Add(1)), time.Now().Add(rand.N(4*time.Hour)-40*time.Minute))
		return err
	})
}

func takesUpTo[T any](limit time.Duration) worker.Handler[T] {
	return func(ctx context.Context, _ worker.Message[T]) error {
		backoff.Sleep(ctx, rand.N(limit))
		return ctx.Err()
	}
}

func oneOf[T any](choices ...T) T { return choices[rand.N(len(choices))] }

func times(n int, do func() error) error {
	for range n {
		if err := do(); err != nil {
			return err
		}
	}
	return nil
}
