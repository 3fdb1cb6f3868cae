//go:build integration

package outbox

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/delayed/outbox"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// Each benchmark is one run of a fixed size: use -benchtime 1x.

const writers = 8

// bench is an outbox on PostgreSQL, with that database's default settings.
type bench struct {
	shop

	db   database
	pool *pgxpool.Pool
	rdb  *redis.Client
}

func newBench(b *testing.B) bench {
	db, rdb := newPostgres(b), redisserver.Start(b).Client()
	db.run(b, outbox.Postgres.Schema()+`CREATE TABLE orders (id TEXT PRIMARY KEY, total BIGINT)`)
	b.Cleanup(func() { te.Must(db.Exec(`DROP TABLE rdelay_outbox, orders; DROP TABLE IF EXISTS river_job CASCADE`)) }) // or a vacuum would slow the next
	pool := te.Must(pgxpool.New(b.Context(), fmt.Sprint(db.dsn, "&pool_max_conns=", 2*writers)))
	b.Cleanup(pool.Close)
	client := rdelay.NewClient(rdb, rdelay.WithLogger(slog.New(slog.DiscardHandler)))
	b.Cleanup(func() { client.Close() })
	return bench{shop: openShop(b, db, client), db: db, pool: pool, rdb: rdb}
}

type timeout struct{ Order string }

func (timeout) Kind() string { return "timeout" }

// offerFunc writes an order's timeout in its transaction.
type offerFunc func(ctx context.Context, tx pgx.Tx, id string, due time.Time) error

// contenders start all that a service runs, and call handle for each due item.
var contenders = []struct {
	name  string
	start func(b bench, handle func(id string)) offerFunc
}{
	{"outbox", func(b bench, handle func(string)) offerFunc {
		background(b.tb, b.Run)
		b.work(handle)
		return func(ctx context.Context, tx pgx.Tx, id string, due time.Time) error {
			return b.OfferAt(ctx, pgxTx{tx}, id, id, due)
		}
	}},
	{"river", func(b bench, handle func(string)) offerFunc {
		ctx, driver, workers := context.Background(), riverpgxv5.New(b.pool), river.NewWorkers()
		te.Must(te.Must(rivermigrate.New(driver, nil)).Migrate(ctx, rivermigrate.DirectionUp, nil))
		river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[timeout]) error {
			handle(job.Args.Order)
			return nil
		}))
		client := te.Must(river.NewClient(driver, &river.Config{Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 100}}}))
		te.OK(b.tb, client.Start(ctx))
		b.tb.Cleanup(func() { te.OK(b.tb, client.Stop(ctx)) })
		return func(ctx context.Context, tx pgx.Tx, id string, due time.Time) error {
			return te.ErrOf(client.InsertTx(ctx, tx, timeout{id}, &river.InsertOpts{ScheduledAt: due}))
		}
	}},
	{"direct", func(b bench, handle func(string)) offerFunc {
		b.work(handle)
		return func(ctx context.Context, _ pgx.Tx, id string, due time.Time) error {
			return te.ErrOf(b.queue.OfferAt(ctx, id, due))
		}
	}},
}

func (b bench) work(handle func(string)) {
	background(b.tb, func(ctx context.Context) error {
		return worker.Run(ctx, b.queue.Ready(), func(_ context.Context, m worker.Message[string]) error {
			handle(m.Value)
			return nil
		}, worker.WithConcurrency(100))
	})
}

func (b bench) place(offer offerFunc, id string, due time.Time) {
	ctx := b.tb.Context()
	te.Must(0, pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
		te.Must(tx.Exec(ctx, `INSERT INTO orders VALUES ($1, 100)`, id))
		return offer(ctx, tx, id, due)
	}))
}

