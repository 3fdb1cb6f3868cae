package store_test

import (
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// future is a due time in 2096.
const future = 4_000_000_000_000

// fixture is a queue that nothing transfers.
type fixture struct {
	*te.Env
	*store.Queue

	t *testing.T
}

func newFixture(t *testing.T) fixture {
	e := te.New(t)
	return fixture{e, te.Must(handle.Attach(e.Client, "orders")).Store, t}
}

func (f fixture) offer(payload, key string, due store.Score) store.Edit {
	return store.Edit{Offer: store.Offer{Entry: f.NewEntry([]byte(payload)), Key: key, When: store.At(due)}}
}

func (f fixture) replace(payload, key string, due store.Score) store.Edit {
	edit := f.offer(payload, key, due)
	edit.Replace = true
	return edit
}

func (f fixture) reschedule(target store.Target, due store.Score) store.Edit {
	return store.Edit{Target: target, NewID: f.NewID(due)}
}

func cancel(target store.Target) store.Edit { return store.Edit{Target: target} }

// call sends edits once, and lets them be deferred.
func (f fixture) call(edits ...store.Edit) []store.Outcome {
	outcomes, _, err := f.Edit(f.Ctx, edits, store.Defer)
	te.OK(f.t, err)
	return outcomes
}

// apply sends edits whether or not the order list rests, until each has an outcome.
func (f fixture) apply(edits ...store.Edit) (all []store.Outcome) {
	for len(edits) > 0 {
		outcomes, _, err := f.Edit(f.Ctx, edits[:store.FitEdits(edits)], store.Walk)
		te.OK(f.t, err)
		all, edits = append(all, outcomes...), edits[len(outcomes):]
	}
	return all
}

func (f fixture) listed() []string {
	return te.Must(f.Redis.LRange(f.Ctx, f.Keys.Order, 0, -1).Result())
}

func (f fixture) pending() []string {
	return te.Must(f.Redis.ZRange(f.Ctx, f.Keys.Timeout, 0, -1).Result())
}

func payloadsOf(entries []string) (payloads []string) {
	for _, entry := range entries {
		payloads = append(payloads, string(te.Must(compat.ParseEntry([]byte(entry))).Payload))
	}
	return payloads
}

func (f fixture) checkListed() {
	f.t.Helper()
	list, set := f.listed(), f.pending()
	slices.Sort(list)
	slices.Sort(set)
	if !slices.Equal(list, set) {
		f.t.Fatalf("the order list's %d entries are not the timeout set's %d", len(list), len(set))
	}
}

// awaitRetry leaves an item as a worker with a key function does after a failure.
func (f fixture) awaitRetry(id, key, payload string, due store.Score) {
	const bind = `
		local hex = redis.sha1hex(ARGV[2])
		redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
		return redis.call('ZADD', KEYS[2], string.format('%.0f', tonumber(hex:sub(1, 6), 16) * 2^24 + tonumber(hex:sub(7, 12), 16)), ARGV[1])`
	te.Must(f.Redis.Pipelined(f.Ctx, func(p redis.Pipeliner) error {
		p.HSet(f.Ctx, f.Keys.Items(), id, payload, id+":failures", 2)
		p.ZAdd(f.Ctx, f.Keys.Retries(), redis.Z{Score: float64(due), Member: id})
		p.Eval(f.Ctx, bind, []string{f.Keys.RetryKeys(), f.Keys.RetryIndex()}, id, key)
		return nil
	}))
}
