package link

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// BlockingPop waits up to BlockTime for an element of the first non-empty list,
// and returns an empty key if none came. Nothing interrupts it, because that
// could lose the element.
func (p *Pool) BlockingPop(keys ...string) (key, element string, err error) {
	var cmd *redis.StringSliceCmd
	err = p.block(context.Background(), Once, func(ctx context.Context, build redis.Cmdable) redis.Cmder {
		cmd = build.BLPop(ctx, BlockTime, keys...)
		if p.private {
			cmd = redis.NewStringSliceCmd(ctx, cmd.Args()...)
		}
		return cmd
	})
	if popped := cmd.Val(); err == nil && len(popped) == 2 {
		return popped[0], popped[1], nil
	}
	return "", "", err
}

// AwaitElement waits up to BlockTime for a list to be non-empty, and leaves it
// as it is.
func (p *Pool) AwaitElement(ctx context.Context, key string) error {
	return p.block(ctx, Repeatable, func(ctx context.Context, build redis.Cmdable) redis.Cmder {
		cmd := build.BLMove(ctx, key, key, "LEFT", "LEFT", BlockTime)
		if p.private {
			cmd = redis.NewStringCmd(ctx, cmd.Args()...)
		}
		return cmd
	})
}

// block makes one attempt. Only go-redis's helpers can exempt a command from the
// user's read timeout, so one builds it, on a pipeline that never runs.
// That limits the whole reply, which a private client must not, so there a plain copy goes.
func (p *Pool) block(ctx context.Context, safety Safety, command func(context.Context, redis.Cmdable) redis.Cmder) error {
	// Cancellation ends only the wait for a connection. After a slow one, a deadline
	// would also cut off a pop that Redis is about to answer, and lose its item.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(ReplyTimeout, cancel).Stop()
	return p.try(ctx, safety, func(ctx context.Context, rdb redis.UniversalClient) error {
		cmd := command(ctx, rdb.Pipeline())
		words := cmd.Args()
		wire := setTripwire(&words[len(words)-1])
		if err := process(ctx, rdb, cmd); err != nil {
			return wire.explain(err)
		}
		return nil
	})
}
