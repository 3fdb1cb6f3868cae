package delayed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func isScript(c faultproxy.Command) bool { return c.Is("evalsha", "eval") }

func TestOfferWritesRedissonsFormatAndNothingElse(t *testing.T) {
	e := te.New(t)
	before := e.Now()
	id := te.Must(open(e).Offer(e.Ctx, "order-42", time.Hour))

	stored := te.Must(e.Redis.ZRangeWithScores(e.Ctx, keys.Timeout, 0, -1).Result())
	raw := stored[0].Member.(string)
	te.Equal(t, "tag's first byte", raw[0], 7)
	te.Equal(t, "rest of the entry", raw[8:], "\x08\x00\x00\x00\x00\x00\x00\x00order-42")
	te.Equal(t, "ID", id.String(), fmt.Sprintf("%.0f-%x", stored[0].Score, raw[:8]))
	te.Equal(t, "keys", allKeys(e), []string{"redisson_delay_queue:{orders}", "redisson_delay_queue_timeout:{orders}"})
	if id.Due().Before(before.Add(time.Hour)) || id.Due().After(e.Now().Add(time.Hour+time.Millisecond)) {
		t.Errorf("due at %v, which is not an hour after the offer at %v", id.Due(), before)
	}
	checkListMatchesSet(t, e)
}

func TestDueTimes(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	for what, c := range map[string]struct {
		at   time.Time
		want int64
	}{
		"whole millisecond": {time.UnixMilli(5000), 5000},
		"rounds up":         {time.UnixMilli(5000).Add(1), 5001},
		"before 1970":       {time.UnixMilli(-5000), 0},
		"printed as 4e+12":  {time.UnixMilli(4e12), 4e12},
		"sixteen digits":    {time.UnixMilli(1<<53 - 1), 1<<53 - 1},
		"latest":            {time.UnixMilli(1 << 53), 1 << 53},
	} {
		id := te.Must(q.OfferAt(e.Ctx, what, c.at))
		te.Equal(t, what, id.Due().UnixMilli(), c.want)
		te.Equal(t, what, te.Found(q.Lookup(e.Ctx, te.Must(delayed.ParseID(id.String())))).Value, what)
		te.Equal(t, what, te.Must(q.Cancel(e.Ctx, id)), true)
	}
	id := te.Must(q.Offer(e.Ctx, "longest delay", math.MaxInt64))
	te.Equal(t, "cancelled", te.Must(q.Cancel(e.Ctx, id)), true)
}

func TestOfferPublishesOnlyTheTrueHead(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	sub := e.Redis.Subscribe(e.Ctx, keys.Channel)
	defer sub.Close()
	te.Must(sub.Receive(e.Ctx))

	const base = 1 << 52 // more digits than Lua prints
	at := func(n int64) time.Time { return time.UnixMilli(base + n) }
	te.Must(q.OfferAt(e.Ctx, "head", at(50)))
	later := te.Must(q.OfferAt(e.Ctx, "behind it", at(60)))
	te.Must(q.OfferBatch(e.Ctx, []delayed.OfferRequest[string]{{At: at(70)}, {At: at(40)}, {At: at(45)}}))
	te.Found(q.Reschedule(e.Ctx, later, at(30)))
	debounce := []delayed.OfferOption{delayed.WithKey("k"), delayed.WithReplace()}
	te.Must(q.OfferBatch(e.Ctx, []delayed.OfferRequest[string]{{At: at(10), Options: debounce}, {At: at(20), Options: debounce}}))

	for _, want := range []int64{50, 40, 30, 20} {
		te.Equal(t, "message", te.Must(sub.ReceiveMessage(e.Ctx)).Payload, strconv.FormatInt(base+want, 10))
	}
}

