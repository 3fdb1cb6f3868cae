package main

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// floorSession sends the commands that Redisson's format needs, with no script and one
// pipeline for each call. It is no queue: nothing is atomic, and timers live in memory.
type floorSession struct {
	rdb        *redis.Client
	background errgroup.Group
}

// open moves what is due already, which must be at the order list's head.
func (s *floorSession) open(ctx context.Context) error {
	due := redis.ZRangeArgs{Key: keys.Timeout, ByScore: true, Start: "-inf", Stop: strconv.FormatInt(time.Now().UnixMilli(), 10), Count: transferBatch}
	s.background.Go(func() error {
		for {
			entries, err := s.rdb.ZRangeArgs(ctx, due).Result()
			if len(entries) == 0 {
				return err
			}
			payloads := make([]any, len(entries))
			for i, entry := range entries {
				payloads[i] = entry[len(entry)-payloadSize:]
			}
			pipe := s.rdb.Pipeline()
			pipe.ZRemRangeByRank(ctx, keys.Timeout, 0, int64(len(entries)-1))
			pipe.LTrim(ctx, keys.Order, int64(len(entries)), -1)
			pipe.RPush(ctx, keys.Ready, payloads...)
			if _, err := pipe.Exec(ctx); err != nil {
				return err
			}
		}
	})
	return nil
}

func (s *floorSession) run(ctx context.Context, j job) (trace, error) {
	return j.run(ctx, s.offer, taking(blockingPop(s.rdb)))
}

func (s *floorSession) offer(ctx context.Context, it item, delay time.Duration) error {
	entry := it.entry()
	pipe := s.rdb.Pipeline()
	pipe.ZAdd(ctx, keys.Timeout, redis.Z{Score: float64(it.score()), Member: entry})
	pipe.RPush(ctx, keys.Order, entry)
	if _, err := pipe.Exec(ctx); err != nil || delay >= distant {
		return err
	}
	s.background.Go(func() error {
		ctx := context.WithoutCancel(ctx)
		time.Sleep(time.Until(it.due))
		pipe.ZRem(ctx, keys.Timeout, entry)
		pipe.LRem(ctx, keys.Order, -1, entry)
		pipe.RPush(ctx, keys.Ready, it.payload())
		_, err := pipe.Exec(ctx)
		return err
	})
	return nil
}

func (s *floorSession) cancel(ctx context.Context, it item) (bool, error) {
	pipe := s.rdb.Pipeline()
	removed := pipe.ZRem(ctx, keys.Timeout, it.entry())
	pipe.LRem(ctx, keys.Order, -1, it.entry())
	_, err := pipe.Exec(ctx)
	return removed.Val() == 1, err
}

func (s *floorSession) close() error { return s.background.Wait() }
