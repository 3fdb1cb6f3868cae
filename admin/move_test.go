package admin_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func move(from, to *te.Env, options admin.MoveOptions) (admin.Moved, error) {
	return open(from).MoveTo(from.Ctx, open(to), options)
}

func TestAMoveKeepsEverythingAndLeavesNothing(t *testing.T) {
	from, to := te.New(t), te.New(t)
	hold(from, "dead", store.Bury)
	te.Must(load(from, version2(), admin.ImportOptions{}))
	from.Redis.Del(from.Ctx, inside(from).Keys.Imports())
	from.Redis.RPush(from.Ctx, name, slices.Concat(numbered("r", 600), []string{"", "same", "same", strings.Repeat("x", 1<<20)}))
	offer(from, farFuture.Add(time.Hour), numbered("b", 600)...)
	offer(from, farFuture.Add(time.Minute), numbered("a", 10)...)
	setAside(from, 7, entry(1, "orphan"))
	file, order := export(from), from.Redis.LRange(from.Ctx, keys.Order, 0, -1).Val()

	te.Equal(t, "result", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 1220})
	te.Equal(t, "the destination", sorted(strings.Split(export(to), "\n")), sorted(strings.Split(file, "\n")))
	te.Equal(t, "offer order", to.Redis.LRange(to.Ctx, keys.Order, 0, -1).Val(), order)
	te.Equal(t, "ready order", payloads(to, admin.StateReady)[:600], numbered("r", 600))
	te.Equal(t, "the source's keys", allKeys(from), nil)
	te.Equal(t, "progress records", to.Redis.Exists(to.Ctx, inside(to).Keys.Imports()).Val(), 0)
}

func TestAMoveCatchesUpWithoutDoubling(t *testing.T) {
	from, to := te.New(t), te.New(t)
	leased := hold(from, "in a handler", "")
	from.Redis.RPush(from.Ctx, name, "same")
	te.Equal(t, "first", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 1, Left: 1})

	te.Must(inside(from).Settle(from.Ctx, []store.Settlement{{Lease: leased.Lease, Verdict: store.Retry, Delay: time.Hour}}))
	from.Redis.RPush(from.Ctx, name, "same")
	te.Equal(t, "second", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 2})
	te.Equal(t, "third", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{})
	te.Equal(t, "ready", payloads(to, admin.StateReady), []string{"same", "same"})
	te.Equal(t, "retrying", payloads(to, admin.StateRetrying), []string{"in a handler"})
}

func TestAMoveTakesWhatADeadWorkerOrAnEvictionLeft(t *testing.T) {
	from, to := te.New(t), te.New(t)
	from.Redis.ZAdd(from.Ctx, inside(from).Keys.Leases(), redis.Z{Score: 1, Member: hold(from, "abandoned", "").Lease})
	from.Redis.RPush(from.Ctx, keys.Order, entry(1, "only listed"))
	from.Redis.ZAdd(from.Ctx, keys.Timeout, redis.Z{Score: 5, Member: entry(2, "unlisted")}, redis.Z{Score: 6, Member: "malformed"})
	te.Equal(t, "result", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 4})
	te.Equal(t, "retrying", payloads(to, admin.StateRetrying), []string{"abandoned"})
	te.Equal(t, "set aside", payloads(to, admin.StateSetAside), []string{"only listed"})
	te.Equal(t, "the timeout set", to.Redis.ZRange(to.Ctx, keys.Timeout, 0, -1).Val(), []string{string(entry(2, "unlisted")), "malformed"})
	te.Equal(t, "the source's keys", allKeys(from), nil)
}

func TestAMovedItemWhoseKeyIsTakenIsSetAside(t *testing.T) {
	from, to := te.New(t), te.New(t)
	te.Must(producer(from, name).Offer(from.Ctx, []byte("old"), time.Hour, delayed.WithKey("k")))
	te.Must(producer(to, name).Offer(to.Ctx, []byte("new"), time.Hour, delayed.WithKey("k")))
	te.Equal(t, "result", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 1, Duplicates: 1})
	te.Equal(t, "pending", payloads(to, admin.StatePending), []string{"new"})
	te.Equal(t, "set aside", payloads(to, admin.StateSetAside), []string{"old"})
}

func TestAQueueCannotMoveToItself(t *testing.T) {
	e := te.NewProxied(t)
	offer(e, farFuture, "a")
	before := allKeys(e)
	byAnotherAddress := te.Must(admin.Open(e.NewClient(e.Redis), name))
	te.Fails(t, te.ErrOf(open(e).MoveTo(e.Ctx, byAnotherAddress, admin.MoveOptions{})), rdelay.ErrInvalid, "the queue itself")
	te.Equal(t, "keys", allKeys(e), before)
}

