package delayed_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func awaitSubscribers(e *te.Env, channel string, n int64) {
	e.Await(fmt.Sprint(n, " have subscribed"), func() bool {
		return te.Must(e.Redis.PubSubNumSub(e.Ctx, channel).Result())[channel] == n
	})
}

// awaitSettled waits for the transfers that opening and subscribing bring.
func awaitSettled(e *te.Env) {
	awaitSubscribers(e, keys.Channel, 1)
	e.Await("transfer has run", func() bool { return len(te.Events[rdelay.TransferEvent](e)) > 0 })
}

func TestItemsArriveInDueOrderAndNeverEarly(t *testing.T) {
	e := te.New(t)
	q := open(e, neverPoll)
	start := e.Now().Add(200 * time.Millisecond)
	requests, values := numbered(20, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{At: start.Add(time.Duration(i) * 7 * time.Millisecond)}
	})
	backwards := slices.Clone(requests)
	slices.Reverse(backwards)
	te.Must(q.OfferBatch(e.Ctx, backwards))

	for i, want := range values {
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), want)
		if now := e.Now(); now.Before(requests[i].At) {
			t.Fatalf("item %d came %v early", i, requests[i].At.Sub(now))
		}
	}
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestEqualDueTimesLeaveInOfferOrder(t *testing.T) {
	e := te.New(t)
	requests, values := numbered(2500, func(int) delayed.OfferRequest[string] { return delayed.OfferRequest[string]{At: time.UnixMilli(1)} })
	te.Must(openIdle(e).OfferBatch(e.Ctx, requests))
	q := open(e, neverPoll)
	e.Await("all are ready", func() bool { return te.Must(q.Len(e.Ctx)) == 0 })
	te.Equal(t, "order", te.Must(q.Ready().Drain(e.Ctx, 3000)), values)
}

func TestShortQueueKeepsOfferOrder(t *testing.T) {
	e := te.New(t)
	random := rand.New(rand.NewPCG(1, 1))
	var due, staying []string
	requests, _ := numbered(3000, func(i int) delayed.OfferRequest[string] {
		if random.IntN(2) == 0 {
			staying = append(staying, strconv.Itoa(i))
			return delayed.OfferRequest[string]{Delay: time.Hour}
		}
		due = append(due, strconv.Itoa(i))
		return delayed.OfferRequest[string]{At: time.UnixMilli(1 + random.Int64N(1e6))}
	})
	te.Must(openIdle(e).OfferBatch(e.Ctx, requests))
	q := open(e, neverPoll)
	e.Await("the due are ready", func() bool { return te.Must(q.Len(e.Ctx)) == len(staying) })

	slices.SortStableFunc(due, func(a, b string) int {
		return requests[te.Must(strconv.Atoi(a))].At.Compare(requests[te.Must(strconv.Atoi(b))].At)
	})
	te.Equal(t, "ready", te.Must(q.Ready().Drain(e.Ctx, 3000)), due)
	te.Equal(t, "listed", listedValues(e), staying)
}

func TestAMessageWakesAnotherProcess(t *testing.T) {
	e := te.New(t)
	consumer := open(e, neverPoll)
	awaitSettled(e)
	e.Client = e.NewClient(e.Redis)
	te.Must(openIdle(e).Offer(e.Ctx, "v", 20*time.Millisecond))
	te.Equal(t, "taken", te.Must(consumer.Take(e.Ctx)), "v")
}

func TestForeignMessagesMoveNothingEarlyAndDelayNothing(t *testing.T) {
	e := te.New(t)
	q := open(e, neverPoll)
	awaitSettled(e)
	te.Must(q.Offer(e.Ctx, "far", time.Hour))
	te.Must(q.Offer(e.Ctx, "near", 100*time.Millisecond))
	for _, message := range []string{"0", "-5", "garbage", "99999999999999999999999", "9000000000000"} {
		te.Must(e.Redis.Publish(e.Ctx, keys.Channel, message).Result())
	}
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "near")
	te.Equal(t, "pending", pendingValues(e, q), []string{"far"})
}

func TestThePollFindsWhatNoMessageAnnounced(t *testing.T) {
	e := te.New(t)
	q := open(e, delayed.WithPollInterval(20*time.Millisecond))
	awaitSettled(e)
	for i := range 3 {
		plant(e, 1, entry("12345678", strconv.Itoa(i)))
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), strconv.Itoa(i))
	}
}

