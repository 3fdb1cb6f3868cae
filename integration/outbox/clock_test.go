package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/delayedtest"
	"github.com/rdelay/rdelay/delayed/outbox"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// The tests of this file use delayedtest, whose Advance relays, as users' tests do.

func ready(t *testing.T, server *delayedtest.Server) string {
	return strings.Join(te.Must(server.Redis().LRange(t.Context(), queueName, 0, -1).Result()), " ")
}

func wipe(t *testing.T, server *delayedtest.Server) {
	te.OK(t, server.Redis().FlushAll(t.Context()).Err())
	server.Advance(0)
}

func passAnHour(server *delayedtest.Server) {
	for range 4 {
		server.Advance(15 * time.Minute)
	}
}

func TestTheLastCommitForAKeyWins(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		s := openShop(t, db, server.Client())
		db.commit(t, func(tx *sql.Tx) error {
			return errors.Join(s.Offer(ctx, tx, "a", "a1", time.Minute), s.Offer(ctx, tx, "b", "b1", time.Minute),
				s.OfferAt(ctx, tx, "c", "c1", server.Now().Add(2*time.Minute)), s.Offer(ctx, tx, "d", "d1", 0), s.Cancel(ctx, tx, "d"))
		})
		server.Advance(0)
		te.Equal(t, "pending", s.pending(), []string{"a1", "b1", "c1"})

		undone := te.Must(db.BeginTx(ctx, nil))
		te.OK(t, errors.Join(s.Offer(ctx, undone, "e", "e1", 0), s.Cancel(ctx, undone, "c"), undone.Rollback()))
		db.commit(t, func(tx *sql.Tx) error {
			return errors.Join(s.Offer(ctx, tx, "a", "a2", 3*time.Minute), s.Cancel(ctx, tx, "b"), s.Cancel(ctx, tx, "unknown"))
		})
		server.Advance(2*time.Minute - time.Millisecond)
		te.Equal(t, "ready too early", ready(t, server), "")
		wipe(t, server)
		te.Equal(t, "pending after a wipe", s.pending(), []string{"a2", "c1"})
		server.Advance(time.Millisecond)
		te.Equal(t, "ready", ready(t, server), "c1")
		passAnHour(server)
		te.Equal(t, "ready, with no consumer", ready(t, server), "c1 a2")
	})
}

