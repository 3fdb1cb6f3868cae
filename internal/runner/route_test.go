package runner

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestASilentServerHoldsNoSlots(t *testing.T) {
	e, r := te.NewProxied(t), New(1)
	far, near := queueOn(e.Client, "far"), queueOn(e.NewClient(e.Connect(&redis.Options{Addr: e.Redis.Options().Addr})), "near")
	handled := make(chan string, 10)
	near.Handler = func(context.Context, []*Item) error {
		handled <- "near"
		return nil
	}
	far.Handler = func(_ context.Context, items []*Item) error {
		item := items[0]
		if string(item.Payload) == "silences" {
			e.Proxy.Blackhole(faultproxy.All)
		}
		handled <- "far"
		return nil
	}
	te.Must(e.Redis.RPush(e.Ctx, "far", "silences", "waits").Result())
	te.Must(r.Add(far))
	te.Must(r.Add(near))
	run(t, e, r)
	te.Equal(t, "first", te.Receive(e.Ctx, t, handled), "far")

	te.Must(e.Redis.RPush(e.Ctx, "near", "v").Result())
	te.Equal(t, "second", te.Receive(e.Ctx, t, handled), "near")
	te.Equal(t, "rounds that timed out", te.Events[rdelay.WorkerErrorEvent](e), nil)

	e.Proxy.Cut(faultproxy.All)
	te.Equal(t, "once it answers", te.Receive(e.Ctx, t, handled), "far")
}

func TestABatchOfOutcomesIsBounded(t *testing.T) {
	p := newPlanner(t, 1)
	l := p.lane("q", 0, nil)
	plain := &job{state: stuck}
	large := &job{state: stuck, Item: Item{Claim: store.Claim{Payload: make([]byte, maxFreedBytes/4)}}}
	wordy := &job{state: stuck, settlement: store.Settlement{Cause: string(make([]byte, store.MaxCauseSize))}}
	for j, want := range map[*job]int{plain: store.MaxLeases, large: 4, wordy: maxSentBytes / store.MaxCauseSize} {
		list := slices.Repeat([]*job{j}, 2*store.MaxLeases)
		te.Equal(t, "batch", len(l.takeBatch(&list)), want)
		te.Equal(t, "left", len(list), 2*store.MaxLeases-want)
	}
}

func TestAProvisionalLaneGivesWay(t *testing.T) {
	e, r := te.New(t), New(1)
	run(t, e, r)
	given, found := queueOn(e.Client, "q"), queueOn(e.Client, "q")
	found.Provisional = true
	first := te.Must(r.Add(found))
	te.Fails(t, te.ErrOf(r.Add(found)), ErrHandled)
	te.Must(r.Add(given))
	awaitEnd(e, first)
	te.Fails(t, te.ErrOf(r.Add(found)), ErrHandled)
	te.Fails(t, te.ErrOf(r.Add(given)), ErrHandled)
}

func TestAClaimThatRanBeforeARetryWasStoredIsNotTrusted(t *testing.T) {
	for _, settled := range []*store.Answer[[]bool]{nil, {}} {
		l := newPlanner(t, 1).lane("q", 0, nil)
		l.watching = true // so that it does not block on Redis
		l.unsettled.Add(1)
		e := exchange{lane: l, settled: settled, claims: true, claimed: &store.Answer[store.Claimed]{Value: store.Claimed{Wait: -1}}}
		e.conclude(time.Now(), time.Now())
		te.Equal(t, "it claims again", l.backlog > 0, settled != nil)
	}
}