func reportPercentiles(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

func BenchmarkTransactions(b *testing.B) {
	for _, contender := range contenders[:2] {
		b.Run(contender.name, func(b *testing.B) {
			const period = 5 * time.Second
			bench := newBench(b)
			offer := contender.start(bench, nil)
			var placed atomic.Int64
			var all sync.WaitGroup
			end := time.Now().Add(period)
			for range writers {
				all.Go(func() {
					for time.Now().Before(end) {
						bench.place(offer, fmt.Sprint("order-", placed.Add(1)), time.Now().Add(time.Hour))
					}
				})
			}
			all.Wait()
			b.ReportMetric(float64(placed.Load())/period.Seconds(), "tx/s")
		})
	}
}

// 1,000 items fall due over 5 s, which is one whole cycle of river's scheduler.
func BenchmarkDueToHandler(b *testing.B) {
	for _, contender := range contenders {
		b.Run(contender.name, func(b *testing.B) {
			const items = 1000
			bench, late := newBench(b), make(chan time.Duration, items)
			offer := contender.start(bench, func(id string) { late <- time.Since(time.UnixMilli(te.Must(strconv.ParseInt(id, 10, 64)))) })
			first := time.Now().Add(3 * time.Second).UnixMilli()
			for i := range int64(items) {
				bench.place(offer, fmt.Sprint(first+5*i), time.UnixMilli(first+5*i))
			}
			times := make([]time.Duration, items)
			for i := range times {
				times[i] = <-late
			}
			reportPercentiles(b, times)
		})
	}
}

func BenchmarkCommitToPending(b *testing.B) {
	const items = 1000
	bench, committed := newBench(b), make(chan time.Time, items)
	offer := contenders[0].start(bench, nil)
	go func() {
		for i := range items {
			bench.place(offer, fmt.Sprint(i), time.Now().Add(time.Hour))
			committed <- time.Now()
			time.Sleep(3 * time.Millisecond)
		}
	}()
	times := make([]time.Duration, items)
	for i := range times {
		at := <-committed
		for !te.Present(bench.queue.LookupKey(b.Context(), fmt.Sprint(i))) {
			time.Sleep(time.Millisecond)
		}
		times[i] = time.Since(at)
	}
	reportPercentiles(b, times)
}

// fill writes rows as that many offers would have. batch is SQL.
func (b bench) fill(rows int, batch string) {
	b.db.run(b.tb, fmt.Sprintf(`INSERT INTO rdelay_outbox SELECT 'orders', key, key, 0, %[1]d + 3600000 + i, %[1]d + 3600000 + i, %[1]d + i / 10 - 100000, %[3]s
		FROM generate_series(1, %[2]d) i, convert_to('order-' || i, 'UTF8') key`, time.Now().UnixMilli(), rows, batch))
}

// relay returns the time until all rows are pending, and the most memory that Go had from the system.
func (b bench) relay(rows int) (took time.Duration, peak uint64) {
	began := time.Now()
	background(b.tb, b.Run)
	await(b.tb, "all are pending", func() bool {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		peak = max(peak, m.Sys-m.HeapReleased)
		return te.Must(b.queue.Len(b.tb.Context())) == rows
	})
	return time.Since(began), peak
}

func BenchmarkBacklog(b *testing.B) {
	const rows = 200_000
	bench := newBench(b)
	bench.fill(rows, "0")
	took, _ := bench.relay(rows)
	b.ReportMetric(rows/took.Seconds(), "rows/s")
}

// The rows have been sent, and Redis is empty.
func BenchmarkReplayThenIdle(b *testing.B) {
	const rows, idle = 1_000_000, 10 * time.Second
	bench := newBench(b)
	bench.fill(rows, "2 + i / 1000")
	bench.db.run(b, `UPDATE rdelay_outbox SET batch = 1002 WHERE item_key = ''`)
	took, peak := bench.relay(rows)
	b.ReportMetric(took.Seconds(), "replay-s")
	b.ReportMetric(float64(peak)/1e6, "Go-MB")

	bench.db.run(b, `VACUUM ANALYZE rdelay_outbox`) // or it would come by itself, and be counted
	redisPID := bench.rdb.InfoMap(b.Context(), "server").Item("Server", "process_id")
	database, redis := processorTime(backends(bench.db.DB)...), processorTime(redisPID)
	time.Sleep(idle)
	b.ReportMetric(100*(processorTime(backends(bench.db.DB)...)-database).Seconds()/idle.Seconds(), "idle-database-%")
	b.ReportMetric(100*(processorTime(redisPID)-redis).Seconds()/idle.Seconds(), "idle-Redis-%")
}

func backends(db *sql.DB) []string {
	var pids string
	te.Must(0, db.QueryRow(`SELECT string_agg(pid::text, ' ') FROM pg_stat_activity WHERE backend_type = 'client backend'`).Scan(&pids))
	return strings.Fields(pids)
}

// processorTime needs Linux.
func processorTime(pids ...string) (sum time.Duration) {
	for _, pid := range pids {
		var nanos time.Duration
		te.Must(fmt.Sscan(string(te.Must(os.ReadFile(filepath.Join("/proc", pid, "schedstat")))), &nanos))
		sum += nanos
	}
	return sum
}
