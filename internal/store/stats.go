package store

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var statsScript = link.NewScript("stats", link.Repeatable)

// Head is the front of the timeout set at one instant of Redis's clock.
type Head struct {
	Now     time.Time
	NextDue time.Time // zero if nothing is pending
}

// Overdue returns how long the next item has been due.
func (h Head) Overdue() time.Duration {
	if h.NextDue.IsZero() {
		return 0
	}
	return max(h.Now.Sub(h.NextDue), 0)
}

func headOf(now, score link.Reply) Head {
	return Head{Now: time.UnixMicro(now.Int64()), NextDue: timeOfScore(score)}
}

// timeOfScore returns the zero time if the reply is no score.
func timeOfScore(reply link.Reply) time.Time {
	if score, ok := reply.Score(); ok {
		return Score(score).Time()
	}
	return time.Time{}
}

// Stats counts a queue's items in every state.
type Stats struct {
	Head
	Waiting // zero also if the queue has no record

	Recorded string // the name in the record, if there is one

	Pending, Listed, Ready, SetAside   int
	Leased, Retrying, RetriesDue, Dead int
	InTransit                          int // taken out by a move, repeats included

	OrderList   OrderList
	PausedSince time.Time // zero unless workers are paused
}

// Items returns the number of items in all states.
func (s Stats) Items() int {
	return s.Pending + s.Ready + s.Leased + s.Retrying + s.Dead + s.SetAside + s.InTransit
}

// Stats reads all counts at one instant.
func (q *Queue) Stats(ctx context.Context) (Stats, error) {
	reply, err := q.count(ctx, statsScript, callerClock())
	if err != nil {
		return Stats{}, err
	}
	return statsOf(reply), nil
}

// count runs a script that includes lib/counts.lua.
func (q *Queue) count(ctx context.Context, script *link.Script, args ...any) (link.Reply, error) {
	reply, err := q.run(ctx, q.link.Borrowed, script, args...)
	if link.Denied(err) {
		// If the ACL denies only the record, another hash stands in, and reads as no record.
		return q.runWith(ctx, q.link.Borrowed, script, extraKeys{"record": q.Keys.Items()}, args...)
	}
	return reply, err
}

// StatsOfAll reads the counts of one link's queues in one round trip. It returns a
// result or an error for each.
func StatsOfAll(ctx context.Context, queues []*Queue) ([]Stats, []error) {
	return countAll(ctx, queues, statsScript, func(int) []any { return []any{callerClock()} }, statsOf)
}

func countAll[T any](ctx context.Context, queues []*Queue, script *link.Script, argsOf func(queue int) []any, read func(link.Reply) T) ([]T, []error) {
	if len(queues) == 0 {
		return nil, nil
	}
	calls := make([]link.Call, len(queues))
	for i, q := range queues {
		calls[i] = script.Call(q.Keys.bind(script, nil), argsOf(i)...)
	}
	values, errs := make([]T, len(calls)), make([]error, len(calls))
	for i, result := range queues[0].link.Borrowed.Pipeline(ctx, calls) {
		if q := queues[i]; link.Denied(result.Err) {
			result.Reply, errs[i] = q.count(ctx, script, argsOf(i)...)
		} else if result.Err != nil {
			errs[i] = q.explain(ctx, result.Err, q.Keys.bind(script, nil)...)
		}
		if errs[i] == nil {
			values[i] = read(result.Reply)
		}
	}
	return values, errs
}

func statsOf(reply link.Reply) Stats {
	stats := Stats{
		Head:       headOf(reply.At(0), reply.At(1)),
		Waiting:    waitingOf(reply.At(13), reply.At(14)),
		Recorded:   reply.At(12).Text(),
		Pending:    reply.At(2).Int(),
		Listed:     reply.At(3).Int(),
		Ready:      reply.At(4).Int(),
		SetAside:   reply.At(5).Int(),
		Leased:     reply.At(6).Int(),
		Retrying:   reply.At(7).Int(),
		RetriesDue: reply.At(8).Int(),
		Dead:       reply.At(9).Int(),
		InTransit:  max(reply.At(15).Int()-transitHead, 0) / transitFields,
		OrderList:  OrderList(reply.At(11).Text()),
	}
	if since := reply.At(10).Int64(); since >= 0 {
		stats.PausedSince = time.UnixMilli(since)
	}
	return stats
}
