package store

import (
	"context"
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

var sampleScript = link.NewScript("sample", link.Repeatable)

// Inspection is what Inspect looks at, besides the ready list's type.
type Inspection struct {
	Pending bool // the keys of the pending items too
	Sample  bool // a few payloads
}

// Inspect checks, in one round trip, the keys that a queue cannot open without.
// The sample is only a help, so it is empty where Redis refuses it.
func (q *Queue) Inspect(ctx context.Context, what Inspection) (sample [][]byte, err error) {
	keys := []string{q.Keys.Ready}
	if what.Pending {
		keys = append(keys, q.Keys.Timeout, q.Keys.Order)
	}
	calls := typeCalls(keys)
	// One key to a call, since a slot's migration would refuse the two together.
	if what.Sample {
		calls = append(calls, sampleScript.Call([]string{q.Keys.Ready}, "list").WithSource())
	}
	if what.Sample && what.Pending {
		calls = append(calls, sampleScript.Call([]string{q.Keys.Timeout}, "set").WithSource())
	}
	results := q.link.Borrowed.Pipeline(ctx, calls)
	for _, result := range results[len(keys):] {
		sample = append(sample, link.Map(result.Reply, link.Reply.Bytes)...)
	}
	return sample, q.judgeTypes(keys, results)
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
