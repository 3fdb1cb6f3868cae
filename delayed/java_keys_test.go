package delayed_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// offerLikeJava stores values in order, in both of Redisson's layouts by turns.
func offerLikeJava(e *te.Env, values ...string) {
	due := e.Now().Add(time.Hour).UnixMilli()
	te.Must(e.Redis.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
		for i, value := range values {
			tag := binary.BigEndian.AppendUint64([]byte{8}, rand.Uint64()|1<<63)[i%2:]
			p.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: float64(due + int64(i)), Member: entry(string(tag), value)})
			p.RPush(e.Ctx, keys.Order, entry(string(tag), value))
		}
		return nil
	}))
}

func traced(prefix string, n int) (values []string) {
	for i := range n {
		values = append(values, fmt.Sprintf("%s%d:trace", prefix, i))
	}
	return values
}

// openCounting returns a queue whose key function counts its calls.
func openCounting(e *te.Env) (*delayed.Queue[string], *atomic.Int64) {
	var calls atomic.Int64
	return open(e, delayed.WithoutTransfer(), delayed.WithKeyFunc(func(value string) string {
		calls.Add(1)
		key, _, _ := strings.Cut(value, ":")
		return key
	})), &calls
}

func TestJavasItemsHaveKeys(t *testing.T) {
	for _, listOn := range []bool{true, false} {
		e := te.New(t)
		offerLikeJava(e, traced("a", 700)...)
		if !listOn {
			te.OK(t, te.Must(admin.Open(e.Client, name)).SetOrderList(e.Ctx, false))
		}
		q, calls := openCounting(e)
		te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "a350")), true)
		te.Equal(t, "cancelled twice", te.Must(q.CancelKey(e.Ctx, "a350")), false)

		offerLikeJava(e, traced("b", 6)...)
		plain := openIdle(e) // each of its offers could hide or drop Java's
		te.Must(plain.Offer(e.Ctx, "c:keyed", time.Hour, delayed.WithKey("c")))
		offerLikeJava(e, "d:trace")
		te.Must(plain.Offer(e.Ctx, "e:plain", time.Hour))
		for _, key := range []string{"b0", "c", "d", "e"} {
			te.Equal(t, "cancelled "+key, te.Must(q.CancelKey(e.Ctx, key)), true)
		}
		te.Equal(t, "values that the function saw", calls.Load(), 708)

		offerLikeJava(e, "f:trace")
		te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "f:go", time.Hour)), rdelay.ErrDuplicate)
		offerLikeJava(e, "g:trace")
		te.Fails(t, te.Must(q.OfferBatch(e.Ctx, []delayed.OfferRequest[string]{{Value: "g:go"}}))[0].Err, rdelay.ErrDuplicate)
		offerLikeJava(e, "h:trace")
		te.Equal(t, "rescheduled", te.Present(q.RescheduleKey(e.Ctx, "h", time.UnixMilli(4e12))), true)
		te.Equal(t, "key without the function", te.Found(plain.LookupKey(e.Ctx, "h")).Due.UnixMilli(), 4e12)

		second, calls := openCounting(e)
		te.Equal(t, "found by a second process", te.Found(second.LookupKey(e.Ctx, "a699")).Value, "a699:trace")
		te.Equal(t, "values that it read", calls.Load(), 0)
	}
}

func TestRemovingTheNewestItemsSkipsNothing(t *testing.T) {
	e := te.New(t)
	q, calls := openCounting(e)
	offerLikeJava(e, traced("a", 300)...)
	te.Found(q.LookupKey(e.Ctx, "a0"))
	removeLikeJava(e, 150, -1)
	offerLikeJava(e, traced("b", 3)...)
	te.Found(q.LookupKey(e.Ctx, "b0"))
	te.Equal(t, "values that the function saw", calls.Load(), 303)

	te.Must(e.Redis.Del(e.Ctx, keys.Timeout, keys.Order).Result()) // Java's clear
	offerLikeJava(e, "a0:again")
	te.Equal(t, "holder", te.Found(q.LookupKey(e.Ctx, "a0")).Value, "a0:again")
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "a0")), true)
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestAnEvictedListHidesNoItem(t *testing.T) {
	e := te.New(t)
	q, _ := openCounting(e)
	offerLikeJava(e, "a:1")
	te.Found(q.LookupKey(e.Ctx, "a"))
	te.Must(e.Redis.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: 4e12, Member: entry("12345678", "b:1")}).Result())
	e.Await("the unlisted item has its key", func() bool { return te.Present(q.LookupKey(e.Ctx, "b")) })
}

