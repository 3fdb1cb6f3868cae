package outbox

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Dialect is a kind of database.
type Dialect string

// The dialects.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql" // from MySQL 8.0 and MariaDB 10.6
	SQLite   Dialect = "sqlite"
)

// Schema returns the SQL that creates the table rdelay_outbox, unless it exists. Execute
// it, or copy it into a migration. It is empty for an unknown dialect.
func (d Dialect) Schema() string {
	if s := dialects[d]; s != nil {
		return s.schema
	}
	return ""
}

// tableVersion is in every row. A later schema changes the check on it, which stops the
// writes of older releases.
const tableVersion = 1

const columns = `CREATE TABLE IF NOT EXISTS rdelay_outbox (
  queue      {name} NOT NULL,
  item_key   {name} NOT NULL,
  payload    {bytes},
  cancelled  SMALLINT NOT NULL,
  due_ms     BIGINT NOT NULL,
  keep_ms    BIGINT NOT NULL,
  written_ms BIGINT NOT NULL,
  batch      BIGINT NOT NULL,
  version    SMALLINT NOT NULL DEFAULT 1,
  CONSTRAINT rdelay_outbox_version CHECK (version = 1),
  PRIMARY KEY (queue, item_key)`

const indexes = `
);
CREATE INDEX IF NOT EXISTS rdelay_outbox_batch ON rdelay_outbox (queue, batch, written_ms);
CREATE INDEX IF NOT EXISTS rdelay_outbox_due ON rdelay_outbox (queue, due_ms, item_key);
`

// MySQL's driver takes one statement at a time.
const inlineIndexes = `,
  INDEX rdelay_outbox_batch (queue, batch, written_ms),
  INDEX rdelay_outbox_due (queue, due_ms, item_key)
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
`

// The relay never waits for a row that a user's transaction has locked. It picks those
// that are free, and comes back for the others. Each change is one statement that commits
// by itself, so a relay that stalls between two holds no lock.
const (
	pickUnsent  = `FROM rdelay_outbox {byBatch} WHERE queue = $1 AND batch = $3 ORDER BY written_ms LIMIT {pageSize} {skipLocked}`
	pickKeys    = `FROM rdelay_outbox {byKey} WHERE queue = $1 AND batch + 0 BETWEEN 1 AND $2 AND item_key IN ({keys}) {skipLocked}`
	refusedRows = `FROM rdelay_outbox {byBatch} WHERE queue = $1 AND batch = $2 AND cancelled = 0 AND coalesce(length(payload), 0) >= $3
		AND (due_ms + 0, item_key) >= ($4, $5)`

	headAtNumber = `queue = $1 AND item_key = {noKey} AND batch + 0 = $2`
	lockedHead   = `(SELECT queue, item_key FROM rdelay_outbox {byKey} WHERE ` + headAtNumber + ` LIMIT 1 FOR UPDATE) head`
	joinPicked   = ` STRAIGHT_JOIN rdelay_outbox o {byKey} ON o.queue = picked.queue AND o.item_key = picked.item_key`
)

// variant is what differs between databases.
type variant struct {
	schema    string
	fragments []string // pairs of a name in braces and its SQL
	inserted  string   // the format for a column of the row that an upsert tried to insert
	now       string   // Unix milliseconds, rounded up
	limit     string   // the format for the number in a LIMIT
	numbered  bool     // parameters are $1, and not ?
	isolate   string   // SQL that must come just before a pick, if any

	update, delete string // formats for changing the rows that a pick finds; update takes the assignments second
	number         string // gives the head, and the rows of pickUnsent, the batch after $2, if the head is still at that
}

