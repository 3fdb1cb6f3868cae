package store_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const month = 30 * 24 * time.Hour

// monthIfSafe is the lifetime of a key that must not be evicted. miniredis hides its policy.
func monthIfSafe() time.Duration {
	if te.Real {
		return month
	}
	return 0
}

// note runs at a later millisecond than the last, so that their times tell them apart.
func (f fixture) note(role store.Role, moved int) store.Noted {
	f.t.Helper()
	last := f.Now().UnixMilli()
	f.Await("the clock has moved", func() bool { return f.Now().UnixMilli() > last })
	noted := store.NoteAll(f.Ctx, []store.Note{{Queue: f.Queue, Role: role, Moved: moved}})[0]
	te.OK(f.t, noted.Err)
	return noted
}

func (f fixture) do(words ...any) { te.Must(f.Redis.Do(f.Ctx, words...).Result()) }

func (f fixture) push(count int, payload func() string) {
	payloads := make([]any, count)
	for i := range payloads {
		payloads[i] = payload()
	}
	if count > 0 {
		te.Must(f.Redis.RPush(f.Ctx, f.Keys.Ready, payloads...).Result())
	}
}

func (f fixture) pop(count int) { f.do("ltrim", f.Keys.Ready, count, -1) }

func counting() func() string {
	n := 0
	return func() string {
		n++
		return strconv.Itoa(n)
	}
}

func (f fixture) ttl(key string) time.Duration {
	return te.Must(f.Redis.PTTL(f.Ctx, key).Result()).Round(time.Hour)
}

func TestWhoCreatesTheRecord(t *testing.T) {
	for state, creators := range map[string]string{
		"nothing": "writer register",
		"ready":   "delayed writer register",
		"pending": "list delayed writer register",
	} {
		f := newFixture(t)
		switch state {
		case "ready":
			f.push(1, counting())
		case "pending":
			f.apply(f.offer("a", "", 1))
		}
		var got []string
		for _, role := range []store.Role{store.Watcher, store.Exporter, store.ListUser, store.Server, store.Writer, store.Registrar} {
			if f.note(role, 0); te.Must(f.Stats(f.Ctx)).Recorded == "orders" {
				want := month
				if role == store.Registrar {
					want = monthIfSafe()
				}
				te.Equal(t, "its lifetime", f.ttl(f.Keys.Record()), want)
				got = append(got, string(role))
			}
			f.do("del", f.Keys.Record())
		}
		te.Equal(t, "with "+state, strings.Join(got, " "), creators)
	}
}

func TestSideKeysWithNoItemsExpireOnceTheQueueIsEmpty(t *testing.T) {
	f := newFixture(t)
	f.do("set", f.Keys.Paused(), 1)
	f.do("set", f.Keys.OrderSetting(), "off")
	f.do("hset", f.Keys.Imports(), "digest", 1)
	f.do("hset", f.Keys.Busy(), "ndigest", 1)
	expect := func(lifetime time.Duration) {
		t.Helper()
		f.note(store.Server, 0)
		for _, key := range []string{f.Keys.Paused(), f.Keys.OrderSetting(), f.Keys.Imports(), f.Keys.Busy()} {
			te.Equal(t, key, f.ttl(key), lifetime)
		}
	}
	expect(monthIfSafe())
	f.apply(f.offer("a", "", store.Score(f.Now().Add(2*month).UnixMilli())))
	expect(0)
	te.Equal(t, "the record outlasts the last item", f.ttl(f.Keys.Record()), 3*month)
	te.Must(f.Clear(f.Ctx))
	expect(monthIfSafe())
	if te.Real {
		f.do("config", "set", "maxmemory-policy", "volatile-lru")
		expect(0)
		f.note(store.Registrar, 0)
		te.Equal(t, "a registered record", f.ttl(f.Keys.Record()), 0)
	}
}

func (f fixture) appendToFormat(seen, text string) {
	change := &store.FormatChange{Seen: seen, Revise: func(stored string) string { return strings.TrimSuffix(stored, text) + text }}
	te.Must(0, store.NoteAll(f.Ctx, []store.Note{{Queue: f.Queue, Role: store.ListUser, Format: change}})[0].Err)
}

func TestAChangeOfTheFormatStartsFromWhatIsStored(t *testing.T) {
	f := newFixture(t)
	f.note(store.Writer, 0)
	f.appendToFormat("expired", "a")
	f.appendToFormat("", "b")
	te.Must(f.Redis.RPush(f.Ctx, f.Keys.Ready, "an item").Result())
	f.appendToFormat("a", "c")
	te.Equal(t, "format", te.Must(f.Format(f.Ctx)), "abc")
}

