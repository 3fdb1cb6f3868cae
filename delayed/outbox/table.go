package outbox

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/internal/testclock"
)

const (
	batchRows  = 1000
	deleteRows = 250
	// A larger payload is read by itself, so that a page of rows has a bounded size.
	inlineBytes = 8 << 10
)

// The batch of a row that has no number yet.
const (
	batchUnsent   = 0
	batchSetAside = -1 // Redis would not take it
)

// table is one queue's rows. The one with the empty key is the head: its batch is the last
// number given out, and its payload names this table in Redis.
type table struct {
	db    *sql.DB
	sql   *statements
	queue []byte
	clock *testclock.Clock
}

// bind takes the arguments from $2 on.
func (t *table) bind(s statement, args ...any) (string, []any) {
	args = append([]any{t.queue}, args...)
	bound := make([]any, len(s.params))
	for i, arg := range s.params {
		bound[i] = args[arg]
	}
	if t.clock != nil {
		return strings.ReplaceAll(s.template, "{now}", strconv.FormatInt(t.clock.Now().UnixMilli(), 10)), bound
	}
	return s.text, bound
}

func (t *table) exec(ctx context.Context, tx Tx, s statement, args ...any) error {
	query, args := t.bind(s, args...)
	_, err := tx.ExecContext(ctx, query, args...)
	return err
}

func (t *table) queryRow(ctx context.Context, s statement, args ...any) *sql.Row {
	query, args := t.bind(s, args...)
	return t.db.QueryRowContext(ctx, query, args...)
}

// execPick runs a statement that changes the rows which it picks.
func (t *table) execPick(ctx context.Context, s statement, args ...any) error {
	if t.sql.isolate == "" {
		return t.exec(ctx, t.db, s, args...)
	}
	conn, err := t.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	query, args := t.bind(s, args...)
	prepared, err := conn.PrepareContext(ctx, query) // first, or preparing could use up the isolation level
	if err != nil {
		return err
	}
	if _, err = conn.ExecContext(ctx, t.sql.isolate); err == nil {
		_, err = prepared.ExecContext(ctx, args...)
	}
	if err = errors.Join(err, prepared.Close()); err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // drops it, or the level could pass to a user's transaction
	}
	return err
}

// status is the table at one instant. Times are Unix milliseconds on the database's clock.
type status struct {
	source    string
	lastBatch int64
	now       int64

	// When the oldest row of each kind was written, if there is one.
	unsent, setAside, inLastBatch sql.NullInt64
}

// status makes the head if there is none.
func (t *table) status(ctx context.Context) (s status, err error) {
	version := tableVersion
	read := func() error {
		return t.queryRow(ctx, t.sql.status).Scan(&version, &s.source, &s.lastBatch, &s.now, &s.unsent, &s.setAside, &s.inLastBatch)
	}
	if err = read(); errors.Is(err, sql.ErrNoRows) {
		if err = t.exec(ctx, t.db, t.sql.insertHead, []byte(rand.Text())); err == nil {
			err = read()
		}
	}
	if err != nil {
		_ = t.queryRow(ctx, t.sql.version).Scan(&version) // a later table may have other columns
	}
	switch {
	case version != tableVersion:
		return s, fmt.Errorf("%w: it has %d, and this release knows %d; upgrade rdelay", ErrTableVersion, version, tableVersion)
	case err != nil:
		return s, fmt.Errorf("cannot use the table rdelay_outbox, which the dialect's Schema creates: %w", err)
	}
	return s, nil
}

// number moves the oldest rows that have no number into the batch after last, unless another relay has.
func (t *table) number(ctx context.Context, last, from int64) error {
	return t.execPick(ctx, t.sql.number, last, from)
}

// renewSource gives the table a new name in Redis, which then has nothing under it.
func (t *table) renewSource(ctx context.Context, old string) error {
	return t.exec(ctx, t.db, t.sql.renewSource, []byte(old), []byte(rand.Text()))
}

type row struct {
	cursor

	keep      int64 // the latest due time that the key has had
	batch     int64
	cancelled bool
	size      int
	payload   []byte // see load
}

// read returns rows in the order of their cursors. A nil cursor is before the first.
func (t *table) read(ctx context.Context, s statement, after *cursor, args ...any) ([]row, error) {
	if after == nil {
		after = &cursor{Due: -1, Key: []byte{0}} // just past the head
	}
	query, args := t.bind(s, append([]any{after.Due, after.Key}, args...)...)
	result, err := t.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	var rows []row
	for result.Next() {
		var r row
		if err := result.Scan(&r.Due, &r.Key, &r.keep, &r.batch, &r.cancelled, &r.size, &r.payload); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	return rows, result.Err()
}

// load fetches a large payload, and reports false if the row has been rewritten since it was read.
func (t *table) load(ctx context.Context, r *row) (bool, error) {
	if r.size <= inlineBytes {
		return true, nil
	}
	err := t.queryRow(ctx, t.sql.readPayload, r.Key, r.batch).Scan(&r.payload)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// setAside takes rows out of their batch. It returns how many are left because they are locked.
func (t *table) setAside(ctx context.Context, r refusal) (left int, err error) {
	args := []any{r.Batch, r.Size, r.Due, r.Key}
	if err = t.execPick(ctx, t.sql.setAside, args...); err == nil {
		err = t.queryRow(ctx, t.sql.countRefused, args...).Scan(&left)
	}
	return left, err
}

// change deletes or retires rows a few at a time, but none that has been rewritten since a batch.
func (t *table) change(ctx context.Context, s statement, keys [][]byte, batch int64) error {
	for some := range slices.Chunk(keys, deleteRows) {
		args := []any{batch}
		for i := range deleteRows { // always as many, so that the driver prepares one statement
			args = append(args, some[min(i, len(some)-1)])
		}
		if err := t.execPick(ctx, s, args...); err != nil {
			return err
		}
	}
	return nil
}
