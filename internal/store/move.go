package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

var moveOutScript = link.NewScript("move_out", link.Repeatable) // a second run returns the batch of the first

// MoveStep says what [Queue.MoveOut] may do.
type MoveStep string

// The steps.
const (
	FirstBatch MoveStep = "first" // begin a move, unless one is unfinished
	NextBatch  MoveStep = "next"
	NoBatch    MoveStep = "last" // only let go of what has been confirmed
)

// Outbox is the batch that has left a moving queue, and may not have arrived yet.
type Outbox struct {
	Move   string // the move's ID
	Offset int    // the number of items before these
	Items  []Restored
}

// The list has the ID and the offset, and then these fields for each item.
const outboxHead, outboxFields = 2, 7

// MoveOut drops the outbox if the destination has confirmed all of it, and fills it with
// the next batch. It returns the outbox, which has no items once the move is over.
func (q *Queue) MoveOut(ctx context.Context, move string, confirmed int, step MoveStep) (Outbox, error) {
	reply, err := q.run(ctx, q.link.Blocking, moveOutScript, callerClock(), move, confirmed, string(step))
	outbox := Outbox{Move: reply.At(0).Text(), Offset: int(scoreOf(reply.At(1)))}
	for i := outboxHead; i < reply.Len(); i += outboxFields {
		outbox.Items = append(outbox.Items, Restored{
			State: reply.At(i).Text(), Body: reply.At(i + 1).Bytes(), Time: scoreOf(reply.At(i + 2)), Name: reply.At(i + 3).Text(),
			Key: reply.At(i + 4).Text(), Failures: int(scoreOf(reply.At(i + 5))), Text: reply.At(i + 6).Text(),
		})
	}
	return outbox, err
}

// OutboxLen returns the number of items that an unfinished move holds.
func (q *Queue) OutboxLen(ctx context.Context) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "llen", q.Keys.Outbox)
	return max(reply.Int()-outboxHead, 0) / outboxFields, err
}
