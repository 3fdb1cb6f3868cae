package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
)

// Safety says what may be done to a command whose reply has not come.
type Safety int

const (
	// Repeatable commands give the same effect and answer when sent twice.
	Repeatable Safety = iota
	// Once commands are sent again only if they certainly did not run. A lost
	// reply is ErrOutcomeUnknown.
	Once
	// Consuming commands are Once commands whose reply carries items, so the
	// caller's context never cuts the wait for it short.
	Consuming
)

// retryWindow is how long a call keeps trying through faults that may pass.
const retryWindow = 3 * time.Second

// Pool sends commands over one set of connections.
type Pool struct {
	acquire func() (rdb redis.UniversalClient, release func(error))
	private bool // its read timeout is ReplyTimeout
}

type processor interface {
	Process(context.Context, redis.Cmder) error
}

// sendOnce turns off go-redis's retries, which would run a command again after
// a lost reply and report success.
type sendOnce struct{ redis.Cmder }

func (sendOnce) NoRetry() bool { return true }

func process(ctx context.Context, rdb processor, args []any) (Reply, error) {
	cmd := redis.NewCmd(ctx, args...)
	if err := rdb.Process(ctx, sendOnce{cmd}); err != nil && !errors.Is(err, redis.Nil) {
		return Reply{}, err
	}
	return Reply{cmd.Val()}, nil
}

// Do sends one command. A nil reply is no error.
func (p *Pool) Do(ctx context.Context, safety Safety, args ...any) (reply Reply, err error) {
	err = p.retry(ctx, safety, func(ctx context.Context, rdb redis.UniversalClient) (err error) {
		reply, err = process(ctx, rdb, args)
		return err
	})
	return reply, err
}

type exchange func(context.Context, redis.UniversalClient) error

func (p *Pool) retry(ctx context.Context, safety Safety, send exchange) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sendCtx := ctx
	if safety == Consuming {
		sendCtx = context.WithoutCancel(ctx)
	}
	started := time.Now()
	for failures := 1; ; failures++ {
		again, err := p.try(sendCtx, safety, send)
		if !again || time.Since(started) > retryWindow {
			return err
		}
		if !backoff.Sleep(ctx, backoff.Reconnect.Delay(failures)) {
			return Interrupted(ctx, err)
		}
	}
}

// try sends once, and reports whether another attempt is safe and may succeed.
func (p *Pool) try(ctx context.Context, safety Safety, send exchange) (again bool, err error) {
	rdb, release := p.acquire()
	err = send(ctx, rdb)
	defer release(err)
	if err == nil || errors.Is(err, redis.ErrClosed) {
		return false, err
	}
	if answered(err) && !notRun(err) {
		return false, withSentinel(err)
	}
	Refresh(ctx, rdb)
	if safety == Repeatable || notRun(err) {
		return true, err
	}
	return false, fmt.Errorf("%w: %w", fault.ErrOutcomeUnknown, err)
}

// Refresh makes a Cluster client read the slot map again. It does not do so
// itself when a command that it may not retry fails.
func Refresh(ctx context.Context, rdb redis.UniversalClient) {
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		cluster.ReloadState(ctx)
	}
}

// Interrupted returns why ctx ended, with the failure that was being retried, if any.
func Interrupted(ctx context.Context, last error) error {
	err := ctx.Err()
	if cause := context.Cause(ctx); errors.Is(cause, fault.ErrClosed) {
		err = cause
	}
	if last == nil || errors.Is(last, err) {
		return err
	}
	// The last failure is only a hint: its sentinels must not match.
	return fmt.Errorf("%w (last attempt: %s)", err, last.Error())
}
