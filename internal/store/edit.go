package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// A second run of any of these would store an item twice, or give a false outcome.
var (
	offerScript      = link.NewScript("offer", link.Once)
	offerKeyedScript = link.NewScript("offer_keyed", link.Once)
	editScript       = link.NewScript("edit", link.Once)
)

// Edit is an offer, if it has an entry; a reschedule, if it has a new ID; a release; or a cancel.
type Edit struct {
	Offer

	Target  Target
	NewID   ID
	Release bool // move the item to the ready list
}

// IsOffer reports whether the edit stores a new item.
func (e *Edit) IsOffer() bool { return e.Entry != nil }

// Outcome is what became of an Edit.
type Outcome struct {
	// ID is that of the stored or rescheduled item or, with ErrDuplicate, of the key's
	// holder. That of a retry has no tag.
	ID   ID
	Done bool // stored, or found; with ErrNotDurable too
	Err  error

	// An edit that needs a walk of a long order list, while that rests, has done nothing yet.
	Ticket string        // it waits in Redis; see [Queue.Collect]
	Again  bool          // it is to be sent again
	Wait   time.Duration // until the next walk
}

// Resting says what becomes of an edit that needs a walk while the order list rests.
type Resting string

// The choices.
const (
	Defer Resting = "defer" // it gets a ticket
	Stop  Resting = "stop"  // it is to be sent again, and no edit after it is answered
	Walk  Resting = "walk"  // it walks all the same, and makes the rest longer
)

// FitEdits returns how many of the leading edits one call can carry.
func FitEdits(edits []Edit) int {
	bytes := 0
	for i := range edits {
		if bytes += len(edits[i].Entry); i == maxBatchItems || i > 0 && bytes > maxBatchBytes {
			return i
		}
	}
	return len(edits)
}

// Edit applies edits that fit one call, and answers at least the first. It also reports
// whether removals have become costly enough for a sort. It makes one attempt, so that
// each caller can decide on another, with link.Retry.
func (q *Queue) Edit(ctx context.Context, edits []Edit, resting Resting) (outcomes []Outcome, sortWanted bool, err error) {
	script, args := q.editCall(edits, resting)
	keys := q.Keys.bind(script, nil)
	var reply link.Reply
	if script == editScript && resting == Walk {
		result := q.writes.AttemptPipeline(ctx, []link.Call{script.Call(keys, args...), q.collectCall(nil, 0)})[0] // times the walk
		reply, err = result.Reply, result.Err
	} else {
		reply, err = q.writes.Attempt(ctx, script, keys, args...)
	}
	if err != nil && !errors.Is(err, fault.ErrNotDurable) {
		return nil, false, q.explain(ctx, err, keys...)
	}
	var wait time.Duration
	if script == editScript {
		sortWanted, reply, wait = reply.At(0).Bool(), reply.At(1), microseconds(reply.At(2))
	}
	outcomes = make([]Outcome, reply.Len())
	for i := range outcomes {
		if outcomes[i] = outcomeOf(&edits[i], reply.At(i), err); outcomes[i].Again || outcomes[i].Ticket != "" {
			outcomes[i].Wait = wait
		}
	}
	return outcomes, sortWanted, nil
}

// editCall picks the cheapest script that can do all the edits.
func (q *Queue) editCall(edits []Edit, resting Resting) (*link.Script, []any) {
	keyed, removes := false, false
	for i := range edits {
		keyed, removes = keyed || edits[i].Key != "", removes || edits[i].Replace || !edits[i].IsOffer()
	}
	confirmed := flag(q.writes.MayWait())
	switch {
	case removes:
		args := append(make([]any, 0, 5+5*len(edits)), callerClock(), q.Keys.Channel, confirmed, string(resting), q.tags.Next())
		for i := range edits {
			args = edits[i].appendTo(args)
		}
		return editScript, args
	case keyed:
		args := append(make([]any, 0, 3+3*len(edits)), callerClock(), q.Keys.Channel, confirmed)
		for i := range edits {
			args = append(args, string(edits[i].When), edits[i].Entry, edits[i].Key)
		}
		return offerKeyedScript, args
	}
	args := append(make([]any, 0, 2+2*len(edits)), callerClock(), q.Keys.Channel)
	for i := range edits {
		args = append(args, string(edits[i].When), edits[i].Entry)
	}
	return offerScript, args
}

func (e *Edit) appendTo(args []any) []any {
	switch {
	case e.Replace:
		return append(args, "replace", "", e.Key, string(e.When), e.Entry)
	case e.IsOffer():
		return append(args, "offer", "", e.Key, string(e.When), e.Entry)
	case e.Release:
		return append(e.Target.appendTo(append(args, "release")), "", "")
	case e.NewID != ID{}:
		return append(e.Target.appendTo(append(args, "reschedule")), e.NewID.Due.String(), e.NewID.Tag)
	}
	return append(e.Target.appendTo(append(args, "cancel")), "", "")
}

var errFull = fmt.Errorf("%w: it has reached maxmemory", fault.ErrOutOfMemory)

// outcomeOf takes nil or an ErrNotDurable as unconfirmed.
func outcomeOf(edit *Edit, reply link.Reply, unconfirmed error) Outcome {
	switch text := reply.Text(); {
	case strings.HasPrefix(text, "head"), strings.HasPrefix(text, "tail"):
		return Outcome{Ticket: text}
	case text == "again":
		return Outcome{Again: true}
	case text == "lost":
		return Outcome{Err: errLost}
	case text == "full":
		return Outcome{Err: errFull}
	case text == "retry":
		return Outcome{Done: true, Err: unconfirmed}
	case reply.Len() > 0 && unconfirmed != nil:
		return Outcome{ID: idOf(reply), Err: fmt.Errorf("%w, and that item is %w", fault.ErrDuplicate, unconfirmed)}
	case reply.Len() > 0:
		return Outcome{ID: idOf(reply), Err: fault.ErrDuplicate}
	case edit.IsOffer():
		return Outcome{ID: ID{Due: Score(reply.Int64()), Tag: string(edit.Entry[:ownTagSize])}, Done: true, Err: unconfirmed}
	case reply.Bool():
		return Outcome{ID: edit.NewID, Done: true, Err: unconfirmed}
	}
	return Outcome{}
}

// NewID returns an ID for an item that is to be rescheduled.
func (q *Queue) NewID(due Score) ID { return ID{Due: due, Tag: q.tags.Next()} }
