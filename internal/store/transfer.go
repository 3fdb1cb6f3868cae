package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

// Both act on whatever they find, so a second run only does the next piece of work.
var (
	transferScript = link.NewScript("transfer", link.Repeatable)
	sortScript     = link.NewScript("sort", link.Repeatable)
)

// OrderedLimit is the most pending items that always keep offer order.
const OrderedLimit = 10_000

// Transferred is the result of one transfer call.
type Transferred struct {
	Head // after the call

	Lateness               time.Duration // of the head before the call
	Moved, SetAside        int
	Pending, Listed, Ready int

	// How the search of the order list went, in comparisons.
	Missed      bool // a due entry is near neither end
	Spent       bool // the budget ran out with entries still due
	Cost, Depth int  // in all, and for the dearest entry

	RepeatDue time.Time // the earliest time among the repeats, if there are any

	Damage error // an ErrWrongType that transfer worked around
}

// Transfer moves a batch of due items to the ready list. With mayScan, it scans
// the whole order list for one entry rather than miss it.
func (q *Queue) Transfer(ctx context.Context, mayScan bool) (Transferred, error) {
	k := &q.Keys
	reply, err := q.run(ctx, q.link.Background, transferScript, callerClock(), flag(mayScan))
	if err != nil {
		return Transferred{}, err
	}
	result := Transferred{
		Head:     headOf(reply.At(0), reply.At(2)),
		Lateness: headOf(reply.At(0), reply.At(1)).Overdue(),
		Moved:    reply.At(3).Int(),
		SetAside: reply.At(4).Int(),
		Pending:  reply.At(5).Int(),
		Listed:   reply.At(6).Int(),
		Ready:    reply.At(7).Int(),
		Missed:   reply.At(8).Text() == "missed",
		Spent:    reply.At(8).Text() == "spent",
		Cost:     reply.At(9).Int(),
		Depth:    reply.At(10).Int(),

		RepeatDue: headOf(reply.At(0), reply.At(12)).NextDue,
	}
	if reply.At(11).Bool() {
		result.Damage = q.CheckTypes(ctx, k.Order, k.KeyIndex, k.KeyDue, k.RepeatsDue)
	}
	return result, nil
}

// SortState is where a sort of the order list stands after a step.
type SortState string

// The states of a sort.
const (
	SortCopying SortState = "copying"
	SortDone    SortState = "sorted"
	SortAborted SortState = "aborted"
	SortIdle    SortState = "idle" // another process ended it, one way or the other
)

// Sort runs one step of the sort under way or, with start, of a new one.
func (q *Queue) Sort(ctx context.Context, start bool) (SortState, error) {
	reply, err := q.run(ctx, q.link.Background, sortScript, flag(start), OrderedLimit)
	if err != nil {
		return SortAborted, err
	}
	return SortState(reply.Text()), nil
}
