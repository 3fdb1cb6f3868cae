//go:build integration

package cli_test

import (
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestRepeatsFromTheCommand(t *testing.T) {
	s, _ := onServer(t)
	s.says(s.run("repeat", "set", "reports", "digest", "send", "--cron", "0 9 1 1 *", "--tz", "Asia/Kathmandu", "--codec", "kryo"), "-01-01 09:00:00")
	s.says(s.run("repeat", "ls", "reports"), "cron 0 9 1 1 * in Asia/Kathmandu", "-01-01 03:15:00", "send")

	changed := s.run("repeat", "set", "reports", "digest", "--every", "P2D", "--json")
	te.Equal(t, "with another schedule", [][]string{column(changed, "schedule"), column(changed, "codec")}, [][]string{{"every 48h0m0s"}, {"kryo"}})
	replaced := s.run("repeat", "set", "reports", "digest", "resend", "--codec", "kryo", "--json")
	te.Equal(t, "the time with another payload", column(replaced, "next_ms"), column(changed, "next_ms"))
	te.Equal(t, "listed", s.run("repeat", "ls", "reports", "--json"), replaced)
	te.Equal(t, "pending", s.pending("reports"), []string{"resend"})
	s.run("cancel", "reports", column(replaced, "id")[0])
	s.says(s.run("repeat", "ls", "reports"), "(cancelled)")

	s.refuses(2, "--cron needs --tz", "repeat", "set", "reports", "x", "y", "--cron", "@daily")
	s.refuses(2, "maximum (23)", "repeat", "set", "reports", "x", "y", "--cron", "0 25 * * *", "--tz", "UTC")
	s.refuses(2, "at least 10ms", "repeat", "set", "reports", "x", "y", "--every", "0s")
	s.refuses(2, "give a payload", "repeat", "set", "reports", "digest")
	s.refuses(3, "needs both", "repeat", "set", "reports", "digets", "--every", "1h")
	stdout, _ := s.exits(3, "repeat", "stop", "reports", "digest", "digets", "--json")
	te.Equal(t, "stopped", column(stdout, "stopped"), []string{"true", "false"})
	te.Equal(t, "keys", s.rdb.Keys(s.ctx, "*").Val(), nil)

	s.run("repeat", "set", "ticks", "tick", "tock", "--every", "20ms")
	te.Equal(t, "taken", s.run("take", "ticks", "--count", "3"), "tock\ntock\ntock\n")
}

func TestAMistypedNameMakesNoSilentBackup(t *testing.T) {
	s, _ := onServer(t)
	s.run("repeat", "set", "orders", "sweep", "x", "--every", "1h")
	s.rdb.Del(s.ctx, "redisson_delay_queue:{orders}", "redisson_delay_queue_timeout:{orders}")
	s.says(s.run("export", "orders", "--fail-if-empty"), `"name":"sweep"`)
	for _, command := range []string{"export", "backup"} {
		_, stderr := s.exits(0, command, "ordres")
		s.says(stderr, "warning", `"ordres"`, "--fail-if-empty")
		s.refuses(3, `"ordres"`, command, "ordres", "--fail-if-empty")
	}
}

func TestBackUpLoseAndRestore(t *testing.T) {
	s, _ := onServer(t)
	s.with("Reminders;;\n\nPayload;In;Key\nann;PT30M;a\nbob;2d;b\n").run("import", "tenant:1", "-")
	s.run("offer", "tenant:2", "cat", "--in", "1h")
	s.run("pause", "tenant:2")
	path := filepath.Join(t.TempDir(), "queues.jsonl.gz")
	file := te.Must(os.Create(path))
	zipped := gzip.NewWriter(file)
	te.Must(zipped.Write([]byte(s.run("backup", "tenant:*"))))
	te.OK(t, zipped.Close())
	te.OK(t, file.Close())

	s.rdb.FlushAll(s.ctx)
	s.says(s.run("restore", path), "Imported 2 items into tenant:1.", "Imported 1 item into tenant:2. The source was paused")
	te.Equal(t, "harmless again", column(s.run("restore", path, "--json"), "earlier"), []string{"2", "1"})

	s.rdb.Del(s.ctx, "redisson_delay_queue:{tenant:1}", "redisson_delay_queue_timeout:{tenant:1}")
	s.refuses(3, "add --again", "restore", path)
	s.run("restore", path, "--match", "tenant:1", "--again")
	te.Equal(t, "pending", [][]string{s.pending("tenant:1"), s.pending("tenant:2")}, [][]string{{"ann", "bob"}, {"cat"}})

	exported := s.with(s.run("export", "tenant:2"))
	exported.run("import", "copy", "-")
	s.rdb.Del(s.ctx, "redisson_delay_queue:{copy}", "redisson_delay_queue_timeout:{copy}")
	exported.refuses(3, "add --again", "import", "copy", "-")
	s.refuses(2, "fits none", "restore", path, "--match", "tennant:*")
}

func TestAKilledMoveResumes(t *testing.T) {
	s, _ := onServer(t)
	server := redisserver.Start(t, redisserver.WithConfig("requirepass secret"))
	options := server.Options()
	options.Password = "secret"
	proxy, password := faultproxy.Start(t, server.Addr()), filepath.Join(t.TempDir(), "password")
	te.OK(t, os.WriteFile(password, []byte("secret\n"), 0o600))
	to := s.at("redis://:secret@" + server.Addr())
	arrived := redis.NewClient(options)
	defer arrived.Close()

	var schedule strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&schedule, `{"payload":%d,"in":"%dm","key":%[1]d}`+"\n", i, 60+i)
		s.rdb.RPush(s.ctx, "orders", i%7)
	}
	s.with(schedule.String()).run("import", "orders", "-")
	s.run("repeat", "set", "orders", "sweep", "x", "--every", "1h")
	before := s.run("export", "orders")

	args := []string{"move", "--match", "ord*", "--to-url", "redis://" + proxy.Addr(), "--to-password-file", password}
	s.refuses(2, "would move 6,001 items of 1 queue (orders)", args...)
	args = append(args, "--yes")
	proxy.SetLatency(20 * time.Millisecond)
	for range 3 {
		count := func() int64 {
			return arrived.LLen(s.ctx, "orders").Val() + arrived.LLen(s.ctx, "redisson_delay_queue:{orders}").Val()
		}
		seen, mover := count(), s.start(args...)
		s.await("more have arrived", func() bool { return count() > seen+500 || count() == 6001 })
		mover.stop(os.Kill)
	}
	proxy.SetLatency(0)
	s.run(args...)
	te.Equal(t, "the destination has what the source had", to.run("export", "orders") == before, true)
	te.Equal(t, "the source's keys", s.rdb.Keys(s.ctx, "*").Val(), []string{"rdelay:imports:{orders}"})
}

func TestAMoveToAnotherNameOnCluster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	s := newShell(t, "redis://"+cluster.Addrs()[0], cluster.Client())
	for _, queue := range []string{"q:a", "q:b", "q:c"} {
		s.run("offer", queue, queue, "--in", "1h")
	}
	s.says(s.run("backup", "q:*"), `{"queues":3}`)
	s.refuses(2, "the queue itself", "move", "q:a", "--to-url", "redis://"+cluster.Addrs()[1], "--yes")
	s.refuses(2, "--to-url, --as or both", "move", "q:a", "--yes")
	s.refuses(2, "exactly one", "move", "q:a", "q:b", "--as", "q:c", "--yes")
	te.Equal(t, "result", s.run("move", "q:a", "--as", "q:b", "--yes", "--json"), `{"queue":"q:a","items":1,"duplicates":0,"left":0}`+"\n")
	te.Equal(t, "pending", s.pending("q:b"), []string{"q:a", "q:b"})

	s.rdb.ZAdd(s.ctx, "rdelay:leases:{q:c}", redis.Z{Score: 4102444800000, Member: "5f0c.1"})
	_, stderr := s.exits(3, "move", "q:c", "--as", "q:d", "--yes")
	s.says(stderr, "the source still has 1 item")
}
