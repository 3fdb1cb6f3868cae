package recipes

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// inBackground runs a worker until stop is called or the test ends.
func inBackground(t *testing.T, run func(context.Context) error) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return stop
}

func ready(t *testing.T, queue *delayed.Queue[string]) []string {
	t.Helper()
	return te.Must(queue.Ready().Drain(t.Context(), 100))
}

func TestOnlyUnpaidOrdersClose(t *testing.T) {
	server, ctx := delayedtest.NewServer(t), t.Context()
	orders := te.Must(openOrders(ctx, server.Client()))
	for _, id := range []int64{1, 2, 2} {
		te.OK(t, placed(ctx, orders, Order{Entity: Entity[*int64]{ID: &id}}))
	}
	server.Advance(29 * time.Minute)
	te.Equal(t, "paid in time", te.Must(paid(ctx, orders, "1")), true)
	server.Advance(time.Minute)
	unpaid := te.Must(orders.Ready().Drain(ctx, 100))
	te.Equal(t, "orders to be closed", len(unpaid), 1)
	te.Equal(t, "the order", *unpaid[0].ID, 2)
}

func TestTheServiceClosesAnOrderAndCountsIt(t *testing.T) {
	registry, usual := prometheus.NewRegistry(), prometheus.DefaultRegisterer
	prometheus.DefaultRegisterer = registry
	t.Cleanup(func() { prometheus.DefaultRegisterer = usual })

	server := delayedtest.NewServer(t)
	orders := te.Must(openOrders(t.Context(), server.Client()))
	te.OK(t, placed(t.Context(), orders, Order{Entity: Entity[*int64]{ID: new(int64(42))}}))
	closed := make(chan string, 1)
	stop := inBackground(t, func(ctx context.Context) error {
		return serve(ctx, server.Redis(), func(_ context.Context, m worker.Message[Order]) error {
			closed <- m.Key
			return nil
		})
	})
	server.Advance(30 * time.Minute)
	server.WaitIdle("orders")
	stop()
	te.Equal(t, "the closed order", <-closed, "42")

	var attempts float64
	for _, family := range te.Must(registry.Gather()) {
		if family.GetName() == "rdelay_handled_total" {
			for _, series := range family.GetMetric() {
				attempts += series.GetCounter().GetValue()
			}
		}
	}
	te.Equal(t, "attempts counted", attempts, 1)
}

func TestABurstOfEditsIsIndexedOnce(t *testing.T) {
	server := delayedtest.NewServer(t)
	reindex := delayedtest.Open(server, "reindex", compat.String())
	for range 3 {
		te.OK(t, edited(t.Context(), reindex, "document-7"))
		server.Advance(59 * time.Second)
	}
	te.Equal(t, "during the burst", len(ready(t, reindex)), 0)
	server.Advance(time.Second)
	te.Equal(t, "a minute after it", ready(t, reindex), []string{"document-7"})
}

func TestTenantsShareOneRateLimit(t *testing.T) {
	server := delayedtest.NewServer(t)
	tenants := []string{"acme", "globex"}
	for _, tenant := range tenants {
		queue := delayedtest.Open(server, "sms:"+tenant, compat.String())
		for i := range 60 {
			te.OK(t, queue.Ready().Put(t.Context(), tenant+strconv.Itoa(i)))
		}
	}
	var sent atomic.Int32
	inBackground(t, func(ctx context.Context) error {
		return serveTenants(ctx, server.Client(), func(tenant, text string) error {
			if text[:len(tenant)] != tenant {
				t.Errorf("%s got %s", tenant, text)
			}
			sent.Add(1)
			return nil
		})
	})
	sentAfter := func(d time.Duration) int32 {
		server.Advance(d)
		for _, tenant := range tenants {
			server.WaitIdle("sms:" + tenant)
		}
		return sent.Load()
	}
	first := sentAfter(0)
	te.Equal(t, "sent in a second", sentAfter(time.Second)-first, 50)
	te.Equal(t, "sent in all", sentAfter(2*time.Second), 120)
}

func TestNothingIsSentAtNight(t *testing.T) {
	server := delayedtest.NewServer(t)
	texts := delayedtest.Open(server, "texts", compat.String())
	server.Advance(server.Now().Truncate(24 * time.Hour).Add(46 * time.Hour).Sub(server.Now())) // 22:00 UTC
	attempts := make(chan int, 1)
	handler := notAtNight(func() time.Time { return server.Now().UTC() }, func(_ context.Context, m worker.Message[string]) error {
		attempts <- m.Attempt
		return nil
	})
	inBackground(t, func(ctx context.Context) error { return worker.Run(ctx, texts.Ready(), handler) })

	te.OK(t, texts.Ready().Put(t.Context(), "hello"))
	server.WaitIdle("texts")
	server.Advance(10*time.Hour - time.Second)
	server.WaitIdle("texts")
	te.Equal(t, "sent before 8:00", len(attempts), 0)
	server.Advance(time.Second)
	te.Equal(t, "the attempt at 8:00", te.Receive(t.Context(), t, attempts), 1)
}

func TestEveryStartDeclaresOneDigest(t *testing.T) {
	server := delayedtest.NewServer(t)
	jobs, paris := delayedtest.Open(server, "jobs", compat.String()), te.Must(time.LoadLocation("Europe/Paris"))
	for range 3 {
		te.OK(t, declareDigest(t.Context(), jobs))
		te.OK(t, declareDigest(t.Context(), jobs))
		due := te.Found(jobs.PeekPending(t.Context())).Due
		te.Equal(t, "the time", due.In(paris).Format(time.TimeOnly), "09:00:00")
		server.Advance(due.Sub(server.Now()))
		te.Equal(t, "ready", ready(t, jobs), []string{"send-digest"})
	}
}

func TestRetriesGoBackToAPlainConsumer(t *testing.T) {
	server := delayedtest.NewServer(t)
	orders := delayedtest.Open(server, "orders", compat.String())
	te.OK(t, orders.Ready().Put(t.Context(), "order-42"))
	stop := inBackground(t, func(ctx context.Context) error {
		return worker.Run(ctx, orders.Ready(), func(context.Context, worker.Message[string]) error { return errors.New("try later") })
	})
	server.WaitIdle("orders")
	stop()
	te.Equal(t, "what a plain consumer sees at first", len(ready(t, orders)), 0)
	te.OK(t, handBackToJava(t.Context(), orders))
	te.Equal(t, "and afterwards", ready(t, orders), []string{"order-42"})
}
