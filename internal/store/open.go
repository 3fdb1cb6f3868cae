package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// Inspection is what Inspect looks at, besides the ready list's type and the record.
type Inspection struct {
	Pending bool // it is a delayed queue: the keys of the pending items too
	Sample  bool // a few payloads
}

// Role returns the role of one who opens a queue in this way.
func (i Inspection) Role() Role {
	if i.Pending {
		return Server
	}
	return ListUser
}

// Inspected is what Inspect found. It is only a help, so each part is empty where Redis refuses it.
type Inspected struct {
	Sample []Sampled
	Format string // from a [FormatChange]
	Noted  Noted
}

// Inspect checks, in one round trip, the name and the keys that a queue cannot open
// without. It also makes a [Note].
func (q *Queue) Inspect(ctx context.Context, what Inspection) (Inspected, error) {
	var keys []string
	if what.Pending {
		keys = []string{q.Keys.Timeout, q.Keys.Order}
	}
	calls := q.nameCalls()
	types := len(calls)
	calls = append(calls, typeCalls(keys)...)
	samples := len(calls)
	if what.Sample {
		calls = append(calls, q.sampleCalls(SmallSample)...)
	}
	results, noted := q.pipelineWithNote(ctx, calls, what.Role())

	found := Inspected{Sample: sampleOf(results[samples:]), Format: formatOf(results), Noted: noted}
	// A plain list has no pending items to share, so only a record speaks against its name.
	shown := noted.Name
	if presence := q.presenceOf(results); what.Pending || presence.Recorded {
		shown = cmp.Or(shown, presence.Name)
	}
	return found, cmp.Or(q.judgeTypes([]string{q.Keys.Ready}, results), q.judgeTypes(keys, results[types:]), q.CheckName(shown))
}

// pipelineWithNote tries the calls again after a temporary failure, but not the note,
// which Redis refuses for as long as the slot migrates.
func (q *Queue) pipelineWithNote(ctx context.Context, calls []link.Call, role Role) ([]link.Result, Noted) {
	results := q.link.Borrowed.AttemptPipeline(ctx, q.link.Preloading(append(calls, Note{Queue: q, Role: role}.call())))
	results, noted := results[:len(calls)], notedOf(results[len(calls)])
	if slices.ContainsFunc(results, func(result link.Result) bool { return link.Temporary(result.Err) }) {
		results = q.link.Borrowed.Pipeline(ctx, calls)
	}
	return results, noted
}

// CheckTypes returns an ErrWrongType that names the first of the keys that holds
// something else than it should.
func (q *Queue) CheckTypes(ctx context.Context, keys ...string) error {
	return q.judgeTypes(keys, q.link.Borrowed.Pipeline(ctx, typeCalls(keys)))
}

func typeCalls(keys []string) []link.Call {
	calls := make([]link.Call, len(keys))
	for i, key := range keys {
		calls[i] = link.Command(link.Repeatable, "type", key)
	}
	return calls
}

func (q *Queue) judgeTypes(keys []string, results []link.Result) error {
	for i, key := range keys {
		if err := results[i].Err; err != nil {
			return err
		}
		if got, want := results[i].Reply.Text(), q.Keys.typeOf(key); want != "" && got != want && got != "none" {
			return fmt.Errorf("%w: %q is a %s, not a %s", fault.ErrWrongType, key, got, want)
		}
	}
	return nil
}
