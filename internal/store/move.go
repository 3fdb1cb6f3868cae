package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/schedule"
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
	// A failover that undid the removal would deliver the batch on both sides. With no replica
	// to wait for, a private connection suits the large reply.
	pool := q.link.Blocking
	if q.writes.MayWait() {
		pool = q.writes
	}
	reply, err := q.run(ctx, pool, moveOutScript, callerClock(), move, confirmed, string(step))
	return transitOf(reply), err
}

func transitOf(reply link.Reply) Transit {
	batch := Transit{Move: reply.At(0).Text(), Offset: int(scoreOf(reply.At(1)))}
	for i := transitHead; i < reply.Len(); i += transitFields {
		batch.Items = append(batch.Items, Restored{
			State: reply.At(i).Text(), Body: reply.At(i + 1).Bytes(), Time: scoreOf(reply.At(i + 2)), Name: reply.At(i + 3).Text(),
			Key: reply.At(i + 4).Text(), Failures: int(scoreOf(reply.At(i + 5))), Text: reply.At(i + 6).Text(),
		})
	}
	return batch
}

// InTransit reads the batch that an unfinished move holds. Its items have the states that they had.
func (q *Queue) InTransit(ctx context.Context) (items []Item, repeats []Repeat, err error) {
	reply, err := q.do(ctx, link.Repeatable, "lrange", q.Keys.Transit(), 0, -1)
	for _, r := range transitOf(reply).Items {
		switch state, entry := State(r.State), (Member{Value: string(r.Body), Score: r.Time}); state {
		case RestoredRepeat, RestoredPendingRepeat:
			occurrence := entryItem(StatePending, entry)
			repeat := Repeat{Name: r.Name, Schedule: schedule.Text(r.Text), Payload: occurrence.Payload, Time: r.Time.Time()}
			if state == RestoredPendingRepeat {
				repeat.Pending = occurrence.PendingID()
			}
			repeats = append(repeats, repeat)
		case StateReady, StateRetrying, StateDead:
			items = append(items, Item{State: state, Member: Member{Score: r.Time}, ID: r.Name, Payload: r.Body, Key: r.Key, Failures: r.Failures, LastError: r.Text})
		case StateSetAside:
			items = append(items, entryItem(state, entry))
		default:
			item := entryItem(StatePending, entry)
			item.Key = r.Key
			items = append(items, item)
		}
	}
	return items, repeats, err
}
