package store

import (
	"context"
	"hash/fnv"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/schedule"
)

var (
	repeatDueScript     = link.NewScript("repeat_due", link.Repeatable)
	repeatAdvanceScript = link.NewScript("repeat_advance", link.Repeatable) // it compares before it sets
)

// repeatPage is the most repeats that one call reads or advances.
const repeatPage = 200

// DueRepeat is a repeat whose latest occurrence has fallen due.
type DueRepeat struct {
	Name     string
	Schedule schedule.Text // empty if its definition is lost
	Last     Score
}

// DueRepeats is a page of them, the longest due first.
type DueRepeats struct {
	Now      time.Time
	Repeats  []DueRepeat
	More     bool      // there may be another page
	Upcoming time.Time // unless More: when the first of the others falls due, if there is one
}

// DueRepeats reads a page of the due repeats, after passing over some.
func (q *Queue) DueRepeats(ctx context.Context, skip int) (DueRepeats, error) {
	reply, err := q.run(ctx, q.link.Transfer, repeatDueScript, callerClock(), skip, repeatPage)
	page := DueRepeats{Now: time.UnixMicro(reply.At(0).Int64())}
	for row := range reply.At(1).Rows(3) {
		if last := scoreOf(row.At(1)); last.Time().After(page.Now) {
			page.Upcoming = last.Time()
		} else {
			page.Repeats = append(page.Repeats, DueRepeat{Name: row.At(0).Text(), Last: last, Schedule: schedule.Text(row.At(2).Text())})
		}
	}
	page.More = len(page.Repeats) == repeatPage
	return page, err
}

// Advance is a due repeat and the time of its next occurrence.
type Advance struct {
	DueRepeat

	Next       Score
	Ends       bool // there is no next one
	SkipIfBusy bool // the occurrence to add is the one of Last
}

// AdvanceRepeats adds the next occurrence of each repeat that nobody has advanced,
// replaced or stopped since it was read.
func (q *Queue) AdvanceRepeats(ctx context.Context, advances []Advance) error {
	for len(advances) > 0 {
		args := []any{q.Keys.Channel}
		for _, a := range advances {
			args = append(args, a.Name, string(a.Schedule), a.Last.String(), a.Next.String(), a.tag(), flag(a.Ends), flag(a.SkipIfBusy))
		}
		reply, err := q.run(ctx, q.link.Transfer, repeatAdvanceScript, args...)
		if err != nil {
			return err
		}
		advances = advances[reply.Int():]
	}
	return nil
}

// tag depends only on the repeat and the time. An export of a queue in use can hold
// a repeat and also its next occurrence, which is then not added a second time.
func (a Advance) tag() string {
	serial := fnv.New64a()
	serial.Write([]byte(a.Next.String() + " " + a.Name))
	return compat.NewTag(serial.Sum64())
}
