package main

import (
	"context"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/blocking/worker"
)

const (
	costTable table = "What an item costs Redis"

	itemCost  metric = "Redis µs/item"
	itemBytes metric = "Redis bytes/item"

	// costPending is how many items are pending beside those that are measured.
	costPending = 50_000
	costWindow  = 2 * time.Second
)

func costScenarios() []scenario {
	withBull := []contender{ours, bullMQ}
	return []scenario{
		{"cost-offer", costTable, "Plain offers, one at a time", []contender{ours, redisson}, offeringSingly},
		{"cost-offer-keyed", costTable, "Keyed offers, one at a time, no order list", withBull, offeringKeyedSingly},
		{"cost-cancel", costTable, "Cancels by key, one at a time, no order list", withBull, cancellingSingly},
		{"cost-memory", costTable, "200,000 keyed items, no order list", withBull, weighing},
		{"cost-life", costTable, "Offer, transfer, handle and acknowledge, 200 a second", withBull, living},
	}
}

func costTargets() []target {
	return []target{
		{"cost-offer", "at most 1.2× Redisson's cost", against(redisson, "", itemCost, noMoreThan(1.2))},
		faster("cost-offer", callRate, 1),
		{"cost-offer-keyed", "at most 0.6× BullMQ's cost", against(bullMQ, "", itemCost, noMoreThan(0.6))},
		{"cost-cancel", "at most 0.8× BullMQ's cost", against(bullMQ, "", itemCost, noMoreThan(0.8))},
		{"cost-memory", "at most 320 bytes", atMost(itemBytes, 320)},
		{"cost-life", "at most 0.6× BullMQ's cost", against(bullMQ, "", itemCost, noMoreThan(0.6))},
	}
}

// cost records Redis's processor time for each item that f deals with. Unlike watch it
// sends nothing of its own meanwhile.
func (t *trial) cost(ctx context.Context, f func() (items int, err error)) error {
	if err := t.session.open(ctx); err != nil {
		return err
	}
	before, errBefore := t.usage(ctx)
	items, err := f()
	after, errAfter := t.usage(ctx)
	t.readings[itemCost] = reading{Value: (after.cpuSeconds - before.cpuSeconds) * 1e6 / float64(items)}
	t.readings[callRate] = perSecond(items, after.at.Sub(before.at))
	return errors.Join(errBefore, err, errAfter)
}

func (t *trial) costOfOffers(ctx context.Context, keyed bool) error {
	j := job{producers: 1, offers: math.MaxInt32, offerFor: t.shrink.time(costWindow), delays: []time.Duration{distant}, keyed: keyed}
	return t.cost(ctx, func() (int, error) {
		result, err := t.run(ctx, j)
		return result.offered, err
	})
}

func offeringSingly(ctx context.Context, t *trial) error {
	err := t.preload(ctx, t.shrink.count(costPending), func(i int) time.Time { return t.began.Add(distant/2 + time.Duration(i)*time.Millisecond) })
	if err != nil {
		return err
	}
	return t.costOfOffers(ctx, false)
}

func offeringKeyedSingly(ctx context.Context, t *trial) error {
	if err := (orders{pending: t.shrink.count(costPending), noList: true}).load(ctx, t); err != nil {
		return err
	}
	return t.costOfOffers(ctx, true)
}

func cancellingSingly(ctx context.Context, t *trial) error {
	o := orders{pending: t.shrink.count(costPending), noList: true, callers: 1, window: t.shrink.time(costWindow)}
	if err := o.load(ctx, t); err != nil {
		return err
	}
	return t.cost(ctx, func() (_ int, err error) {
		var result payments
		if t.who == bullMQ {
			result, err = t.session.(*bullSession).pay(o)
		} else {
			result, err = o.payInGo(ctx, t)
		}
		t.gone = result.cancelled
		return len(result.cancelled), err
	})
}

func weighing(ctx context.Context, t *trial) error {
	used := func() (float64, error) {
		return strconv.ParseFloat(t.rdb.InfoMap(ctx, "memory").Item("Memory", "used_memory"), 64)
	}
	o := orders{pending: t.shrink.count(200_000), noList: true}
	before, errBefore := used()
	errLoad := o.load(ctx, t)
	after, errAfter := used()
	t.readings[itemBytes] = reading{Value: (after - before) / float64(o.pending)}
	return errors.Join(errBefore, errLoad, errAfter)
}

// living offers items with a delay of half a second to a worker in the same process.
func living(ctx context.Context, t *trial) error {
	const rate, handlers = 200, 8
	items, delay := t.shrink.count(5*rate), t.shrink.time(time.Second/2)
	return t.cost(ctx, func() (int, error) {
		t.issued = items
		if t.who == bullMQ {
			reply, err := t.session.(*bullSession).ask(nodeRequest{Op: "live", Count: items, PerSecond: rate, Callers: handlers, MostDelay: delay.Milliseconds()})
			t.gone = reply.Gone
			return items, err
		}
		j := job{producers: 1, offers: items, offerFor: patience, interval: time.Second / rate, delays: []time.Duration{delay}, consumers: handlers}
		result, err := j.run(ctx, t.rdelay().offer, t.rdelay().handling(items))
		for _, a := range result.arrivals {
			t.gone = append(t.gone, a.serial)
		}
		return items, err
	})
}

// handling runs a worker until it has handled and acknowledged so many items.
func (s *rdelaySession) handling(items int) consumeFunc {
	return func(ctx context.Context, handlers int, record func(item)) error {
		handled := make(chan struct{}, items)
		running, stop := context.WithCancel(ctx)
		defer stop()
		return worker.Run(running, s.queue.Ready(), func(_ context.Context, m worker.Message[[]byte]) error {
			record(parseItem(m.Value))
			if handled <- struct{}{}; len(handled) == items {
				stop()
			}
			return nil
		}, worker.WithConcurrency(handlers))
	}
}
