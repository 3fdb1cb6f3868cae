package store

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/schedule"
)

var (
	repeatSetScript   = link.NewScript("repeat_set", link.Repeatable) // a second run finds nothing to change
	repeatStopScript  = link.NewScript("repeat_stop", link.Once)
	repeatNamesScript = link.NewScript("repeat_names", link.Repeatable)
	repeatReadScript  = link.NewScript("repeat_read", link.Repeatable)
)

// Repeat is a stored repeat. After an eviction or a manual edit, any part but the
// name may be missing.
type Repeat struct {
	Name     string
	Schedule schedule.Text
	Payload  []byte
	Time     time.Time // of the latest occurrence
	Pending  ID        // of that occurrence, or zero if it has left
}

// CheckRepeatName refuses a name that is empty or too long.
func CheckRepeatName(name string) error {
	if name == "" || len(name) > MaxNameSize {
		return fault.Invalid("a repeat's name needs 1 to %d bytes, not %d", MaxNameSize, len(name))
	}
	return nil
}

// SetRepeat declares or changes a repeat, and returns the time of its latest occurrence.
// A schedule that has ended only stops the repeat.
func (q *Queue) SetRepeat(ctx context.Context, name string, payload []byte, text schedule.Text) (Score, error) {
	s, err := schedule.Parse(text)
	if err := errors.Join(CheckRepeatName(name), err); err != nil {
		return 0, err
	}
	// Most first times depend on Redis's clock, which the script gives in answer to a past one.
	first := At(0)
	if s.Interval > 0 && s.From.IsZero() && s.Until.IsZero() {
		first = After(s.Interval)
	}
	for entry := q.NewEntry(payload); ; {
		reply, err := q.run(ctx, q.writes, repeatSetScript, callerClock(), q.Keys.Channel, name, string(text), entry, string(first), flag(s.SkipIfBusy))
		if due, stored := reply.At(1).Score(); stored || err != nil && !errors.Is(err, fault.ErrNotDurable) {
			return Score(due), err
		}
		due, ok := s.First(time.UnixMicro(reply.At(0).Int64()))
		if !ok {
			_, err := q.StopRepeat(ctx, name)
			return MaxDue, err
		}
		first = At(Score(due.UnixMilli()))
	}
}

// StopRepeat ends a repeat and removes its pending occurrences. It reports whether
// there was such a repeat.
func (q *Queue) StopRepeat(ctx context.Context, name string) (bool, error) {
	if err := CheckRepeatName(name); err != nil {
		return false, err
	}
	const stopped, callAgain = 1, 2
	for {
		if reply, err := q.run(ctx, q.writes, repeatStopScript, name); err != nil || reply.Int() != callAgain {
			return reply.Int() == stopped, err
		}
	}
}

// Repeats reads, in order of name, every repeat that lasts meanwhile. An error ends it.
func (q *Queue) Repeats(ctx context.Context) iter.Seq2[Repeat, error] {
	return func(yield func(Repeat, error) bool) {
		names, err := q.repeatNames(ctx)
		for err == nil && len(names) > 0 {
			var reply link.Reply
			reply, err = q.run(ctx, q.link.Borrowed, repeatReadScript, appendStrings(nil, names[:min(len(names), maxBatchItems)])...)
			for row := range reply.Rows(4) {
				repeat := repeatOf(names[0], row)
				if names = names[1:]; repeat.Schedule != "" && !yield(repeat, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Repeat{}, err)
		}
	}
}

// LookupRepeat reads one repeat.
func (q *Queue) LookupRepeat(ctx context.Context, name string) (repeat Repeat, found bool, err error) {
	if err := CheckRepeatName(name); err != nil {
		return Repeat{}, false, err
	}
	reply, err := q.run(ctx, q.link.Borrowed, repeatReadScript, name)
	if repeat = repeatOf(name, reply); repeat.Schedule == "" {
		return Repeat{}, false, err
	}
	return repeat, true, nil
}

func (q *Queue) repeatNames(ctx context.Context) (names []string, err error) {
	for cursor := "0"; ; {
		reply, err := q.run(ctx, q.link.Borrowed, repeatNamesScript, cursor)
		if err != nil {
			return nil, err
		}
		names = append(names, link.Map(reply.At(1), link.Reply.Text)...)
		if cursor = reply.At(0).Text(); cursor == "0" {
			slices.Sort(names)
			return slices.Compact(names), nil
		}
	}
}

func repeatOf(name string, row link.Reply) Repeat {
	entry, _ := compat.ParseEntry(row.At(1).Bytes())
	repeat := Repeat{Name: name, Schedule: schedule.Text(row.At(0).Text()), Payload: entry.Payload}
	if due, ok := row.At(2).Score(); ok {
		repeat.Time = Score(due).Time()
		if row.At(3).Bool() {
			repeat.Pending = ID{Due: Score(due), Tag: entry.Tag}
		}
	}
	return repeat
}
