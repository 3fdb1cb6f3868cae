//go:build integration

package delayed_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// Java can end a queue while no Go process runs.
func TestTheIndexExpiresUnlessRedisWouldEvictIt(t *testing.T) {
	const day = 24 * time.Hour
	for policy, want := range map[string]time.Duration{"noeviction": 131 * day, "volatile-lru": 0} {
		e := te.New(t)
		te.OK(t, e.Redis.ConfigSet(e.Ctx, "maxmemory-policy", policy).Err())
		q, _ := openCounting(e)
		offerLikeJava(e, "a:1", "a:2")
		te.Must(q.Offer(e.Ctx, "b:1", 100*day))
		te.Must(q.Expire(e.Ctx, 200*day)) // Java could clear this unseen
		for _, key := range []string{keyIndex, keyDue, "rdelay:keys-shared:{orders}"} {
			te.Equal(t, key+" exists", te.Must(e.Redis.Exists(e.Ctx, key).Result()), 1)
			te.Equal(t, "TTL of "+key+" under "+policy, te.Must(e.Redis.TTL(e.Ctx, key).Result()).Round(day), want)
		}
	}
}

func TestABurstTooLargeToNoteIsScannedInstead(t *testing.T) {
	e := te.New(t)
	te.OK(t, te.Must(admin.Open(e.Client, name)).SetOrderList(e.Ctx, false))
	first, _ := openCounting(e)
	te.Must(first.Offer(e.Ctx, "first:1", time.Hour))
	te.OK(t, first.Close())

	offerLikeJava(e, traced("a", 6000)...)
	te.Must(openIdle(e).Offer(e.Ctx, "drops the list:1", time.Hour))
	q, calls := openCounting(e)
	te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "a5999")), true)
	te.Equal(t, "values that the function saw", calls.Load(), 6001)
}

func TestOffersSweepTheKeysThatJavaLeaves(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	for round := range 20 {
		requests, _ := numbered(200, func(i int) delayed.OfferRequest[string] {
			return delayed.OfferRequest[string]{At: time.UnixMilli(4e12 + int64(round)), Options: keyed(string(rune(1000 + 200*round + i)))}
		})
		te.Must(q.OfferBatch(e.Ctx, requests))
		if round > 0 {
			removeLikeJava(e, 0, 199)
		}
	}
	te.Equal(t, "the index has at most three rounds", indexFields(e) <= 2*600, true)
}