func TestJavasDuplicates(t *testing.T) {
	e := te.New(t)
	q, _ := openCounting(e)
	offerLikeJava(e, "a:1", "a:2", "b:1", "b:2", "b:3", "c:1", ":no key")
	te.Equal(t, "the first due", te.Found(q.LookupKey(e.Ctx, "a")).Value, "a:1")
	offerLikeJava(e, "a:3")
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "a")), true)

	te.Equal(t, "contains another value", te.Must(q.Contains(e.Ctx, "b:4")), false)
	te.Equal(t, "contains", te.Must(q.Contains(e.Ctx, "b:2")), true)
	te.Equal(t, "removed", te.Must(q.Remove(e.Ctx, "b:2")), true)
	te.Equal(t, "pending", pendingValues(e, q), []string{"b:1", "b:3", "c:1", ":no key"})

	// A backup must not make the second holder a duplicate to refuse.
	var file strings.Builder
	te.Must(te.Must(admin.Open(e.Client, name)).Export(e.Ctx, &file, admin.ExportOptions{}))
	te.Must(te.Must(admin.Open(e.Client, "copy")).Import(e.Ctx, strings.NewReader(file.String()), admin.ImportOptions{}))
	te.Equal(t, "restored", te.Must(e.Redis.ZCard(e.Ctx, compat.KeysOf("copy").Timeout).Result()), 4)

	te.Must(q.Offer(e.Ctx, "b:5", 2*time.Hour, delayed.WithReplace()))
	te.Equal(t, "removed with no key", te.Must(q.Remove(e.Ctx, ":no key")), true)
	te.Equal(t, "pending", pendingValues(e, q), []string{"c:1", "b:5"})
	checkListMatchesSet(t, e)
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "b")), true)
	te.Equal(t, "index fields", indexFields(e), 2)
}

// oldCodec cannot read the values of a later version.
type oldCodec struct{ compat.Codec[string] }

func (c oldCodec) Decode(payload []byte) (string, error) {
	if strings.HasSuffix(string(payload), "v2") {
		return "", errors.New("unknown version")
	}
	return string(payload), nil
}

func TestAMissIsAnErrorWhileItemsCannotBeDecoded(t *testing.T) {
	e := te.New(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, oldCodec{compat.String()}, beforeColon))
	offerLikeJava(e, "a:v1", "b:v2", "c:v2")
	for range 2 {
		_, err := q.CancelKey(e.Ctx, "b")
		_, isDecodeError := errors.AsType[*rdelay.DecodeError](err)
		te.Equal(t, fmt.Sprint("counts the items: ", err), isDecodeError && strings.Contains(err.Error(), "(2 of them)"), true)
	}
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "a")), true)
	te.Must(q.Offer(e.Ctx, "d:v1", time.Hour))

	te.Found(open(e, beforeColon).LookupKey(e.Ctx, "c"))
	te.Equal(t, "cancelled once another has read it", te.Must(q.CancelKey(e.Ctx, "b")), true)
	te.Equal(t, "a true miss", te.Must(q.CancelKey(e.Ctx, "b")), false)
}

func TestCancelsAmongTiesWithNoOrderList(t *testing.T) {
	e := te.New(t)
	te.OK(t, te.Must(admin.Open(e.Client, name)).SetOrderList(e.Ctx, false))
	q := openIdle(e)
	requests, values := numbered(20, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{At: time.UnixMilli(4e12), Options: keyed(fmt.Sprint(i))}
	})
	te.Must(q.OfferBatch(e.Ctx, requests))
	te.Must(e.Redis.ZRemRangeByRank(e.Ctx, keys.Timeout, 10, 10).Result())
	for key, want := range map[string]bool{"0": true, "10": false, "19": true, "5": true, "20": false} {
		te.Equal(t, "cancelled "+key, te.Must(q.CancelKey(e.Ctx, key)), want)
	}
	te.Equal(t, "pending", pendingValues(e, q), slices.Concat(values[1:5], values[6:10], values[11:19]))
	te.Equal(t, "entries", te.Must(q.Len(e.Ctx)), 16)
	te.Equal(t, "index fields", indexFields(e), 32)
}
