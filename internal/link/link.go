// Package link carries commands to Redis, and decides which may be sent twice.
package link

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/scope"
)

const (
	// BlockTime is the longest that a command blocks on the server. It bounds how
	// long a dead connection can swallow items.
	BlockTime = 2 * time.Second
	// ReplyTimeout is how long a private connection may stay silent.
	ReplyTimeout = 5 * time.Second
	// LargePayload is the size above which a call or a reply travels on a private connection,
	// as the user's client limits the time for a whole command or reply.
	LargePayload = 256 << 10
)

// Link holds the connection pools of one rdelay client.
type Link struct {
	// Borrowed is the user's client, with its hooks and timeouts. It carries the
	// short calls that users make.
	Borrowed *Pool
	// Background is a small private pool for claims, acknowledgements and renewals.
	Background *Pool
	// Transfer is a small private pool for transfers, sorts and polls, so that
	// they never delay a worker.
	Transfer *Pool
	// Blocking is a private pool that grows as needed, for commands that wait
	// or carry a large payload.
	Blocking *Pool

	rdb      redis.UniversalClient
	private  *privateClients // nil if rdb cannot be copied, and so serves every pool
	scope    *scope.Scope
	waits    singleflight.Group
	log      *slog.Logger
	replicas replicas

	verified  atomic.Bool
	preloaded sync.Map // the set of scripts whose source has been sent
}

// New returns a link over rdb, which it never closes.
func New(rdb redis.UniversalClient, log *slog.Logger) (*Link, error) {
	switch rdb.(type) {
	case nil:
		return nil, fault.Invalid("the Redis client is nil")
	case *redis.Ring:
		return nil, fault.Invalid("a redis.Ring is not supported, as Redisson cannot follow its sharding; use a Client, a failover client or a ClusterClient")
	}
	l := &Link{rdb: rdb, private: copyClient(rdb), scope: scope.New(), log: log}
	l.replicas.link = l
	l.Borrowed = &Pool{
		acquire:       func() (redis.UniversalClient, func(error)) { return rdb, func(error) {} },
		readsReplicas: mayReadReplicas(rdb),
	}
	l.Background, l.Transfer, l.Blocking = l.Borrowed, l.Borrowed, l.Borrowed
	if l.private != nil {
		l.Background, l.Transfer, l.Blocking = l.private.pool(background), l.private.pool(transfer), l.private.pool(blocking)
		l.Borrowed.fallback = l.Blocking
		l.Borrowed.secure = &l.private.secure
	}
	return l, nil
}

// Client returns the user's client, for commands that go to a server and not to
// a key.
func (l *Link) Client() redis.UniversalClient { return l.rdb }

// PubSub returns a pub/sub connection, which connects on first use, and a function
// that closes it. Where it can it has a client of its own, so that its handshake has
// a timeout, and a Cluster's slot map is fresh. A Sentinel failover cuts it.
func (l *Link) PubSub(ctx context.Context) (conn *redis.PubSub, closeConn func()) {
	if l.private == nil {
		conn = l.rdb.Subscribe(ctx)
		return conn, func() { conn.Close() }
	}
	rdb, closeClient := l.private.subscriber()
	conn = rdb.Subscribe(ctx)
	return conn, func() {
		closeClient()
		conn.Close()
	}
}

// Clustered reports whether keys are spread over slots.
func (l *Link) Clustered() bool {
	_, ok := l.rdb.(*redis.ClusterClient)
	return ok
}

// Detach runs a short task that its starter need not wait for. Close does.
func (l *Link) Detach(task func(context.Context)) {
	_ = l.scope.Go(task) // once closed, nothing is left to do it for
}

// Share runs wait in the background, unless one of the same name is running,
// and delivers its result. A caller may stop waiting; Close ends the wait.
func (l *Link) Share(name string, wait func(context.Context) error) <-chan singleflight.Result {
	return l.waits.DoChan(name, func() (any, error) {
		if err := l.scope.Enter(); err != nil {
			return nil, err
		}
		defer l.scope.Leave()
		return nil, wait(l.scope.Context())
	})
}

// Close drops the private connections, and waits for detached tasks.
func (l *Link) Close() {
	if l.private != nil {
		l.private.close()
	}
	l.scope.Close()
}