var dialects = map[Dialect]*statements{
	Postgres: statementsOf(variant{
		schema: columns + indexes,
		fragments: []string{
			"{name}", "BYTEA", "{bytes}", "BYTEA", "{noKey}", "''", "{byBatch}", "", "{byDue}", "", "{byKey}", "",
			"{skipLocked}", "FOR UPDATE SKIP LOCKED", "{afterCursor}", "(due_ms, item_key) > ($2, $3)",
			"{orUpdate}", "ON CONFLICT (queue, item_key) DO UPDATE SET", "{greatest}", "greatest",
		},
		// With stale statistics the planner expects fewer rows than the limit, and sorts the whole
		// table for each page. A limit that it cannot see makes it follow the index.
		limit:    "(SELECT %d)",
		inserted: "excluded.%s",
		now:      `CAST(ceil(extract(epoch FROM statement_timestamp()) * 1000) AS BIGINT)`,
		numbered: true,
		number: `WITH head AS (UPDATE rdelay_outbox SET batch = batch + 1 WHERE ` + headAtNumber + ` RETURNING batch)
			UPDATE rdelay_outbox SET batch = head.batch FROM head WHERE ctid = ANY (ARRAY (SELECT ctid ` + pickUnsent + `))`,
		update: `UPDATE rdelay_outbox SET %[2]s WHERE ctid = ANY (ARRAY (SELECT ctid %[1]s))`,
		delete: `DELETE FROM rdelay_outbox WHERE ctid = ANY (ARRAY (SELECT ctid %s))`,
	}),
	MySQL: statementsOf(variant{
		schema: columns + inlineIndexes,
		fragments: []string{
			"{name}", "VARBINARY(1024)", "{bytes}", "LONGBLOB", "{noKey}", "''",
			"{byBatch}", "FORCE INDEX (rdelay_outbox_batch)", "{byDue}", "FORCE INDEX (rdelay_outbox_due)", "{byKey}", "FORCE INDEX (PRIMARY)",
			"{skipLocked}", "FOR UPDATE SKIP LOCKED", "{afterCursor}", "(due_ms > $2 OR due_ms = $2 AND item_key > $3)",
			"{orUpdate}", "ON DUPLICATE KEY UPDATE", "{greatest}", "greatest",
		},
		inserted: "VALUES(%s)",
		limit:    "%d",
		now:      `((TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) + 999) DIV 1000)`,
		// Locks on gaps would hold up users' inserts.
		isolate: `SET TRANSACTION ISOLATION LEVEL READ COMMITTED`,
		// The head is no table of the join, since MySQL 8 would test it again after changing it.
		number: `UPDATE (SELECT * FROM ` + lockedHead + ` UNION ALL SELECT unsent.* FROM ` + lockedHead + `, (SELECT queue, item_key ` + pickUnsent + `) unsent) picked` +
			joinPicked + ` SET o.batch = $2 + 1`,
		update: `UPDATE (SELECT queue, item_key %s) picked` + joinPicked + ` SET %s`,
		delete: `DELETE o FROM (SELECT queue, item_key %s) picked` + joinPicked,
	}),
	SQLite: statementsOf(variant{
		schema: columns + indexes,
		fragments: []string{
			"{name}", "BLOB", "{bytes}", "BLOB", "{noKey}", "x''",
			"{byBatch}", "INDEXED BY rdelay_outbox_batch", "{byDue}", "INDEXED BY rdelay_outbox_due", "{byKey}", "",
			"{skipLocked}", "", "{afterCursor}", "(due_ms, item_key) > ($2, $3)",
			"{orUpdate}", "ON CONFLICT (queue, item_key) DO UPDATE SET", "{greatest}", "max",
		},
		inserted: "excluded.%s",
		limit:    "%d",
		now:      `(CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) + 1)`,
		number: `WITH head AS (SELECT rowid AS id FROM rdelay_outbox WHERE ` + headAtNumber + `), picked AS (SELECT rowid AS id ` + pickUnsent + `)
			UPDATE rdelay_outbox SET batch = $2 + 1 WHERE rowid IN (SELECT id FROM head UNION ALL SELECT picked.id FROM head, picked)`,
		update: `UPDATE rdelay_outbox SET %[2]s WHERE rowid IN (SELECT rowid %[1]s)`,
		delete: `DELETE FROM rdelay_outbox WHERE rowid IN (SELECT rowid %s)`,
	}),
}

// statements is all the SQL for one database. In each, $1 is the queue's name. A "+ 0"
// keeps PostgreSQL, which takes no hints, from using that column's index.
type statements struct {
	schema, isolate string

	offerAfter, offerAt, cancel              statement
	version, status, insertHead, renewSource statement
	readBatch, readByDue, readPayload        statement
	setAside, countRefused                   statement
	number, countDue, retire, delete         statement
}

