package store_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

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
func (f fixture) plant(entry []byte, due store.Score) {
	te.Must(f.Redis.ZAdd(f.Ctx, f.Keys.Timeout, redis.Z{Score: float64(due), Member: entry}).Result())
	te.Must(f.Redis.RPush(f.Ctx, f.Keys.Order, entry).Result())
}

func TestAKeyedItemHidesNoOtherOfItsCall(t *testing.T) {
	f := newFixture(t)
	f.call(f.offer("first", "first", future))
	f.index("")

	f.call(f.offer("plain", "", future), f.offer("keyed", "k", future))
	te.Equal(t, "read after two offers", f.index(""), []string{"plain"})

	entry := f.NewEntry([]byte("Java's"))
	f.plant(entry, future)
	f.call(f.reschedule(store.Target{ID: store.ID{Due: future, Tag: string(entry[:8])}}, future+1), f.reschedule(byKey, future+1))
	te.Equal(t, "read after two reschedules", f.index(""), []string{"Java's"})
}

func TestMalformedEntriesStartNoNewScan(t *testing.T) {
	f := newFixture(t)
	f.plant([]byte("malformed"), future)
	f.plant([]byte("bad"), future)
	f.plant(f.NewEntry([]byte("good")), future)
	te.Equal(t, "read", f.index("k"), []string{"good"})
	te.Equal(t, "the next read", te.Must(f.ReadUnkeyed(f.Ctx, "", store.Undecoded{})).State, store.UnkeyedLast)

	f.plant([]byte("a later one"), future)
	for range 2 {
		te.Equal(t, "after an arrival", te.Must(f.ReadUnkeyed(f.Ctx, "", store.Undecoded{})).State, store.UnkeyedLast)
	}
	te.Equal(t, "found with no catching up", te.Present(f.Lookup(f.Ctx, store.Target{Key: "k", AnyOrigin: true})), true)
}
