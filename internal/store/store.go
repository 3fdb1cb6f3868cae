// Package store is one queue's keys on Redis, as bytes. It has a typed caller
// for each script, declared beside the rule for sending that script again.
package store

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// MaxNameSize is the limit, in bytes, on a queue's name and on an offer key.
const MaxNameSize = 1024

// Queue reads and writes one queue.
type Queue struct {
	Keys Keys

	link   *link.Link
	writes *link.Pool // for each change that a caller is told of, so that no failover undoes it
	tags   *Tags

	shortcuts    shortcuts
	largeReplies atomic.Bool // see consume
	contended    atomic.Bool // see deferShortly
	twinDenied   atomic.Bool // see NoteAll
}

// New checks a name, and returns its queue without asking Redis.
func New(l *link.Link, tags *Tags, name string) (*Queue, error) {
	switch {
	case name == "":
		return nil, fault.Invalid("the queue's name is empty")
	case len(name) > MaxNameSize:
		return nil, fault.Invalid("the queue's name has %d bytes, and the limit is %d", len(name), MaxNameSize)
	case l.Clustered() && !fitsOneSlot(name):
		return nil, fault.Invalid("on Cluster, braces in a name must form a non-empty hash tag, or the queue's keys fall in different slots")
	}
	return &Queue{link: l, writes: writesOf(l, name, link.Durability{}), tags: tags, Keys: keysOf(name)}, nil
}

// explain names the key behind an ErrWrongType, which Redis does not.
func (q *Queue) explain(ctx context.Context, err error, keys ...string) error {
	if errors.Is(err, fault.ErrWrongType) {
		if named := q.CheckTypes(ctx, keys...); errors.Is(named, fault.ErrWrongType) {
			return named
		}
	}
	return err
}

// run runs a script that uses only the queue's own keys.
func (q *Queue) run(ctx context.Context, pool *link.Pool, script *link.Script, args ...any) (link.Reply, error) {
	return q.runWith(ctx, pool, script, nil, args...)
}

func (q *Queue) runWith(ctx context.Context, pool *link.Pool, script *link.Script, extra extraKeys, args ...any) (link.Reply, error) {
	keys := q.Keys.bind(script, extra)
	reply, err := pool.Run(ctx, script, keys, args...)
	return reply, q.explain(ctx, err, keys...)
}

// do sends a command on one key, over the user's client unless it is a write that waits.
func (q *Queue) do(ctx context.Context, safety link.Safety, command, key string, args ...any) (link.Reply, error) {
	pool := q.link.Borrowed
	if safety == link.Once {
		pool = q.writes
	}
	reply, err := pool.Do(ctx, safety, slices.Concat([]any{command, key}, args)...)
	return reply, q.explain(ctx, err, key)
}

// callerClock is what scripts use where an ACL denies TIME.
func callerClock() int64 { return time.Now().UnixMicro() }

func flag(set bool) string {
	if set {
		return "1"
	}
	return ""
}

func appendStrings(args []any, values []string) []any {
	for _, value := range values {
		args = append(args, value)
	}
	return args
}
