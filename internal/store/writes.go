package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

func writesOf(l *link.Link, name string, durability link.Durability) *link.Pool {
	return l.Writes(durability, sideKey("scratch", name))
}

// SetDurability says who must confirm the queue's writes, before the queue is in use.
// If that is strict, it fails where Redis cannot confirm in that way.
func (q *Queue) SetDurability(ctx context.Context, durability link.Durability) error {
	q.writes = writesOf(q.link, q.Keys.Ready, durability)
	if !durability.Strict() {
		return nil
	}
	return q.writes.CheckDurability(ctx)
}

// ConfirmTime returns the longest that a write waits for its confirmation.
func (q *Queue) ConfirmTime() time.Duration { return q.writes.ConfirmTime() }
