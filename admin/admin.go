// Package admin works on whole queues as bytes, whatever their codec and whoever
// wrote them: it finds them, counts, searches and changes their items, checks and repairs
// them, and exports, imports and migrates them. The rdelay command is built on it.
//
// A [Selector] picks items. [Queue.Page] and [Queue.Search] read them, and
// [Queue.Select] returns a [Selection] to remove, reschedule or release.
//
// Nothing here transfers, so looking at a queue never changes it. Long work goes in
// bounded steps, and is safe on a queue that is in use.
package admin

import (
	"context"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Queue is a delayed queue with its ready list and all that workers hold of it. It
// is safe for concurrent use, lives as long as its client, and needs no closing.
type Queue struct {
	client *rdelay.Client
	core   *handle.Core
	store  *store.Queue
}

// Open returns the named queue, which need not exist. It does not ask Redis, so it
// also opens a queue that is damaged.
func Open(client *rdelay.Client, name string) (*Queue, error) {
	core, err := handle.Attach(client, name)
	if err != nil {
		return nil, err
	}
	return &Queue{client: client, core: core, store: core.Store}, nil
}

// Name returns the queue's name.
func (q *Queue) Name() string { return q.core.Name }

// Stats is a queue at one instant.
type Stats struct {
	// The number of items in each [State].
	Pending, Ready, InFlight, Retrying, Dead, SetAside int

	// InTransit counts the items that a [Queue.MoveTo] has taken out, and that are not known
	// to have arrived. Those of a move that was cut off wait until it is run again.
	InTransit int

	// Listed is the order list's length, which Java reports as the queue's size. It
	// equals Pending, unless the list is not on or the queue needs [Queue.Repair].
	Listed    int
	OrderList OrderList

	Paused bool // workers claim nothing; see [Queue.Pause]

	Now     time.Time     // by Redis's clock
	NextDue time.Time     // zero if nothing is pending
	Overdue time.Duration // how long the oldest pending item has been due

	// ReadyWait is how long the oldest ready item has waited, at least. ReadyIdle is how
	// long items have waited with no consumer taking any, so it stays near zero while a
	// backlog is being consumed, by Go or by Java.
	//
	// Both count from when a process that serves the queue first saw the items, which is
	// within a poll interval of their arrival. They are zero unless the queue is Recorded.
	ReadyWait, ReadyIdle time.Duration

	// Recorded says that Redis has the queue's record under this name: rdelay has seen
	// it with items in the last 30 days. So an empty queue is not a mistyped one.
	Recorded bool
}

// Items returns the number of items in all states and in transit.
func (s Stats) Items() int {
	return s.Pending + s.Ready + s.InFlight + s.Retrying + s.Dead + s.SetAside + s.InTransit
}

// Stats returns the queue's counts.
func (q *Queue) Stats(ctx context.Context) (Stats, error) {
	return handle.Call(q.core, "stats", func() (Stats, error) {
		s, err := q.store.Stats(ctx)
		return statsOf(q.Name(), s), err
	})
}

func statsOf(name string, s store.Stats) Stats {
	wait, idle := s.At(s.Now)
	return Stats{
		Pending: s.Pending, Ready: s.Ready, InFlight: s.Leased, Retrying: s.Retrying, Dead: s.Dead, SetAside: s.SetAside, InTransit: s.InTransit,
		Listed: s.Listed, OrderList: OrderList(s.OrderList), Paused: !s.PausedSince.IsZero(),
		Now: s.Now, NextDue: s.NextDue, Overdue: s.Overdue(),
		ReadyWait: wait, ReadyIdle: idle, Recorded: s.Recorded == name,
	}
}

// Progress is told, after each step of long work, how many items are done and how
// many there are in all. On a queue in use, done may end above or below total.
type Progress func(done, total int)

func (p Progress) report(done, total int) {
	if p != nil {
		p(done, total)
	}
}
