//go:build integration

package production

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// fill makes Redis full, whatever is consumed, until free is called.
func (a *app) fill() (free func()) {
	limit := func(bytes string) { testenv.OK(a.t, a.rdb.ConfigSet(a.ctx, "maxmemory", bytes).Err()) }
	limit("1")
	return func() { limit("0") }
}

func TestMaxmemory(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		server := redisserver.Start(t, flavor).Client()
		a := newApp(t, server)
		tr := a.startTraffic(trafficOptions{})
		// Nothing transfers these until Redis is full.
		a.offer(a.openProducer("failing"), "bad", 0)
		keyed := a.openProducer("keyed")
		a.offer(keyed, "due", 0, delayed.WithKey("due"))
		a.offer(keyed, "cancelled", time.Hour, delayed.WithKey("cancelled"))

		free := a.fill()
		for _, l := range tr.lanes() {
			a.await("an offer is refused", func() bool { return l.refusal(rdelay.ErrOutOfMemory) != nil })
			a.awaitEmpty(l.out)
		}
		testenv.Fails(t, testenv.ErrOf(keyed.Offer(a.ctx, "new", 0, delayed.WithKey("due"), delayed.WithReplace())), rdelay.ErrOutOfMemory)
		testenv.Fails(t, keyed.Ready().Put(a.ctx, "new"), rdelay.ErrOutOfMemory)
		testenv.Equal(t, "CancelKey", testenv.Must(keyed.CancelKey(a.ctx, "cancelled")), true)
		a.expectTake(a.open("keyed"), "due")
		a.useDeadLetters(a.open("failing"), "bad")

		tr.survive("memory is freed", free)
		tr.finish(harm{}, harm{})
		testenv.Equal(t, "uncertain offers", tr.taken.total().uncertain+tr.worked.total().uncertain, 0)

		a.fill()
		a.expectPromptCancel(keyed, a.blocked(server))
	})
}

func TestLongShuffledQueueAtMaxmemory(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t).Client()
	a := newApp(t, server)
	a.offerShuffled("orders")
	a.fill()
	a.drainShuffled("orders")
	testenv.Equal(t, "a sort was tried", a.calls(server, "get") > 0, true)
	testenv.Equal(t, "sorts that found room", a.calls(server, "rename"), 0)
}

func TestDamagedKeys(t *testing.T) {
	t.Parallel()
	const timeout, order = "redisson_delay_queue_timeout:", "redisson_delay_queue:"
	for name, c := range map[string]struct {
		prefix    string // of the damaged key in both queues
		wrongType bool
		logged    string // if transfer meets the damage too
		limit     harm
	}{
		"order list evicted":        {prefix: order, logged: "the order list disagrees"},
		"timeout set evicted":       {prefix: timeout, logged: "the order list disagrees", limit: harm{lost: some}},
		"order list of wrong type":  {prefix: order, wrongType: true, logged: "is a string, not a list"},
		"timeout set of wrong type": {prefix: timeout, wrongType: true, logged: "is a string, not a zset", limit: harm{lost: some}},
		"key index of wrong type":   {prefix: "rdelay:keys:", wrongType: true},
	} {
		parallel(t, name, func(t *testing.T) {
			a := newApp(t, redisserver.Start(t).Client())
			tr := a.startTraffic(trafficOptions{})
			producer := a.open(takenName, delayed.WithoutTransfer())
			keys := []string{c.prefix + takenName, c.prefix + workedName}
			tr.survive(name, func() {
				for _, l := range tr.lanes() {
					testenv.OK(t, l.offer(a.ctx, 3*time.Second)) // so that something is pending
				}
				if c.wrongType {
					testenv.OK(t, a.rdb.MSet(a.ctx, keys[0], "x", keys[1], "x").Err())
					a.awaitLog(c.logged)
					// A keyed offer, since only that needs the key index.
					_, err := producer.Offer(a.ctx, "refused", 0, delayed.WithKey("k"))
					testenv.Fails(t, err, rdelay.ErrWrongType, keys[0])
				}
				if c.wrongType && c.logged != "" {
					a.await("a plain offer is refused", func() bool { return tr.taken.refusal(rdelay.ErrWrongType) != nil })
					testenv.Fails(t, tr.taken.refusal(rdelay.ErrWrongType), rdelay.ErrWrongType, keys[0])
				}
				if c.logged == "" {
					tr.awaitFlow(20) // plain offers go on, and are delivered
				} else if c.wrongType && c.limit.lost == 0 {
					a.await("what remains is delivered", func() bool { return tr.taken.total().lost+tr.worked.total().lost == 0 })
				}
				testenv.OK(t, a.rdb.Del(a.ctx, keys...).Err())
				a.awaitLog(c.logged)
			})
			tr.finish(c.limit, c.limit)
		})
	}
}

// While a consumer's key has the wrong type, items wait where they are.
func TestConsumersKeyOfWrongType(t *testing.T) {
	t.Parallel()
	for _, key := range []string{takenName, workedName, "rdelay:items:" + workedName, "rdelay:leases:" + workedName, "rdelay:retries:" + workedName} {
		parallel(t, key, func(t *testing.T) {
			a := newApp(t, redisserver.Start(t).Client())
			tr := a.startTraffic(trafficOptions{})
			tr.survive("wrong type", func() {
				a.await("the key is free to spoil", func() bool { return a.rdb.SetNX(a.ctx, key, "x", 0).Val() })
				a.awaitLog(key + `\" is a string`)
				if key == takenName {
					a.await("Take fails", func() bool { return tr.takeErr.Load() != nil })
					testenv.Fails(t, *tr.takeErr.Load(), rdelay.ErrWrongType, key)
				}
				testenv.OK(t, a.rdb.Del(a.ctx, key).Err())
			})
			tr.awaitFlow(20)
			tr.takeErr.Store(nil)
			tr.finishUnharmed()
		})
	}
}

func TestEvictedRetriesAreReported(t *testing.T) {
	t.Parallel()
	a := newApp(t, redisserver.Start(t).Client())
	q := a.open("orders")
	a.offer(q, "evicted", 0)
	done := make(chan string, 1)
	a.work(q, func(_ context.Context, m worker.Message[string]) error {
		if m.Value == "evicted" {
			return worker.RetryAfter(time.Hour, nil)
		}
		done <- m.Value
		return nil
	})
	a.await("the item awaits its retry", func() bool { return a.handled(rdelay.OutcomeRetried) == 1 })
	testenv.Equal(t, "keys evicted", testenv.Must(a.rdb.Del(a.ctx, "rdelay:items:{orders}").Result()), 1)
	retry := testenv.Must(a.rdb.ZRange(a.ctx, "rdelay:retries:{orders}", 0, 0).Result())[0]
	testenv.OK(t, a.rdb.ZAdd(a.ctx, "rdelay:retries:{orders}", redis.Z{Member: retry}).Err()) // due now

	a.offer(q, "later", 0)
	testenv.Equal(t, "the next item", testenv.Receive(a.ctx, t, done), "later")
	a.awaitLog(`as after an eviction" queue=orders count=1`)
	a.awaitEmpty(q)
}
