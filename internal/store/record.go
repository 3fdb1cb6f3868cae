package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

// A second run finds the record up to date.
var noteScript = link.NewScript("note", link.Repeatable)

// Role is what a caller is to a queue, which decides when its note creates the record.
type Role string

// The roles.
const (
	Watcher   Role = "watcher"  // only looks: never creates the record, nor makes it last longer
	Exporter  Role = "exporter" // only makes it last longer, if the queue has work or was registered
	ListUser  Role = "list"     // may be using a plain list: creates it if items are pending
	Server    Role = "delayed"  // knows it as a delayed queue: creates it if there is any work
	Writer    Role = "writer"   // has stored or moved an item, or changed a setting: always creates it
	Registrar Role = "register" // states the name, and overrules whatever Redis shows
)

// Note asks to bring a queue's record up to date.
type Note struct {
	Queue  *Queue
	Role   Role
	Moved  int           // to the ready list, by the caller, since its last note
	Format *FormatChange // may be nil
}

// FormatChange revises the record's format, without losing what others store meanwhile.
type FormatChange struct {
	Seen string // the format when the caller read it
	// Revise returns what is to replace a format. It is called again if that has changed.
	Revise func(stored string) string
}

// Noted is the state of a queue after a [Note].
type Noted struct {
	Waiting

	Name    string // that the keys belong to; empty if there is no record
	HasWork bool
	Err     error
}

// Waiting says how long a ready list's items have waited, by Redis's clock. It is zero
// if there are none. The times come from comparing the list with the record's last note.
type Waiting struct {
	// OldestSince is a time by which the oldest ready item had arrived. It may have
	// come earlier, by as much as lay between two notes.
	OldestSince time.Time
	// IdleSince is the time since which items have waited, and none was taken. It stays
	// recent while any consumer works on a backlog.
	IdleSince time.Time
}

// At returns how long the oldest ready item has waited, and how long none was taken.
func (w Waiting) At(now time.Time) (oldest, idle time.Duration) {
	if w.OldestSince.IsZero() {
		return 0, 0
	}
	return max(now.Sub(w.OldestSince), 0), max(now.Sub(w.IdleSince), 0)
}

func waitingOf(oldest, idle link.Reply) Waiting {
	if oldest.Int64() == 0 {
		return Waiting{}
	}
	return Waiting{OldestSince: time.UnixMilli(oldest.Int64()), IdleSince: time.UnixMilli(idle.Int64())}
}

func (n Note) call() link.Call {
	q := n.Queue
	twin := Twin(q.Keys.Ready)
	if twin == "" || q.twinDenied.Load() {
		twin = q.Keys.Ready
	}
	var revised, seen string
	if n.Format != nil {
		revised, seen = n.Format.Revise(n.Format.Seen), n.Format.Seen
	}
	return noteScript.Call(q.Keys.bind(noteScript, extraKeys{"twin": twin}), callerClock(), string(n.Role), n.Moved, revised, seen)
}

// afterRace returns a note to send next, if the format that a reply shows still needs the change.
func (n Note) afterRace(reply link.Reply) (next Note, needed bool) {
	stored := reply.At(4).Text()
	if n.Format == nil || reply.At(0).Text() != n.Queue.Keys.Ready || stored == n.Format.Seen || n.Format.Revise(stored) == stored {
		return n, false
	}
	n.Moved, n.Format = 0, &FormatChange{Seen: stored, Revise: n.Format.Revise}
	return n, true
}

func notedOf(result link.Result) Noted {
	reply := result.Reply
	return Noted{Name: reply.At(0).Text(), HasWork: reply.At(1).Bool(), Waiting: waitingOf(reply.At(2), reply.At(3)), Err: result.Err}
}

// NoteAll makes one attempt at notes on one link's queues, in one round trip unless
// another process has changed a format.
func NoteAll(ctx context.Context, notes []Note) []Noted {
	calls := make([]link.Call, len(notes))
	for i, note := range notes {
		calls[i] = note.call()
	}
	noted := make([]Noted, len(notes))
	for i, result := range notes[0].Queue.link.Transfer.AttemptPipeline(ctx, calls) {
		// An ACL may well deny the twin's list, and then there is nothing to see.
		if link.Denied(result.Err) && !notes[i].Queue.twinDenied.Swap(true) {
			noted[i] = NoteAll(ctx, notes[i:i+1])[0]
		} else if next, needed := notes[i].afterRace(result.Reply); needed {
			noted[i] = NoteAll(ctx, []Note{next})[0]
		} else {
			noted[i] = notedOf(result)
		}
	}
	return noted
}

// Note brings the record up to date. It fails if the keys belong to the queue's [Twin].
func (q *Queue) Note(ctx context.Context, role Role) error {
	return link.Retry(ctx, func() error {
		noted := NoteAll(ctx, []Note{{Queue: q, Role: role}})[0]
		if noted.Err != nil {
			return noted.Err
		}
		return q.CheckName(noted.Name)
	})
}

// Format reads the text that a [FormatChange] has stored, if any.
func (q *Queue) Format(ctx context.Context) (string, error) {
	reply, err := q.do(ctx, link.Repeatable, "hget", q.Keys.Record(), "format")
	return reply.Text(), err
}
