//go:build integration

package store_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// longRest is the longest that scripts believe.
const longRest = 5 * time.Second

func (f fixture) restFor(length time.Duration) {
	te.OK(f.t, f.Redis.HSet(f.Ctx, f.Keys.Removals(), "rest-until", f.Now().Add(length).UnixMicro(), "lone-caller", "").Err())
}

// deferAll returns the edits' tickets.
func (f fixture) deferAll(edits ...store.Edit) (tickets []string) {
	f.restFor(longRest)
	for _, outcome := range f.call(edits...) {
		te.Equal(f.t, "deferred", outcome.Ticket != "" && outcome.Wait > 0, true)
		tickets = append(tickets, outcome.Ticket)
	}
	return tickets
}

// collect ends the rest first.
func (f fixture) collect(edits []store.Edit, tickets []string) []store.Outcome {
	f.restFor(0)
	collected := te.Must(f.Collect(f.Ctx, edits, tickets, 0))
	te.OK(f.t, collected.WalkErr)
	return collected.Outcomes
}

// longFixture returns a queue with a long list, and the target at a position.
func longFixture(t *testing.T) (fixture, func(int) store.Target) {
	f := newFixture(t)
	ids := f.fill(inOrder)
	return f, func(i int) store.Target { return store.Target{ID: ids[i]} }
}

func TestOnlyCostlyRemovalsAreDeferred(t *testing.T) {
	f, at := longFixture(t)
	f.restFor(longRest)
	outcomes := f.call(cancel(at(10)), cancel(at(longList/2)), f.offer("new", "k", future), cancel(at(longList-10)))
	te.Equal(t, "done", done(outcomes), []bool{true, false, true, true})
	te.Equal(t, "the deferred one is pending", te.Present(f.Lookup(f.Ctx, at(longList/2))), true)
	f.checkListed()

	outcomes, _, err := f.Edit(f.Ctx, []store.Edit{cancel(at(11)), cancel(at(longList/2 + 1)), cancel(at(12))}, store.Stop)
	te.OK(t, err)
	te.Equal(t, "in order", done(outcomes), []bool{true, false})
	te.Equal(t, "to be sent again", outcomes[1].Again, true)
}

func TestACallerThatIsAloneNeverWaits(t *testing.T) {
	f, at := longFixture(t)
	f.restFor(time.Hour) // as after a clock was set back
	for i := range 5 {
		te.Equal(t, "done", done(f.call(cancel(at(longList/2+i)))), []bool{true})
	}
}

func TestOneWalkAppliesTheEditsOfAllProcessesAtOneEnd(t *testing.T) {
	f, at := longFixture(t)
	const middle = longList / 2
	release := cancel(at(middle - 3))
	release.Release = true
	first := []store.Edit{cancel(at(middle - 1)), f.reschedule(at(middle-2), future-1), release}
	second := []store.Edit{cancel(at(middle - 1)), cancel(at(middle - 4)), cancel(at(middle + 9))}
	firstTickets, secondTickets := f.deferAll(first...), f.deferAll(second...)
	te.Equal(t, "pending before the walk", te.Must(f.Len(f.Ctx)), longList)

	te.OK(t, f.Redis.ConfigResetStat(f.Ctx).Err())
	outcomes := f.collect(second, secondTickets)
	te.Equal(t, "the walker's", done(outcomes), []bool{false, true, false})
	te.Equal(t, "the item that both wanted", outcomes[0].Again, true)
	te.Equal(t, "the other end waits", outcomes[2].Ticket, secondTickets[2])
	stats := te.Must(f.Redis.InfoMap(f.Ctx, "commandstats").Result())["Commandstats"]
	te.Equal(t, "one walk", strings.HasPrefix(stats["cmdstat_lrem"], "calls=1,"), true)
	te.Equal(t, "it was timed", te.Must(f.Redis.HGet(f.Ctx, f.Keys.Removals(), "rest-factor").Result()), "")

	outcomes = f.collect(first, firstTickets)
	te.Equal(t, "the other's", outcomes, []store.Outcome{{Done: true}, {Done: true, ID: first[1].NewID}, {Done: true}})
	te.Equal(t, "the other end", done(f.collect(second[2:], secondTickets[2:])), []bool{true})
	te.Equal(t, "ready", te.Must(f.ReadyLen(f.Ctx)), 1)
	te.Equal(t, "tickets left", te.Must(f.Redis.Exists(f.Ctx, f.Keys.Deferred()).Result()), 0)
	f.checkListed()
}

func TestADeferredEditTouchesOnlyTheItemThatItFound(t *testing.T) {
	f := newFixture(t)
	f.fill(func(i int) store.Score { return store.Score(1 + i) })
	f.call(f.offer("old", "k", future-1))
	f.fill(inOrder)
	edits := []store.Edit{f.replace("\x00 12:odd bytes", "k", future-1)}
	tickets := f.deferAll(cancel(byKey), edits[0])
	te.Equal(t, "the first of the two", done(f.collect([]store.Edit{cancel(byKey)}, tickets[:1])), []bool{true})
	f.call(f.offer("newer", "k", future))
	te.Equal(t, "the second", f.collect(edits, tickets[1:]), []store.Outcome{{Again: true}})
	te.Equal(t, "the key's item", string(te.Found(f.Lookup(f.Ctx, byKey)).Payload), "newer")

	f.fill(func(i int) store.Score { return inOrder(longList + i) })
	replaced := f.collect(edits, f.deferAll(edits...))[0]
	item := te.Found(f.Lookup(f.Ctx, byKey))
	te.Equal(t, "the new item", []any{item.ID, string(item.Payload)}, []any{replaced.ID, "\x00 12:odd bytes"})
}