func TestConcurrentOffersEachGetTheirOwnResult(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	ids := make([]delayed.ID, 300)
	var callers sync.WaitGroup
	for i := range ids {
		callers.Go(func() { ids[i] = te.Must(q.Offer(e.Ctx, strconv.Itoa(i), time.Duration(i)*time.Minute)) })
	}
	callers.Wait()
	for i, id := range ids {
		te.Equal(t, "value", te.Found(q.Lookup(e.Ctx, id)).Value, strconv.Itoa(i))
	}
	stored := 0
	for _, event := range te.Events[rdelay.OfferEvent](e) {
		stored += event.Stored
	}
	te.Equal(t, "offers observed", stored, len(ids))
}

// gate holds each script call until it is opened.
type gate struct{ reached, opened chan struct{} }

func (gate) DialHook(next redis.DialHook) redis.DialHook { return next }

func (gate) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (g gate) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			g.reached <- struct{}{}
			<-g.opened
		}
		return next(context.WithoutCancel(ctx), cmd)
	}
}

func TestACallerMayReuseItsBytesOnceOfferReturns(t *testing.T) {
	e := te.New(t)
	rdb := e.Connect(&redis.Options{Addr: e.Redis.Options().Addr})
	q := te.Must(delayed.Open(e.Ctx, e.NewClient(rdb), name, compat.Bytes(), delayed.WithoutTransfer()))
	g := gate{reached: make(chan struct{}), opened: make(chan struct{})}
	rdb.AddHook(g)

	ctx, cancel := context.WithCancel(e.Ctx)
	go func() {
		<-g.reached
		cancel()
	}()
	buffer := []byte("offered")
	te.Fails(t, te.ErrOf(q.Offer(ctx, buffer, time.Hour)), rdelay.ErrOutcomeUnknown)
	copy(buffer, "reused!")
	close(g.opened)
	te.OK(t, q.Close())
	te.Equal(t, "stored", listedValues(e), []string{"offered"})
}

func TestLostReplyStoresOnce(t *testing.T) {
	e := te.NewProxied(t)
	q := openIdle(e)
	e.Proxy.DropReply(isScript)
	te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "once", time.Hour)), rdelay.ErrOutcomeUnknown, `"orders"`, "offer")
	te.Equal(t, "pending", pendingValues(e, q), []string{"once"})

	id := te.Found(q.PeekPending(e.Ctx)).ID
	e.Proxy.DropReply(isScript)
	id, _, err := q.Reschedule(e.Ctx, id, e.Now().Add(time.Minute))
	te.Fails(t, err, rdelay.ErrOutcomeUnknown)
	te.Equal(t, "under the new ID", te.Found(q.Lookup(e.Ctx, id)).Value, "once")
	e.Proxy.DropReply(isScript)
	te.Fails(t, te.ErrOf(q.Cancel(e.Ctx, id)), rdelay.ErrOutcomeUnknown)
	te.Equal(t, "pending", pendingValues(e, q), nil)
}

func TestLostReplyStoresOnceOnALentClient(t *testing.T) {
	e := te.NewProxied(t)
	pipeliner := te.Must(e.Connect(&redis.Options{Addr: e.Proxy.Addr()}).AutoPipeline())
	e.Client = e.NewClient(pipeliner)
	producer := openIdle(e)
	e.Proxy.DropReply(isScript)
	te.Fails(t, te.ErrOf(producer.Offer(e.Ctx, "once", 0)), rdelay.ErrOutcomeUnknown)
	te.Equal(t, "pending", pendingValues(e, producer), []string{"once"})
	te.Equal(t, "taken", te.Must(open(e).Take(e.Ctx)), "once")
}

func TestOfferOutlastsAFlushedScriptCache(t *testing.T) {
	e := te.New(t)
	q := open(e)
	for _, value := range []string{"before", "after"} {
		te.Must(q.Offer(e.Ctx, value, 0))
		te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), value)
		te.Must(e.Redis.ScriptFlush(e.Ctx).Result())
	}
}

