//go:build integration

package admin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// The list is long enough for removals to share walks, and in no order.
func TestActionsOnALongListSortItUnlessToldNotTo(t *testing.T) {
	const size = 50_000
	e := te.New(t)
	requests := make([]delayed.OfferRequest[[]byte], size)
	for i := range requests {
		rank := i * 7919 % size
		requests[i] = delayed.OfferRequest[[]byte]{Value: fmt.Appendf(nil, "%05d;", rank), At: farFuture.Add(time.Duration(rank) * time.Second)}
	}
	te.Must(producer(e, name).OfferBatch(e.Ctx, requests))
	head := func() []string { return te.Must(e.Redis.LRange(e.Ctx, keys.Order, 0, 9).Result()) }
	ending := func(digits string) *admin.Selection { return pick(e, admin.Selector{Contains: digits + ";"}) }

	offered := head()
	te.Equal(t, "released", te.Must(ending("01").Release(e.Ctx, admin.ActionOptions{KeepOrder: true})), admin.Outcome{Changed: 500})
	te.Equal(t, "in offer order", head(), offered)
	te.Equal(t, "removed", te.Must(ending("02").Remove(e.Ctx, plainly)), admin.Outcome{Changed: 500})
	te.Equal(t, "in due order", head(), te.Must(e.Redis.ZRange(e.Ctx, keys.Timeout, 0, 9).Result()))
	te.Equal(t, "moved", te.Must(ending("03").Reschedule(e.Ctx, admin.By(time.Hour), plainly)), admin.Outcome{Changed: 500})

	stats := te.Must(open(e).Stats(e.Ctx))
	te.Equal(t, "counts", []int{stats.Pending, stats.Listed, stats.Ready}, []int{size - 1000, size - 1000, 500})
	te.Equal(t, "another is ready", slices.ContainsFunc(payloads(e, admin.StateReady), func(p string) bool { return !strings.HasSuffix(p, "01;") }), false)
	te.Equal(t, "findings", queueFindings(e), []string{"warning subscriber"})
}

func TestAFullRedisLetsItemsGoAndLosesNoneThatItCannotMove(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	offer(e, farFuture, "release")
	before := export(e)
	te.OK(t, e.Redis.ConfigSet(e.Ctx, "maxmemory", "1").Err())
	for _, state := range []admin.State{admin.StatePending, admin.StateReady} {
		outcome, err := pick(e, in(state)).Reschedule(e.Ctx, admin.In(time.Hour), plainly)
		te.Fails(t, err, rdelay.ErrOutOfMemory)
		te.Equal(t, "changed or gone", outcome.Changed+outcome.Gone, 0)
	}
	te.Equal(t, "the queue", export(e), before)
	te.Equal(t, "released", te.Must(pick(e, admin.Selector{Contains: "release"}).Release(e.Ctx, plainly)), admin.Outcome{Changed: 1})
	te.Equal(t, "removed", te.Must(pick(e, in(notInWorkers...)).Remove(e.Ctx, plainly)), admin.Outcome{Changed: 6})
}