// cutOff begins a move whose destination fails after the first batch.
func cutOff(t *testing.T, values []string) (from, to *te.Env) {
	from, to = te.New(t), te.New(t)
	from.Redis.RPush(from.Ctx, name, values)
	dead := inside(to).Keys.Dead()
	err := te.ErrOf(move(from, to, admin.MoveOptions{Progress: func(int, int) { to.Redis.Set(to.Ctx, dead, "x", 0) }}))
	te.Fails(t, err, rdelay.ErrWrongType, "at the destination")
	to.Redis.Del(to.Ctx, dead)
	return from, to
}

func TestAMoveThatWasCutOffResumes(t *testing.T) {
	values := numbered("r", 1100)
	from, to := cutOff(t, values)
	te.Equal(t, "findings", queueFindings(from), []string{"warning move"})
	te.Equal(t, "found", te.Must(admin.Match(from.Ctx, from.Client, "*")), []string{name})

	elsewhere := te.New(t)
	te.Fails(t, te.ErrOf(move(from, elsewhere, admin.MoveOptions{})), admin.ErrOtherDestination)
	te.Equal(t, "keys elsewhere", allKeys(elsewhere), nil)

	te.Equal(t, "result", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 600})
	te.Equal(t, "ready", payloads(to, admin.StateReady), values)
	te.Equal(t, "keys", slices.Concat(allKeys(from), allKeys(to)), []string{name})
}

func TestAMoveCanBeRedirected(t *testing.T) {
	values, elsewhere := numbered("r", 1100), te.New(t)
	from, to := cutOff(t, values)
	te.Must(move(from, elsewhere, admin.MoveOptions{Redirect: true}))
	te.Equal(t, "ready", slices.Concat(payloads(to, admin.StateReady), payloads(elsewhere, admin.StateReady)), values)
}

func TestAnInterruptedMoveHoldsNoItem(t *testing.T) {
	from, to, values := te.New(t), te.New(t), numbered("r", 1100)
	from.Redis.RPush(from.Ctx, name, values)
	ctx, cancel := context.WithCancel(from.Ctx)
	moved, err := open(from).MoveTo(ctx, open(to), admin.MoveOptions{Progress: func(int, int) { cancel() }})
	te.Fails(t, err, context.Canceled)
	te.Equal(t, "moved", moved.Items, 500)
	te.Equal(t, "ready", slices.Concat(payloads(to, admin.StateReady), payloads(from, admin.StateReady)), values)
}

func TestLostRepliesDoubleNoMovedItem(t *testing.T) {
	from, to, values := te.NewProxied(t), te.NewProxied(t), numbered("r", 1100)
	from.Redis.RPush(from.Ctx, name, values)
	taken := from.Proxy.DropReply(func(c faultproxy.Command) bool { return c[len(c)-1] == string(store.NextBatch) })
	stored := to.Proxy.DropReply(func(c faultproxy.Command) bool { return len(c) > 1000 })
	te.Equal(t, "result", te.Must(move(from, to, admin.MoveOptions{})), admin.Moved{Items: 1100})
	te.Receive(from.Ctx, t, taken)
	te.Receive(to.Ctx, t, stored)
	te.Equal(t, "ready", payloads(to, admin.StateReady), values)
}

func TestAQueueInUseMovesWithEachItemDeliveredOnce(t *testing.T) {
	from, to, values := te.New(t), te.New(t), numbered("v", 1500)
	offer(from, from.Now(), values[:1000]...)
	var mu sync.Mutex
	var delivered []string
	var users errgroup.Group
	ctx, stop := context.WithCancel(from.Ctx)
	for _, e := range []*te.Env{from, to} {
		q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
		users.Go(func() error {
			for {
				value, err := q.Take(ctx)
				if err != nil {
					return err
				}
				mu.Lock()
				if delivered = append(delivered, value); len(delivered) == len(values) {
					stop()
				}
				mu.Unlock()
			}
		})
	}
	for late := range slices.Chunk(values[1000:], 100) {
		te.Must(move(from, to, admin.MoveOptions{}))
		offer(from, from.Now(), late...)
	}
	te.Must(move(from, to, admin.MoveOptions{}))
	te.Fails(t, users.Wait(), context.Canceled)
	te.Equal(t, "delivered", sorted(delivered), values)
	te.Equal(t, "keys", slices.Concat(allKeys(from), allKeys(to)), nil)
	stop()
}
