package delayed_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestCancelAmongTies(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	// Bytes that a locale would order differently, in both layouts.
	var ids []delayed.ID
	for b := range 256 {
		tag := []string{"", "\x08"}[b%2] + string([]byte{byte(b)}) + "\x00aA\xff123"
		plant(e, 5, entry(tag, "same"))
		ids = append(ids, te.Must(delayed.ParseID(fmt.Sprintf("5-%x", tag))))
	}
	for i, id := range ids {
		otherTime := te.Must(delayed.ParseID("4" + id.String()[1:]))
		te.Equal(t, "cancelled at another time", te.Must(q.Cancel(e.Ctx, otherTime)), false)
		te.Equal(t, "cancelled", te.Must(q.Cancel(e.Ctx, id)), true)
		te.Equal(t, "cancelled again", te.Must(q.Cancel(e.Ctx, id)), false)
		te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), len(ids)-i-1)
	}
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestCancelRacingTransferIsTrueExactlyWhenUndelivered(t *testing.T) {
	e := te.New(t)
	q := open(e)
	var mu sync.Mutex
	var tooLate []string
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			for i := range 50 {
				value := fmt.Sprint(caller, "/", i)
				if !te.Must(q.Cancel(e.Ctx, te.Must(q.OfferAt(e.Ctx, value, time.UnixMilli(1))))) {
					mu.Lock()
					tooLate = append(tooLate, value)
					mu.Unlock()
				}
			}
		})
	}
	callers.Wait()
	ready := te.Must(q.Ready().Drain(e.Ctx, 200))
	te.Equal(t, "delivered", slices.Sorted(slices.Values(ready)), slices.Sorted(slices.Values(tooLate)))
}

func TestRescheduleBringsAnItemForward(t *testing.T) {
	e := te.New(t)
	q := open(e, neverPoll)
	old := te.Must(q.Offer(e.Ctx, "v", time.Hour))
	id := te.Found(q.Reschedule(e.Ctx, old, e.Now()))
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "v")
	for _, gone := range []delayed.ID{old, id} {
		again, ok, err := q.Reschedule(e.Ctx, gone, e.Now())
		te.Equal(t, "rescheduled", te.Must(ok, err) || !again.IsZero(), false)
	}
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestSearchReachesPastTheFirstPages(t *testing.T) {
	if !te.Real {
		t.Skip("needs -tags integration: miniredis copies the whole set for each of the thousands of reads")
	}
	e := te.New(t)
	q := openIdle(e)
	requests, _ := numbered(10_500, func(int) delayed.OfferRequest[string] { return delayed.OfferRequest[string]{At: time.UnixMilli(5)} })
	te.Must(q.OfferBatch(e.Ctx, requests))
	te.Equal(t, "contains the last", te.Must(q.Contains(e.Ctx, "10499")), true)
	te.Equal(t, "removed", te.Must(q.Remove(e.Ctx, "10499")), true)
	te.Equal(t, "contains it still", te.Must(q.Contains(e.Ctx, "10499")), false)
	checkListMatchesSet(t, e)
}

func TestPendingSeesAllThatStaysWhileItemsLeave(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	requests, values := numbered(1300, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{At: time.UnixMilli(int64(1 + i/700))}
	})
	te.Must(q.OfferBatch(e.Ctx, requests))
	var seen []string
	for item, err := range q.Pending(e.Ctx) {
		seen = append(seen, te.Must(item, err).Value)
		if len(seen)%10 == 0 { // the end of each page among them
			te.Equal(t, "cancelled", te.Must(q.Cancel(e.Ctx, item.ID)), true)
		}
	}
	te.Equal(t, "seen", seen, values)
}

func TestRemoveFunc(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	requests, values := numbered(1100, func(int) delayed.OfferRequest[string] { return delayed.OfferRequest[string]{Delay: time.Hour} })
	te.Must(q.OfferBatch(e.Ctx, requests))
	picked := func(value string) bool { return strings.ContainsAny(value[len(value)-1:], "02468") }
	te.Equal(t, "removed", te.Must(q.RemoveFunc(e.Ctx, func(item delayed.Item[string]) bool { return picked(item.Value) })), 550)
	te.Equal(t, "listed", listedValues(e), slices.DeleteFunc(values, picked))
	checkListMatchesSet(t, e)
}

