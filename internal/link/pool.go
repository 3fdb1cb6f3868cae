package link

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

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
	private bool // its connections time out on silence

	// Only on the user's client:
	readsReplicas bool
	fallback      *Pool        // private, for the calls that this client cannot carry safely; may be nil
	secure        *atomic.Bool // this client uses TLS; nil if fallback is
	confirmer     *confirmer   // nil unless the pool is for writes
}

// Do sends one command, whose first argument is its key. A nil reply is no error.
func (p *Pool) Do(ctx context.Context, safety Safety, args ...any) (reply Reply, err error) {
	call := Call{safety: safety, args: args}
	if len(args) > 1 {
		if key, ok := args[1].(string); ok {
			call.keys = []string{key}
		}
	}
	err = Retry(ctx, func() (err error) {
		reply, err = p.attempt(ctx, call)
		return err
	})
	return reply, err
}

func (p *Pool) attempt(ctx context.Context, call Call) (reply Reply, err error) {
	if p.confirmer != nil {
		if results := p.confirmer.attempt(ctx, []Call{call}); results != nil {
			return results[0].Reply, results[0].Err
		}
	}
	if p.unfitFor(call) {
		return p.fallback.attempt(ctx, call)
	}
	if p.readsReplicas {
		call = call.onMaster()
	}
	err = p.try(ctx, call.safety, func(ctx context.Context, rdb redis.UniversalClient) (err error) {
		reply, err = call.send(ctx, rdb)
		return err
	})
	// The reply may have been too large to arrive in time, and would be so again.
	if p.fallback != nil && call.safety == Repeatable && isReadTimeout(err) && ctx.Err() == nil {
		return p.fallback.attempt(ctx, call)
	}
	return reply, err
}

// unfitFor reports whether the user's client could fail a call that a private one would not.
// Its timeouts cover a whole call, however large. And go-redis does not notice that Redis
// has closed an idle TLS connection, which would leave the outcome of a write unknown.
func (p *Pool) unfitFor(call Call) bool {
	return p.fallback != nil && (call.safety != Repeatable && p.secure.Load() || call.large())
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
	if err == nil || errors.Is(err, redis.ErrClosed) || errors.Is(err, fault.ErrNotDurable) {
		return err
	}
	if errors.Is(err, fault.ErrInvalid) || answered(err) && !notRun(err) {
		return wrapKnown(err)
	}
	if _, unsent := errors.AsType[unsentError](err); unsent && !notRun(err) {
		return err // the refusal of a Limiter, a hook or a credentials provider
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
