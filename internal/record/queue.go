package record

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

// interval is the least time between a queue's notes. It is just under the default
// poll's, so that each poll can bring one.
const interval = 850 * time.Millisecond

// Config is an open queue whose record is to be kept.
type Config struct {
	Store *store.Queue
	Scope *scope.Scope // the keeping ends with it
	Log   *slog.Logger
	Role  store.Role
	Noted store.Noted // what is known of the record so far
}

// Queue is told what happens to a queue, and decides when that is worth a note.
// A nil Queue keeps nothing.
type Queue struct {
	Config

	keeper *Keeper

	wanted    bool
	notBefore time.Time
	wrote     bool // since the last note
	moved     int  // since the last note, or since the ready list was empty
	hasReady  bool // at the last look
	hasWork   bool
	format    *store.FormatChange // yet to be stored

	emptied  bool          // a claim has left no item, since the last note
	lateness time.Duration // of the last transfer that moved any
	movedAt  time.Time

	delivery struct {
		sync.Mutex

		start func(*scope.Scope) error
		scope *scope.Scope // nil while it is stopped
	}
}

// Keep keeps a queue's record until its scope closes.
func (k *Keeper) Keep(config Config) *Queue {
	q := &Queue{Config: config, keeper: k, hasWork: config.Noted.HasWork}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.queues[q] = true
	if q.Noted.Err != nil || q.disputed() {
		k.want(q)
	}
	context.AfterFunc(q.Scope.Context(), func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.release(q)
	})
	return q
}

// Wrote says that this process has stored an item.
func (q *Queue) Wrote() {
	q.update(func() bool {
		q.wrote, q.hasWork = true, true
		return q.Noted.Name == "" || !q.Noted.HasWork
	})
}

// ChangeFormat makes a change as soon as the queue has a record, in place of any that waits.
func (q *Queue) ChangeFormat(change store.FormatChange) {
	q.update(func() bool {
		q.format = &change
		if q.Noted.Name != "" {
			q.keeper.want(q)
		}
		return false
	})
}

// Transferred takes the result of a transfer or a poll.
func (q *Queue) Transferred(result store.Transferred) {
	q.update(func() bool {
		if result.Moved > 0 {
			q.lateness, q.movedAt = result.Lateness, time.Now()
		}
		q.wrote, q.hasWork = q.wrote || result.Moved > 0, result.Pending+result.Ready > 0
		return q.sawReady(result.Ready, result.Moved) || q.Noted.Name == "" && (q.hasWork || q.wrote)
	})
}

// Claimed takes how many items a worker has leased, and how many it has left.
func (q *Queue) Claimed(items, backlog int) {
	q.update(func() bool {
		q.wrote, q.emptied = q.wrote || items > 0, q.emptied || backlog == 0
		waiting := q.sawReady(backlog, 0)
		if q.Noted.Name == "" {
			return q.wrote
		}
		return waiting
	})
}

// sawReady reports whether items are waiting, or were at the last note. Those that
// have only just been moved are not worth one, since most are taken at once.
func (q *Queue) sawReady(ready, moved int) bool {
	waiting := ready > moved || !q.Noted.OldestSince.IsZero()
	if !waiting {
		q.moved = 0
	}
	q.moved, q.hasReady = q.moved+moved, ready > 0
	return waiting
}

// Behind returns about how long ago the oldest ready item fell due: its wait in the ready
// list, and the lateness of this process's last transfer.
func (q *Queue) Behind(now time.Time) (behind time.Duration) {
	q.update(func() bool {
		if !q.emptied {
			behind, _ = q.Noted.At(now)
		}
		if time.Since(q.movedAt) < behind+interval {
			behind += q.lateness
		}
		return false
	})
	return behind
}

func (q *Queue) update(change func() (worthANote bool)) {
	if q == nil {
		return
	}
	q.keeper.mu.Lock()
	defer q.keeper.mu.Unlock()
	if change() && time.Now().After(q.notBefore) {
		q.keeper.want(q)
	}
}

// behind reports whether the record lacks something that this process has seen.
func (q *Queue) behind() bool {
	if q.disputed() || link.Permanent(q.Noted.Err) {
		return false
	}
	return q.wrote || q.hasReady || q.format != nil && q.Noted.Name != "" || q.hasWork != q.Noted.HasWork
}

func (q *Queue) disputed() bool { return q.Store.CheckName(q.Noted.Name) != nil }

func (q *Queue) takeNote() store.Note {
	note := store.Note{Queue: q.Store, Role: q.Role, Moved: q.moved, Format: q.format}
	if q.wrote {
		note.Role = store.Writer
	}
	q.wanted, q.wrote, q.moved, q.notBefore = false, false, 0, time.Now().Add(interval)
	return note
}

func (q *Queue) noted(note store.Note, noted store.Noted) {
	var disputed bool
	q.update(func() bool {
		if noted.Err != nil {
			// A lost reply is worth another try, but the count of moved items may have arrived.
			noted.Name, q.wrote = q.Noted.Name, q.wrote || note.Role == store.Writer
		}
		if link.Permanent(noted.Err) {
			q.notBefore = time.Now().Add(time.Minute)
		}
		if noted.Err == nil && noted.Name != "" && q.format == note.Format {
			q.format = nil
		}
		q.Noted, q.emptied = noted, false
		disputed = q.disputed()
		return false
	})
	if link.Permanent(noted.Err) && q.Scope.Err() == nil {
		q.Log.Warn("cannot keep the queue's record, so patterns and tools know less of the queue", "key", q.Store.Keys.Record(), "error", noted.Err)
	}
	if disputed && q.Scope.Err() == nil {
		q.Log.Error("not transferring, since the queue has another name", "error", q.Store.CheckName(noted.Name))
		time.AfterFunc(time.Second, func() { q.update(func() bool { return q.Scope.Err() == nil }) })
	}
	_ = q.deliver(!disputed) // it fails only once the queue is closed
}

// WhileNamed calls start with a scope that closes if the queue's keys turn out to be its
// twin's, whose items a transfer would move to the wrong list. It calls start again if
// they come back to this name.
func (q *Queue) WhileNamed(start func(*scope.Scope) error) error {
	q.delivery.Lock()
	q.delivery.start = start
	q.delivery.Unlock()
	var named bool
	q.update(func() bool {
		named = !q.disputed()
		return false
	})
	return q.deliver(named)
}

func (q *Queue) deliver(named bool) error {
	d := &q.delivery
	d.Lock()
	defer d.Unlock()
	switch {
	case named && d.scope == nil && d.start != nil:
		d.scope = q.Scope.Child()
		return d.start(d.scope)
	case !named && d.scope != nil:
		d.scope.Close()
		d.scope = nil
	}
	return nil
}
