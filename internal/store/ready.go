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

// anySize lifts the limit on the bytes that a script returns.
const anySize = 0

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
	reply, err := q.consume(ctx, popScript, nil, min(limit, MaxPop))
	return link.Map(reply, link.Reply.Bytes), err
}

// PopForWaiters is Pop on the connections that blocked consumers use.
func (q *Queue) PopForWaiters(ctx context.Context, limit int) ([][]byte, error) {
	reply, err := q.run(ctx, q.link.Blocking, popScript, min(limit, MaxPop), anySize)
	return link.Map(reply, link.Reply.Bytes), err
}

// MoveTo moves the ready list's head to the tail of another queue's.
func (q *Queue) MoveTo(ctx context.Context, destination *Queue) ([]byte, bool, error) {
	reply, err := q.consume(ctx, moveScript, extraKeys{"destination": destination.Keys.Ready})
	return reply.At(0).Bytes(), reply.Len() > 0, destination.explain(ctx, err, destination.Keys.Ready)
}

// consume runs a script that removes payloads and returns them. The user's client
// would time out on a large reply and lose them, so there the script declines, and it
// runs on a private connection for as long as replies stay large.
func (q *Queue) consume(ctx context.Context, script *link.Script, extra extraKeys, args ...any) (link.Reply, error) {
	if !q.largeReplies.Load() {
		reply, err := q.runWith(ctx, q.link.Borrowed, script, extra, append(args, link.LargePayload)...)
		if declined := reply.Bool(); !declined {
			return reply, err
		}
	}
	reply, err := q.runWith(ctx, q.link.Blocking, script, extra, append(args, anySize)...)
	bytes := 0
	for i := range reply.Len() {
		bytes += len(reply.At(i).Text())
	}
	q.largeReplies.Store(bytes > link.LargePayload)
	return reply, err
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
	reply, err := q.run(ctx, q.writes, clearReadyScript)
	return reply.Int(), err
}
