package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// A second run of collect finds the answers of the first gone, and says so.
var (
	applyDeferredScript = link.NewScript("edit", link.Repeatable)
	collectScript       = link.NewScript("collect", link.Repeatable)
)

var deferCancelsScript = link.NewScript("defer_cancels", link.Once)

// MaxCollect is the most edits that [Queue.Collect] takes.
const MaxCollect = 1000

var errLost = fmt.Errorf("%w: the request or its answer was lost while it waited in Redis", fault.ErrOutcomeUnknown)

// deferShortly defers cancels by key with a short script, if the last removals were deferred
// too. With a nil reply and no error, it did nothing.
func (q *Queue) deferShortly(ctx context.Context, edits []Edit) (link.Reply, error) {
	if !q.contended.Load() {
		return link.Reply{}, nil
	}
	var anyOrigin bool
	fields := make([]any, len(edits))
	for i := range edits {
		if !edits[i].isCancelByKey() || edits[i].Resent {
			return link.Reply{}, nil
		}
		anyOrigin, fields[i] = anyOrigin || edits[i].Target.AnyOrigin, "k"+edits[i].Target.Key
	}
	keys := q.Keys.bind(deferCancelsScript, nil)
	reply, err := q.writes.Attempt(ctx, deferCancelsScript, keys, append([]any{callerClock(), flag(anyOrigin), q.tags.Next()}, fields...)...)
	q.contended.Store(!reply.IsNil())
	return reply, q.explain(ctx, err, keys...)
}

// Collected is the result of [Queue.Collect].
type Collected struct {
	Outcomes   []Outcome     // one that still has a ticket goes on waiting
	Wait       time.Duration // until the next walk
	SortWanted bool
	WalkErr    error // the walk failed, and applied nothing
}

// Collect walks the order list for the deferred edits of all processes, unless the list
// is resting, and reads the answers to the caller's own. Of those, the first withdraw
// are taken back if they have no answer yet.
func (q *Queue) Collect(ctx context.Context, edits []Edit, tickets []string, withdraw int) (Collected, error) {
	keys := q.Keys.bind(applyDeferredScript, nil)
	walk := applyDeferredScript.Call(keys, callerClock(), q.Keys.Channel, "", "deferred", "")
	results := q.writes.Pipeline(ctx, []link.Call{walk, q.collectCall(tickets, withdraw)})
	reply, unconfirmed := results[1].Reply, results[1].Err
	if unconfirmed != nil && !errors.Is(unconfirmed, fault.ErrNotDurable) {
		return Collected{}, unconfirmed
	}
	collected := Collected{Wait: microseconds(reply.At(0)), SortWanted: results[0].Reply.At(0).Bool()}
	if err := results[0].Err; !errors.Is(err, fault.ErrNotDurable) {
		collected.WalkErr = q.explain(ctx, err, keys...)
	}
	for i := range edits {
		collected.Outcomes = append(collected.Outcomes, outcomeOf(&edits[i], reply.At(1).At(i), unconfirmed))
	}
	return collected, nil
}

func (q *Queue) collectCall(tickets []string, withdraw int) link.Call {
	return collectScript.Call(q.Keys.bind(collectScript, nil), appendStrings([]any{callerClock(), withdraw}, tickets)...)
}

func microseconds(reply link.Reply) time.Duration {
	return time.Duration(reply.Int64()) * time.Microsecond
}
