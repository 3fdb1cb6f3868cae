package store

import (
	"cmp"
	"context"

	"github.com/rdelay/rdelay/internal/link"
)

// Poll asks whether a queue needs a transfer.
type Poll struct {
	Queue *Queue
	By    Score // an item or a repeat counts if it is due by then
	Empty bool  // nothing was pending at the last look, so any item counts
}

// Polled answers a Poll. Its counts are not from one instant.
type Polled struct {
	Soon           bool // something counts
	Pending, Ready int
	Err            error
}

// PollAll answers polls of one link's queues in one round trip. It sends bare
// commands, which cost Redis a fraction of a script and read no payload.
func PollAll(ctx context.Context, polls []Poll) []Polled {
	calls := make([]link.Call, 0, 4*len(polls))
	add := func(name, key string, args ...any) {
		calls = append(calls, link.Command(link.Repeatable, name, key, args...))
	}
	for _, poll := range polls {
		k, by := &poll.Queue.Keys, any(poll.By.String())
		add("zcount", k.RepeatsDue(), "-inf", by)
		add("zcard", k.Timeout)
		add("llen", k.Ready)
		if !poll.Empty {
			add("zcount", k.Timeout, "-inf", by)
		}
	}
	results := polls[0].Queue.link.Transfer.AttemptPipeline(ctx, calls)

	answers := make([]Polled, len(polls))
	for i, poll := range polls {
		answer := &answers[i]
		next := func() int {
			result := results[0]
			results, answer.Err = results[1:], cmp.Or(answer.Err, result.Err)
			return result.Reply.Int()
		}
		repeats := next()
		answer.Err = nil // transfer goes on without the repeats' key, and reports it
		answer.Pending, answer.Ready = next(), next()
		items := answer.Pending
		if !poll.Empty {
			items = next()
		}
		answer.Soon = items+repeats > 0
	}
	return answers
}

// Server names the Cluster master that holds the queue. It is empty if there is one
// server, or if the master is unknown.
func (q *Queue) Server(ctx context.Context) string {
	if !q.link.Clustered() {
		return ""
	}
	return q.link.Transfer.Server(ctx, q.Keys.Ready)
}

// Ping makes a round trip to the queue's server that costs it next to nothing.
func (q *Queue) Ping(ctx context.Context) error {
	_, err := q.link.Transfer.Do(ctx, link.Repeatable, "zcard", q.Keys.Timeout)
	return err
}
