package store

import (
	"context"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

// A second run of either would give a false answer.
var (
	clearScript  = link.NewScript("clear", link.Once)
	expireScript = link.NewScript("expire", link.Once)
)

// Clear drops every pending item and returns how many there were.
func (q *Queue) Clear(ctx context.Context) (int, error) {
	reply, err := q.run(ctx, q.writes, clearScript)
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
	reply, err := q.run(ctx, q.writes, expireScript, callerClock(), when)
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