func TestTheFormatNeedsARecord(t *testing.T) {
	f := newFixture(t)
	f.appendToFormat("", "early")
	te.Equal(t, "keys", te.Must(f.Redis.DBSize(f.Ctx).Result()), 0)
	f.note(store.Writer, 0)
	f.appendToFormat("", "kryo\x00")
	te.Equal(t, "format", te.Must(f.Inspect(f.Ctx, store.Inspection{})).Format, "kryo\x00")
}

// As with Java, nothing tells the notes what was pushed and popped between them.
func TestTheOldestItemsWaitFollowsABacklogThatOthersFillAndConsume(t *testing.T) {
	f, next, random := newFixture(t), counting(), rand.New(rand.NewPCG(1, 2))
	var firstSeen []time.Time // of each item on the list
	var idleSince time.Time
	for round := range 20 {
		pushed, popped := random.IntN(600)*random.IntN(2)+1, min(random.IntN(300)*random.IntN(2), len(firstSeen))
		f.push(pushed, next)
		f.pop(popped)
		noted := f.note(store.Server, 0)
		marks := strings.Fields(te.Must(f.Redis.HGet(f.Ctx, f.Keys.Record(), "marks").Result()))
		_, millis, _ := strings.Cut(marks[len(marks)-1], ":")
		now := time.UnixMilli(te.Must(strconv.ParseInt(millis, 10, 64)))
		if firstSeen = firstSeen[popped:]; popped > 0 || round == 0 {
			idleSince = now
		}
		for range pushed {
			firstSeen = append(firstSeen, now)
		}
		te.Equal(t, fmt.Sprint("round ", round), noted.Waiting, store.Waiting{OldestSince: firstSeen[0], IdleSince: idleSince})
	}
	f.pop(len(firstSeen))
	te.Equal(t, "once empty", f.note(store.Server, 0).Waiting, store.Waiting{})
}

func TestADeadConsumerShowsThroughArrivalsAndCancels(t *testing.T) {
	f, next := newFixture(t), counting()
	f.push(5, next)
	first := f.note(store.Server, 5).Waiting
	for range 40 {
		f.push(2, next)
		f.do("rpop", f.Keys.Ready)
		te.Equal(t, "noted", f.note(store.Server, 0).Waiting, first)
	}
	te.Equal(t, "in the stats", te.Must(f.Stats(f.Ctx)).Waiting, first)
	te.Equal(t, "the record stays small", len(te.Must(f.Redis.HGet(f.Ctx, f.Keys.Record(), "marks").Result())) < 500, true)

	f.pop(1)
	stats := te.Must(f.Stats(f.Ctx))
	te.Equal(t, "after a take, with no note", stats.Waiting, store.Waiting{OldestSince: first.OldestSince, IdleSince: stats.Now.Truncate(time.Millisecond)})
}

func TestEqualPayloadsShowTheirConsumerByWhatTransferHasMoved(t *testing.T) {
	f, tick := newFixture(t), func() string { return "tick" }
	f.push(100, tick)
	first := f.note(store.Server, 100).Waiting

	// Another process sees the arrivals before the one that moved them says so.
	f.push(10, tick)
	te.Equal(t, "seen by another", f.note(store.Server, 0).Waiting, first)
	te.Equal(t, "and reported", f.note(store.Server, 10).Waiting, first)

	f.push(10, tick)
	f.pop(10)
	noted := f.note(store.Server, 10)
	te.Equal(t, "the oldest", noted.OldestSince, first.OldestSince)
	te.Equal(t, "the consumer shows", noted.IdleSince.After(first.IdleSince), true)
}

func TestADamagedRecordStopsNoCount(t *testing.T) {
	f := newFixture(t)
	f.push(3, counting())
	f.do("hset", f.Keys.Record(), "name", "orders", "tail", "odd", "marks", "9:x 7:1 2:5", "idle", "x", "unreported", "x")
	te.Equal(t, "with bad fields", te.Must(f.Stats(f.Ctx)).Ready, 3)
	f.note(store.Server, 0)
	f.do("del", f.Keys.Record())
	f.do("set", f.Keys.Record(), "")
	te.Equal(t, "with the wrong type", te.Must(f.Stats(f.Ctx)).Ready, 3)
	te.Must(f.Inspect(f.Ctx, store.Inspection{Pending: true}))
}
