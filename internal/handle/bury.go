package handle

import (
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

// buryTimeout stands in for the caller's deadline, which must not cost an item.
const buryTimeout = 15 * time.Second

// DecodeTaken is Decode for a payload that has left Redis; see [Core.Bury].
func (q *Queue[T]) DecodeTaken(ctx context.Context, payload []byte) (T, error) {
	value, err := q.Decode(payload)
	if err != nil {
		q.Bury(ctx, q.Store.Put, err)
	}
	return value, err
}

// Bury takes errors of Decode for payloads that have left Redis. It keeps those as dead
// letters, and notes that in each error. Where Redis refuses, as an ACL may, it gives them
// to putBack, if there is one.
func (c *Core) Bury(ctx context.Context, putBack func(context.Context, []byte) error, failures ...error) {
	var undecodable []*rdelay.DecodeError
	var items []store.Rejected
	for _, err := range failures {
		if failure, ok := errors.AsType[*rdelay.DecodeError](err); ok {
			undecodable, items = append(undecodable, failure), append(items, store.Rejected{Payload: failure.Payload, Err: failure})
		}
	}
	if items == nil {
		return
	}
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), buryTimeout)
	defer cancel()
	ids, err := c.Store.Bury(lasting, items)
	c.Record.Wrote()
	for i, failure := range undecodable {
		switch {
		case err == nil:
			failure.Outcome, failure.ID = rdelay.OutcomeDead, ids[i]
			c.Log.Error("an item became a dead letter", "id", failure.ID, "error", failure.Err)
		case putBack != nil && putBack(lasting, failure.Payload) == nil:
			failure.Outcome = rdelay.OutcomeReturned
			c.Log.Error("cannot keep an undecodable item as a dead letter, so it went back to the ready list", "error", err)
		default:
			failure.Outcome = rdelay.OutcomeUnknown
			c.Log.Error("cannot keep an undecodable item, so its error may hold the only copy", "error", err)
		}
		c.Observe(rdelay.HandleEvent{Queue: c.Name, Outcome: failure.Outcome, ID: failure.ID, Attempt: 1, Err: failure})
	}
	if err != nil {
		backoff.Sleep(ctx, backoff.Reconnect.Limit) // or a loop of takes would spin on the item
	}
}
