//go:build integration

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAKilledImportResumesAndRoundTrips(t *testing.T) {
	s := onRedis(t)
	jobs := numbered(20_000)
	var schedule strings.Builder
	for i, job := range jobs {
		fmt.Fprintf(&schedule, `{"payload": %q, "at": %d}`+"\n", job, 4102444800+i)
	}
	path := filepath.Join(t.TempDir(), "schedule.jsonl")
	te.OK(t, os.WriteFile(path, []byte(schedule.String()), 0o600))
	s.with(schedule.String()+"{}").refuses(2, "line 20001", "import", "--codec=text", "jobs", "-")

	first := s.start("import", "--codec=text", "jobs", path)
	s.await("it has begun", func() bool { return s.count("jobs") > 0 })
	first.stop(os.Kill)
	s.says(s.run("import", "--codec=text", "jobs", path), "imported before")
	te.Equal(t, "pending", s.pending("jobs"), jobs)

	exported := s.run("export", "jobs")
	te.Equal(t, "result", s.with(exported).run("import", "copy", "-", "--json"), `{"stored":20000,"duplicates":0,"earlier":0}`+"\n")
	te.Equal(t, "the copy", s.run("export", "copy") == strings.Replace(exported, `"queue":"jobs"`, `"queue":"copy"`, 1), true)
}

// killAndFinishMigration expects every job to arrive once.
func (s shell) killAndFinishMigration(source, queue string) {
	jobs := numbered(5000)
	s.addJobs(source, jobs)
	first := s.start("migrate", "--codec=text", source, queue, "--yes")
	s.await("it has begun", func() bool { return s.count(queue) > 0 })
	first.stop(os.Kill)
	s.run("migrate", "--codec=text", source, queue, "--yes")
	te.Equal(s.t, "pending", s.pending(queue), jobs)
	te.Equal(s.t, "left behind", s.rdb.Exists(s.ctx, source).Val(), 0)
}

func TestMigrate(t *testing.T) {
	s := onRedis(t)
	s.killAndFinishMigration("old", "jobs")

	s.rdb.ZAdd(s.ctx, "unclear", redis.Z{Score: 42, Member: "a"})
	s.refuses(2, "unit is unclear", "migrate", "unclear", "other", "--yes")
	follow := s.start("migrate", "unclear", "other", "--unit", "s", "--codec", "kryo", "--follow", "--yes")
	s.await("the first moves", func() bool { return s.count("other") == 1 })
	s.addJobs("unclear", []string{"later"})
	s.await("the second moves", func() bool { return s.count("other") == 2 })
	te.Equal(t, "exit code", follow.stop(os.Interrupt), 0)
	te.Equal(t, "codecs", column(s.run("ls", "other", "--json"), "codec"), []string{"kryo", "kryo"})
}

func TestDoctorFindsAndRepairsAnEviction(t *testing.T) {
	s, _ := onServer(t, redisserver.WithConfig("appendonly yes"))
	te.Equal(t, "an empty server", s.run("doctor"), "Checked 0 queues, and found no problem.\n")
	s.run("offer", "--codec=text", "orders", "a", "--in", "1h")
	s.rdb.Del(s.ctx, compat.KeysOf("orders").Timeout)

	stdout, _ := s.exits(3, "doctor")
	s.says(stdout, "error    queue orders: the order list", "--repair")
	_, stderr := s.exits(3, "export", "orders")
	s.says(stderr, "the file is not whole", "the timeout set has lost (1)")
	stdout, stderr = s.exits(3, "doctor", "--repair", "--yes", "--json")
	s.says(stderr, "1 set aside")
	te.Equal(t, "left", column(stdout, "topic"), []string{"set-aside"})
	s.run("dead", "send-back", "orders", "--set-aside", "--all", "--yes")
	te.Equal(t, "delivered", s.run("take", "orders"), "a\n")
	s.run("doctor", "orders")
}

func TestTakeTellsAnOutageFromAnEmptyQueue(t *testing.T) {
	s, server := onServer(t)
	s.run("take", "orders", "--count", "0", "--timeout", "10ms")
	s.rdb.RPush(s.ctx, "orders", "a")
	take := s.start("take", "orders", "--count", "0", "--timeout", "3s")
	take.line()
	server.Kill()
	_ = take.Wait() // the exit code tells
	te.Equal(t, "exit code", take.ProcessState.ExitCode(), 1)
}

func TestCtrlCStopsAnActionWithATrueCount(t *testing.T) {
	const size = 5000
	s := onRedis(t)
	s.addJobs("old", numbered(size))
	s.run("migrate", "--codec=text", "old", "q", "--yes")
	s.exits(3, "cancel", "q", "--key", "unknown") // which loads the script
	proxy := faultproxy.Start(t, s.addr())
	started := make(chan *os.Process, 1)
	interrupt := sync.OnceFunc(func() { _ = (<-started).Signal(os.Interrupt) }) // the exit code tells
	proxy.DropReply(func(c faultproxy.Command) bool {                           // it only watches
		if slices.Contains(c, "cancel") {
			interrupt()
			time.Sleep(300 * time.Millisecond) // dozens of calls are to come, so the signal has ample time
		}
		return false
	})
	cancel := s.at("redis://"+proxy.Addr()).start("cancel", "q", "--all", "--yes")
	started <- cancel.Process
	result := cancel.line()
	_ = cancel.Wait() // the exit code tells
	left := s.count("q")
	te.Equal(t, "result", result, fmt.Sprintf("Cancelled %s items. %d left unchanged.", frontend.Number(size-left), left))
	te.Equal(t, "exit code", cancel.ProcessState.ExitCode(), 130)
}

// onServer is onRedis for a test that needs what only a real server has.
func onServer(t *testing.T, options ...redisserver.Option) (shell, *redisserver.Server) {
	t.Parallel()
	server := redisserver.Start(t, options...)
	return newShell(t, "redis://"+server.Addr(), server.Client()), server
}
