//go:build integration

package store_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// sort runs a sort to its end, and calls between before each step but the first.
func (f fixture) sort(goal store.SortGoal, between func()) {
	f.t.Helper()
	state := te.Must(f.Sort(f.Ctx, goal, true))
	for ; state == store.SortCopying; state = te.Must(f.Sort(f.Ctx, goal, false)) {
		between()
	}
	te.Equal(f.t, "the sort's end", state, store.SortDone)
	te.Equal(f.t, "keys left", te.Must(f.Redis.Exists(f.Ctx, f.Keys.Sorting(), f.Keys.SortLate(), f.Keys.SortState()).Result()), 0)
}

// removeAsJava knows nothing of a sort.
func (f fixture) removeAsJava(entry string) {
	te.Must(f.Redis.TxPipelined(f.Ctx, func(p redis.Pipeliner) error {
		p.ZRem(f.Ctx, f.Keys.Timeout, entry)
		p.LRem(f.Ctx, f.Keys.Order, 1, entry)
		return nil
	}))
}

func (f fixture) cancelEntry(entry string) {
	if due, err := f.Redis.ZScore(f.Ctx, f.Keys.Timeout, entry).Result(); err == nil {
		f.apply(cancel(store.Target{ID: store.ID{Due: store.Score(due), Tag: entry[:8]}}))
	}
}

func TestNoRemovalEndsASort(t *testing.T) {
	for name, c := range map[string]struct {
		rebuild bool
		times   int // different due times
		remove  func(fixture, string)
	}{
		"by Go":                 {false, longList, fixture.cancelEntry},
		"by Go, in a rebuild":   {true, longList, fixture.cancelEntry},
		"by Java":               {false, longList, fixture.removeAsJava},
		"by Java, among ties":   {false, 3, fixture.removeAsJava},
		"by Java, in a rebuild": {true, longList, fixture.removeAsJava},
	} {
		t.Run(name, func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(2, 2))
			anyTime := func(int) store.Score { return inOrder(random.IntN(c.times)) }
			f.fill(anyTime)
			if c.rebuild {
				te.Must(f.SetOrderList(f.Ctx, store.OrderListOff))
				te.Must(f.SetOrderList(f.Ctx, store.OrderListRebuilding))
			}
			anyOf := func(list string) string {
				return f.Redis.LIndex(f.Ctx, list, random.Int64N(max(f.Redis.LLen(f.Ctx, list).Val(), 1))).Val()
			}
			steps := 0
			f.sort(store.SortAll, func() {
				steps++
				f.apply(f.replace("debounce", "k", future+2*longList))
				for range 6 {
					f.apply(f.offer("new", "", anyTime(0)))
				}
				for _, entry := range append(f.Redis.ZRandMember(f.Ctx, f.Keys.SortLate(), 1).Val(),
					f.Redis.HGet(f.Ctx, f.Keys.SortState(), "1").Val(),     // the newest marker
					f.Redis.HGet(f.Ctx, f.Keys.SortState(), "entry").Val(), // the cursor
					f.Redis.LIndex(f.Ctx, f.Keys.Sorting(), 0).Val(), anyOf(f.Keys.Sorting()), anyOf(f.Keys.Sorting()), anyOf(f.Keys.Order),
				) {
					c.remove(f, entry)
				}
			})
			te.Equal(t, "it took steps", steps > 10, true)
			te.Equal(t, "the setting", te.Must(f.Stats(f.Ctx)).OrderList, store.OrderListOn)
			f.checkListed()
		})
	}
}

func TestASortKeepsWhatOnlyTheListHas(t *testing.T) {
	for _, goal := range []store.SortGoal{store.SortAll, store.SortMend} {
		f := newFixture(t)
		f.fill(func(i int) store.Score { return inOrder(-i) })
		listed := f.listed()
		orphans := []string{listed[0], listed[longList/2], listed[longList-1]}
		te.OK(t, f.Redis.ZRem(f.Ctx, f.Keys.Timeout, orphans).Err())
		if goal == store.SortAll {
			te.OK(t, f.Redis.RPush(f.Ctx, f.Keys.Order, listed[7]).Err()) // a second copy
		}
		f.sort(goal, func() {})
		te.Equal(t, "set aside", te.Must(f.Redis.ZMScore(f.Ctx, f.Keys.SetAside(), orphans...).Result())[1] > 0, true)
		te.Equal(t, "how many", te.Must(f.Stats(f.Ctx)).SetAside, len(orphans))
		te.Equal(t, "in due order", f.listed()[0] == f.pending()[0], goal == store.SortAll)
		f.checkListed()
	}
}

func TestAMissingEntryHidesNoOrphanFromASort(t *testing.T) {
	f := newFixture(t)
	f.fill(func(i int) store.Score { return inOrder(-i) })
	orphan := f.listed()[longList/2]
	te.OK(t, f.Redis.ZRem(f.Ctx, f.Keys.Timeout, orphan).Err())
	te.OK(t, f.Redis.LPop(f.Ctx, f.Keys.Order).Err())
	f.sort(store.SortAll, func() {})
	te.Equal(t, "set aside", te.Must(f.Redis.ZRange(f.Ctx, f.Keys.SetAside(), 0, -1).Result()), []string{orphan})
	f.checkListed()
}

// The search adds orphans to the timeout set for a moment, with this score.
func TestTheSearchForOrphansLeavesAnEntryThatIsNeverDue(t *testing.T) {
	f := newFixture(t)
	f.fill(func(i int) store.Score { return inOrder(-i) })
	listed := f.listed()
	never, orphans := listed[longList/2], listed[:longList/10]
	te.OK(t, f.Redis.ZAdd(f.Ctx, f.Keys.Timeout, redis.Z{Score: math.Inf(1), Member: never}).Err())
	te.OK(t, f.Redis.ZRem(f.Ctx, f.Keys.Timeout, orphans).Err())
	f.sort(store.SortMend, func() {})
	te.Equal(t, "set aside", te.Must(f.Stats(f.Ctx)).SetAside, len(orphans))
	te.Equal(t, "the last due", f.pending()[longList-len(orphans)-1], never)
	f.checkListed()
}