func TestKeysNamesAndPayloadsAreBytes(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		want := map[string]string{
			"key": "", "KEY": "\x00\xff", "key ": "'; --", "kéy": strings.Repeat("large", 5000), "key\x00": "$1 ? {now}", "\xff\xfe": `\`,
			"'); DROP TABLE rdelay_outbox; --": "x", strings.Repeat("k", 1023) + "1": "1", strings.Repeat("k", 1023) + "2": "2",
		}
		for _, name := range []string{"q", "Q", "q ", "\xff'" + strings.Repeat("n", 1022)} {
			queue := delayedtest.Open(server, name, compat.Bytes())
			box := te.Must(outbox.Open(ctx, db.DB, db.dialect, queue))
			for key, value := range want {
				te.OK(t, box.Offer(ctx, db, key, []byte(value), time.Hour))
			}
			defer func() {
				te.Equal(t, "pending", te.Must(queue.Len(ctx)), len(want))
				for key, value := range want {
					te.Equal(t, "the value", string(te.Found(queue.LookupKey(ctx, key)).Value), value)
				}
			}()
		}
		server.Advance(0)
		wipe(t, server)
	})
}

func TestACancelReachesAnotherProducersItem(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		s := openShop(t, db, server.Client(), delayed.WithKeyFunc(func(value string) string { return value[:1] }))
		keyless := delayedtest.Open(server, queueName, compat.String()) // it writes what Java does
		for _, value := range []string{"a1", "a2", "b1", "c1"} {
			te.Must(keyless.Offer(ctx, value, time.Hour))
		}
		te.OK(t, errors.Join(s.Cancel(ctx, db, "a"), s.Offer(ctx, db, "b", "b2", time.Hour)))
		te.Fails(t, s.Offer(ctx, db, "x", "b3", 0), rdelay.ErrInvalid, "key function")
		server.Advance(0)
		te.Equal(t, "pending", s.pending(), []string{"b2", "c1"})
	})
}

func TestARowStaysUntilItsItemHasLeftRedis(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		s := openShop(t, db, server.Client())
		for key, delay := range map[string]time.Duration{"a": 1, "b": time.Second, "later": 100 * time.Hour, "cancelled": 50 * time.Hour} {
			te.OK(t, s.Offer(ctx, db, key, key, delay))
		}
		te.OK(t, s.Cancel(ctx, db, "cancelled"))
		passAnHour(server)
		wipe(t, server)
		te.Equal(t, "ready after a wipe, with the consumers down", ready(t, server), "a b")

		passAnHour(server)
		te.Equal(t, "taken", te.Must(s.queue.Take(ctx)), "a")
		te.Equal(t, "taken", te.Must(s.queue.Take(ctx)), "b")
		server.Advance(0)
		server.Advance(5*time.Minute - time.Millisecond)
		te.Equal(t, "rows within the retention", db.rows(t), 4)
		passAnHour(server)
		te.Equal(t, "rows after it", db.rows(t), 2)

		// A ready list that is never empty must not keep every row.
		for i := range 12 {
			te.OK(t, s.Offer(ctx, db, fmt.Sprint(i), fmt.Sprint(i), time.Minute))
			server.Advance(10 * time.Minute)
			if i > 1 {
				te.Must(s.queue.Take(ctx))
			}
		}
		if rows := db.rows(t); rows > 10 {
			t.Errorf("%d rows are left of 14, of which 4 are needed", rows)
		}
		wipe(t, server)
		if got := ready(t, server); !strings.HasSuffix(got, "10 11") {
			t.Errorf("ready after a wipe: %q, which lacks the two that were not consumed", got)
		}
	})
}

func TestARowStaysWhileAWorkerRetriesItsItem(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		s := openShop(t, db, server.Client())
		te.OK(t, errors.Join(s.Offer(ctx, db, "done", "done", 0), s.Offer(ctx, db, "snoozed", "snoozed", 0), s.Offer(ctx, db, "twin", "snoozed", 0)))
		var snoozed atomic.Bool
		background(t, func(ctx context.Context) error {
			return worker.Run(ctx, s.queue.Ready(), func(_ context.Context, m worker.Message[string]) error {
				if m.Value == "snoozed" && !snoozed.Swap(true) {
					return worker.Snooze(100 * time.Hour)
				}
				return nil
			})
		})
		server.Advance(0)
		server.WaitIdle(queueName)
		passAnHour(server)
		te.Equal(t, "rows", db.rows(t), 1)
	})
}

// snapshot returns a function that puts Redis back to how it is now.
func snapshot(t *testing.T, server *delayedtest.Server) (restore func()) {
	ctx, rdb := t.Context(), server.Redis()
	for _, key := range te.Must(rdb.Keys(ctx, "*").Result()) {
		te.OK(t, rdb.Copy(ctx, key, key, 1, true).Err())
	}
	return func() {
		te.OK(t, rdb.Do(ctx, "swapdb", 0, 1).Err())
		server.Advance(0)
	}
}

func TestAnOldSnapshotBringsBackNoReplacedOrCancelledItem(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t)
		s := openShop(t, db, server.Client())
		for _, key := range []string{"replaced", "cancelled", "kept"} {
			te.OK(t, s.Offer(ctx, db, key, key, 100*time.Hour))
		}
		server.Advance(0)
		restore := snapshot(t, server)
		te.OK(t, errors.Join(s.Offer(ctx, db, "replaced", "sooner", time.Second), s.Cancel(ctx, db, "cancelled")))
		server.Advance(time.Second)
		te.Equal(t, "taken", te.Must(s.queue.Take(ctx)), "sooner")
		passAnHour(server)
		restore()
		te.Equal(t, "pending", s.pending(), []string{"kept"})
		te.Equal(t, "ready", ready(t, server), "")

		server.Advance(100 * time.Hour)
		te.Equal(t, "taken", te.Must(s.queue.Take(ctx)), "kept")
		passAnHour(server)
		te.Equal(t, "rows", db.rows(t), 0)
	})
}

func TestTwoDatabasesFeedOneQueueAndOneGoesBack(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server, other := t.Context(), delayedtest.NewServer(t), newSQLite(t)
		other.run(t, outbox.SQLite.Schema())
		s := openShop(t, db, server.Client())
		te.OK(t, errors.Join(s.Offer(ctx, db, "a", "a", time.Hour), openShop(t, other, server.Client()).Offer(ctx, other, "b", "b", 0)))
		server.Advance(0)
		db.run(t, `CREATE TABLE backup AS SELECT * FROM rdelay_outbox`)
		te.OK(t, s.Cancel(ctx, db, "a"))
		server.Advance(0)
		te.Equal(t, "pending", s.pending(), nil)

		db.run(t, `DELETE FROM rdelay_outbox`)
		db.run(t, `INSERT INTO rdelay_outbox SELECT * FROM backup`)
		server.Advance(0)
		te.Equal(t, "pending after the restore", s.pending(), []string{"a"})
		te.Equal(t, "ready", ready(t, server), "b")

		db.run(t, `DELETE FROM rdelay_outbox`)
		te.OK(t, s.Offer(ctx, db, "c", "c", time.Hour))
		server.Advance(0)
		te.Equal(t, "pending after the table was emptied", s.pending(), []string{"a", "c"})
	})
}

func TestBadInputIsRefused(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db database) {
		ctx, server := t.Context(), delayedtest.NewServer(t, rdelay.WithMaxPayload(10))
		s := openShop(t, db, server.Client())
		open := func(dialect outbox.Dialect, options ...outbox.Option) error {
			return te.ErrOf(outbox.Open(ctx, db.DB, dialect, s.queue, options...))
		}
		te.Fails(t, s.Offer(ctx, db, "", "v", 0), rdelay.ErrInvalid, "1 to 1024 bytes")
		te.Fails(t, s.Cancel(ctx, db, strings.Repeat("k", 1025)), rdelay.ErrInvalid, "1 to 1024 bytes")
		te.Fails(t, s.Offer(ctx, db, "k", "far too large", 0), rdelay.ErrTooLarge)
		te.Fails(t, s.Offer(ctx, db, "k", "v", -1), rdelay.ErrInvalid, "negative")
		te.Fails(t, s.OfferAt(ctx, db, "k", "v", time.Time{}), rdelay.ErrInvalid, "zero")
		te.Fails(t, s.Cancel(ctx, nil, "k"), rdelay.ErrInvalid, "nil")
		te.Fails(t, open("oracle"), rdelay.ErrInvalid, "dialect")
		te.Fails(t, open(db.dialect, outbox.WithRetention(0)), rdelay.ErrInvalid, "WithRetention")
		te.Equal(t, "rows", db.rows(t), 0)

		says := func(err error, text string) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), text) {
				t.Errorf("got %v, want an error with %q", err, text)
			}
		}
		db.run(t, `DROP TABLE rdelay_outbox`)
		says(open(db.dialect), "Schema creates")
		says(s.Offer(ctx, db, "k", "v", 0), "cannot write to the table rdelay_outbox")

		db.run(t, strings.NewReplacer("DEFAULT 1", "DEFAULT 2", "version = 1", "version = 2").Replace(db.dialect.Schema()))
		db.run(t, `INSERT INTO rdelay_outbox VALUES ('other', 'key', NULL, 1, 0, 0, 0, 0, 2)`)
		te.Fails(t, open(db.dialect), outbox.ErrTableVersion, "it has 2")
		te.Fails(t, s.Run(ctx), outbox.ErrTableVersion)
		says(s.Offer(ctx, db, "k", "v", 0), "rdelay_outbox_version")
	})
}