func numbered(n int, request func(i int) delayed.OfferRequest[string]) (requests []delayed.OfferRequest[string], values []string) {
	for i := range n {
		r := request(i)
		r.Value = strconv.Itoa(i)
		requests, values = append(requests, r), append(values, r.Value)
	}
	return requests, values
}

func TestBatchOfTenThousand(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	start := time.UnixMilli(4e12)
	requests, values := numbered(10_000, func(i int) delayed.OfferRequest[string] {
		return delayed.OfferRequest[string]{At: start.Add(-time.Duration(i) * time.Second)}
	})
	for i, result := range te.Must(q.OfferBatch(e.Ctx, requests)) {
		if result.Err != nil || !result.ID.Due().Equal(requests[i].At) {
			t.Fatalf("result %d is %+v", i, result)
		}
	}
	te.Equal(t, "offer order", listedValues(e), values)
	te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), len(values))
	te.Equal(t, "results of no requests", te.Must(q.OfferBatch(e.Ctx, nil)), nil)
}

func TestBatchWithOneBadRequestStoresNothing(t *testing.T) {
	e := te.New(t)
	results, err := open(e).OfferBatch(e.Ctx, []delayed.OfferRequest[string]{{Delay: time.Hour}, {Delay: time.Hour, At: time.Now()}})
	te.Fails(t, err, rdelay.ErrInvalid, "request 1", "both Delay and At")
	te.Equal(t, "results", len(results), 2)
	te.Fails(t, results[0].Err, rdelay.ErrInvalid, "not sent")
	te.Equal(t, "keys", allKeys(e), nil)
}

func TestBatchThatFailsHalfWay(t *testing.T) {
	e := te.NewProxied(t)
	q := openIdle(e)
	requests, values := numbered(1200, func(int) delayed.OfferRequest[string] { return delayed.OfferRequest[string]{Delay: time.Hour} })
	e.Proxy.DropReply(func(c faultproxy.Command) bool {
		return slices.ContainsFunc(c, func(arg string) bool { return strings.HasSuffix(arg, "\x00700") })
	})
	results, err := q.OfferBatch(e.Ctx, requests)
	te.Fails(t, err, rdelay.ErrOutcomeUnknown)
	te.Equal(t, "results", len(results), len(requests))
	for i, result := range results {
		te.Equal(t, fmt.Sprint("stored ", i), result.Err == nil, i < 500)
		te.Equal(t, fmt.Sprint("unknown ", i), errors.Is(result.Err, rdelay.ErrOutcomeUnknown), i >= 500 && i < 1000)
	}
	te.Equal(t, "listed", listedValues(e), values[:1000])
}

