package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/admin"
)

func withoutList(w work) work {
	return func(ctx context.Context, t *trial) error {
		if err := t.dropOrderList(ctx); err != nil {
			return err
		}
		return w(ctx, t)
	}
}

// timeTool records how long a tool takes, and how much of that is Redis's.
func (t *trial) timeTool(ctx context.Context, tool func(*admin.Queue) error) error {
	queue, err := admin.Open(t.rdelay().client, queueName)
	if err != nil {
		return err
	}
	return t.watch(ctx, func(ctx context.Context, _ time.Time) error {
		before, errBefore := t.usage(ctx)
		err := tool(queue)
		after, errAfter := t.usage(ctx)
		t.readings[duration] = reading{Value: after.at.Sub(before.at).Seconds()}
		t.readings[redisTime] = reading{Value: after.cpuSeconds - before.cpuSeconds}
		return errors.Join(errBefore, err, errAfter)
	})
}

func (t *trial) preloadInOrder(ctx context.Context, pending int) error {
	return t.preload(ctx, t.shrink.count(pending), func(i int) time.Time { return t.began.Add(distant + time.Duration(i)*time.Millisecond) })
}

func checking(pending int) work {
	return func(ctx context.Context, t *trial) error {
		if err := t.preloadInOrder(ctx, pending); err != nil {
			return err
		}
		return t.timeTool(ctx, func(*admin.Queue) error {
			_, err := admin.Check(ctx, t.rdelay().client, queueName)
			return err
		})
	}
}

func turningOff(pending int) work {
	return func(ctx context.Context, t *trial) error {
		if err := t.preloadInOrder(ctx, pending); err != nil {
			return err
		}
		t.noList = true
		return t.timeTool(ctx, func(queue *admin.Queue) error { return queue.SetOrderList(ctx, false) })
	}
}

func exportingReady(ready int) work {
	return func(ctx context.Context, t *trial) error {
		if err := t.preloadReady(ctx, t.shrink.count(ready)); err != nil {
			return err
		}
		return t.timeTool(ctx, func(queue *admin.Queue) error {
			_, err := queue.Export(ctx, io.Discard, admin.ExportOptions{})
			return err
		})
	}
}

// turningOn has a second client do to the keys what Java's offer and remove do. Until the
// list is whole, Java can remove only what was offered since the rebuild began.
func turningOn(ctx context.Context, t *trial) error {
	if err := errors.Join(t.dropOrderList(ctx), t.preloadInOrder(ctx, 1_000_000)); err != nil {
		return err
	}
	t.noList = false
	return t.timeTool(ctx, func(queue *admin.Queue) error {
		done := make(chan struct{})
		var java errgroup.Group
		java.Go(func() error {
			for tick := time.Tick(time.Second / 18); ; {
				it := t.next(time.Now().Add(2 * distant))
				_, errOffer := t.rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
					p.ZAdd(ctx, keys.Timeout, redis.Z{Score: float64(it.score()), Member: it.entry()})
					return p.RPush(ctx, keys.Order, it.entry()).Err()
				})
				select {
				case <-tick:
				case <-done:
					return errOffer
				}
				_, errRemove := t.rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
					p.ZRem(ctx, keys.Timeout, it.entry())
					return p.LRem(ctx, keys.Order, -1, it.entry()).Err()
				})
				if t.gone = append(t.gone, it.serial); errOffer != nil || errRemove != nil {
					return errors.Join(errOffer, errRemove)
				}
			}
		})
		err := queue.SetOrderList(ctx, true)
		close(done)
		return errors.Join(err, java.Wait())
	})
}
