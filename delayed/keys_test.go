package delayed_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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
		te.Equal(t, "index fields", te.Must(e.Redis.HLen(e.Ctx, keyIndex).Result()), 2)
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
	te.Equal(t, "indexed", te.Must(e.Redis.ZCard(e.Ctx, keyDue).Result()), 1)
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
	e.Await("only the pending item is indexed", func() bool { return te.Must(e.Redis.HLen(e.Ctx, keyIndex).Result()) == 2 })
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "1490")), true)
	te.Equal(t, "keys left", allKeys(e), []string{name})
}

func TestTheIndexFollowsAnExpiryThatJavaChanges(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	indexTTL := func() time.Duration { return te.Must(e.Redis.TTL(e.Ctx, keyIndex).Result()) }
	te.Must(q.Offer(e.Ctx, "v", time.Hour, delayed.WithKey("first")))
	te.Must(q.Expire(e.Ctx, time.Minute))
	removeLikeJava(e, 0, -1)
	te.Must(q.Offer(e.Ctx, "v", time.Hour, delayed.WithKey("second")))
	te.Equal(t, "TTL once the expiry has ended", indexTTL(), -1)

	te.Must(e.Redis.Expire(e.Ctx, keys.Timeout, 48*time.Hour).Result())
	open(e)
	e.Await("the index expires with the items", func() bool { return indexTTL().Round(time.Hour) == 48*time.Hour })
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
