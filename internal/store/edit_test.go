package store_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var byKey = store.Target{Key: "k"}

func done(outcomes []store.Outcome) (all []bool) {
	for _, outcome := range outcomes {
		all = append(all, outcome.Done)
	}
	return all
}

func TestTwoEditsOfOneItemInOneCall(t *testing.T) {
	f := newFixture(t)
	const later, latest = future + 1, future + 2
	type edits = []store.Edit
	for name, c := range map[string]struct {
		edits  func(byID store.Target) edits
		done   []bool
		left   []string
		keyDue store.Score // of the key's holder, if it has one
	}{
		"two cancels": {
			edits: func(byID store.Target) edits { return edits{cancel(byID), cancel(byKey)} },
			done:  []bool{true, false},
		},
		"two reschedules by ID": {
			edits: func(byID store.Target) edits { return edits{f.reschedule(byID, later), f.reschedule(byID, latest)} },
			done:  []bool{true, false}, left: []string{"old"}, keyDue: later,
		},
		"two reschedules by key": {
			edits: func(store.Target) edits { return edits{f.reschedule(byKey, later), f.reschedule(byKey, latest)} },
			done:  []bool{true, true}, left: []string{"old"}, keyDue: latest,
		},
		"cancel, then reschedule": {
			edits: func(byID store.Target) edits { return edits{cancel(byKey), f.reschedule(byID, later)} },
			done:  []bool{true, false},
		},
		"reschedule, then cancel the old ID": {
			edits: func(byID store.Target) edits { return edits{f.reschedule(byKey, later), cancel(byID)} },
			done:  []bool{true, false}, left: []string{"old"}, keyDue: later,
		},
		"reschedule, then cancel the key": {
			edits: func(byID store.Target) edits { return edits{f.reschedule(byID, later), cancel(byKey)} },
			done:  []bool{true, true},
		},
		"two replacements": {
			edits: func(store.Target) edits { return edits{f.replace("a", "k", later), f.replace("b", "k", latest)} },
			done:  []bool{true, true}, left: []string{"b"}, keyDue: latest,
		},
		"replace, then cancel the old ID": {
			edits: func(byID store.Target) edits { return edits{f.replace("a", "k", later), cancel(byID)} },
			done:  []bool{true, false}, left: []string{"a"}, keyDue: later,
		},
		"cancel, then two offers": {
			edits: func(store.Target) edits {
				return edits{cancel(byKey), f.offer("a", "k", later), f.offer("b", "k", latest)}
			},
			done: []bool{true, true, false}, left: []string{"a"}, keyDue: later,
		},
	} {
		te.Must(f.Clear(f.Ctx))
		id := f.call(f.offer("old", "k", future))[0].ID
		te.Equal(t, name+": outcomes", done(f.call(c.edits(store.Target{ID: id})...)), c.done)
		te.Equal(t, name+": pending", payloadsOf(f.pending()), c.left)
		f.checkListed()
		holder, _, err := f.Lookup(f.Ctx, byKey)
		te.OK(t, err)
		te.Equal(t, name+": the key's due time", holder.ID.Due, c.keyDue)
		te.Equal(t, name+": fields in the index", te.Must(f.Redis.HLen(f.Ctx, f.Keys.KeyIndex()).Result()), int64(2*len(c.left)+min(len(c.left), 1)))
	}
}

func TestAKeyWithSeveralHolders(t *testing.T) {
	f := newFixture(t)
	retries := func() []string { return te.Must(f.Redis.ZRange(f.Ctx, f.Keys.Retries(), 0, -1).Result()) }
	f.call(f.offer("pending", "k", future+2))
	f.awaitRetry("r1", "k", "first", future+1)
	f.awaitRetry("r3", "k", "third", future+3)
	f.awaitRetry("r9", "other", "other", future+9)

	first := te.Found(f.Lookup(f.Ctx, byKey))
	te.Equal(t, "the first due", string(first.Payload), "first")
	te.Equal(t, "its ID", first.ID, store.ID{Due: future + 1})

	te.Equal(t, "rescheduled", f.call(f.reschedule(byKey, future+5))[0].Done, true)
	te.Equal(t, "retries", retries(), []string{"r3", "r1", "r9"})
	te.Equal(t, "failures", te.Must(f.Redis.HGet(f.Ctx, f.Keys.Items(), "r1:failures").Result()), "2")
	te.Equal(t, "now the first due", string(te.Found(f.Lookup(f.Ctx, byKey)).Payload), "pending")

	te.Equal(t, "cancels", done(f.call(cancel(byKey), cancel(byKey))), []bool{true, false})
	te.Equal(t, "pending", f.pending(), nil)
	te.Equal(t, "retries", retries(), []string{"r9"})
	te.Equal(t, "fields left", te.Must(f.Redis.HLen(f.Ctx, f.Keys.Items()).Result()), 2)

	te.Fails(t, f.call(f.offer("again", "other", future))[0].Err, fault.ErrDuplicate)
	te.Equal(t, "replaced", f.call(f.replace("again", "other", future))[0].Done, true)
	te.Equal(t, "keys of retries", te.Must(f.Redis.Exists(f.Ctx, f.Keys.Retries(), f.Keys.Items(), f.Keys.RetryKeys(), f.Keys.RetryIndex()).Result()), 0)
}

