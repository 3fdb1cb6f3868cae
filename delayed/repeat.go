package delayed

import (
	"context"
	"iter"
	"time"

	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/sealed"
)

// Schedule says when a repeat falls due. It comes from [Every] or [Cron], and is
// checked by [Queue.Repeat]. Schedules are comparable.
type Schedule struct{ scheduleBox }

type scheduleBox = sealed.Box[schedule.Text]

func newSchedule(text schedule.Text) Schedule { return *sealed.New[Schedule](text) }

// Every returns a schedule that falls due one interval after it is declared, and
// again after each further interval, without drift. The interval is at least 10 ms,
// and is rounded up to the millisecond.
func Every(interval time.Duration) Schedule { return newSchedule(schedule.Every(interval)) }

// Cron returns a schedule that follows the clocks of a time zone, which has an IANA
// name such as "Europe/Paris" or "UTC".
//
// An expression of five fields is read as in a crontab: minute, hour, day of month, month
// and day of week, as in "30 9 * * MON-FRI". If both days are restricted, either is enough.
// It can also be @hourly, @daily, @weekly, @monthly or @yearly.
//
// One of six fields is read as in Spring: it starts with the second, both days must match,
// and they may have L, W and #. What Quartz would read differently is refused: a year,
// 28W to 31W and, beside a "?", numbers or steps for days of the week and steps of named months.
//
// A local time that a change of clocks skips fires at the moment of the change. One that
// it repeats fires only the first time, unless the expression has every hour.
func Cron(expression, zone string) Schedule { return newSchedule(schedule.Cron(expression, zone)) }

// From returns the schedule with a start. An interval then falls due at the start, and counts
// from it. Give every process the same time, or each declares another schedule.
func (s Schedule) From(start time.Time) Schedule { return newSchedule(sealed.Open(&s).From(start)) }

// Until returns the schedule with an end, which is the last time at which it may fall due.
// The repeat then stops by itself, and declaring it again stores nothing.
func (s Schedule) Until(end time.Time) Schedule { return newSchedule(sealed.Open(&s).Until(end)) }

// SkipIfBusy returns a schedule that skips an occurrence while the last one is pending, ready,
// in a worker's handler or awaiting a retry. Take and Java leave no trace, so an item that
// they have taken counts as done. A ready item with an equal payload counts as the last one.
//
// Such an occurrence is not pending beforehand: a Go process that transfers adds it when
// its time has come.
func (s Schedule) SkipIfBusy() Schedule { return newSchedule(sealed.Open(&s).SkipIfBusy()) }

// String returns text such as "every 1h0m0s" or "cron 30 9 * * * in Europe/Paris".
func (s Schedule) String() string { return string(sealed.Open(&s)) }

// Repeat makes value fall due again and again, until [Queue.StopRepeat]. The name, of
// 1 to 1,024 bytes, is the repeat's own and has nothing to do with offer keys.
//
// The repeat is stored in Redis, and outlives this process. Its next occurrence is an
// ordinary pending item with no key. When that item's time comes, even if it was
// cancelled or cleared, one of the Go processes that transfer adds the first
// occurrence after the present. Those that passed while nothing transferred are skipped.
//
// If the name is in use:
//
//   - with the same value and schedule, nothing changes, so every process may declare
//     its repeats each time that it starts;
//   - with another value, the pending occurrence gets that value and keeps its time;
//   - with another schedule, the first occurrence of that schedule takes its place.
//
// After any error it is safe to call again.
func (q *Queue[T]) Repeat(ctx context.Context, name string, value T, schedule Schedule) error {
	return q.h.Do("repeat", func() error {
		payload, err := q.h.Encode(value)
		if err != nil {
			return err
		}
		return q.h.SetRepeat(ctx, name, payload, sealed.Open(&schedule))
	})
}

// StopRepeat ends a repeat and cancels its pending occurrences, including those that were
// rescheduled. It reports whether there was such a repeat. Occurrences that are ready already stay.
func (q *Queue[T]) StopRepeat(ctx context.Context, name string) (bool, error) {
	return handle.Call(q.h.Core, "stop repeat", func() (bool, error) { return q.h.Store.StopRepeat(ctx, name) })
}

// Repeat is a stored repeat. One that comes with a [*rdelay.DecodeError] has every
// field but Value.
type Repeat[T any] struct {
	Name     string
	Value    T
	Schedule Schedule

	// Next is the time of the latest occurrence. It stays in the past only while no
	// process advances the repeat.
	Next time.Time

	// ID is that occurrence's, or zero if it is not pending. Cancel it to skip one.
	ID ID
}

// Repeats iterates over the queue's repeats in order of name. The loop may change or
// stop them. It yields a [*rdelay.DecodeError] and goes on; any other error is the
// last thing that it yields.
func (q *Queue[T]) Repeats(ctx context.Context) iter.Seq2[Repeat[T], error] {
	const op = "list repeats"
	return func(yield func(Repeat[T], error) bool) {
		err := q.h.Do(op, func() error {
			for stored, err := range q.h.Store.Repeats(ctx) {
				if err != nil {
					return err
				}
				value, err := q.h.Decode(stored.Payload)
				repeat := Repeat[T]{Name: stored.Name, Value: value, Schedule: newSchedule(stored.Schedule), Next: stored.Time, ID: newID(stored.Pending)}
				if !yield(repeat, q.h.Fail(op, err)) {
					return nil
				}
			}
			return nil
		})
		if err != nil {
			yield(Repeat[T]{}, err)
		}
	}
}
