package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// A second run of any of these would give a false answer.
var (
	cancelScript     = link.NewScript("cancel", link.Once)
	rescheduleScript = link.NewScript("reschedule", link.Once)
	clearScript      = link.NewScript("clear", link.Once)
	expireScript     = link.NewScript("expire", link.Once)
)

// Cancel removes pending items and returns how many it found, also on an error.
func (q *Queue) Cancel(ctx context.Context, targets ...Target) (removed int, err error) {
	for len(targets) > 0 {
		var args []any
		for _, target := range targets[:min(len(targets), maxBatchItems)] {
			args = target.appendTo(args)
		}
		reply, err := q.run(ctx, q.link.Borrowed, cancelScript, args...)
		if err != nil {
			return removed, err
		}
		for i := range reply.Len() {
			removed += reply.At(i).Int()
		}
		targets = targets[reply.Len():]
	}
	return removed, nil
}

// Reschedule gives a pending item a new due time, and so a new ID, which it also
// returns with ErrOutcomeUnknown.
func (q *Queue) Reschedule(ctx context.Context, target Target, due Score) (ID, bool, error) {
	id := ID{Due: due, Tag: q.tags.Next()}
	args := append(target.appendTo(nil), due.String(), id.Tag, q.Keys.Channel)
	reply, err := q.run(ctx, q.link.Borrowed, rescheduleScript, args...)
	if !reply.Bool() && !errors.Is(err, fault.ErrOutcomeUnknown) {
		id = ID{}
	}
	return id, reply.Bool(), err
}

// Clear drops every pending item and returns how many there were.
func (q *Queue) Clear(ctx context.Context) (int, error) {
	reply, err := q.run(ctx, q.link.Borrowed, clearScript)
	return reply.Int(), err
}

// ExpireIn makes the pending items' keys expire after ttl.
func (q *Queue) ExpireIn(ctx context.Context, ttl time.Duration) (bool, error) {
	return q.expire(ctx, "+"+strconv.FormatInt(ttl.Milliseconds(), 10))
}

// ExpireAt makes the pending items' keys expire at a time.
func (q *Queue) ExpireAt(ctx context.Context, at Score) (bool, error) {
	return q.expire(ctx, at.String())
}

// Persist clears the expiry of the pending items' keys.
func (q *Queue) Persist(ctx context.Context) (bool, error) { return q.expire(ctx, "") }

func (q *Queue) expire(ctx context.Context, when string) (bool, error) {
	reply, err := q.run(ctx, q.link.Borrowed, expireScript, callerClock(), when)
	return reply.Bool(), err
}

// TTL returns the time until the pending items' keys expire, if they do.
func (q *Queue) TTL(ctx context.Context) (time.Duration, bool, error) {
	reply, err := q.do(ctx, link.Repeatable, "pttl", q.Keys.Timeout)
	if err != nil || reply.Int64() < 0 {
		return 0, false, err
	}
	return time.UnixMilli(reply.Int64()).Sub(time.UnixMilli(0)), true, nil // Sub saturates
}
