//go:build integration

package store_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// longList is long enough that a removal in its middle needs a turn.
const longList = 50_000

const hourly = "every 1h0m0s"

// fill offers a long list of items, and returns their IDs.
func (f fixture) fill(due func(i int) store.Score) (ids []store.ID) {
	edits := make([]store.Edit, longList)
	for i := range edits {
		edits[i] = f.offer(strconv.Itoa(i), "", due(i))
	}
	for _, outcome := range f.apply(edits...) {
		ids = append(ids, outcome.ID)
	}
	return ids
}

func inOrder(i int) store.Score { return store.Score(future + i) }

func (f fixture) checkOfferOrder(ids []store.ID) {
	f.t.Helper()
	if listed := f.listed(); !slices.EqualFunc(listed, ids, func(entry string, id store.ID) bool { return strings.HasPrefix(entry, id.Tag) }) {
		f.t.Fatalf("the order list's %d entries are not the %d expected, in offer order", len(listed), len(ids))
	}
}

func TestRemovalsKeepALongListExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, due := range map[string]func(int) store.Score{
		"one delay":          inOrder,
		"clocks that differ": func(i int) store.Score { return inOrder(i + random.IntN(300)) },
		"one due time":       func(int) store.Score { return future },
		"reversed":           func(i int) store.Score { return inOrder(-i) },
		"shuffled":           func(int) store.Score { return inOrder(random.IntN(longList)) },
		"two delays":         func(i int) store.Score { return inOrder(i + i%2*longList) },
		"an unsorted tail": func(i int) store.Score {
			if i > longList*9/10 {
				i = random.IntN(longList)
			}
			return inOrder(i)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			ids := f.fill(due)
			for round := range 6 {
				var edits []store.Edit
				var moved []store.ID
				for _, at := range append([]int{0, len(ids) - 2}, random.Perm(len(ids) - 100)[:round*10]...) {
					edit := cancel(store.Target{ID: ids[at]})
					if at%3 == 0 {
						edit.NewID = f.NewID(due(at))
						moved = append(moved, edit.NewID)
					}
					edits, ids = append(edits, edit), slices.Delete(ids, at, at+1)
				}
				te.Equal(t, "some were not found", slices.Contains(done(f.apply(edits...)), false), false)
				ids = append(ids, moved...)
			}
			f.checkOfferOrder(ids)
			f.checkListed()
		})
	}
}

func TestRemovalsInDueOrderShareOnePass(t *testing.T) {
	f := newFixture(t)
	ids := f.fill(inOrder)
	var edits []store.Edit
	for i := 1000; i < longList; i += 500 {
		if i < longList*4/10 || i > longList/2 {
			edits = append(edits, cancel(store.Target{ID: ids[i]}))
		}
	}
	te.OK(t, f.Redis.ConfigResetStat(f.Ctx).Err())
	outcomes, _, err := f.Edit(f.Ctx, edits, store.EditOptions{HasTurn: true})
	te.OK(t, err)
	te.Equal(t, "answered by one call", done(outcomes), slices.Repeat([]bool{true}, len(edits)))
	stats := te.Must(f.Redis.InfoMap(f.Ctx, "commandstats").Result())["Commandstats"]
	passes, _, _ := strings.Cut(stats["cmdstat_lrem"], ",")
	te.Equal(t, "passes, one from each end", passes, "calls=2")
	te.Equal(t, "searches", stats["cmdstat_lpos"], "")
}

func TestACallWithoutATurnPassesHalfOfTheList(t *testing.T) {
	f := newFixture(t)
	ids := f.fill(inOrder)
	at := func(percent int) store.Edit { return cancel(store.Target{ID: ids[longList*percent/100]}) }
	outcomes := f.call(at(45), at(55), at(46), at(99))
	te.Equal(t, "done", done(outcomes), []bool{true, false, true, true})
	te.Equal(t, "the other half", outcomes[1], store.Outcome{NeedsTurn: true, FromTail: true})
	f.checkListed()
}

func TestOnlyCostlyRemovalsWaitForATurn(t *testing.T) {
	f := newFixture(t)
	ids := f.fill(inOrder)
	at := func(i int) store.Edit { return cancel(store.Target{ID: ids[i]}) }
	rest := func(length time.Duration) {
		te.OK(t, f.Redis.HSet(f.Ctx, f.Keys.Removals, "next-turn", f.Now().Add(time.Hour).UnixMicro(), "turn-length", length.Microseconds()).Err())
	}

	rest(time.Second)
	outcomes := f.call(at(10), at(longList/2), f.offer("new", "k", future), at(longList-10))
	te.Equal(t, "done", done(outcomes), []bool{true, false, true, true})
	te.Equal(t, "needs a turn", outcomes[1].NeedsTurn, true)
	te.Equal(t, "with a turn", done(f.apply(at(longList/2))), []bool{true})
	f.checkListed()

	// A clock that was set back must not stop cancels for as long.
	te.Equal(t, "the wait is bounded", te.Must(f.ReserveTurn(f.Ctx)) <= 5*time.Second, true)

	te.OK(t, f.Redis.HSet(f.Ctx, f.Keys.Removals, "next-turn", 0, "turn-length", time.Hour.Microseconds()).Err())
	te.Equal(t, "the first process waits", te.Must(f.ReserveTurn(f.Ctx)), 0)
	te.Equal(t, "the second waits for it", te.Must(f.ReserveTurn(f.Ctx)) > 0, true)
}

