package cli_test

import (
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestRepeatsFromTheCommand(t *testing.T) {
	s := onRedis(t)
	s.says(s.run("repeat", "set", "--codec=text", "reports", "digest", "send", "--cron", "0 9 1 1 *", "--tz", "Asia/Kathmandu", "--codec", "kryo"), "-01-01 09:00:00")
	s.says(s.run("repeat", "ls", "reports"), "cron 0 9 1 1 * in Asia/Kathmandu", "-01-01 03:15:00", "send")

	changed := s.run("repeat", "set", "reports", "digest", "--every", "P2D", "--json")
	te.Equal(t, "with another schedule", [][]string{column(changed, "schedule"), column(changed, "codec")}, [][]string{{"every 48h0m0s"}, {"kryo"}})
	replaced := s.run("repeat", "set", "--codec=text", "reports", "digest", "resend", "--codec", "kryo", "--json")
	te.Equal(t, "the time with another payload", column(replaced, "next_ms"), column(changed, "next_ms"))
	te.Equal(t, "listed", s.run("repeat", "ls", "reports", "--json"), replaced)
	te.Equal(t, "pending", s.pending("reports"), []string{"resend"})
	s.run("cancel", "reports", column(replaced, "id")[0])
	s.says(s.run("repeat", "ls", "reports"), "(cancelled)")

	s.says(s.run("repeat", "set", "reports", "digest", "--from", "2090-01-01", "--until", "2091-01-01", "--skip-if-busy"), "from 2090-01-01T00:00:00Z until 2091-01-01T00:00:00Z skip-if-busy")
	s.says(s.run("repeat", "set", "reports", "digest", "--cron", "0 0 9 L * *", "--tz", "UTC", "--until", ""), "in UTC from 2090-01-01T00:00:00Z skip-if-busy", "2090-01-31 09:00:00")
	s.says(s.run("repeat", "ls", "reports"), "(unless busy)")
	s.says(s.run("repeat", "set", "reports", "digest", "--skip-if-busy=false"), "from 2090-01-01T00:00:00Z; the next")
	s.refuses(3, "has ended", "repeat", "set", "reports", "old", "x", "--every", "1h", "--until", "2020-01-01")
	s.refuses(2, "--cron needs --tz", "repeat", "set", "--codec=text", "reports", "x", "y", "--cron", "@daily")
	s.refuses(2, "maximum (23)", "repeat", "set", "--codec=text", "reports", "x", "y", "--cron", "0 25 * * *", "--tz", "UTC")
	s.refuses(2, "at least 10ms", "repeat", "set", "--codec=text", "reports", "x", "y", "--every", "0s")
	s.refuses(2, "give a payload", "repeat", "set", "reports", "digest")
	s.refuses(3, "needs both", "repeat", "set", "reports", "digets", "--every", "1h")
	stdout, _ := s.exits(3, "repeat", "stop", "reports", "digest", "digets", "--json")
	te.Equal(t, "stopped", column(stdout, "stopped"), []string{"true", "false"})
	te.Equal(t, "keys", te.Keys(s.ctx, s.rdb), nil)

	s.run("repeat", "set", "--codec=text", "ticks", "tick", "tock", "--every", "20ms")
	te.Equal(t, "taken", s.run("take", "ticks", "--count", "3"), "tock\ntock\ntock\n")
}

func TestAMistypedNameMakesNoSilentBackup(t *testing.T) {
	s := onRedis(t)
	s.run("repeat", "set", "--codec=text", "orders", "sweep", "x", "--every", "1h")
	s.rdb.Del(s.ctx, "redisson_delay_queue:{orders}", "redisson_delay_queue_timeout:{orders}")
	s.says(s.run("export", "orders"), `"name":"sweep"`)
	s.refuses(3, `"ordres"`, "export", "ordres")
	s.refuses(3, `"ordres"`, "backup", "ordres")
	s.refuses(3, `"ordres"`, "move", "ordres", "--as", "new", "--yes")
	stdout, stderr := s.exits(3, "backup", "tennant:*", "orders")
	s.says(stdout, `"name":"sweep"`, `{"queues":1}`)
	s.says(stderr, `"tennant:*" fits none`)

	s.run("repeat", "stop", "orders", "sweep")
	s.says(s.run("export", "orders"), `{"end":0}`)
	s.says(s.run("backup", "ord*"), `{"queues":1}`)
}

func TestBackUpLoseAndRestore(t *testing.T) {
	s := onRedis(t)
	s.with("Reminders;;\n\nPayload;In;Key\nann;PT30M;a\nbob;2d;b\n").run("import", "--codec=text", "tenant:1", "-")
	s.run("offer", "--codec=text", "tenant:2", "cat", "--in", "1h")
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

func TestAListingInCSVCanBeImported(t *testing.T) {
	s := onRedis(t)
	for _, text := range []string{"=1+1", "'=1", `"a"`, " a\r\n", "\xfb\xff", "订单,\"7\""} {
		s.with(text).run("offer", "q", "--raw", "--no-codec-check", "--key="+text, "--in", "1h")
	}
	s.rdb.RPush(s.ctx, "q", "", "ready")
	s.with(s.run("ls", "q", "--state", "all", "--csv", "--tz", "Asia/Shanghai")).run("import", "copy", "-")
	te.Equal(t, "the copy", strings.Replace(s.run("export", "copy"), "copy", "q", 1), s.run("export", "q"))
}
