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

// Transit is the batch that has left a moving queue, and may not have arrived yet.
type Transit struct {
	Move   string // the move's ID
	Offset int    // the number of items before these
	Items  []Restored
}

// The list has the ID and the offset, and then these fields for each item.
const transitHead, transitFields = 2, 7

// MoveOut drops the batch in transit if the destination has confirmed all of it, and takes
// the next. It returns the batch in transit, which has no items once the move is over.
func (q *Queue) MoveOut(ctx context.Context, move string, confirmed int, step MoveStep) (Transit, error) {
	reply, err := q.run(ctx, q.link.Blocking, moveOutScript, callerClock(), move, confirmed, string(step))
	batch := Transit{Move: reply.At(0).Text(), Offset: int(scoreOf(reply.At(1)))}
	for i := transitHead; i < reply.Len(); i += transitFields {
		batch.Items = append(batch.Items, Restored{
			State: reply.At(i).Text(), Body: reply.At(i + 1).Bytes(), Time: scoreOf(reply.At(i + 2)), Name: reply.At(i + 3).Text(),
			Key: reply.At(i + 4).Text(), Failures: int(scoreOf(reply.At(i + 5))), Text: reply.At(i + 6).Text(),
		})
	}
	return batch, err
}

// TransitLen returns the number of items that an unfinished move holds.
func (q *Queue) TransitLen(ctx context.Context) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "llen", q.Keys.Transit)
	return max(reply.Int()-transitHead, 0) / transitFields, err
}