func TestADeferredEditThatIsNotApplied(t *testing.T) {
	f, at := longFixture(t)
	edits := []store.Edit{cancel(at(longList / 2))}
	again := []store.Outcome{{Again: true}}
	te.Equal(t, "withdrawn", te.Must(f.Collect(f.Ctx, edits, f.deferAll(edits...), 1)).Outcomes, again)

	tickets := f.deferAll(edits...)
	te.OK(t, f.Redis.ZIncrBy(f.Ctx, f.Keys.Deferred(), -6000, tickets[0]).Err())
	te.Equal(t, "too old", f.collect(edits, tickets), again)

	tickets = f.deferAll(edits...)
	te.OK(t, f.Redis.Del(f.Ctx, f.Keys.Deferred()).Err())
	te.Equal(t, "the set was evicted", f.collect(edits, tickets), again)

	tickets = f.deferAll(edits...)
	te.OK(t, f.Redis.Del(f.Ctx, f.Keys.Removals()).Err())
	te.Fails(t, te.Must(f.Collect(f.Ctx, edits, []string{"head-unknown"}, 0)).Outcomes[0].Err, fault.ErrOutcomeUnknown)
	te.Equal(t, "the hash was evicted", f.collect(edits, tickets), again)
	te.Equal(t, "pending", te.Must(f.Len(f.Ctx)), longList)
}

func TestAnswersThatNobodyCollectsGoAway(t *testing.T) {
	f, at := longFixture(t)
	abandoned := f.deferAll(cancel(at(longList / 2)))[0]
	f.collect(nil, nil)
	te.OK(t, f.Redis.ZIncrBy(f.Ctx, f.Keys.Deferred(), 61_000, abandoned).Err())
	edits := []store.Edit{cancel(at(longList/2 + 1))}
	f.collect(edits, f.deferAll(edits...))
	te.Equal(t, "kept", slices.Contains(te.Must(f.Redis.HKeys(f.Ctx, f.Keys.Removals()).Result()), abandoned), false)
}

func TestDeferredEditsOnAFullRedis(t *testing.T) {
	f, at := longFixture(t)
	moves := []store.Edit{f.reschedule(at(longList/2-1), future)}
	moveTickets := f.deferAll(moves...)
	te.OK(t, f.Redis.ConfigSet(f.Ctx, "maxmemory", "1").Err())
	cancels := []store.Edit{cancel(at(longList/2 - 2))}
	tickets := []string{f.call(cancels...)[0].Ticket}
	te.OK(t, f.Redis.HDel(f.Ctx, f.Keys.Removals(), "rest-until").Err())
	outcomes := te.Must(f.Collect(f.Ctx, append(moves, cancels...), append(moveTickets, tickets...), 0)).Outcomes
	te.Fails(t, outcomes[0].Err, fault.ErrOutOfMemory)
	te.Equal(t, "the cancel", outcomes[1], store.Outcome{Done: true})
	f.checkListed()
}

func TestSideKeysOfTheWrongTypeStopNoRemoval(t *testing.T) {
	f, at := longFixture(t)
	for i, key := range []string{f.Keys.Removals(), f.Keys.Deferred()} {
		te.OK(t, f.Redis.Del(f.Ctx, f.Keys.Removals()).Err())
		te.OK(t, f.Redis.Set(f.Ctx, key, "foreign", 0).Err())
		te.Equal(t, key, done(f.call(cancel(at(longList/2-9+i)), cancel(at(longList/2+9+i)))), []bool{true, true})
	}
}

func TestLargeEntriesMakeAShorterListCostly(t *testing.T) {
	f := newFixture(t)
	edits := make([]store.Edit, 8000)
	for i := range edits {
		edits[i] = f.offer(strings.Repeat("x", 4096), "", inOrder(i))
	}
	f.deferAll(cancel(store.Target{ID: f.apply(edits...)[4000].ID}))
	te.Equal(t, "a walk to the middle", te.Must(f.WalkCost(f.Ctx)).Longest, 800*time.Microsecond)
}

func TestCancelsByKeyThatFollowADeferredOneTakeAShortcut(t *testing.T) {
	f := newFixture(t)
	edits := make([]store.Edit, longList)
	for i := range edits {
		edits[i] = f.offer("v", strconv.Itoa(i), inOrder(i))
	}
	f.apply(edits...)
	at := func(i int) store.Edit { return cancel(store.Target{Key: strconv.Itoa(i)}) }
	f.removeAsJava(string(edits[9001].Entry))
	cancels := []store.Edit{at(longList/2 - 1), at(9000), at(9001)}
	tickets := append(f.deferAll(cancels[0]), f.deferAll(cancels[1:]...)...)
	te.Equal(t, "outcomes", f.collect(cancels, tickets), []store.Outcome{{Done: true}, {Done: true}, {Again: true}})

	f.restFor(longRest)
	cancels[2].Resent = true
	te.Equal(t, "the item that Java removed", f.call(cancels[2]), []store.Outcome{{}})
	te.Equal(t, "near an end, and unknown", done(f.call(at(5), at(-1))), []bool{true, false})
	f.checkListed()
}