func TestTransferRunsAfterTheSubscriptionReturns(t *testing.T) {
	e := te.NewProxied(t)
	q := open(e, neverPoll)
	awaitSettled(e)
	e.Proxy.Refuse(faultproxy.Subscribers)
	e.Proxy.Cut(faultproxy.Subscribers)
	e.AwaitLog("subscriber lost its connection")
	plant(e, 1, entry("12345678", "missed"))
	e.Proxy.Admit()
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "missed")
	te.Equal(t, "times logged", strings.Count(e.Log(), "subscriber lost"), 1)
}

func TestQueuesShareOneSubscriber(t *testing.T) {
	e := te.NewProxied(t)
	var queues []*delayed.Queue[string]
	for i := range 50 {
		queues = append(queues, te.Must(delayed.Open(e.Ctx, e.Client, strconv.Itoa(i), compat.String())))
	}
	for _, q := range queues {
		awaitSubscribers(e, compat.KeysOf(q.Name()).Channel, 1)
	}
	te.Equal(t, "subscriber connections", e.Proxy.Count(faultproxy.Subscribers), 1)

	queues[0].Close()
	awaitSubscribers(e, compat.KeysOf("0").Channel, 0)
	for _, q := range queues {
		q.Close()
	}
	e.Await("the subscriber has gone", func() bool { return e.Proxy.Count(faultproxy.Subscribers) == 0 })
	open(e)
	awaitSubscribers(e, keys.Channel, 1)
}

func TestTransferOutlivesOpensContext(t *testing.T) {
	e := te.New(t)
	ctx, cancel := context.WithCancel(e.Ctx)
	q := te.Must(delayed.Open(ctx, e.Client, name, compat.String()))
	cancel()
	te.Must(q.Offer(e.Ctx, "v", 10*time.Millisecond))
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "v")
}

func TestManyProcessesMoveEachItemOnce(t *testing.T) {
	e := te.New(t)
	var q *delayed.Queue[string]
	for range 4 {
		e.Client = e.NewClient(e.Redis)
		q = open(e)
	}
	start := e.Now().Add(100 * time.Millisecond)
	requests, values := numbered(400, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{At: start.Add(time.Duration(i/4) * time.Millisecond)}
	})
	te.Must(q.OfferBatch(e.Ctx, requests))
	te.Equal(t, "taken", takeN(e, q, len(values)), values)
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestBothLayoutsMoveAndMalformedEntriesAreSetAside(t *testing.T) {
	e := te.New(t)
	plant(e, -7, entry("\x08oldtags", "negative score"))
	plant(e, 1, entry("\x08newlayou", "new"))
	plant(e, 2, []byte("too short"))
	plant(e, 3, append(entry("12345678", "trailing"), 0))
	plant(e, 4, []byte{})
	plant(e, 5.5, entry("12345678", ""))
	q := open(e)

	te.Equal(t, "taken", takeN(e, q, 3), []string{"negative score", "new", ""})
	aside := te.Must(e.Redis.ZRangeWithScores(e.Ctx, "rdelay:set-aside:{orders}", 0, -1).Result())
	te.Equal(t, "set aside", len(aside), 3)
	te.Equal(t, "first set aside", fmt.Sprint(aside[0]), "{2 too short}")
	te.Equal(t, "keys left", allKeys(e), []string{"rdelay:set-aside:{orders}"})
	e.AwaitLog("set aside")
}

func TestLuaAndGoAgreeOnWhatIsAnEntry(t *testing.T) {
	e := te.New(t)
	random := rand.New(rand.NewPCG(2, 2))
	var want []string
	for i := range 400 {
		tag := fmt.Sprintf("%c%07d", 7+random.IntN(2), i) + strings.Repeat("x", random.IntN(2))
		raw := entry(tag, strings.Repeat("\x00", []int{0, 1, 2, 255, 256, 257}[random.IntN(6)]))
		switch random.IntN(4) {
		case 0:
			raw[8+random.IntN(len(raw)-8)] ^= 1
		case 1:
			raw = raw[:len(raw)-1]
		}
		plant(e, float64(i), raw)
		if parsed, err := compat.ParseEntry(raw); err == nil {
			want = append(want, string(parsed.Payload))
		}
	}
	q := open(e)
	e.Await("all have left", func() bool { return te.Must(q.Len(e.Ctx)) == 0 })
	te.Equal(t, "ready", te.Must(q.Ready().Drain(e.Ctx, 400)), want)
}

