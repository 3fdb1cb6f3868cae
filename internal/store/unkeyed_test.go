package store_test

import (
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// index acts as a key function that gives every item one key, and returns the payloads that it saw.
func (f fixture) index(key string) (seen []string) {
	for cursor := ""; ; {
		page := te.Must(f.ReadUnkeyed(f.Ctx, cursor, store.Undecoded{}))
		var bindings []store.Binding
		for _, item := range page.Items {
			seen, bindings = append(seen, string(item.Payload)), append(bindings, store.Binding{ID: item.ID, Decoded: true, Key: key})
		}
		te.Must(f.BindKeys(f.Ctx, page, bindings))
		if cursor = page.NextCursor; page.State == store.UnkeyedLast {
			return seen
		}
	}
}

// plant stores an entry as Java does, with no word to the key index.
func (f fixture) plant(entry []byte) {
	te.Must(f.Redis.ZAdd(f.Ctx, f.Keys.Timeout, redis.Z{Score: float64(future), Member: entry}).Result())
	te.Must(f.Redis.RPush(f.Ctx, f.Keys.Order, entry).Result())
}

func TestAKeyedItemHidesNoOtherOfItsCall(t *testing.T) {
	f := newFixture(t)
	f.call(f.offer("first", "first", future))
	f.index("")

	f.call(f.offer("plain", "", future), f.offer("keyed", "k", future))
	te.Equal(t, "read after two offers", f.index(""), []string{"plain"})

	entry := f.NewEntry([]byte("Java's"))
	f.plant(entry)
	f.call(f.reschedule(store.Target{ID: store.ID{Due: future, Tag: string(entry[:8])}}, future+1), f.reschedule(byKey, future+1))
	te.Equal(t, "read after two reschedules", f.index(""), []string{"Java's"})
}

func TestMalformedEntriesStartNoNewScan(t *testing.T) {
	f := newFixture(t)
	f.plant([]byte("malformed"))
	f.plant([]byte("bad"))
	f.plant(f.NewEntry([]byte("good")))
	te.Equal(t, "read", f.index("k"), []string{"good"})
	te.Equal(t, "the next read", te.Must(f.ReadUnkeyed(f.Ctx, "", store.Undecoded{})).State, store.UnkeyedLast)

	f.plant([]byte("a later one"))
	for range 2 {
		te.Equal(t, "after an arrival", te.Must(f.ReadUnkeyed(f.Ctx, "", store.Undecoded{})).State, store.UnkeyedLast)
	}
	te.Equal(t, "found with no catching up", te.Present(f.Lookup(f.Ctx, store.Target{Key: "k", AnyOrigin: true})), true)
}

// share gives the key "k" to so many items, and returns their IDs in due order.
func (f fixture) share(count int) (ids []store.ID) {
	var offers []store.Edit
	for i := range count {
		offers = append(offers, f.offer(strconv.Itoa(i), "", store.Score(future+i)))
	}
	for _, outcome := range f.apply(offers...) {
		ids = append(ids, outcome.ID)
	}
	f.index("k")
	return ids
}

func (f fixture) sharedHolders() int64 {
	return te.Must(f.Redis.ZCard(f.Ctx, f.Keys.KeyShared()).Result())
}

func TestTheLastHolderHasItsKeyAlone(t *testing.T) {
	f := newFixture(t)
	ids := f.share(3)
	f.call(cancel(store.Target{ID: ids[0]}))
	te.Equal(t, "shared by", f.sharedHolders(), 2)
	f.call(cancel(store.Target{ID: ids[2]}))
	te.Equal(t, "shared by", f.sharedHolders(), 0)
	te.Equal(t, "an export would drop its key", te.Must(f.Redis.HExists(f.Ctx, f.Keys.KeyIndex(), "d"+ids[1].Tag).Result()), false)
	te.Equal(t, "holder", te.Found(f.Lookup(f.Ctx, byKey)).ID, ids[1])
}

func TestStaleHoldersAreReadAPageAtATimeAndDropped(t *testing.T) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis takes seconds to index them")
	}
	f := newFixture(t)
	ids := f.share(1800)
	te.Must(f.Redis.ZRemRangeByRank(f.Ctx, f.Keys.Timeout, 0, 1798).Result()) // as Java's transfer does
	te.Must(f.Redis.LTrim(f.Ctx, f.Keys.Order, -1, -1).Result())

	te.Equal(t, "to be sent again", f.call(f.offer("new", "k", future))[0].Again, true)
	te.Equal(t, "shared by", f.sharedHolders(), 1300)
	te.Equal(t, "holder", te.Found(f.Lookup(f.Ctx, byKey)).ID, ids[1799])
	te.Equal(t, "shared by", f.sharedHolders(), 300)
	te.Fails(t, f.call(f.offer("new", "k", future))[0].Err, fault.ErrDuplicate)
	te.Equal(t, "shared by", f.sharedHolders(), 0)
}

func TestOneCallRemovesAFewHolders(t *testing.T) {
	f := newFixture(t)
	f.share(5)
	f.call(f.offer("other", "other", future))
	te.Equal(t, "outcomes", done(f.call(cancel(byKey), cancel(byKey))), []bool{true, false})
	te.Equal(t, "pending", payloadsOf(f.pending()), []string{"other"})
	te.Equal(t, "shared by", f.sharedHolders(), 0)
	f.checkListed()
}