func TestARecordCountsOnlyWhileItsRetryExists(t *testing.T) {
	f := newFixture(t)
	f.awaitRetry("r1", "k", "claimed by an older worker", future)
	te.Must(f.Redis.ZRem(f.Ctx, f.Keys.Retries(), "r1").Result())
	te.Equal(t, "outcomes", done(f.call(cancel(byKey), f.offer("new", "k", future))), []bool{false, true})
	te.Equal(t, "the worker's item is kept", te.Must(f.Redis.HExists(f.Ctx, f.Keys.Items(), "r1").Result()), true)
	te.Equal(t, "stale records", te.Must(f.Redis.Exists(f.Ctx, f.Keys.RetryKeys(), f.Keys.RetryIndex()).Result()), 0)
}

func TestAKeyWithMoreHoldersThanOneCallRemoves(t *testing.T) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis takes seconds to plant them")
	}
	f := newFixture(t)
	for i := range 1200 {
		f.awaitRetry(strconv.Itoa(i), "k", "payload", future)
	}
	outcome := f.call(cancel(byKey))[0]
	for outcome.Again {
		outcome = f.call(cancel(byKey))[0]
	}
	te.Equal(t, "cancelled", outcome.Done, true)
	te.Equal(t, "keys left", te.Must(f.Redis.Keys(f.Ctx, "*").Result()), nil)
}

func TestAFullRedisRefusesOnlyTheEditsThatAdd(t *testing.T) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis has no maxmemory")
	}
	f := newFixture(t)
	f.call(f.offer("a", "a", future), f.offer("b", "b", future), f.offer("c", "c", future), f.offer("d", "d", future))
	te.OK(t, f.Redis.ConfigSet(f.Ctx, "maxmemory", "1").Err())

	outcomes := f.call(cancel(store.Target{Key: "a"}), f.replace("x", "b", future), f.reschedule(store.Target{Key: "c"}, future+1), cancel(store.Target{Key: "d"}))
	te.Equal(t, "outcomes", done(outcomes), []bool{true, false, false, true})
	for i, outcome := range outcomes {
		te.Equal(t, "refused", errors.Is(outcome.Err, fault.ErrOutOfMemory), i == 1 || i == 2)
	}
	te.Equal(t, "pending", payloadsOf(f.pending()), []string{"b", "c"})
	f.checkListed()
}

func TestCancelsAmongTiesWithNoOrderList(t *testing.T) {
	f := newFixture(t)
	te.Must(f.SetOrderList(f.Ctx, store.OrderListOff))
	var offers []store.Edit
	for i := range 20 {
		offers = append(offers, f.offer(strconv.Itoa(i), strconv.Itoa(i), store.Score(future+i/8)))
	}
	f.apply(offers...)
	te.OK(t, f.Redis.ZRem(f.Ctx, f.Keys.Timeout, offers[4].Entry, offers[19].Entry).Err()) // as Java's transfer does
	var cancels []store.Edit
	for _, key := range []string{"0", "0", "3", "4", "5", "none", "3", "8", "19"} {
		cancels = append(cancels, cancel(store.Target{Key: key}))
	}
	te.Equal(t, "outcomes", done(f.call(cancels...)), []bool{true, false, true, false, true, false, false, true, false})
	te.Equal(t, "pending", payloadsOf(f.pending()), strings.Fields("1 2 6 7 9 10 11 12 13 14 15 16 17 18"))
}
