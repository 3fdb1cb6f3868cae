package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/errgroup"
)

// dueOrder is how a backlog's due times stand to its offer order.
type dueOrder int

const (
	inOfferOrder dueOrder = iota
	shuffled
	tied // the random ids then decide
)

// redissonLimit ends Redisson's drain of a list out of order, which can take hours.
const redissonLimit = 5 * time.Second

// draining times the move of a backlog to the ready list, from opening the queue.
func draining(backlog int, order dueOrder) work {
	return func(ctx context.Context, t *trial) error {
		backlog := t.shrink.count(backlog)
		past := time.Now().Add(-distant)
		err := t.preload(ctx, backlog, func(i int) time.Time {
			switch order {
			case inOfferOrder:
				return past.Add(time.Duration(i) * time.Millisecond)
			case shuffled:
				return past.Add(t.between(0, distant/2))
			default:
				return past
			}
		})
		if err != nil {
			return err
		}
		bounded := t.who == redisson && order != inOfferOrder
		t.weighGo = true
		return t.watch(ctx, func(ctx context.Context, opened time.Time) error {
			for last := int64(0); ; time.Sleep(time.Millisecond) {
				moved, err := t.rdb.LLen(ctx, keys.Ready).Result()
				rate := perSecond(int(moved), time.Since(opened))
				switch {
				case err != nil:
					return err
				case int(moved) >= backlog:
					t.readings[drainRate] = rate
					return nil
				case bounded && moved > last && time.Since(opened) > t.shrink.time(redissonLimit):
					t.readings[drainRate] = reading{rate.Value, partial}
					return nil
				}
				last = moved
			}
		})
	}
}

// offering has each producer offer distant items one after the other.
func offering(producers int, duration time.Duration) work {
	return offeringAs(job{producers: producers, offerFor: duration})
}

func offeringAs(j job) work {
	return func(ctx context.Context, t *trial) error {
		j := j
		j.offers, j.offerFor, j.delays = math.MaxInt32, t.shrink.time(j.offerFor), []time.Duration{distant}
		t.weighGo = true
		return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
			result, err := t.run(ctx, j)
			t.readings[callRate] = perSecond(result.offered, result.elapsed)
			return err
		})
	}
}

// consuming empties a ready list with 64 consumers.
func consuming(acknowledge bool) work {
	return func(ctx context.Context, t *trial) error {
		const consumers = 64
		items := t.shrink.count(100_000)
		if err := t.preloadReady(ctx, items); err != nil {
			return err
		}
		if t.who != bullMQ { // whose peer counts instead
			if err := t.push(ctx, pills(consumers)...); err != nil {
				return err
			}
		}
		return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
			result, err := t.run(ctx, job{consumers: consumers, acknowledge: acknowledge})
			t.readings[callRate] = perSecond(len(result.arrivals), result.elapsed)
			if err == nil && len(result.arrivals) != items {
				return fmt.Errorf("%d of %d items arrived", len(result.arrivals), items)
			}
			return err
		})
	}
}

// workFor counts the ready items that no-op handlers get through within a window.
func (t *trial) workFor(ctx context.Context, handlers int, window time.Duration) error {
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		var stopper errgroup.Group
		stopper.Go(func() error {
			time.Sleep(t.shrink.time(window))
			return t.stopConsumers(ctx, handlers)
		})
		result, err := t.run(ctx, job{consumers: handlers, acknowledge: true})
		t.readings[callRate] = perSecond(len(result.arrivals), result.elapsed)
		return errors.Join(err, stopper.Wait())
	})
}

// idling counts commands, those within scripts too, with no bystander to add its own.
func idling(ctx context.Context, t *trial) error {
	if err := errors.Join(t.preloadDistant(ctx, 10_000), t.session.open(ctx)); err != nil {
		return err
	}
	_, err := t.whileWaiting(ctx, job{consumers: 1}, func() error {
		before, errBefore := t.usage(ctx)
		time.Sleep(t.shrink.time(4 * time.Second))
		after, errAfter := t.usage(ctx)
		const own = 1 // the first INFO
		t.readings[idleRate] = perSecond(int(after.commands-before.commands)-own, after.at.Sub(before.at))
		t.readings[redisCPU] = after.cpuSince(before)
		return errors.Join(errBefore, errAfter)
	})
	return err
}
