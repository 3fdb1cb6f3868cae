package link

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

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
	return Retry(ctx, func() error { return p.try(ctx, safety, send) })
}

// try sends once, and says in its error whether Retry may send again.
func (p *Pool) try(ctx context.Context, safety Safety, send exchange) error {
	if safety == Consuming {
		ctx = context.WithoutCancel(ctx)
	}
	rdb, release := p.acquire()
	err := send(ctx, rdb)
	defer release(err)
	return classify(ctx, rdb, safety, err)
}

// classify turns go-redis's error into one that says what became of the command.
func classify(ctx context.Context, rdb redis.UniversalClient, safety Safety, err error) error {
	if err == nil || errors.Is(err, redis.ErrClosed) {
		return err
	}
	if answered(err) && !notRun(err) {
		return withSentinel(err)
	}
	// A Cluster client does not read the slot map again when a command that it may
	// not retry fails.
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		cluster.ReloadState(ctx)
	}
	if safety == Repeatable || notRun(err) {
		return temporaryError{err}
	}
	return fmt.Errorf("%w: %w", fault.ErrOutcomeUnknown, err)
}
