package delayed_test

import (
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const name = "orders"

var (
	keys = compat.KeysOf(name)
	// neverPoll shows that something else than the safety poll woke the transfer.
	neverPoll = delayed.WithPollInterval(time.Hour)
)

func open(e *te.Env, options ...delayed.Option) *delayed.Queue[string] {
	return te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String(), options...))
}

// openIdle returns a queue on which due items stay pending.
func openIdle(e *te.Env) *delayed.Queue[string] { return open(e, delayed.WithoutTransfer()) }

func pendingValues(e *te.Env, q *delayed.Queue[string]) []string {
	var values []string
	for item, err := range q.Pending(e.Ctx) {
		values = append(values, te.Must(item, err).Value)
	}
	return values
}

// listedValues is what Java's readAll returns.
func listedValues(e *te.Env) []string {
	var values []string
	for _, raw := range te.Must(e.Redis.LRange(e.Ctx, keys.Order, 0, -1).Result()) {
		values = append(values, string(te.Must(compat.ParseEntry([]byte(raw))).Payload))
	}
	return values
}

func takeN(e *te.Env, q *delayed.Queue[string], n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = te.Must(q.Take(e.Ctx))
	}
	return values
}

// plant stores an entry as another writer would, and tells nobody.
func plant(e *te.Env, score float64, entry []byte) {
	te.Must(e.Redis.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
		p.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: score, Member: entry})
		p.RPush(e.Ctx, keys.Order, entry)
		return nil
	}))
}

func entry(tag, payload string) []byte {
	return compat.Entry{Tag: tag, Payload: []byte(payload)}.Bytes()
}

func allKeys(e *te.Env) []string {
	return te.Keys(e.Ctx, e.Redis)
}

func checkListMatchesSet(t *testing.T, e *te.Env) {
	t.Helper()
	var set, list *redis.StringSliceCmd
	te.Must(e.Redis.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
		set, list = p.ZRange(e.Ctx, keys.Timeout, 0, -1), p.LRange(e.Ctx, keys.Order, 0, -1)
		return nil
	}))
	if !slices.Equal(slices.Sorted(slices.Values(list.Val())), slices.Sorted(slices.Values(set.Val()))) {
		t.Fatalf("the order list's %d entries are not the timeout set's %d", len(list.Val()), len(set.Val()))
	}
}
