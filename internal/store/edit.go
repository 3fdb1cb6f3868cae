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

// A second run would store an item twice, or give a false outcome.
var editScript = link.NewScript("edit", link.Once)

// Edit is an offer, if it has an entry; a reschedule, if it has a new ID; a release; or a cancel.
type Edit struct {
	Offer

	Target  Target
	NewID   ID
	Release bool // move the item to the ready list

	Resent bool // its last outcome was Again, so no shortcut may guess at it

	// NextHolder is that of a cancel's last Outcome. If that item has left, the outcome is Late.
	NextHolder string

	// Progress, if set, moves in the same step as the edit. Then every edit of the call has
	// one, which starts where the last ended, and none may be deferred.
	Progress *Progress
}

// IsOffer reports whether the edit stores a new item.
func (e *Edit) IsOffer() bool { return e.Entry != nil }

func (e *Edit) isCancelByKey() bool {
	return e.Target.Key != "" && !e.Release && e.NewID == ID{} && e.NextHolder == ""
}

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

	// A key's holders may take several calls to remove. These come with Again.
	Partial    bool   // some were removed
	NextHolder string // names the first due of the rest, if that is known
	Late       bool   // the edit's NextHolder has left, and may be delivered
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
	var reply link.Reply
	undone := func() bool { return reply.IsNil() && (err == nil || errors.Is(err, fault.ErrNotDurable)) }
	if resting == Defer {
		reply, err = q.deferShortly(ctx, edits)
	}
	var short bool
	if undone() && edits[0].Progress == nil {
		reply, err = q.editShortly(ctx, edits)
		short = !undone()
	}
	if undone() {
		reply, err = q.editGenerally(ctx, edits, resting)
	}
	var wait time.Duration
	if !short {
		sortWanted, reply, wait = reply.At(0).Bool(), reply.At(1), microseconds(reply.At(2))
	}
	if err != nil && !errors.Is(err, fault.ErrNotDurable) {
		return nil, false, err
	}
	outcomes = make([]Outcome, reply.Len())
	for i := range outcomes {
		if outcomes[i] = outcomeOf(&edits[i], reply.At(i), err); outcomes[i].Again || outcomes[i].Ticket != "" {
			outcomes[i].Wait = wait
		}
		if outcomes[i].Ticket != "" {
			q.contended.Store(true)
		}
	}
	return outcomes, sortWanted, nil
}

func (q *Queue) editGenerally(ctx context.Context, edits []Edit, resting Resting) (reply link.Reply, err error) {
	args := append(make([]any, 0, 5+5*len(edits)), callerClock(), q.Keys.Channel, flag(q.writes.MayWait()), string(resting), q.tags.Next())
	for i := range edits {
		args = edits[i].appendTo(args)
	}
	script := editScript
	if edits[0].Progress != nil {
		script, args = relayScript, appendProgress(args, edits)
	}
	keys := q.Keys.bind(script, nil)
	if resting == Walk {
		result := q.writes.AttemptPipeline(ctx, []link.Call{script.Call(keys, args...), q.collectCall(nil, 0)})[0] // times the walk
		reply, err = result.Reply, result.Err
	} else {
		reply, err = q.writes.Attempt(ctx, script, keys, args...)
	}
	return reply, q.explain(ctx, err, keys...)
}

func (e *Edit) appendTo(args []any) []any {
	switch {
	case e.Replace:
		return append(args, "replace", originMark(e.AnyOrigin), e.Key, string(e.When), e.Entry)
	case e.IsOffer():
		return append(args, "offer", originMark(e.AnyOrigin), e.Key, string(e.When), e.Entry)
	case e.Release:
		return append(e.Target.appendTo(append(args, "release")), "", "")
	case e.NewID != ID{}:
		return append(e.Target.appendTo(append(args, "reschedule")), e.NewID.Due.String(), e.NewID.Tag)
	}
	return append(e.Target.appendTo(append(args, "cancel")), "", e.NextHolder)
}

var errFull = fmt.Errorf("%w: it has reached maxmemory", fault.ErrOutOfMemory)

// outcomeOf takes nil or an ErrNotDurable as unconfirmed.
func outcomeOf(edit *Edit, reply link.Reply, unconfirmed error) Outcome {
	switch text := reply.Text(); {
	case strings.HasPrefix(text, "head"), strings.HasPrefix(text, "tail"):
		return Outcome{Ticket: text}
	case text == "again":
		return Outcome{Again: true}
	case strings.HasPrefix(text, "part"):
		return Outcome{Again: true, Partial: true, NextHolder: text[len("part"):]}
	case text == "late":
		return Outcome{Again: true, Late: true}
	case text == "behind":
		return Outcome{Err: ErrBehind}
	case text == "moved":
		return Outcome{Err: ErrProgressMoved}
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
	return Outcome{Err: unconfirmed}
}

// NewID returns an ID for an item that is to be rescheduled.
func (q *Queue) NewID(due Score) ID { return ID{Due: due, Tag: q.tags.Next()} }
