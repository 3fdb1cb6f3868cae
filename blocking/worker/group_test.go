package worker_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func inFlight(e *te.Env, queues ...*blocking.Queue[string]) (items int) {
	for _, q := range queues {
		items += te.Must(worker.ReadStats(e.Ctx, q)).InFlight
	}
	return items
}

func TestAGroupHasOneLimitAndAQueueItsOwn(t *testing.T) {
	e := te.New(t)
	group := te.Must(worker.NewGroup(worker.WithConcurrency(5)))
	handler, calls := byHand(e)
	capped, a, b := list(e, "capped", 10), list(e, "a", 10), list(e, "b", 10)
	te.OK(t, worker.Handle(group, capped, handler, worker.WithConcurrency(1), worker.WithWeight(100)))
	te.OK(t, worker.Handle(group, a, handler, worker.WithConcurrency(100)))
	te.OK(t, worker.Handle(group, b, handler))
	startGroup(t, e, group)

	var running []call
	for done := range 30 {
		for len(running) < min(5, 20-done) || len(running) == 0 {
			running = append(running, te.Receive(e.Ctx, t, calls))
		}
		if all, own := inFlight(e, capped, a, b), inFlight(e, capped); all > 5 || own > 1 {
			t.Fatalf("%d items are in flight, and %d of the capped queue", all, own)
		}
		running[0].result <- nil
		running = running[1:]
		awaitOutcomes(e, done+1)
	}
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestWeightsShareTheHandlers(t *testing.T) {
	e := te.New(t)
	group := te.Must(worker.NewGroup())
	handler, calls := byHand(e)
	te.OK(t, worker.Handle(group, list(e, "heavy", 100), handler, worker.WithWeight(3)))
	te.OK(t, worker.Handle(group, list(e, "light", 100), handler))
	startGroup(t, e, group)
	handled := map[string]int{}
	for len(handled) < 2 || handled["heavy"]+handled["light"] < 80 {
		c := te.Receive(e.Ctx, t, calls)
		handled[c.Queue]++
		c.result <- nil
	}
	if light := handled["light"]; light < 18 || light > 22 {
		t.Errorf("of 80 items, %d were the light queue's", light)
	}
}

func TestAQueueAddedBesideAFloodIsServedAtOnce(t *testing.T) {
	e := te.New(t)
	group := te.Must(worker.NewGroup())
	handler, calls := byHand(e)
	te.OK(t, worker.Handle(group, list(e, "flooded", 1000), handler))
	startGroup(t, e, group)
	for range 20 {
		te.Receive(e.Ctx, t, calls).result <- nil
	}
	c := te.Receive(e.Ctx, t, calls)

	te.Must(e.Redis.RPush(e.Ctx, "quiet", 42).Result())
	quiet := make(chan worker.Message[int64], 1)
	te.OK(t, worker.Handle(group, te.Must(blocking.Open(e.Ctx, e.Client, "quiet", compat.Long())), func(_ context.Context, m worker.Message[int64]) error {
		quiet <- m
		return nil
	}))
	for overtaken := 0; len(quiet) == 0; overtaken++ {
		te.Equal(t, "the flood goes first", overtaken > 2, false)
		c.result <- nil
		c = te.Receive(e.Ctx, t, calls)
	}
	m := <-quiet
	te.Equal(t, "message", m, worker.Message[int64]{ID: m.ID, Value: 42, Attempt: 1, Queue: "quiet"})
}

func TestBrokenQueuesStopNoOther(t *testing.T) {
	e := te.New(t)
	group := te.Must(worker.NewGroup(worker.WithConcurrency(2), worker.WithMaxAttempts(1)))
	damage := []string{"rdelay:items:{a}", "rdelay:leases:{b}", "rdelay:dead:{c}"}
	for i, key := range damage {
		te.Must(e.Redis.Set(e.Ctx, key, "in the way", 0).Result())
		te.OK(t, worker.Handle(group, list(e, string(rune('a'+i)), 5), func(context.Context, message) error { return errors.New("no") }))
	}
	healthy := list(e, "healthy", 0)
	te.OK(t, worker.Handle(group, healthy, succeed))
	startGroup(t, e, group)
	for _, key := range damage {
		e.AwaitLog(key + `\" is a string`)
	}
	for range 20 {
		te.OK(t, healthy.Put(e.Ctx, "v"))
	}
	te.Equal(t, "outcomes", awaitOutcomes(e, 20), slices.Repeat([]rdelay.Outcome{rdelay.OutcomeAcknowledged}, 20))

	te.Must(e.Redis.Del(e.Ctx, damage...).Result())
	te.Equal(t, "once mended", awaitOutcomes(e, 35)[20:], slices.Repeat([]rdelay.Outcome{rdelay.OutcomeDead}, 15))
}

func TestALargeGroupPollsOnAFewConnections(t *testing.T) {
	t.Parallel()
	e := te.NewProxied(t)
	blocked := countCommands(e, func(c faultproxy.Command) bool { return c.Is("blmove") })
	group := te.Must(worker.NewGroup(worker.WithConcurrency(4), quickRetries, worker.WithMaxAttempts(10)))
	handler, calls := byHand(e)
	for i := range 200 {
		te.OK(t, worker.Handle(group, list(e, fmt.Sprint("tenant:", i), 0), handler))
	}
	te.OK(t, worker.Handle(group, open(e, "first"), handler))
	startGroup(t, e, group)
	te.Receive(e.Ctx, t, calls).result <- nil

	te.Must(e.Redis.RPush(e.Ctx, "tenant:7", "pushed").Result())
	te.Equal(t, "pushed straight to a list", te.Receive(e.Ctx, t, calls).Queue, "tenant:7")
	plantVersion1(e)
	left := []string{te.Receive(e.Ctx, t, calls).Value, te.Receive(e.Ctx, t, calls).Value}
	slices.Sort(left)
	te.Equal(t, "left by another process", left, []string{"expired", "retry due"})
	te.Equal(t, "blocking commands", blocked.Load(), 0)
	if connections := e.Proxy.Count(faultproxy.All); connections > 10 {
		t.Errorf("the group has %d connections", connections)
	}
}

func TestClosingAQueueTakesItOutOfItsGroup(t *testing.T) {
	e := te.New(t)
	group := te.Must(worker.NewGroup())
	q, other := open(e, "a"), list(e, "other", 0)
	te.OK(t, worker.Handle(group, q, succeed))
	te.OK(t, worker.Handle(group, other, succeed))
	stop := startGroup(t, e, group)
	awaitOutcomes(e, 1)
	te.OK(t, q.Close())
	te.Fails(t, worker.Handle(group, q, succeed), rdelay.ErrClosed)

	q = open(e, "b")
	te.OK(t, other.Put(e.Ctx, "c"))
	awaitOutcomes(e, 2)
	te.Equal(t, "ready", readyValues(e), []string{"b"})
	te.OK(t, worker.Handle(group, q, succeed))
	awaitOutcomes(e, 3)

	te.OK(t, stop())
	te.Fails(t, worker.Handle(group, list(e, "late", 0), succeed), rdelay.ErrClosed, "the group has stopped")
	te.Fails(t, group.Run(e.Ctx), rdelay.ErrInvalid, "only once")
}

func TestClosingTheClientEndsAGroup(t *testing.T) {
	e := te.New(t)
	group, neverRun := te.Must(worker.NewGroup()), te.Must(worker.NewGroup())
	te.OK(t, worker.Handle(group, open(e, "a"), succeed))
	te.OK(t, worker.Handle(neverRun, open(e), succeed))
	ended := make(chan error)
	go func() { ended <- group.Run(e.Ctx) }()
	awaitOutcomes(e, 1)
	te.OK(t, e.Client.Close())
	te.Fails(t, te.Receive(e.Ctx, t, ended), rdelay.ErrClosed)
	te.Fails(t, neverRun.Run(e.Ctx), rdelay.ErrClosed)
}

func TestADeployKeepsAnItemsHistory(t *testing.T) {
	options := []worker.Option{worker.WithGracePeriod(0), worker.WithMaxAttempts(2), quickRetries}
	for how, run := range map[string]func(context.Context, *blocking.Queue[string], worker.Handler[string]) error{
		"group": func(ctx context.Context, q *blocking.Queue[string], handler worker.Handler[string]) error {
			group := te.Must(worker.NewGroup(options...))
			return errors.Join(worker.Handle(group, q, handler), group.Run(ctx))
		},
		"Run": func(ctx context.Context, q *blocking.Queue[string], handler worker.Handler[string]) error {
			return worker.Run(ctx, q, handler, options...)
		},
	} {
		e := te.New(t)
		q := open(e, "v")
		seen := make(chan message, 1)
		handler := func(ctx context.Context, m message) error {
			if m.Attempt == 1 {
				return errors.New("down")
			}
			seen <- m
			<-ctx.Done()
			return ctx.Err()
		}
		var first message
		for deploy := range 3 {
			stop := inBackground(t, e, func(ctx context.Context) error { return run(ctx, q, handler) })
			if m := te.Receive(e.Ctx, t, seen); deploy == 0 {
				first = m
			} else {
				te.Equal(t, how, m, message{ID: first.ID, Value: "v", Attempt: 2, Queue: name})
			}
			te.OK(t, stop())
			plantRetry(e, fmt.Sprint("overdue.", deploy))
			te.OK(t, q.Put(e.Ctx, "behind"))
		}
		te.Equal(t, "stats", te.Must(worker.ReadStats(e.Ctx, q)), worker.Stats{Ready: 3, Retrying: 4})
	}
}

func TestAGroupRefusesBadInput(t *testing.T) {
	e := te.New(t)
	te.Fails(t, te.ErrOf(worker.NewGroup(worker.WithWeight(0))), rdelay.ErrInvalid, "WithWeight needs 1 to 1000000, not 0")
	te.Fails(t, new(worker.Group).Run(e.Ctx), rdelay.ErrInvalid, "NewGroup")

	sms := func(limit int) worker.Option { return worker.WithRateLimit("sms", limit, time.Second) }
	group, q := te.Must(worker.NewGroup()), open(e, "a")
	te.OK(t, worker.Handle(group, list(e, "texts", 0), succeed, sms(50)))
	for phrase, err := range map[string]error{
		"NewGroup":                     worker.Handle(nil, q, succeed),
		"queue is nil":                 worker.Handle(group, nil, succeed),
		"handler is nil":               worker.Handle(group, q, nil),
		"handles this queue already":   worker.Handle(group, list(e, "texts", 0), succeed),
		"positive time, not -1s":       worker.Handle(group, q, succeed, worker.WithTimeout(-time.Second)),
		"both 50 per 1s and 60 per 1s": worker.Handle(group, q, succeed, sms(60)),
		"both 50 per 1s and 70 per 1s": worker.Handle(group, q, succeed, sms(50), sms(70)),
		"1 to 1024 bytes, not 1025":    worker.Handle(group, q, succeed, worker.WithRateLimit(strings.Repeat("x", 1025), 1, time.Second)),
		"not in Handle":                worker.Handle(group, q, succeed, worker.WithoutSorting()),
	} {
		te.Fails(t, err, rdelay.ErrInvalid, phrase)
	}
	te.OK(t, worker.Handle(group, q, succeed))
}
