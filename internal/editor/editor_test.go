package editor_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/editor"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// future is a due time in 2096.
const future = 4_000_000_000_000

type fixture struct {
	*te.Env
	*editor.Editor

	store *store.Queue
	scope *scope.Scope
}

func newFixture(e *te.Env) fixture {
	core := te.Must(handle.Attach(e.Client, "orders"))
	return fixture{e, core.NewEditor(), core.Store, core.Scope}
}

func (f fixture) offerOf(payload string, due int) store.Offer {
	return store.Offer{Entry: f.store.NewEntry([]byte(payload)), When: store.At(store.Score(future + due))}
}

func (f fixture) offerAll(offers []store.Offer) (ids []store.ID) {
	for len(ids) < len(offers) {
		for _, outcome := range te.Must(f.OfferInOrder(f.Ctx, offers[len(ids):])) {
			ids = append(ids, outcome.ID)
		}
	}
	return ids
}

// fill offers items whose payloads are their positions, in due order.
func (f fixture) fill(count int) []store.ID {
	offers := make([]store.Offer, count)
	for i := range offers {
		offers[i] = f.offerOf(strconv.Itoa(i), i)
	}
	return f.offerAll(offers)
}

func (f fixture) isPending(id store.ID) bool {
	return te.Present(f.store.Lookup(f.Ctx, store.Target{ID: id}))
}

// concurrently returns how many of n calls reported true.
func concurrently(n int, call func(i int) (bool, error)) int {
	var calls sync.WaitGroup
	var trues atomic.Int32
	for i := range n {
		calls.Go(func() {
			if te.Must(call(i)) {
				trues.Add(1)
			}
		})
	}
	calls.Wait()
	return int(trues.Load())
}

func TestOneOfManyCancelsOfAnItemReportsTrue(t *testing.T) {
	f := newFixture(te.New(t))
	ids := f.fill(20)
	te.Equal(t, "true answers", concurrently(200, func(i int) (bool, error) { return f.Cancel(f.Ctx, store.Target{ID: ids[i%20]}) }), 20)
}

func TestConcurrentRemovesTakeTheFirstOfferedOfEqualValues(t *testing.T) {
	f := newFixture(te.New(t))
	var offers []store.Offer
	for i := range 60 {
		offers = append(offers, f.offerOf([]string{"a", "b", "c"}[i%3], -i)) // the first offered is the last due
	}
	ids := f.offerAll(offers)

	sought := slices.Concat(slices.Repeat([]string{"a"}, 5), slices.Repeat([]string{"b"}, 25), []string{"absent"})
	te.Equal(t, "removed", concurrently(len(sought), func(i int) (bool, error) {
		te.Equal(t, "contains", te.Must(f.Contains(f.Ctx, []byte("c"))), true)
		return f.Remove(f.Ctx, []byte(sought[i]))
	}), 25)
	for i, id := range ids {
		te.Equal(t, "item "+strconv.Itoa(i)+" is pending", f.isPending(id), i%3 == 2 || i%3 == 0 && i >= 15)
	}
}

func TestALostReplyIsUnknownOnlyToThoseWhoSharedIt(t *testing.T) {
	f := newFixture(te.NewProxied(t))
	ids := f.fill(50)
	te.Must(f.Cancel(f.Ctx, store.Target{Key: "loads the script"}))
	var calls atomic.Int32
	f.Proxy.SetLatency(20 * time.Millisecond)
	f.Proxy.DropReply(func(c faultproxy.Command) bool { return c.Is("evalsha") && calls.Add(1) == 2 })

	unknown := concurrently(len(ids), func(i int) (bool, error) {
		found, err := f.Cancel(f.Ctx, store.Target{ID: ids[i]})
		if found == (err != nil) {
			t.Errorf("cancel %d reported %t, %v", i, found, err)
		}
		if errors.Is(err, fault.ErrOutcomeUnknown) {
			return true, nil
		}
		return false, err
	})
	te.Equal(t, "some outcomes are unknown, and not all", unknown > 0 && unknown < len(ids), true)
	te.Equal(t, "pending", te.Must(f.store.Len(f.Ctx)), 0)
}

// deferredCancel starts a cancel in the middle of a long list that rests, and returns
// once that waits in Redis.
func deferredCancel(ctx context.Context, t *testing.T) (f fixture, ids []store.ID, result <-chan error) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis is too slow for a long list")
	}
	f = newFixture(te.New(t))
	ids = f.fill(60_000)
	te.OK(t, f.Redis.HSet(f.Ctx, f.store.Keys.Removals(), "rest-until", f.Now().Add(5*time.Second).UnixMicro()).Err())
	ended := make(chan error)
	go func() { ended <- te.ErrOf(f.Cancel(ctx, store.Target{ID: ids[30_000]})) }()
	f.Await("it is deferred", func() bool { return f.Redis.Exists(f.Ctx, f.store.Keys.Deferred()).Val() == 1 })
	return f, ids, ended
}

// checkWithdrawn allows for a starved machine, where the withdrawal takes too long to wait for.
func (f fixture) checkWithdrawn(t *testing.T, id store.ID, err, cause error) {
	t.Helper()
	te.Fails(t, err, cause)
	if !errors.Is(err, fault.ErrOutcomeUnknown) {
		te.Equal(t, "deferred edits", te.Must(f.Redis.ZCard(f.Ctx, f.store.Keys.Deferred()).Result()), 0)
	}
	f.Await("it is withdrawn", func() bool { return f.Redis.Exists(f.Ctx, f.store.Keys.Deferred()).Val() == 0 })
	te.Equal(t, "still pending", f.isPending(id), true)
}

func TestADeferredCancelHoldsUpNothingAndCanGiveUp(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	f, ids, result := deferredCancel(ctx, t)
	te.OK(t, f.Offer(f.Ctx, f.offerOf("new", 0)).Err)
	te.Equal(t, "a cheap cancel", te.Must(f.Cancel(f.Ctx, store.Target{ID: ids[5]})), true)
	giveUp()
	f.checkWithdrawn(t, ids[30_000], te.Receive(f.Ctx, t, result), context.Canceled)
}

func TestClosingWithdrawsADeferredCancel(t *testing.T) {
	f, ids, result := deferredCancel(t.Context(), t)
	f.scope.Close()
	if err := te.Receive(f.Ctx, t, result); !errors.Is(err, fault.ErrOutcomeUnknown) {
		f.checkWithdrawn(t, ids[30_000], err, fault.ErrClosed)
	}
}

func TestManyProcessesCancelEachDeepItemOnce(t *testing.T) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis is too slow for a long list")
	}
	e := te.New(t)
	var processes []fixture
	for range 8 {
		processes = append(processes, newFixture(e))
	}
	ids := processes[0].fill(100_000)
	te.OK(t, e.Redis.ConfigResetStat(e.Ctx).Err())
	te.Equal(t, "true answers", concurrently(800, func(i int) (bool, error) {
		return processes[i%8].Cancel(e.Ctx, store.Target{ID: ids[30_000+i/2*100]})
	}), 400)
	stats := te.Must(processes[0].store.Stats(e.Ctx))
	te.Equal(t, "pending and listed", []int{stats.Pending, stats.Listed}, []int{99_600, 99_600})
	te.Equal(t, "deferred edits", te.Must(e.Redis.ZCard(e.Ctx, processes[0].store.Keys.Deferred()).Result()), 0)
}
