//go:build integration

package production

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/backoff"
)

// The two queues share a slot, so that a fault of one master strikes both.
const (
	takenName  = "{orders}:taken"
	workedName = "{orders}:worked"
)

const (
	offerPace = 20 * time.Millisecond
	takers    = 2
	// shortLease is for faults that can strand a claim.
	shortLease = 2 * time.Second
)

// lane is a queue and the record of its items.
type lane struct {
	ledger

	in, out *queue
}

func (l *lane) offer(ctx context.Context, delay time.Duration) error {
	value, answer := l.enter(delay)
	_, err := l.in.Offer(ctx, value, delay)
	answer(err)
	return err
}

// traffic is steady offers to two queues, one consumed by Take and one by a worker.
type traffic struct {
	*app

	taken, worked lane
	takeErr       atomic.Pointer[error] // the last, as Take should outlast faults
	recovered     time.Time             // from the last fault

	stopOffers, stopConsumers []func()
}

type trafficOptions struct {
	producer, consumer []delayed.Option
	lease              time.Duration
}

// startTraffic returns once items flow.
func (a *app) startTraffic(o trafficOptions) *traffic {
	a.t.Helper()
	tr := &traffic{app: a}
	for name, l := range tr.lanes() {
		l.in, l.out = a.openProducer(name, o.producer...), a.open(name, o.consumer...)
		tr.stopOffers = append(tr.stopOffers, a.background(func(ctx context.Context) {
			for backoff.Sleep(ctx, offerPace) {
				_ = l.offer(a.ctx, 100*time.Millisecond+rand.N(200*time.Millisecond)) // the ledger has the result
			}
		}))
	}
	for range takers {
		tr.stopConsumers = append(tr.stopConsumers, a.background(tr.take))
	}
	options := []worker.Option{worker.WithConcurrency(4)}
	if o.lease > 0 {
		options = append(options, worker.WithLease(o.lease))
	}
	tr.stopConsumers = append(tr.stopConsumers, a.work(tr.worked.out, func(_ context.Context, m worker.Message[string]) error {
		tr.worked.deliver(m.Value)
		return nil
	}, options...))
	tr.awaitFlow(20)
	return tr
}

func (tr *traffic) lanes() map[string]*lane {
	return map[string]*lane{takenName: &tr.taken, workedName: &tr.worked}
}

func (tr *traffic) take(ctx context.Context) {
	for ctx.Err() == nil {
		if value, err := tr.taken.out.Take(ctx); err == nil {
			tr.taken.deliver(value)
		} else if !errors.Is(err, context.Canceled) {
			tr.takeErr.Store(&err)
			backoff.Sleep(ctx, offerPace)
		}
	}
}

// awaitFlow waits until both queues have delivered that many items offered from now on.
func (tr *traffic) awaitFlow(items int) {
	tr.t.Helper()
	start := time.Now()
	for name, l := range tr.lanes() {
		tr.await(name+" delivers", func() bool { return l.since(start).delivered >= items })
	}
}

// survive causes a fault, and logs the time from its start until a later offer
// has come out of each queue. That includes the offer's delay of 100 ms or more.
func (tr *traffic) survive(name string, fault func()) {
	tr.t.Helper()
	start := time.Now()
	fault()
	tr.awaitFlow(1)
	tr.recovered = time.Now()
	tr.t.Logf("%s: recovered in %v", name, tr.recovered.Sub(start).Round(10*time.Millisecond))
}

// finish empties the queues and checks the ledgers. Whatever harm is allowed,
// items offered since the last recovery must have suffered none.
func (tr *traffic) finish(taken, worked harm) {
	tr.t.Helper()
	tr.awaitFlow(20)
	for _, stop := range tr.stopOffers {
		stop()
	}
	tr.awaitEmpty(tr.taken.out)
	tr.awaitEmpty(tr.worked.out)
	for _, stop := range tr.stopConsumers {
		stop()
	}
	tr.check("Take", &tr.taken, taken)
	tr.check("worker", &tr.worked, worked)
	if err := tr.takeErr.Load(); err != nil {
		tr.t.Errorf("Take gave up: %v", *err)
	}
}

func (tr *traffic) check(consumer string, l *lane, limit harm) {
	tr.t.Helper()
	total := l.total()
	tr.t.Logf("%s: %v", consumer, total)
	if !total.within(limit) {
		tr.t.Errorf("%s: the harm exceeds %+v", consumer, limit)
	}
	if after := l.since(tr.recovered); !tr.recovered.IsZero() && !after.within(harm{}) {
		tr.t.Errorf("%s, after the recovery: %v", consumer, after)
	}
}

// finishUnharmed is finish for traffic that must have lost, doubled and refused nothing.
func (tr *traffic) finishUnharmed() {
	tr.t.Helper()
	tr.finish(harm{}, harm{})
	for name, l := range tr.lanes() {
		if total := l.total(); total.uncertain+total.refused > 0 {
			tr.t.Errorf("%s: offers failed: %v", name, total)
		}
	}
}
