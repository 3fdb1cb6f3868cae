package store

import (
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

// Round is calls of workers, on any queues of one client, that share a round trip.
// The zero value is an empty round.
type Round struct {
	calls   []link.Call
	answers []func(context.Context, link.Result)
}

// Answer is the result of one call, once its round has been sent.
type Answer[T any] struct {
	Value T
	Err   error
}

// Send makes one attempt, so that the caller knows when leases began. The calls run
// in the order in which they were added.
func (r *Round) Send(ctx context.Context, pool *link.Pool) {
	for i, result := range pool.AttemptPipeline(ctx, r.calls) {
		r.answers[i](ctx, result)
	}
}

// CountReady reads the length of the ready list.
func (r *Round) CountReady(q *Queue) *Answer[int] {
	return addCall(r, q, link.Command(link.Repeatable, "llen", q.Keys.Ready), []string{q.Keys.Ready}, link.Reply.Int)
}

// CountLeased reads the number of items in flight.
func (r *Round) CountLeased(q *Queue) *Answer[int] {
	return addCall(r, q, link.Command(link.Repeatable, "zcard", q.Keys.Leases()), []string{q.Keys.Leases()}, link.Reply.Int)
}

// Stats reads all of the queue's counts.
func (r *Round) Stats(q *Queue) *Answer[Stats] {
	return addScript(r, q, statsScript, statsOf, []any{callerClock()})
}

// IsPaused reads whether the queue's workers are paused.
func (r *Round) IsPaused(q *Queue) *Answer[bool] {
	exists := func(reply link.Reply) bool { return !reply.IsNil() }
	return addCall(r, q, link.Command(link.Repeatable, "get", q.Keys.Paused()), []string{q.Keys.Paused()}, exists)
}

func addScript[T any](r *Round, q *Queue, script *link.Script, read func(link.Reply) T, args []any) *Answer[T] {
	keys := q.Keys.bind(script, nil)
	return addCall(r, q, script.Call(keys, args...), keys, read)
}

func addCall[T any](r *Round, q *Queue, call link.Call, keys []string, read func(link.Reply) T) *Answer[T] {
	answer := new(Answer[T])
	r.calls = append(r.calls, call)
	r.answers = append(r.answers, func(ctx context.Context, result link.Result) {
		answer.Value, answer.Err = read(result.Reply), q.explain(ctx, result.Err, keys...)
	})
	return answer
}
