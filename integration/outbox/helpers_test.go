package outbox

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/delayed/outbox"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const queueName = "orders"

// database is an empty database, and how another process reaches it.
type database struct {
	*sql.DB

	dialect     outbox.Dialect
	driver, dsn string
}

var databases = map[string]func(testing.TB) database{"SQLite": newSQLite}

func newSQLite(tb testing.TB) database {
	return connect(tb, outbox.SQLite, "sqlite",
		filepath.Join(tb.TempDir(), "test.db")+"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)&_txlock=immediate")
}

func connect(tb testing.TB, dialect outbox.Dialect, driver, dsn string) database {
	db := te.Must(sql.Open(driver, dsn))
	db.SetMaxIdleConns(16)
	tb.Cleanup(func() { db.Close() })
	return database{DB: db, dialect: dialect, driver: driver, dsn: dsn}
}

// onEachDatabase runs a test on databases that have the table.
func onEachDatabase(t *testing.T, test func(*testing.T, database)) {
	t.Parallel()
	for name, create := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := create(t)
			db.run(t, db.dialect.Schema())
			test(t, db)
		})
	}
}

func (db database) run(tb testing.TB, statement string) {
	tb.Helper()
	te.OK(tb, te.ErrOf(db.ExecContext(tb.Context(), statement)))
}

// commit runs a transaction.
func (db database) commit(tb testing.TB, write func(tx *sql.Tx) error) {
	tb.Helper()
	tx := te.Must(db.BeginTx(tb.Context(), nil))
	te.OK(tb, write(tx))
	te.OK(tb, tx.Commit())
}

// rows counts all but the queues' heads.
func (db database) rows(tb testing.TB) (n int) {
	te.OK(tb, db.QueryRowContext(tb.Context(), `SELECT count(*) FROM rdelay_outbox WHERE due_ms >= 0`).Scan(&n))
	return n
}

// shop is a queue and its outbox.
type shop struct {
	*outbox.Box[string]

	tb    testing.TB
	queue *delayed.Queue[string]
}

func openShop(tb testing.TB, db database, client *rdelay.Client, options ...delayed.Option) shop {
	queue := te.Must(delayed.Open(tb.Context(), client, queueName, compat.String(), options...))
	return shop{Box: te.Must(outbox.Open(tb.Context(), db.DB, db.dialect, queue)), tb: tb, queue: queue}
}

// background runs a loop until the test ends.
func background(tb testing.TB, loop func(context.Context) error) {
	done := make(chan error)
	go func() { done <- loop(tb.Context()) }()
	tb.Cleanup(func() { te.OK(tb, <-done) })
}

// pending returns the pending values, sorted.
func (s shop) pending() (values []string) {
	for item, err := range s.queue.Pending(s.tb.Context()) {
		values = append(values, te.Must(item, err).Value)
	}
	slices.Sort(values)
	return values
}

func total(env *te.Env) (sum rdelay.OutboxEvent) {
	for _, event := range te.Events[rdelay.OutboxEvent](env) {
		sum.Sent, sum.Replayed, sum.Overdue = sum.Sent+event.Sent, sum.Replayed+event.Replayed, sum.Overdue+event.Overdue
		sum.Losses, sum.Lag = sum.Losses+event.Losses, event.Lag
		if event.Err != nil {
			sum.Err = event.Err
		}
	}
	return sum
}

// await is for waits that outlast the patience of testenv.
func await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("timed out waiting until %s", what)
		}
	}
}
