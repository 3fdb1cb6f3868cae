//go:build integration

package delayed_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// plantAll stores one entry for each score, in that offer order. Its payload is its score.
func plantAll(e *te.Env, scores []int) {
	for chunk := range slices.Chunk(scores, 5000) {
		members, entries := make([]redis.Z, len(chunk)), make([]any, len(chunk))
		for i, score := range chunk {
			entries[i] = entry(compat.NewTag(uint64(score)), strconv.Itoa(score))
			members[i] = redis.Z{Score: float64(score), Member: entries[i]}
		}
		te.Must(e.Redis.ZAdd(e.Ctx, keys.Timeout, members...).Result())
		te.Must(e.Redis.RPush(e.Ctx, keys.Order, entries...).Result())
	}
}

// shuffled returns the due scores 1 to due and some distant ones, in random order.
func shuffled(due, distant int) []int {
	scores := make([]int, due+distant)
	for i := range scores {
		if scores[i] = i + 1; i >= due {
			scores[i] += future
		}
	}
	rand.New(rand.NewPCG(3, 3)).Shuffle(len(scores), func(i, j int) { scores[i], scores[j] = scores[j], scores[i] })
	return scores
}

func texts(scores []int) []string {
	values := make([]string, len(scores))
	for i, score := range scores {
		values[i] = strconv.Itoa(score)
	}
	return values
}

func checkDelivered(t *testing.T, e *te.Env, q *delayed.Queue[string], due, distant int) {
	t.Helper()
	e.Await("the due items have moved", func() bool { return te.Must(q.Len(e.Ctx)) == distant })
	want := texts(slices.Sorted(slices.Values(shuffled(due, 0))))
	te.Equal(t, "delivered once, in due order", slices.Equal(te.Must(q.Ready().Drain(e.Ctx, due+1)), want), true)
}

func TestALongShuffledListIsSortedAndKeepsItsExpiry(t *testing.T) {
	for _, ttl := range []time.Duration{-1, time.Hour} {
		e := te.New(t)
		plantAll(e, shuffled(3000, 120_000))
		if ttl > 0 {
			te.Must(openIdle(e).Expire(e.Ctx, ttl))
		}
		q := open(e, neverPoll)
		checkDelivered(t, e, q, 3000, 120_000)
		te.Equal(t, "in due order", slices.IsSorted(listedValues(e)), true)
		te.Equal(t, "expiry", te.Must(e.Redis.TTL(e.Ctx, keys.Order).Result()).Round(max(ttl, 1)), ttl)
		te.Equal(t, "keys left", allKeys(e), []string{keys.Order, keys.Timeout})
		checkListMatchesSet(t, e)
	}
}

func TestWithoutSortingNeverSorts(t *testing.T) {
	e := te.New(t)
	scores := shuffled(100, 120_000)
	plantAll(e, scores)
	checkDelivered(t, e, open(e, delayed.WithoutSorting()), 100, 120_000)
	staying := texts(slices.DeleteFunc(scores, func(score int) bool { return score < future }))
	te.Equal(t, "in offer order", slices.Equal(listedValues(e), staying), true)
}

func TestAnEntryThatOnlyTheListHoldsIsSetAsideAndStopsNoSort(t *testing.T) {
	for _, distant := range []int{100, 120_000} {
		e := te.New(t)
		orphan := entry("12345678", "the only copy")
		te.Must(e.Redis.RPush(e.Ctx, keys.Order, orphan).Result())
		plantAll(e, shuffled(50, distant))
		q := open(e)
		checkDelivered(t, e, q, 50, distant)
		e.Await("it has left the list", func() bool { return e.Redis.LLen(e.Ctx, keys.Order).Val() == int64(distant) })
		te.Equal(t, "set aside", e.Redis.ZRange(e.Ctx, compat.PrefixName("rdelay:set-aside", q.Name()), 0, -1).Val(), []string{string(orphan)})
		te.Equal(t, "sorted", slices.IsSorted(listedValues(e)), distant > 100)
	}
}

func TestASortRestoresEntriesThatTheListLacks(t *testing.T) {
	e := te.New(t)
	plantAll(e, shuffled(2000, 120_000))
	te.Must(e.Redis.LTrim(e.Ctx, keys.Order, 10_000, -1).Result())
	checkDelivered(t, e, open(e), 2000, 120_000)
	checkListMatchesSet(t, e)
}

func TestShortDelaysBehindALongQueueNeedNoSort(t *testing.T) {
	e := te.New(t)
	distant := shuffled(0, 120_000)
	plantAll(e, slices.Concat(distant, shuffled(4000, 0)))
	checkDelivered(t, e, open(e), 4000, 120_000)
	te.Equal(t, "in offer order", slices.Equal(listedValues(e), texts(distant)), true)
}

func TestASortGetsThroughLargeAndMalformedEntries(t *testing.T) {
	e := te.New(t)
	scores := shuffled(500, 120_000)
	plantAll(e, scores[:60_000])
	for i := range 20 {
		plant(e, float64(future+5000*i), entry(compat.NewTag(1<<50+uint64(i)), strings.Repeat("x", 700_000)))
		plant(e, float64(future+5000*i), []byte(strconv.Itoa(i)))
	}
	plant(e, future, []byte{})
	plantAll(e, scores[60_000:])
	checkDelivered(t, e, open(e), 500, 120_041)
	checkListMatchesSet(t, e)
}