func TestBadInputChangesNothing(t *testing.T) {
	e := te.New(t, rdelay.WithMaxPayload(10))
	q := open(e)
	id := te.Must(q.Offer(e.Ctx, "0123456789", time.Hour))
	tooLate := time.UnixMilli(1 << 53).Add(1)
	reopen := func(name string, codec compat.Codec[string], options ...delayed.Option) error {
		return te.ErrOf(delayed.Open(e.Ctx, e.Client, name, codec, options...))
	}
	for phrase, err := range map[string]error{
		"name is empty":       reopen("", compat.String()),
		"the limit is 1024":   reopen(strings.Repeat("n", 1025), compat.String()),
		"codec is nil":        reopen(name, nil),
		"codec objects":       reopen(name, invalidCodec{}),
		"WithPollInterval":    reopen(name, compat.String(), delayed.WithPollInterval(0)),
		"WithReplicaAck":      reopen(name, compat.String(), delayed.WithReplicaAck(0, time.Second)),
		"WithDiskAck":         reopen(name, compat.String(), delayed.WithDiskAck(0)),
		"-1ns is negative":    te.ErrOf(q.Offer(e.Ctx, "v", -1)),
		"holds exactly":       te.ErrOf(q.OfferAt(e.Ctx, "v", tooLate)),
		"latest that a":       te.ErrOf(q.OfferAt(e.Ctx, "v", time.Unix(1<<60, 0))),
		"Redis score":         te.ErrOfFind(q.Reschedule(e.Ctx, id, tooLate)),
		"ID is zero":          te.ErrOf(q.Cancel(e.Ctx, delayed.ID{})),
		"bytes, not 0":        te.ErrOf(q.Offer(e.Ctx, "v", 0, delayed.WithKey(""))),
		"bytes, not 1025":     te.ErrOf(q.CancelKey(e.Ctx, strings.Repeat("k", 1025))),
		"needs WithKey":       te.ErrOf(q.Offer(e.Ctx, "v", 0, delayed.WithReplace())),
		"0s is not positive":  te.ErrOf(q.Expire(e.Ctx, 0)),
		"never set":           te.ErrOf(q.OfferAt(e.Ctx, "x", time.Time{})),
		"zero time.Time":      te.ErrOfFind(q.RescheduleKey(e.Ctx, "x", time.Time{})),
		"Persist clears":      te.ErrOf(q.ExpireAt(e.Ctx, time.Time{})),
		"from rdelay.NewClie": te.ErrOf(delayed.Open(e.Ctx, nil, name, compat.String())),
	} {
		te.Fails(t, err, rdelay.ErrInvalid, phrase)
	}
	te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "01234567890", 0)), rdelay.ErrTooLarge, "11 bytes", "limit is 10")

	cancelled, cancel := context.WithCancel(e.Ctx)
	cancel()
	err := te.ErrOf(q.Offer(cancelled, "v", 0))
	te.Fails(t, err, context.Canceled)
	te.Equal(t, "outcome unknown", errors.Is(err, rdelay.ErrOutcomeUnknown), false)

	te.Equal(t, "pending", pendingValues(e, q), []string{"0123456789"})
	te.Equal(t, "still there", te.Present(q.Lookup(e.Ctx, id)), true)
}

type invalidCodec struct{ compat.Codec[string] }

func (invalidCodec) Validate() error { return errors.New("the codec objects") }

func TestDefaultPayloadLimit(t *testing.T) {
	e := te.New(t)
	q := open(e)
	largest := strings.Repeat("x", 16<<20)
	te.Fails(t, te.ErrOf(q.Offer(e.Ctx, largest+"x", 0)), rdelay.ErrTooLarge)
	te.Must(q.Offer(e.Ctx, largest, 0))
	te.Equal(t, "taken whole", te.Must(q.Take(e.Ctx)) == largest, true)
}

func TestWrongTypeIsNamedAndChangesNothing(t *testing.T) {
	for _, key := range []string{keys.Timeout, keys.Order, keys.Ready} {
		e := te.New(t)
		q := openIdle(e)
		te.Must(e.Redis.Set(e.Ctx, key, "someone else's", 0).Result())
		phrase := fmt.Sprintf("%q is a string", key)

		te.Fails(t, te.ErrOf(delayed.Open(e.Ctx, e.Client, name, compat.String())), rdelay.ErrWrongType, phrase)
		te.Fails(t, te.ErrOf(q.Stats(e.Ctx)), rdelay.ErrWrongType, phrase)
		if key == keys.Ready {
			te.Fails(t, te.ErrOf(q.Take(e.Ctx)), rdelay.ErrWrongType, phrase)
			te.Fails(t, te.ErrOf(q.Ready().Clear(e.Ctx)), rdelay.ErrWrongType, phrase)
		} else {
			te.Fails(t, te.ErrOf(q.Offer(e.Ctx, "v", 0)), rdelay.ErrWrongType, phrase)
			te.Fails(t, te.ErrOf(q.Clear(e.Ctx)), rdelay.ErrWrongType, phrase)
			te.Fails(t, te.ErrOf(q.Expire(e.Ctx, time.Millisecond)), rdelay.ErrWrongType, phrase)
		}
		te.Equal(t, "keys", allKeys(e), []string{key})
	}
}
