package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/rdelay/rdelay/internal/link"
)

const queuesPerLook = 200

// Presence is what Redis has of a queue.
type Presence struct {
	// Name is the queue's own or its [Twin]: the record's, or else that of the one ready
	// list that exists. It is empty if that leaves both.
	Name     string
	Recorded bool
	IsQueue  bool // there is a key that a plain list does not have
	HasReady bool
	HasWork  bool // an item that is not dead or set aside, or a repeat
	Err      error
}

// nameCalls read what tells a name from its twin. An ACL may deny any of them, and
// then there is nothing to see.
func (q *Queue) nameCalls() []link.Call {
	return append(typeCalls([]string{q.Keys.Ready, cmp.Or(Twin(q.Keys.Ready), q.Keys.Ready)}),
		link.Command(link.Repeatable, "hmget", q.Keys.Record(), "name", "format"))
}

// formatOf reads the results of nameCalls.
func formatOf(results []link.Result) string { return results[2].Reply.At(1).Text() }

// presenceOf reads the results of nameCalls.
func (q *Queue) presenceOf(results []link.Result) Presence {
	name, twin := q.Keys.Ready, Twin(q.Keys.Ready)
	p := Presence{Name: results[2].Reply.At(0).Text(), HasReady: results[0].Reply.Text() == "list", Err: results[0].Err}
	p.Recorded = p.Name != ""
	p.IsQueue, p.HasWork = p.Recorded, p.HasReady
	switch twinReady := results[1].Reply.Text() == "list"; {
	case p.Recorded:
	case link.Temporary(results[1].Err) || link.Temporary(results[2].Err):
		p.Err = cmp.Or(results[2].Err, results[1].Err)
	case twin == "" || p.HasReady && !twinReady:
		p.Name = name
	case twinReady && !p.HasReady:
		p.Name = twin
	}
	return p
}

// Presence looks at one queue.
func (q *Queue) Presence(ctx context.Context) (p Presence, err error) {
	err = link.Retry(ctx, func() error {
		p = PresenceOf(ctx, []*Queue{q})[0]
		return p.Err
	})
	return p, err
}

// PresenceOf makes one attempt to look at some queues of one link. That takes a round
// trip for each 200, and another if any has neither a record nor work to come.
func PresenceOf(ctx context.Context, queues []*Queue) (presences []Presence) {
	for chunk := range slices.Chunk(queues, queuesPerLook) {
		presences = append(presences, look(ctx, chunk)...)
	}
	return presences
}

func look(ctx context.Context, queues []*Queue) []Presence {
	pool := queues[0].link.Blocking
	var calls []link.Call
	for _, q := range queues {
		calls = append(append(calls, q.nameCalls()...), typeCalls(q.Keys.workSets())...)
	}
	results, each := pool.AttemptPipeline(ctx, calls), len(calls)/len(queues)

	presences := make([]Presence, len(queues))
	var unsure []*Presence
	calls = nil
	for i, q := range queues {
		own, p := results[i*each:][:each], &presences[i]
		*p = q.presenceOf(own)
		if p.anyExists(own[each-len(bare.workSets()):]) {
			p.IsQueue, p.HasWork = true, true
		} else if !p.IsQueue && p.Err == nil {
			unsure, calls = append(unsure, p), append(calls, typeCalls(q.Keys.traces())...)
		}
	}
	results, each = pool.AttemptPipeline(ctx, calls), len(bare.traces())
	for i, p := range unsure {
		p.IsQueue = p.anyExists(results[i*each:][:each])
	}
	return presences
}

// anyExists reads the results of TYPE.
func (p *Presence) anyExists(types []link.Result) (exists bool) {
	for _, result := range types {
		exists, p.Err = exists || result.Err == nil && result.Reply.Text() != "none", cmp.Or(p.Err, result.Err)
	}
	return exists
}
