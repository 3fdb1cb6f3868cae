package main

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// transferBatch is how many items the plain way and the floor move in a call, as rdelay does.
const transferBatch = 1000

var moveDue = redis.NewScript(`
local due = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', ARGV[1], 'LIMIT', 0, ARGV[2])
if #due > 0 then
  redis.call('RPUSH', KEYS[2], unpack(due))
  redis.call('ZREMRANGEBYRANK', KEYS[1], 0, #due - 1)
end
return #due
`)

// plainSession is a sorted set of payloads that is polled. It has no order list, so
// Java could not share it.
type plainSession struct {
	rdb      *redis.Client
	interval time.Duration
	closing  chan struct{}
	poller   errgroup.Group
}

func (s *plainSession) open(ctx context.Context) error {
	s.poller.Go(func() error {
		for tick := time.Tick(s.interval); ; {
			moved, err := moveDue.Run(ctx, s.rdb, []string{keys.Timeout, keys.Ready}, time.Now().UnixMilli(), transferBatch).Int()
			if err != nil {
				return err
			}
			if moved == transferBatch {
				continue
			}
			select {
			case <-tick:
			case <-s.closing:
				return nil
			}
		}
	})
	return nil
}

func (s *plainSession) run(ctx context.Context, j job) (trace, error) {
	return j.run(ctx, s.offer, taking(blockingPop(s.rdb)))
}

func (s *plainSession) offer(ctx context.Context, it item, _ time.Duration) error {
	return s.rdb.ZAdd(ctx, keys.Timeout, redis.Z{Score: float64(it.score()), Member: it.payload()}).Err()
}

func (s *plainSession) cancel(ctx context.Context, it item) (bool, error) {
	removed, err := s.rdb.ZRem(ctx, keys.Timeout, it.payload()).Result()
	return removed == 1, err
}

func (s *plainSession) close() error {
	close(s.closing)
	return s.poller.Wait()
}

func blockingPop(rdb *redis.Client) takeFunc {
	return func(ctx context.Context) ([]byte, error) {
		reply, err := rdb.BLPop(ctx, 0, keys.Ready).Result()
		if err != nil {
			return nil, err
		}
		return []byte(reply[1]), nil
	}
}