func TestAReadyListOfTheWrongTypeLosesNothing(t *testing.T) {
	e := te.New(t)
	q := open(e)
	te.Must(e.Redis.Set(e.Ctx, keys.Ready, "in the way", 0).Result())
	te.Must(q.Offer(e.Ctx, "v", 0))
	e.AwaitLog(`\"orders\" is a string, not a list`)
	e.Await("the observer knows", func() bool {
		return slices.ContainsFunc(te.Events[rdelay.TransferEvent](e), func(event rdelay.TransferEvent) bool {
			return errors.Is(event.Err, rdelay.ErrWrongType)
		})
	})
	te.Equal(t, "pending", pendingValues(e, q), []string{"v"})

	te.Must(e.Redis.Del(e.Ctx, keys.Ready).Result())
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "v")
}

func TestTransferWorksAroundDamagedKeys(t *testing.T) {
	for key, phrase := range map[string]string{keys.Order: "not a list", keyIndex: "not a hash"} {
		e := te.New(t)
		q := open(e)
		te.Must(q.Offer(e.Ctx, "v", 100*time.Millisecond))
		te.Must(e.Redis.Set(e.Ctx, key, "in the way", 0).Result())
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "v")
		e.AwaitLog(phrase)
	}
}

func TestAnEvictedOrderListIsReportedAndLosesNothing(t *testing.T) {
	e := te.New(t)
	producer := openIdle(e)
	te.Must(producer.Offer(e.Ctx, "due", 0))
	te.Must(producer.Offer(e.Ctx, "later", time.Hour))
	te.Must(e.Redis.Del(e.Ctx, keys.Order).Result())
	q := open(e)
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "due")
	e.AwaitLog("order list disagrees")
	te.Equal(t, "peeked", te.Found(q.PeekPending(e.Ctx)).Value, "later")
	te.Equal(t, "removed", te.Must(q.Remove(e.Ctx, "later")), true)
}

func TestLargePayloadsMoveInBoundedCalls(t *testing.T) {
	e := te.New(t)
	requests := slices.Repeat([]delayed.OfferRequest[string]{{Value: strings.Repeat("x", 600_000), At: time.UnixMilli(1)}}, 6)
	te.Must(openIdle(e).OfferBatch(e.Ctx, requests))
	open(e)
	e.Await("all have moved", func() bool {
		moved := 0
		for _, event := range te.Events[rdelay.TransferEvent](e) {
			if moved += event.Moved; event.Moved > 2 {
				t.Fatalf("one call moved %d items of 600 kB", event.Moved)
			}
		}
		return moved == len(requests)
	})
}

func TestUseAfterClose(t *testing.T) {
	for _, closing := range []string{"queue", "client"} {
		e := te.New(t)
		q := open(e)
		id := te.Must(q.Offer(e.Ctx, "kept", time.Hour))
		blocked := make(chan error)
		go func() { blocked <- te.ErrOf(q.Take(e.Ctx)) }()
		for range 2 {
			if closing == "queue" {
				te.OK(t, q.Close())
			} else {
				te.OK(t, e.Client.Close())
				te.Fails(t, te.ErrOf(delayed.Open(e.Ctx, e.Client, name, compat.String())), rdelay.ErrClosed)
			}
		}
		errs := []error{
			<-blocked,
			te.ErrOf(q.Offer(e.Ctx, "v", 0)),
			te.ErrOf(q.OfferBatch(e.Ctx, nil)),
			te.ErrOf(q.Cancel(e.Ctx, id)),
			te.ErrOf(q.Remove(e.Ctx, "kept")),
			te.ErrOfFind(q.PopPending(e.Ctx)),
			te.ErrOf(q.Clear(e.Ctx)),
			te.ErrOf(q.Take(e.Ctx)),
			q.Ready().Put(e.Ctx, "v"),
		}
		for _, err := range q.Pending(e.Ctx) {
			errs = append(errs, err)
		}
		for _, err := range errs {
			te.Fails(t, err, rdelay.ErrClosed, `queue "orders"`)
		}
		te.Equal(t, "listed, through the borrowed client", listedValues(e), []string{"kept"})
	}
}
