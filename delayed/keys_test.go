package delayed_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const keyIndex, keyDue = "rdelay:keys:{orders}", "rdelay:keys-due:{orders}"

func keyed(key string) []delayed.OfferOption { return []delayed.OfferOption{delayed.WithKey(key)} }

// indexFields counts the fields that the key index has for items.
func indexFields(e *te.Env) int {
	fields := te.Must(e.Redis.HKeys(e.Ctx, keyIndex).Result())
	return len(slices.DeleteFunc(fields, func(field string) bool { return !strings.ContainsAny(field[:1], "ktd") }))
}

// removeLikeJava takes a range of ranks away and leaves the key index behind.
func removeLikeJava(e *te.Env, from, to int64) {
	for _, raw := range te.Must(e.Redis.ZRange(e.Ctx, keys.Timeout, from, to).Result()) {
		te.Must(e.Redis.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
			p.ZRem(e.Ctx, keys.Timeout, raw)
			p.LRem(e.Ctx, keys.Order, 1, raw)
			return nil
		}))
	}
}

func TestFiftyCallersRaceForOneKey(t *testing.T) {
	for _, replace := range []bool{false, true} {
		e := te.New(t)
		options := keyed("order-42")
		if replace {
			options = append(options, delayed.WithReplace())
		}
		var q *delayed.Queue[string]
		results := make([]delayed.OfferResult, 50)
		start := make(chan struct{})
		var callers sync.WaitGroup
		for i := range results {
			if i%10 == 0 {
				e.Client = e.NewClient(e.Redis)
				q = openIdle(e)
			}
			q := q
			callers.Go(func() {
				<-start
				results[i].ID, results[i].Err = q.Offer(e.Ctx, strconv.Itoa(i), time.Hour, options...)
			})
		}
		close(start)
		callers.Wait()

		holder := te.Found(q.LookupKey(e.Ctx, "order-42"))
		te.Equal(t, "listed", listedValues(e), []string{holder.Value})
		for i, result := range results {
			won := strconv.Itoa(i) == holder.Value
			te.Equal(t, "refused", errors.Is(result.Err, rdelay.ErrDuplicate), !replace && !won)
			te.Equal(t, "has the holder's ID", result.ID == holder.ID, !replace || won)
		}
		te.Equal(t, "index fields", indexFields(e), 2)
	}
}

func TestBatchWithKeys(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	requests, values := numbered(1200, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{Delay: time.Hour, Options: keyed(strconv.Itoa(i / 2))}
	})
	var firsts []string
	results := te.Must(q.OfferBatch(e.Ctx, requests))
	for i := 0; i < len(results); i += 2 {
		te.OK(t, results[i].Err)
		te.Fails(t, results[i+1].Err, rdelay.ErrDuplicate)
		te.Equal(t, "duplicate has the holder's ID", results[i+1].ID == results[i].ID, true)
		firsts = append(firsts, values[i])
	}
	te.Equal(t, "listed", listedValues(e), firsts)
}

func TestKeysAreAnyText(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	all := []string{"'); redis.call('FLUSHALL') --", "\x00\xff", "订单 🙂", "%s", "t", "1"}
	for _, key := range all {
		te.Must(q.Offer(e.Ctx, strconv.Quote(key), time.Hour, delayed.WithKey(key)))
	}
	for item, err := range q.Pending(e.Ctx) {
		te.Equal(t, "key", strconv.Quote(te.Must(item, err).Key), item.Value)
	}
	for _, key := range all {
		te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, key)), true)
	}
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestAKeyIsFreeOnceJavaHasTakenItsItem(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.Must(q.Offer(e.Ctx, "first", time.Hour, delayed.WithKey("k")))
	removeLikeJava(e, 0, -1)
	te.Equal(t, "found", te.Present(q.LookupKey(e.Ctx, "k")), false)
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "k")), false)

	// Tidying the first item's traces away must not free the key of the second.
	te.Must(q.Offer(e.Ctx, "second", 2*time.Hour, delayed.WithKey("k")))
	te.Equal(t, "index fields", indexFields(e), 2)
	te.Equal(t, "holder", te.Found(q.LookupKey(e.Ctx, "k")).Value, "second")
}

