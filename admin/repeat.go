package admin

import (
	"context"
	"iter"
	"time"

	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/store"
)

// Repeat is a stored repeat; see [delayed.Queue.Repeat].
type Repeat struct {
	Name     string
	Payload  []byte
	Schedule delayed.Schedule

	// Next is the time of the latest occurrence. It stays in the past only while no
	// process advances the repeat.
	Next time.Time

	// ID is that occurrence's, or empty if it is not pending.
	ID string
}

// Repeat declares a repeat, or changes the one of that name, as
// [delayed.Queue.Repeat] does.
func (q *Queue) Repeat(ctx context.Context, name string, payload []byte, schedule delayed.Schedule) error {
	return q.core.Do("repeat", func() error {
		if err := q.core.CheckSize(payload); err != nil {
			return err
		}
		return q.core.Change(ctx, store.Server, func() error { return q.core.SetRepeat(ctx, name, payload, sealed.Open(&schedule)) })
	})
}

// StopRepeat ends a repeat and cancels its pending occurrences, as [delayed.Queue.StopRepeat]
// does. It reports whether there was such a repeat.
func (q *Queue) StopRepeat(ctx context.Context, name string) (bool, error) {
	return handle.Call(q.core, "stop repeat", func() (bool, error) { return q.store.StopRepeat(ctx, name) })
}

// LookupRepeat returns the repeat of that name, if there is one.
func (q *Queue) LookupRepeat(ctx context.Context, name string) (repeat Repeat, found bool, err error) {
	err = q.core.Do("look up repeat", func() (err error) {
		var stored store.Repeat
		if stored, found, err = q.store.LookupRepeat(ctx, name); found {
			repeat = repeatOf(stored)
		}
		return err
	})
	return repeat, found, err
}

// Repeats iterates over the queue's repeats in order of name. An error is the last
// thing that it yields.
func (q *Queue) Repeats(ctx context.Context) iter.Seq2[Repeat, error] {
	return func(yield func(Repeat, error) bool) {
		err := q.core.Do("list repeats", func() error {
			for stored, err := range q.store.Repeats(ctx) {
				if err != nil || !yield(repeatOf(stored), nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(Repeat{}, err)
		}
	}
}

func repeatOf(r store.Repeat) Repeat {
	return Repeat{Name: r.Name, Payload: r.Payload, Schedule: *sealed.New[delayed.Schedule](r.Schedule), Next: r.Time, ID: r.Pending.String()}
}