func TestUndecodableItemsBlockNothing(t *testing.T) {
	e := te.New(t)
	raw := openIdle(e)
	for i, value := range []string{"not a number", "1", "2"} {
		te.Must(raw.OfferAt(e.Ctx, value, time.UnixMilli(int64(i+1))))
	}
	plant(e, 0, []byte("malformed"))
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Long(), delayed.WithoutTransfer()))
	payloadIn := func(err error) string {
		if undecodable, ok := errors.AsType[*rdelay.DecodeError](err); ok {
			return string(undecodable.Payload)
		}
		return fmt.Sprint(err)
	}

	var seen []string
	for item, err := range q.Pending(e.Ctx) {
		seen = append(seen, fmt.Sprint(item.Due.UnixMilli(), " ", item.Value, " ", payloadIn(err)))
	}
	te.Equal(t, "seen", seen, []string{"1 0 not a number", "2 1 <nil>", "3 2 <nil>"})

	removed, err := q.RemoveFunc(e.Ctx, func(item delayed.Item[int64]) bool { return item.Value < 2 })
	te.Equal(t, "removed", fmt.Sprint(removed, " ", payloadIn(err)), "1 not a number")
	te.Equal(t, "peeked", payloadIn(te.ErrOfFind(q.PeekPending(e.Ctx))), "not a number")
	te.Equal(t, "popped", payloadIn(te.ErrOfFind(q.PopPending(e.Ctx))), "not a number")
	te.Equal(t, "dead letters", te.Must(e.Redis.ZCard(e.Ctx, "rdelay:dead:{orders}").Result()), 1)
	te.Equal(t, "popped next", te.Found(q.PopPending(e.Ctx)).Value, 2)
	te.Equal(t, "popped the malformed entry", te.Present(q.PopPending(e.Ctx)), false)
}

func TestConcurrentPopsShareNothing(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	requests, _ := numbered(100, func(int) delayed.OfferRequest[string] { return delayed.OfferRequest[string]{Delay: time.Hour} })
	te.Must(q.OfferBatch(e.Ctx, requests))
	var times [100]atomic.Int32
	var poppers sync.WaitGroup
	for range 4 {
		poppers.Go(func() {
			for range 25 {
				times[te.Must(strconv.Atoi(te.Found(q.PopPending(e.Ctx)).Value))].Add(1)
			}
		})
	}
	poppers.Wait()
	for i := range times {
		te.Equal(t, "times popped", times[i].Load(), 1)
	}
}

func TestExpiry(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.Equal(t, "expiry of an empty queue", te.Must(q.Expire(e.Ctx, time.Hour)), false)
	te.Must(q.Offer(e.Ctx, "v", time.Hour, delayed.WithKey("k")))
	te.Equal(t, "has a TTL", te.Present(q.TTL(e.Ctx)), false)

	expiring := func() (n int) {
		for _, key := range []string{keys.Timeout, keys.Order} {
			if te.Must(e.Redis.TTL(e.Ctx, key).Result()) > 0 {
				n++
			}
		}
		return n
	}
	te.Equal(t, "expiry set", te.Must(q.Expire(e.Ctx, time.Hour)), true)
	te.Equal(t, "TTL", te.Found(q.TTL(e.Ctx)).Round(10*time.Minute), time.Hour)
	te.Equal(t, "expiring keys", expiring(), 2)
	indexTTL := te.Must(e.Redis.TTL(e.Ctx, keyIndex).Result())
	te.Equal(t, "the key index expires later, or never", indexTTL > 24*time.Hour || indexTTL == -1, true)
	te.Equal(t, "expiry cleared", te.Must(q.Persist(e.Ctx)), true)
	te.Equal(t, "expiring keys", expiring(), 0)
	te.Equal(t, "cleared again", te.Must(q.Persist(e.Ctx)), false)

	te.OK(t, q.Ready().Put(e.Ctx, "ready"))
	te.Equal(t, "expired", te.Must(q.ExpireAt(e.Ctx, time.UnixMilli(1))), true)
	te.Equal(t, "keys left", allKeys(e), []string{name})
}

func TestStats(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.Equal(t, "empty", te.Must(q.Stats(e.Ctx)), delayed.Stats{})
	later := te.Must(q.Offer(e.Ctx, "later", time.Hour))
	te.OK(t, q.Ready().Put(e.Ctx, "ready"))
	te.Equal(t, "waiting", te.Must(q.Stats(e.Ctx)), delayed.Stats{Pending: 1, Ready: 1, NextDue: later.Due()})

	overdue := te.Must(q.OfferAt(e.Ctx, "overdue", e.Now().Add(-24*time.Hour)))
	stats := te.Must(q.Stats(e.Ctx))
	stats.Overdue = stats.Overdue.Round(time.Hour)
	te.Equal(t, "overdue", stats, delayed.Stats{Pending: 2, Ready: 1, NextDue: overdue.Due(), Overdue: 24 * time.Hour})
}
