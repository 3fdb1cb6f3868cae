package store

import (
	"context"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var changesScript = link.NewScript("changes", link.Repeatable)

// changesLifetime is how long the log lasts after its latest change; see lib/changes.lua.
const changesLifetime = 10 * time.Minute

// ChangeLog follows the changes that can take an item behind a reader of the queue.
type ChangeLog struct {
	queue    *Queue
	position string // empty before the first read
	last     string
	readAt   time.Time
}

// Changes is a part of the log, and the queue at the instant when that was read.
type Changes struct {
	Head

	Ready     int
	InTransit bool

	Rescheduled []Rescheduled
	Returned    []string // the IDs of workers' items that went back to the ready list
	Missed      bool     // earlier changes may have left the log unread
	More        bool
}

// Rescheduled is an item that was given a new ID, or was replaced by another with its key.
type Rescheduled struct {
	Old  ID // zero if it was not pending
	New  ID
	Item *Item // nil if it has left that place too
}

// ChangeLog returns a reader whose first Read marks the log's end, and returns no changes.
func (q *Queue) ChangeLog() *ChangeLog { return &ChangeLog{queue: q} }

// Read returns the next changes.
func (l *ChangeLog) Read(ctx context.Context) (Changes, error) {
	reply, err := l.queue.run(ctx, l.queue.link.Borrowed, changesScript, callerClock(), l.position, l.last)
	if err != nil {
		return Changes{}, err
	}
	c := Changes{
		Head: headOf(reply.At(0), reply.At(1)), Ready: reply.At(2).Int(), InTransit: reply.At(3).Bool(),
		Missed: reply.At(4).Bool(), More: reply.At(5).Bool(), Returned: link.Map(reply.At(9), link.Reply.Text),
	}
	c.Missed = c.Missed || l.position != "" && c.Now.Sub(l.readAt) >= changesLifetime
	l.position, l.last, l.readAt = strconv.Itoa(reply.At(6).Int()), reply.At(7).Text(), c.Now
	for row := range reply.At(8).Rows(6) {
		change := Rescheduled{Old: ID{Due: scoreOf(row.At(0)), Tag: row.At(1).Text()}, New: ID{Due: scoreOf(row.At(2)), Tag: row.At(3).Text()}}
		if entry := row.At(4).Text(); entry != "" {
			change.Item = new(entryItem(StatePending, Member{Value: entry, Score: change.New.Due}))
			change.Item.Key = row.At(5).Text()
		}
		c.Rescheduled = append(c.Rescheduled, change)
	}
	return c, nil
}