func TestTheIndexCleansItselfUp(t *testing.T) {
	e := te.New(t)
	requests, _ := numbered(1500, func(i int) delayed.OfferRequest[string] {
		r := delayed.OfferRequest[string]{At: time.UnixMilli(1), Options: keyed(strconv.Itoa(i))}
		if i >= 1490 {
			r.At = time.UnixMilli(4e12 + int64(i))
		}
		return r
	})
	te.Must(openIdle(e).OfferBatch(e.Ctx, requests))
	removeLikeJava(e, 0, 20)
	removeLikeJava(e, -9, -1) // due after the one that stays

	q := open(e, delayed.WithPollInterval(10*time.Millisecond))
	e.Await("only the pending item is indexed", func() bool { return indexFields(e) == 2 })
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "1490")), true)
	te.Equal(t, "keys left", allKeys(e), []string{name})
}

// What a release stored must open in every later one.
func TestKeyIndexVersion1(t *testing.T) {
	e := te.New(t)
	const tag = "\x07\x01\x02\x03\x04\x05\x06\x07"
	plant(e, 4e12, entry(tag, "v"))
	te.Must(e.Redis.HSet(e.Ctx, keyIndex, "korder-42", tag, "t"+tag, "order-42").Result())
	te.Must(e.Redis.ZAdd(e.Ctx, keyDue, redis.Z{Score: 4e12, Member: tag}).Result())

	q := openIdle(e)
	item := te.Found(q.LookupKey(e.Ctx, "order-42"))
	te.Equal(t, "item", fmt.Sprint(item.ID, " ", item.Key, " ", item.Value), "4000000000000-0701020304050607 order-42 v")
	te.Equal(t, "cancelled", te.Must(q.Cancel(e.Ctx, item.ID)), true)
	te.Equal(t, "index left", slices.Contains(allKeys(e), keyIndex), false)
}

func TestVersion1MigratesOnAQueueInUse(t *testing.T) {
	e := te.New(t)
	const items = 1100
	te.Must(e.Redis.Pipelined(e.Ctx, func(p redis.Pipeliner) error {
		for i := range items {
			tag, key := fmt.Sprintf("\x07%07d", i), strconv.Itoa(i)
			p.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: 4e12 + float64(i), Member: entry(tag, key)})
			p.RPush(e.Ctx, keys.Order, entry(tag, key))
			p.HSet(e.Ctx, keyIndex, "k"+key, tag, "t"+tag, key)
			p.ZAdd(e.Ctx, keyDue, redis.Z{Score: 4e12 + float64(i), Member: tag})
		}
		return nil
	}))
	q := openIdle(e)
	te.Must(q.Offer(e.Ctx, "new", time.Hour, delayed.WithKey("new")))
	// Every script of version 1 that reads a key asks this first.
	te.Equal(t, "version 1 fails", e.Redis.ZCard(e.Ctx, keyDue).Err() != nil, true)
	_, err := q.Offer(e.Ctx, "again", time.Hour, delayed.WithKey("7"))
	te.Fails(t, err, rdelay.ErrDuplicate)
	te.Must(q.Offer(e.Ctx, "replaced", time.Hour, delayed.WithKey("8"), delayed.WithReplace()))
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "9")), true)

	open(e, delayed.WithPollInterval(10*time.Millisecond))
	e.Await("the migration ends", func() bool { return !slices.Contains(allKeys(e), "rdelay:keys-old:{orders}") })
	te.Equal(t, "index fields", indexFields(e), 2*items)
	for key, want := range map[string]string{"0": "0", "8": "replaced", "1099": "1099", "new": "new"} {
		te.Equal(t, "holder", te.Found(q.LookupKey(e.Ctx, key)).Value, want)
	}
}

func TestKeysOfAnyDueTime(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	for _, due := range []int64{1, 255, 1<<48 - 1, 1 << 48, 1 << 53} {
		id := te.Must(q.OfferAt(e.Ctx, "v", time.UnixMilli(due), delayed.WithKey(fmt.Sprint(due))))
		te.Equal(t, "holder", te.Found(q.LookupKey(e.Ctx, fmt.Sprint(due))).ID.String(), id.String())
	}
}
