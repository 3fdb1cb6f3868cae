//go:build integration

package store_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// longList is long enough that a removal in its middle is not cheap.
const longList = 60_000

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

func TestRemovalsInDueOrderShareOneWalk(t *testing.T) {
	f := newFixture(t)
	ids := f.fill(inOrder)
	var edits []store.Edit
	for i := 1000; i < longList; i += 500 {
		if i < longList*4/10 || i > longList/2 {
			edits = append(edits, cancel(store.Target{ID: ids[i]}))
		}
	}
	te.OK(t, f.Redis.ConfigResetStat(f.Ctx).Err())
	outcomes, _, err := f.Edit(f.Ctx, edits, store.Walk)
	te.OK(t, err)
	te.Equal(t, "answered by one call", done(outcomes), slices.Repeat([]bool{true}, len(edits)))
	stats := te.Must(f.Redis.InfoMap(f.Ctx, "commandstats").Result())["Commandstats"]
	walks, _, _ := strings.Cut(stats["cmdstat_lrem"], ",")
	te.Equal(t, "walks, one from each end", walks, "calls=2")
	te.Equal(t, "searches", stats["cmdstat_lpos"], "")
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
			f.restFor(longRest)
			te.OK(t, remove(f))
			f.checkListed()
		})
	}
}

func TestCostlyRemovalsAskForASort(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 3))
	ids := f.fill(func(int) store.Score { return inOrder(random.IntN(longList)) })
	for i, id := range ids[longList/4:][:200] {
		_, sortWanted, err := f.Edit(f.Ctx, []store.Edit{cancel(store.Target{ID: id})}, store.Walk)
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

func TestABulkRemovalReadsAhead(t *testing.T) {
	f := newFixture(t)
	var edits []store.Edit
	var staying []store.ID
	for i, id := range f.fill(inOrder) {
		if i > longList/3 && len(edits) < 2000 && i%2 == 0 {
			edits = append(edits, cancel(store.Target{ID: id}))
		} else {
			staying = append(staying, id)
		}
	}
	te.OK(t, f.Redis.ConfigResetStat(f.Ctx).Err())
	f.apply(edits...)
	reads, _, _ := strings.Cut(te.Must(f.Redis.InfoMap(f.Ctx, "commandstats").Result())["Commandstats"]["cmdstat_lrange"], ",")
	te.Equal(t, "fewer reads than removals", te.Must(strconv.Atoi(strings.TrimPrefix(reads, "calls="))) < len(edits)/2, true)
	f.checkOfferOrder(staying)
}
