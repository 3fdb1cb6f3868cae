package admin_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const name = "orders"

var (
	keys      = compat.KeysOf(name)
	farFuture = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	states    = []admin.State{admin.StatePending, admin.StateReady, admin.StateInFlight, admin.StateRetrying, admin.StateDead, admin.StateSetAside}
)

func open(e *te.Env) *admin.Queue { return te.Must(admin.Open(e.Client, name)) }

// producer returns a queue on which due items stay pending.
func producer(e *te.Env, name string) *delayed.Queue[[]byte] {
	return te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Bytes(), delayed.WithoutTransfer()))
}

func numbered(prefix string, n int) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return values
}

func offer(e *te.Env, due time.Time, values ...string) {
	requests := make([]delayed.OfferRequest[[]byte], len(values))
	for i, value := range values {
		requests[i] = delayed.OfferRequest[[]byte]{Value: []byte(value), At: due}
	}
	te.Must(producer(e, name).OfferBatch(e.Ctx, requests))
}

func inside(e *te.Env) *store.Queue { return te.Must(handle.Attach(e.Client, name)).Store }

// hold has a worker claim a payload and, unless the verdict is empty, settle it. The
// ready list must be empty.
func hold(e *te.Env, payload string, verdict store.Verdict) store.Claim {
	s := inside(e)
	te.Must(e.Redis.RPush(e.Ctx, name, payload).Result())
	claim := te.Must(s.Claim(e.Ctx, fmt.Sprintf("t%x", payload), time.Hour, 1)).Claims[0]
	if verdict != "" {
		te.Must(s.Settle(e.Ctx, []store.Settlement{{Lease: claim.Lease, Verdict: verdict, Delay: time.Hour, Cause: "no stock \x1b[0m"}}))
	}
	return claim
}

func setAside(e *te.Env, score float64, entry []byte) {
	te.Must(e.Redis.ZAdd(e.Ctx, inside(e).Keys.SetAside(), redis.Z{Score: score, Member: entry}).Result())
}

func entry(serial uint64, payload string) []byte {
	return compat.Entry{Tag: compat.NewTag(serial), Payload: []byte(payload)}.Bytes()
}

func items(e *te.Env, state admin.State) (all []admin.Item) {
	for item, err := range open(e).Items(e.Ctx, state) {
		all = append(all, te.Must(item, err))
	}
	return all
}

func payloads(e *te.Env, state admin.State) (all []string) {
	for _, item := range items(e, state) {
		all = append(all, string(item.Payload))
	}
	return all
}

func export(e *te.Env) string {
	var file bytes.Buffer
	te.Must(open(e).Export(e.Ctx, &file, admin.ExportOptions{}))
	return file.String()
}

func load(e *te.Env, file string, options admin.ImportOptions) (admin.Imported, error) {
	return open(e).Import(e.Ctx, strings.NewReader(file), options)
}

func allKeys(e *te.Env) []string { return te.Keys(e.Ctx, e.Redis) }

func sorted(values []string) []string { return slices.Sorted(slices.Values(values)) }

// checkListed fails unless the order list holds exactly the pending entries.
func checkListed(t *testing.T, e *te.Env) {
	t.Helper()
	te.Equal(t, "order list",
		sorted(te.Must(e.Redis.LRange(e.Ctx, keys.Order, 0, -1).Result())),
		sorted(te.Must(e.Redis.ZRange(e.Ctx, keys.Timeout, 0, -1).Result())))
}