func statementsOf(v variant) *statements {
	var keys []string
	for i := range deleteRows {
		keys = append(keys, "$"+strconv.Itoa(3+i))
	}
	fill := strings.NewReplacer(append(v.fragments,
		"{keys}", strings.Join(keys, ", "), "{pageSize}", fmt.Sprintf(v.limit, batchRows), "{inlineBytes}", strconv.Itoa(inlineBytes))...).Replace
	of := func(template string) statement { return v.statement(fill(template)) }

	const (
		insert = `INSERT INTO rdelay_outbox (queue, item_key, payload, cancelled, due_ms, keep_ms, written_ms, batch, version) VALUES `
		oldest = `(SELECT written_ms FROM rdelay_outbox {byBatch} WHERE queue = $1 AND written_ms > 0 AND batch = `
		first  = ` ORDER BY written_ms LIMIT 1)`
		read   = `SELECT due_ms, item_key, keep_ms, batch, cancelled, coalesce(length(payload), 0), CASE WHEN length(payload) <= {inlineBytes} THEN payload END FROM rdelay_outbox `
	)
	take := func(column string) string { return ", " + column + " = " + fmt.Sprintf(v.inserted, column) }
	rewrite := ` {orUpdate} batch = 0` + take("payload") + take("cancelled") + take("written_ms")
	newDue := take("due_ms") + `, keep_ms = {greatest}(rdelay_outbox.keep_ms, ` + fmt.Sprintf(v.inserted, "keep_ms") + `)`
	return &statements{
		schema: fill(v.schema), isolate: v.isolate,

		offerAfter: of(insert + `($1, $2, $3, 0, {now} + $4, {now} + $4, {now}, 0, 1)` + rewrite + newDue),
		offerAt:    of(insert + `($1, $2, $3, 0, $4, $4, {now}, 0, 1)` + rewrite + newDue),
		// A cancel keeps the due time, so that a replay sends it when it is needed.
		cancel: of(insert + `($1, $2, NULL, 1, {now}, {now}, {now}, 0, 1)` + rewrite),

		version: of(`SELECT version FROM rdelay_outbox LIMIT 1`),
		status: of(`SELECT version, payload, batch, {now}, ` + oldest + `0` + first + `, ` + oldest + `-1` + first + `, ` + oldest + `head.batch` + first +
			` FROM rdelay_outbox head WHERE queue = $1 AND item_key = {noKey}`),
		insertHead:  of(insert + `($1, {noKey}, $2, 1, -1, -1, 0, 1, 1) {orUpdate} cancelled = 1`),
		renewSource: of(`UPDATE rdelay_outbox SET payload = $3 WHERE queue = $1 AND item_key = {noKey} AND payload = $2`),

		readBatch:   of(read + `{byBatch} WHERE queue = $1 AND batch = $4 AND (due_ms + 0, item_key) > ($2, $3) ORDER BY due_ms + 0, item_key`),
		readByDue:   of(read + `{byDue} WHERE queue = $1 AND {afterCursor} ORDER BY due_ms, item_key LIMIT {pageSize}`),
		readPayload: of(`SELECT payload FROM rdelay_outbox {byKey} WHERE queue = $1 AND item_key = $2 AND batch + 0 = $3`),

		number:       of(v.number),
		setAside:     of(fmt.Sprintf(v.update, refusedRows+` {skipLocked}`, `batch = -1`)),
		countRefused: of(`SELECT count(*) ` + refusedRows),
		countDue: of(`SELECT count(*) FROM (SELECT 1 AS one FROM rdelay_outbox {byDue}
			WHERE queue = $1 AND due_ms > $2 AND due_ms <= $3 AND batch + 0 BETWEEN 1 AND $4 AND cancelled = 0 LIMIT $5) counted`),
		retire: of(fmt.Sprintf(v.update, pickKeys, `cancelled = 1, payload = NULL, due_ms = keep_ms`)),
		delete: of(fmt.Sprintf(v.delete, pickKeys)),
	}
}

// statement is SQL in a database's own syntax.
type statement struct {
	text     string
	template string // text with {now} for the time, so that a test's clock can stand in
	params   []int  // for each parameter that the driver takes, the index of its argument
}

var parameter = regexp.MustCompile(`\$\d+`)

func (v variant) statement(template string) statement {
	var s statement
	s.template = parameter.ReplaceAllStringFunc(template, func(name string) string {
		n, _ := strconv.Atoi(name[1:])
		if !v.numbered {
			s.params = append(s.params, n-1)
			return "?"
		}
		for len(s.params) < n {
			s.params = append(s.params, len(s.params))
		}
		return name
	})
	s.text = strings.ReplaceAll(s.template, "{now}", v.now)
	return s
}
