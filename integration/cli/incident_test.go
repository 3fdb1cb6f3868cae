//go:build integration

package cli_test

import (
	"archive/zip"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var incidentItems = flag.Int("items", 2000, "the pending items of TestIncidentBenchmark, a multiple of 5")

// task is com.shop.Task.
type task struct {
	Kind      string
	OrderID   int64
	Customer  string
	CreatedAt int64
}

func (task) JavaClass() string { return "com.shop.Task" }
func (task) JavaFields() []string {
	return []string{"String kind", "long orderId", "String customer", "long createdAt"}
}

// shopJar packs the shop's classes as app.jar in a directory, and returns its path.
func shopJar(t *testing.T, shop *javapeer.Program, dir string) string {
	file := te.Must(os.Create(filepath.Join(dir, "app.jar")))
	defer file.Close()
	archive := zip.NewWriter(file)
	te.OK(t, archive.AddFS(os.DirFS(shop.Classes())))
	te.OK(t, archive.Close())
	return file.Name()
}

// TestIncidentBenchmark prints what searches and bulk actions cost, and fails only on a
// wrong result. For the figures of docs/performance.md:
//
//	go test -tags integration ./integration/cli -run IncidentBenchmark -v -items 1000000
func TestIncidentBenchmark(t *testing.T) {
	jar := shopJar(t, javapeer.Compile(t, javapeer.Redisson3_52, "shop"), t.TempDir())
	server := redisserver.Start(t, redisserver.WithConfig("slowlog-log-slower-than 1000", "slowlog-max-len 100000"))
	s := shell{t: t, ctx: t.Context(), url: "redis://" + server.Addr(), rdb: server.Client()}
	n, coupons := *incidentItems, []string{"--classpath", jar, "--where", `value.kind == "COUPON"`, "--yes"}
	order := strconv.Itoa(firstOrder + n/2)

	fmt.Fprintf(t.Output(), "%d pending Kryo objects:\n\n", n)
	fmt.Fprintln(t.Output(), "| Command | Time | Peak memory | Longest Redis call | Due items late, p99 | and at most |\n|---|---|---|---|---|---|")
	measure := func(title, want string, args ...string) {
		fmt.Fprintf(t.Output(), "| %s | %s |\n", title, strings.Join(s.measure(want, append(args, "--json")...), " | "))
	}
	s.fillWithTasks(n)
	measure("`ls --contains`, text", "customer-"+order, "ls", "orders", "--contains", "customer-"+order)
	measure("`ls --contains`, a number", "customer-"+order, "ls", "orders", "--contains", order)
	measure("`ls --where`", "customer-"+order, "ls", "orders", "--classpath", jar, "--where", "value.orderId == "+order)
	measure(fmt.Sprintf("`cancel --where`, %d items", n/5), fmt.Sprintf(`{"items":%d}`, n/5), slices.Concat([]string{"cancel", "orders"}, coupons)...)
	te.Equal(t, "pending after the cancel", s.count("orders"), n-n/5)

	s.fillWithTasks(n)
	measure(fmt.Sprintf("`reschedule --where --by`, %d items", n/5), fmt.Sprintf(`{"items":%d}`, n/5), slices.Concat([]string{"reschedule", "orders", "--by", "2d"}, coupons)...)
	keys, day := compat.KeysOf("orders"), func(n int) string { return strconv.FormatInt(time.Now().AddDate(0, 0, n).UnixMilli(), 10) }
	te.Equal(t, "moved once", s.rdb.ZCount(s.ctx, keys.Timeout, day(2), day(4)).Val(), int64(n/5))
	te.Equal(t, "pending and listed", []int{s.count("orders"), int(s.rdb.LLen(s.ctx, keys.Order).Val())}, []int{n, n})
}

const firstOrder = 70_000_000

// fillWithTasks stores entries as Redisson does. They fall due in no order over a day,
// and every fifth is a coupon.
func (s shell) fillWithTasks(n int) {
	te.OK(s.t, s.rdb.FlushAll(s.ctx).Err())
	keys, codec, random, now := compat.KeysOf("orders"), kryo.New[task](), rand.New(rand.NewPCG(1, 2)), time.Now()
	for start := 0; start < n; start += 1000 {
		var members []redis.Z
		var entries []any
		for i := start; i < min(start+1000, n); i++ {
			value := task{Kind: "CLOSE_UNPAID", OrderID: int64(firstOrder + i), Customer: fmt.Sprintf("customer-%d@example.com", firstOrder+i), CreatedAt: now.UnixMilli()}
			if i%5 == 0 {
				value.Kind = "COUPON"
			}
			tag := fmt.Sprintf("\x08%08x", uint32(i)*2654435761) // in no order, and unique
			entry := compat.Entry{Tag: tag, Payload: te.Must(codec.Encode(value))}.Bytes()
			due := now.Add(time.Hour + time.Duration(random.Int64N(int64(24*time.Hour))))
			members, entries = append(members, redis.Z{Score: float64(due.UnixMilli()), Member: entry}), append(entries, entry)
		}
		te.OK(s.t, s.rdb.ZAdd(s.ctx, keys.Timeout, members...).Err())
		te.OK(s.t, s.rdb.RPush(s.ctx, keys.Order, entries...).Err())
	}
}

// measure runs the command beside live traffic, expects one line of output that has
// want in it, and returns the figures.
func (s shell) measure(want string, args ...string) []string {
	stop := s.startTraffic()
	te.OK(s.t, s.rdb.Do(s.ctx, "slowlog", "reset").Err())
	cmd, started := s.command(args...), time.Now()
	cmd.Stderr = s.t.Output()
	output := string(te.Must(cmd.Output()))
	took, lateness := time.Since(started), stop()
	s.says(output, want)
	te.Equal(s.t, "lines", strings.Count(output, "\n"), 1)

	longest := time.Millisecond
	for _, call := range te.Must(s.rdb.SlowLogGet(s.ctx, -1).Result()) {
		longest = max(longest, call.Duration)
	}
	millis := func(d time.Duration) string { return fmt.Sprintf("%.0f ms", d.Seconds()*1000) }
	return []string{
		fmt.Sprintf("%.1f s", took.Seconds()), fmt.Sprintf("%d MiB", cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10),
		millis(longest), millis(lateness[len(lateness)*99/100]), millis(lateness[len(lateness)-1]),
	}
}

// startTraffic offers 100 items a second to the same queue, each due in 200 ms, and
// takes them. Its stop returns how late each was taken, in rising order.
func (s shell) startTraffic() (stop func() []time.Duration) {
	const delay = 200 * time.Millisecond
	client := rdelay.NewClient(s.rdb, rdelay.WithLogger(slog.New(slog.NewTextHandler(s.t.Output(), nil))))
	queue := te.Must(delayed.Open(s.ctx, client, "orders", kryo.New[task]()))
	offering, stopOffering := context.WithCancel(s.ctx)
	offered := make(chan struct{}, 100_000)
	var lateness []time.Duration
	var running sync.WaitGroup
	running.Go(func() {
		defer close(offered)
		for tick := time.Tick(10 * time.Millisecond); ; <-tick {
			now := time.Now()
			te.Must(queue.OfferAt(s.ctx, task{Kind: "LIVE", CreatedAt: now.UnixMilli()}, now.Add(delay)))
			if offered <- struct{}{}; offering.Err() != nil {
				return
			}
		}
	})
	running.Go(func() {
		for range offered {
			lateness = append(lateness, time.Since(time.UnixMilli(te.Must(queue.Take(s.ctx)).CreatedAt))-delay)
		}
	})
	return func() []time.Duration {
		stopOffering()
		running.Wait()
		client.Close()
		slices.Sort(lateness)
		return lateness
	}
}
