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
	Cost, Depth int  // in all, and for the most expensive entry

	OrderList  OrderList
	SortWanted bool // removals have searched as much as a sort would cost

	RepeatDue time.Time // the earliest time among the repeats, if there are any

	Damage error // an ErrWrongType that transfer worked around
}

// Transfer asks to move a batch of a queue's due items to its ready list.
type Transfer struct {
	Queue   *Queue
	MayScan bool // scan the whole order list for one entry rather than miss it
}

// TransferAll makes one attempt at transfers of one link's queues, in one round trip.
// It returns a result or an error for each.
func TransferAll(ctx context.Context, transfers []Transfer) ([]Transferred, []error) {
	calls := make([]link.Call, len(transfers))
	for i, t := range transfers {
		calls[i] = transferScript.Call(t.Queue.Keys.bind(transferScript, nil), callerClock(), flag(t.MayScan))
	}
	results, errs := make([]Transferred, len(calls)), make([]error, len(calls))
	for i, result := range transfers[0].Queue.link.Transfer.AttemptPipeline(ctx, calls) {
		if q := transfers[i].Queue; result.Err != nil {
			errs[i] = q.explain(ctx, result.Err, q.Keys.bind(transferScript, nil)...)
		} else {
			results[i] = q.transferredOf(ctx, result.Reply)
		}
	}
	return results, errs
}

func (q *Queue) transferredOf(ctx context.Context, reply link.Reply) Transferred {
	k := &q.Keys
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

		OrderList:  OrderList(reply.At(13).Text()),
		SortWanted: reply.At(14).Bool(),

		RepeatDue: headOf(reply.At(0), reply.At(12)).NextDue,
	}
	if reply.At(11).Bool() {
		result.Damage = q.CheckTypes(ctx, k.Order, k.KeyIndex(), k.KeyOld(), k.KeyShared(), k.KeyUnread(), k.RepeatsDue())
	}
	return result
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

// SortGoal says what a sort is to do.
type SortGoal string

// The goals. Each first sets aside the entries that only the order list has.
const (
	SortAll  SortGoal = "sort"
	SortMend SortGoal = "mend" // no more than that
)

// Sort runs one step of the sort under way or, with start, of a new one. Steps go
// over the pool that grows, since a distant server gets many at once.
func (q *Queue) Sort(ctx context.Context, goal SortGoal, start bool) (SortState, error) {
	if !start {
		goal = ""
	}
	reply, err := q.run(ctx, q.link.Blocking, sortScript, callerClock(), string(goal), OrderedLimit)
	if err != nil {
		return SortAborted, err
	}
	return SortState(reply.Text()), nil
}
