package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	popScript        = link.NewScript("pop", link.Consuming)
	moveScript       = link.NewScript("move", link.Consuming)
	clearReadyScript = link.NewScript("clear_ready", link.Once)
)

// MaxPop is the most items that one pop takes.
const MaxPop = 1000

// Put adds a payload at the ready list's tail.
func (q *Queue) Put(ctx context.Context, payload []byte) error {
	_, err := q.do(ctx, link.Once, "rpush", q.Keys.Ready, payload)
	return err
}

// PutBack returns a payload to the ready list's head.
func (q *Queue) PutBack(ctx context.Context, payload []byte) error {
	_, err := q.link.Background.Do(ctx, link.Once, "lpush", q.Keys.Ready, payload)
	return err
}

// Pop takes up to limit payloads without waiting. Only an empty result shows
// that the list is empty.
func (q *Queue) Pop(ctx context.Context, limit int) ([][]byte, error) {
	return q.pop(ctx, q.link.Borrowed, limit)
}

// PopForWaiters is Pop on the connections that blocked consumers use.
func (q *Queue) PopForWaiters(ctx context.Context, limit int) ([][]byte, error) {
	return q.pop(ctx, q.link.Blocking, limit)
}

func (q *Queue) pop(ctx context.Context, pool *link.Pool, limit int) ([][]byte, error) {
	reply, err := q.run(ctx, pool, popScript, min(limit, MaxPop))
	return link.Map(reply, link.Reply.Bytes), err
}

// MoveTo moves the ready list's head to the tail of another queue's.
func (q *Queue) MoveTo(ctx context.Context, destination *Queue) ([]byte, bool, error) {
	reply, err := q.runWith(ctx, q.link.Borrowed, moveScript, extraKeys{"destination": destination.Keys.Ready})
	return reply.At(0).Bytes(), reply.Len() > 0, destination.explain(ctx, err, destination.Keys.Ready)
}

// PeekReady returns the ready list's head.
func (q *Queue) PeekReady(ctx context.Context) ([]byte, bool, error) {
	reply, err := q.do(ctx, link.Repeatable, "lindex", q.Keys.Ready, 0)
	return reply.Bytes(), !reply.IsNil(), err
}

// ReadyLen returns the ready list's length.
func (q *Queue) ReadyLen(ctx context.Context) (int, error) {
	reply, err := q.do(ctx, link.Repeatable, "llen", q.Keys.Ready)
	return reply.Int(), err
}

// ReadyContains reports whether the ready list holds a payload.
func (q *Queue) ReadyContains(ctx context.Context, payload []byte) (bool, error) {
	reply, err := q.do(ctx, link.Repeatable, "lpos", q.Keys.Ready, payload)
	return !reply.IsNil(), err
}

// RemoveReady removes the first equal payload from the ready list.
func (q *Queue) RemoveReady(ctx context.Context, payload []byte) (bool, error) {
	reply, err := q.do(ctx, link.Once, "lrem", q.Keys.Ready, 1, payload)
	return reply.Bool(), err
}

// ClearReady drops every ready item and returns how many there were.
func (q *Queue) ClearReady(ctx context.Context) (int, error) {
	reply, err := q.run(ctx, q.link.Borrowed, clearReadyScript)
	return reply.Int(), err
}
