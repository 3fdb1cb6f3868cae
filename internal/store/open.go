package store

import (
	"context"
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// Inspect checks, in one round trip, the keys that a queue cannot open without:
// the ready list and, with pending, those of the pending items.
func (q *Queue) Inspect(ctx context.Context, pending bool) error {
	keys := []string{q.Keys.Ready}
	if pending {
		keys = append(keys, q.Keys.Timeout, q.Keys.Order)
	}
	return q.CheckTypes(ctx, keys...)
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