func TestARepeatLeavesALongListWhileOthersCancel(t *testing.T) {
	for name, remove := range map[string]func(fixture) error{
		"stop":   func(f fixture) error { return te.ErrOf(f.StopRepeat(f.Ctx, "tick")) },
		"change": func(f fixture) error { return te.ErrOf(f.SetRepeat(f.Ctx, "tick", []byte("new"), hourly)) },
		"move":   func(f fixture) error { return te.ErrOf(f.MoveOut(f.Ctx, "move", 0, store.FirstBatch)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.fill(func(i int) store.Score { return store.Score(1 + i) })
			te.Must(f.SetRepeat(f.Ctx, "tick", []byte("old"), hourly))
			f.fill(inOrder)
			te.OK(t, f.Redis.HSet(f.Ctx, f.Keys.Removals, "next-turn", f.Now().Add(time.Hour).UnixMicro()).Err())
			te.OK(t, remove(f))
			f.checkListed()
		})
	}
}

func TestNoEditEndsASort(t *testing.T) {
	for _, rebuild := range []bool{false, true} {
		f, random := newFixture(t), rand.New(rand.NewPCG(2, 2))
		anyTime := func(int) store.Score { return inOrder(random.IntN(longList)) }
		f.fill(anyTime)
		if rebuild {
			te.Must(f.SetOrderList(f.Ctx, store.OrderListOff))
			te.Must(f.SetOrderList(f.Ctx, store.OrderListRebuilding))
		}
		cancelEntry := func(entry string) (edits []store.Edit) {
			if due, err := f.Redis.ZScore(f.Ctx, f.Keys.Timeout, entry).Result(); err == nil {
				edits = append(edits, cancel(store.Target{ID: store.ID{Due: store.Score(due), Tag: entry[:8]}}))
			}
			return edits
		}

		steps := 0
		state := te.Must(f.Sort(f.Ctx, true))
		for ; state == store.SortCopying; state = te.Must(f.Sort(f.Ctx, false)) {
			steps++
			edits := []store.Edit{f.replace("debounce", "k", future+2*longList), f.offer("new", "", anyTime(0)), f.offer("new", "", anyTime(0))}
			edits = append(edits, cancelEntry(f.Redis.Get(f.Ctx, f.Keys.SortMarker).Val())...)
			edits = append(edits, cancelEntry(f.Redis.LIndex(f.Ctx, f.Keys.Sorting, 0).Val())...) // the cursor
			for range 10 {
				rank := random.Int64N(longList / 2)
				edits = append(edits, cancelEntry(f.Redis.ZRange(f.Ctx, f.Keys.Timeout, 2*rank, 2*rank).Val()[0])...)
			}
			random.Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
			f.apply(edits...)
		}
		te.Equal(t, "the end", state, store.SortDone)
		te.Equal(t, "it took steps", steps > 10, true)
		te.Equal(t, "the setting", te.Must(f.Stats(f.Ctx)).OrderList, store.OrderListOn)
		f.checkListed()
	}
}

func TestCostlyRemovalsAskForASort(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 3))
	ids := f.fill(func(int) store.Score { return inOrder(random.IntN(longList)) })
	for i, id := range ids[longList/4:][:200] {
		_, sortWanted, err := f.Edit(f.Ctx, []store.Edit{cancel(store.Target{ID: id})}, store.EditOptions{HasTurn: true})
		te.OK(t, err)
		if sortWanted {
			te.Equal(t, "only after several removals", i > 10, true)
			return
		}
	}
	t.Fatal("no sort was asked for")
}

func TestLargeItemsBehindSmallOnesPassTheLimitOfACallByLittle(t *testing.T) {
	f := newFixture(t)
	var edits []store.Edit
	for i := range 9 + 24 {
		edits = append(edits, f.offer(strings.Repeat("x", max(min(i-8, 1)<<20, 1)), "", store.Score(1+i)))
	}
	f.apply(edits...)
	for moved := 0; moved < len(edits); {
		results, errs := store.TransferAll(f.Ctx, []store.Transfer{{Queue: f.Queue}})
		te.OK(t, errs[0])
		te.Equal(t, "moved by one call", results[0].Moved, max(10-moved, 1))
		moved += results[0].Moved
	}
	for popped := 0; popped < len(edits); {
		payloads := te.Must(f.Pop(f.Ctx, 1000))
		te.Equal(t, "popped by one call", len(payloads), max(10-popped, 1))
		popped += len(payloads)
	}
}
