package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

const (
	queuePrefix = "reminders:"

	smsPerSecond = 50
	sendTimeout  = 10 * time.Second

	// Nobody gets a message between these hours, by their own clock.
	quietFrom, quietUntil = 21, 8
)

// ErrBadReminder is why a reminder is refused.
var ErrBadReminder = errors.New("bad reminder")

// Reminder is an item's payload.
type Reminder struct {
	ID    string `json:"id"` // unique within a tenant
	Phone string `json:"phone"`
	Text  string `json:"text"`
	Zone  string `json:"zone"` // the recipient's, such as Europe/Paris
}

func (r Reminder) key() string { return r.ID }

func (r Reminder) location() (*time.Location, error) {
	if r.ID == "" || r.Phone == "" || r.Text == "" || r.Zone == "" {
		return nil, fmt.Errorf("%w: it needs an ID, a phone, a text and a zone", ErrBadReminder)
	}
	zone, err := time.LoadLocation(r.Zone)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadReminder, err)
	}
	return zone, nil
}

// SMS is a request to the provider.
type SMS struct {
	// IdempotencyKey is the same in every attempt, so the provider can drop a second copy.
	IdempotencyKey string
	Phone, Text    string
}

// Service schedules reminders and sends them. Any number of processes may run it.
type Service struct {
	client *rdelay.Client
	send   func(context.Context, SMS) error
	now    func() time.Time
}

// NewService returns a service that calls send for each message.
func NewService(client *rdelay.Client, send func(context.Context, SMS) error) *Service {
	return &Service{client: client, send: send, now: time.Now}
}

// Run sends the reminders of all tenants, those that come later too, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	group, err := worker.NewGroup(
		worker.WithConcurrency(16), // for all tenants together
		worker.WithRateLimit("sms", smsPerSecond, time.Second),
		worker.WithTimeout(sendTimeout))
	if err != nil {
		return err
	}
	err = worker.HandlePattern(group, s.client, queuePrefix+"*", compat.JSON[Reminder](), s.deliver, worker.WithKeyFunc(Reminder.key))
	if err != nil {
		return err
	}
	return group.Run(ctx)
}

func (s *Service) deliver(ctx context.Context, m worker.Message[Reminder]) error {
	zone, err := m.Value.location()
	if err != nil {
		return worker.NoRetry(err)
	}
	if wait := untilMorning(s.now().In(zone)); wait > 0 {
		return worker.Snooze(wait)
	}
	return s.send(ctx, SMS{IdempotencyKey: m.ID, Phone: m.Value.Phone, Text: m.Value.Text})
}

// untilMorning returns what is left of the quiet hours, which is 0 by day.
func untilMorning(now time.Time) time.Duration {
	year, month, day := now.Date()
	if now.Hour() >= quietFrom {
		day++
	}
	return max(time.Date(year, month, day, quietUntil, 0, 0, 0, now.Location()).Sub(now), 0)
}

// Schedule stores a reminder, in place of a waiting one with the same ID.
func (s *Service) Schedule(ctx context.Context, tenant string, r Reminder, at time.Time) error {
	if _, err := r.location(); err != nil {
		return err
	}
	return s.withQueue(ctx, tenant, func(q *delayed.Queue[Reminder]) error {
		_, err := q.OfferAt(ctx, r, at, delayed.WithReplace())
		return err
	})
}

// ScheduleDaily sends a reminder each day at an hour of the recipient's clock.
func (s *Service) ScheduleDaily(ctx context.Context, tenant string, r Reminder, hour int) error {
	if _, err := r.location(); err != nil {
		return err
	}
	return s.withQueue(ctx, tenant, func(q *delayed.Queue[Reminder]) error {
		return q.Repeat(ctx, r.ID, r, delayed.Cron(fmt.Sprintf("0 %d * * *", hour), r.Zone))
	})
}

// Withdraw ends a daily reminder, and cancels one that waits for its time, for the morning
// or for a retry. It reports false if there was none, or it is being sent.
func (s *Service) Withdraw(ctx context.Context, tenant, id string) (found bool, err error) {
	err = s.withQueue(ctx, tenant, func(q *delayed.Queue[Reminder]) error {
		stopped, errStop := q.StopRepeat(ctx, id)
		cancelled, errCancel := q.CancelKey(ctx, id)
		found = stopped || cancelled
		return errors.Join(errStop, errCancel)
	})
	return found, err
}

// withQueue opens a tenant's queue for one request. The pattern in Run transfers for it.
func (s *Service) withQueue(ctx context.Context, tenant string, use func(*delayed.Queue[Reminder]) error) error {
	q, err := delayed.Open(ctx, s.client, queuePrefix+tenant, compat.JSON[Reminder](),
		delayed.WithKeyFunc(Reminder.key), delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	defer q.Close()
	return use(q)
}
