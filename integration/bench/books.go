package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const page = 5000

// next returns a new item.
func (t *trial) next(due time.Time) item {
	t.issued++
	return item{t.issued - 1, due}
}

// preload stores n pending items as Java would have, one after the other.
func (t *trial) preload(ctx context.Context, n int, due func(i int) time.Time) error {
	items := make([]item, n)
	for i := range items {
		items[i] = t.next(due(i))
	}
	if err := t.list(ctx, items); err != nil {
		return err
	}
	return t.schedule(ctx, items)
}

// list appends items to the order list, which the plain way does not have.
func (t *trial) list(ctx context.Context, items []item) error {
	if t.noList {
		return nil
	}
	return t.store(ctx, "rpush", keys.Order, items, func(args []any, it item) []any {
		return append(args, it.entry())
	})
}

// schedule adds items to the sorted set.
func (t *trial) schedule(ctx context.Context, items []item) error {
	return t.store(ctx, "zadd", keys.Timeout, items, func(args []any, it item) []any {
		if t.who == plain {
			return append(args, it.score(), it.payload())
		}
		return append(args, it.score(), it.entry())
	})
}

// push appends items to the ready list.
func (t *trial) push(ctx context.Context, items ...item) error {
	return t.store(ctx, "rpush", keys.Ready, items, appendPayload)
}

func appendPayload(args []any, it item) []any { return append(args, it.payload()) }

// preloadReady stores n items that are ready.
func (t *trial) preloadReady(ctx context.Context, n int) error {
	items := make([]item, n)
	for i := range items {
		items[i] = t.next(time.Now())
	}
	if t.who == bullMQ {
		_, err := t.session.(*bullSession).ask(nodeRequest{Op: "loadReady", Count: n})
		return err
	}
	return t.push(ctx, items...)
}

func pills(n int) []item { return slices.Repeat([]item{pill}, n) }

// stopConsumers puts pills at the head, since a consumer that is behind may never reach the tail.
func (t *trial) stopConsumers(ctx context.Context, consumers int) error {
	return t.store(ctx, "lpush", keys.Ready, pills(consumers), appendPayload)
}

func (t *trial) store(ctx context.Context, command, key string, items []item, appendArgs func([]any, item) []any) error {
	for chunk := range slices.Chunk(items, page) {
		args := []any{command, key}
		for _, it := range chunk {
			args = appendArgs(args, it)
		}
		if err := t.rdb.Do(ctx, args...).Err(); err != nil {
			return err
		}
	}
	return nil
}

// scan visits a range of a list or a sorted set, from its start.
func scan(read func(from, to int64) *redis.StringSliceCmd, visit func(item) (more bool)) error {
	for from := int64(0); ; from += page {
		members, err := read(from, from+page-1).Result()
		if len(members) == 0 {
			return err
		}
		for _, member := range members {
			if !visit(parseItem([]byte(member))) {
				return nil
			}
		}
	}
}

func (t *trial) scanReady(ctx context.Context, visit func(item) bool) error {
	return scan(func(from, to int64) *redis.StringSliceCmd { return t.rdb.LRange(ctx, keys.Ready, from, to) }, visit)
}

func (t *trial) scanPending(ctx context.Context, visit func(item) bool) error {
	return scan(func(from, to int64) *redis.StringSliceCmd { return t.rdb.ZRange(ctx, keys.Timeout, from, to) }, visit)
}

// audit checks, once the contender has stopped, that each item is in one place:
// consumed, cancelled, ready or pending.
func (t *trial) audit(ctx context.Context) error {
	// A script that the contender left running ends before this is answered.
	if err := t.rdb.Ping(ctx).Err(); err != nil {
		return err
	}
	found, err := t.leftovers(ctx)
	if err != nil {
		return err
	}
	found = append(found, t.gone...)
	count := func(it item) bool {
		found = append(found, it.serial)
		return true
	}
	if err := t.scanReady(ctx, count); err != nil {
		return err
	}
	if err := t.scanPending(ctx, count); err != nil {
		return err
	}
	if t.who == bullMQ {
		pending, err := bullPending(ctx, t.rdb)
		if err != nil {
			return err
		}
		found = append(found, pending...)
	}
	copies := make([]int, t.issued)
	for _, serial := range found {
		if serial < 0 || serial >= t.issued {
			return fmt.Errorf("found item %d, which nobody offered", serial)
		}
		copies[serial]++
	}
	if serial := slices.IndexFunc(copies, func(n int) bool { return n != 1 }); serial >= 0 {
		return fmt.Errorf("item %d of %d was found %d times", serial, t.issued, copies[serial])
	}

	pipe := t.rdb.Pipeline()
	listed, pending := pipe.LLen(ctx, keys.Order), pipe.ZCard(ctx, keys.Timeout)
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	want := pending.Val()
	if t.noList {
		want = 0
	}
	if listed.Val() != want {
		return fmt.Errorf("the order list holds %d entries, not %d", listed.Val(), want)
	}
	return nil
}
