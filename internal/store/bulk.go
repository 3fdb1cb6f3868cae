package store

import (
	"context"
	"crypto/rand"

	"github.com/rdelay/rdelay/internal/link"
)

// A second run of any of these would give a false count, or take an equal payload.
var (
	editRetriesScript = link.NewScript("edit_retries", link.Once)
	editReadyScript   = link.NewScript("edit_ready", link.Once)
)

// RetryEdit gives a retry a new due time or, with none, deletes it.
type RetryEdit struct {
	ID  string
	Due *Score
}

// EditRetries applies up to a page of edits, and returns how many found their retry.
func (q *Queue) EditRetries(ctx context.Context, edits []RetryEdit) (int, error) {
	args := make([]any, 0, 2*len(edits))
	for _, edit := range edits {
		args = append(args, edit.ID, optionalScore(edit.Due))
	}
	reply, err := q.run(ctx, q.writes, editRetriesScript, args...)
	return reply.Int(), err
}

// ReadyEdit makes a ready item pending again or, with no due time, deletes it.
type ReadyEdit struct {
	Position int // where it was last seen
	Payload  []byte
	Due      *Score
}

// ReadyEdited is what one call of [Queue.EditReady] did.
type ReadyEdited struct {
	Handled, Found int
	Shift          int // to add to the positions of the payloads that follow
}

// EditReady applies the leading edits of one page of the ready list, at least one.
func (q *Queue) EditReady(ctx context.Context, edits []ReadyEdit) (ReadyEdited, error) {
	args := []any{callerClock(), q.Keys.Channel, rand.Text()}
	for _, edit := range edits {
		body := edit.Payload
		if edit.Due != nil {
			body = q.NewEntry(body)
		}
		args = append(args, edit.Position, optionalScore(edit.Due), body)
	}
	reply, err := q.run(ctx, q.writes, editReadyScript, args...)
	return ReadyEdited{Handled: reply.At(0).Int(), Found: reply.At(1).Int(), Shift: reply.At(2).Int()}, err
}

func optionalScore(score *Score) string {
	if score == nil {
		return ""
	}
	return score.String()
}
