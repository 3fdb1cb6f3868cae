// Package outbox offers and cancels the items of a delayed queue inside your SQL
// transaction, and brings them back if Redis loses them.
//
//	_, err = db.Exec(outbox.Postgres.Schema())
//	box, err := outbox.Open(ctx, db, outbox.Postgres, orders)
//	go box.Run(ctx)
//
//	err = box.Offer(ctx, tx, "order-42", order, 30*time.Minute)
//	err = box.Cancel(ctx, tx, "order-42")
//
// A row of the table is the truth for one key, and the last commit for a key wins. A relay,
// [Box.Run], makes Redis agree with the table. Consumers, in Go or Java, need no change.
//
// A committed offer is delivered at least once, unless it is cancelled or replaced, and a
// rolled-back one never is. The outbox sends an item twice only after a fault of Redis or
// the database. The package imports no driver. docs/outbox.md has the rest.
package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testclock"
)

// ErrTableVersion means that a later release has migrated the table.
var ErrTableVersion = errors.New("the table rdelay_outbox has a version that this release cannot use")

// Tx is a transaction, such as a [*sql.Tx]. With a [*sql.DB], each call commits by itself.
// The result of ExecContext is not used, so an adapter may return nil.
type Tx interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// Box is one queue's rows in the table. It is safe for concurrent use, and lives as long as its queue.
type Box[T any] struct {
	h      *handle.Queue[T]
	table  *table
	relay  *relay
	pruner *pruner
}

// Option configures a box in [Open].
type Option interface{ apply(*config) }

type config struct{ retention time.Duration }

type retentionOption time.Duration

func (o retentionOption) apply(c *config) { c.retention = time.Duration(o) }

// WithRetention sets how long a row is kept, at least, once its item has left Redis. That
// covers an item whose consumer dies together with Redis. The price is that a replay
// after a wipe delivers again what was consumed in up to three times this period.
// The default is 5 minutes, and the least is a second.
func WithRetention(period time.Duration) Option { return retentionOption(period) }

// Open returns the outbox of a queue. Any number of queues share one table, and any number
// of databases may feed one queue, each with keys of its own.
//
// db must reach the primary, not a replica. Open fails if it has no table from [Dialect.Schema], or with [ErrTableVersion].
//
// On a server of package delayedtest, delays count from that server's clock, and its
// Advance first relays whatever has been committed, with or without [Box.Run].
func Open[T any](ctx context.Context, db *sql.DB, dialect Dialect, queue *delayed.Queue[T], options ...Option) (*Box[T], error) {
	if queue == nil || queue.Ready() == nil {
		return nil, fault.Invalid("an outbox needs a queue from delayed.Open")
	}
	h := sealed.Open(queue.Ready())
	c := config{retention: 5 * time.Minute}
	for _, option := range options {
		option.apply(&c)
	}
	return handle.Call(h.Core, "open outbox", func() (*Box[T], error) {
		switch {
		case db == nil:
			return nil, fault.Invalid("the database is nil")
		case dialects[dialect] == nil:
			return nil, fault.Invalid("the dialect must be outbox.Postgres, outbox.MySQL or outbox.SQLite, not %q", dialect)
		case c.retention < time.Second:
			return nil, fault.Invalid("WithRetention needs at least a second, not %v", c.retention)
		}
		t := &table{db: db, sql: dialects[dialect], queue: []byte(h.Name), clock: h.Session.Clock}
		status, err := t.status(ctx)
		if err != nil {
			return nil, err
		}
		b := &Box[T]{
			h: h, table: t,
			relay:  &relay{queue: h.Core, indexer: h.Indexer, editor: h.NewEditor(), table: t, source: status.source},
			pruner: &pruner{queue: h.Core, table: t, retention: c.retention},
		}
		h.Observe(rdelay.OutboxEvent{Queue: h.Name})
		stop := h.Session.Clock.Follow(testclock.Follower{BeforeJump: b.relay.flush, AfterJump: b.pruner.step})
		context.AfterFunc(h.Scope.Context(), stop)
		return b, nil
	})
}

// Offer writes a value that falls due after delay, counted from now on the database's clock.
// It asks nothing of Redis. Once tx commits, the value takes the place of any pending
// item with that key.
//
// A key has 1 to 1,024 bytes, and if the queue has a key function it must be what that
// returns. After any error, roll tx back.
func (b *Box[T]) Offer(ctx context.Context, tx Tx, key string, value T, delay time.Duration) error {
	return b.h.Do("offer", func() error {
		if delay < 0 {
			return fault.Invalid("the delay %v is negative", delay)
		}
		millis := delay.Milliseconds() + int64(min(delay%time.Millisecond, 1))
		return b.offer(ctx, tx, b.table.sql.offerAfter, key, value, millis)
	})
}

// OfferAt is [Box.Offer] with a due time. A time in the past is due at once, and the zero
// time is [rdelay.ErrInvalid].
func (b *Box[T]) OfferAt(ctx context.Context, tx Tx, key string, value T, due time.Time) error {
	return b.h.Do("offer", func() error {
		if due.IsZero() {
			return store.ErrZeroTime
		}
		score, err := store.ScoreAt(due)
		if err != nil {
			return err
		}
		return b.offer(ctx, tx, b.table.sql.offerAt, key, value, int64(score))
	})
}

func (b *Box[T]) offer(ctx context.Context, tx Tx, s statement, key string, value T, millis int64) error {
	own, err := b.h.KeyOf(value)
	if err != nil {
		return err
	}
	if own != "" && own != key {
		return fault.Invalid("the key is %.60q, but the queue's key function returns %.60q", key, own)
	}
	payload, err := b.h.Encode(value)
	if err != nil {
		return err
	}
	return b.write(ctx, tx, s, key, payload, millis)
}

// Cancel writes that no item is to be pending under a key. It asks nothing of Redis. Once
// tx commits, the relay does what [delayed.Queue.CancelKey] does, so with a key function it
// cancels Java's items too. An item that is ready by then is delivered. A key that nothing
// holds is no error. After any error, roll tx back.
func (b *Box[T]) Cancel(ctx context.Context, tx Tx, key string) error {
	return b.h.Do("cancel", func() error { return b.write(ctx, tx, b.table.sql.cancel, key) })
}

func (b *Box[T]) write(ctx context.Context, tx Tx, s statement, key string, args ...any) error {
	if tx == nil {
		return fault.Invalid("the transaction is nil")
	}
	if err := handle.CheckKey(key); err != nil {
		return err
	}
	if err := b.table.exec(ctx, tx, s, append([]any{[]byte(key)}, args...)...); err != nil {
		return fmt.Errorf("cannot write to the table rdelay_outbox: %w", err)
	}
	return nil
}

// Run is the relay. It sends committed rows to Redis, sends again what Redis has lost, and
// deletes old rows. Run it in any number of processes, and in at least one.
//
// While Redis or the database fails, it logs that, tells the client's observer, and tries
// again. It returns nil when ctx ends, [rdelay.ErrClosed] when the queue is closed, and
// [ErrTableVersion] once the table has been migrated.
func (b *Box[T]) Run(ctx context.Context) error {
	return b.h.Do("relay", func() error {
		if err := b.h.Scope.Enter(); err != nil {
			return err
		}
		defer b.h.Scope.Leave()
		ctx, cancel := b.h.Scope.Bind(ctx)
		var pruning sync.WaitGroup
		defer pruning.Wait()
		defer cancel()
		pruning.Go(func() { b.pruner.run(ctx, b.relay.reportFailure) })
		if err := b.relay.run(ctx); err != nil {
			return err
		}
		return b.h.Scope.Err()
	})
}
