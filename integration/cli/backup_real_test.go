//go:build integration

package cli_test

import (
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
	s.with(schedule.String()).run("import", "--codec=text", "orders", "-")
	s.run("repeat", "set", "--codec=text", "orders", "sweep", "0", "--every", "1h")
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
	te.Equal(t, "the source's keys", te.Keys(s.ctx, s.rdb), []string{"rdelay:imports:{orders}"})
}

func TestAMoveToAnotherNameOnCluster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	s := newShell(t, "redis://"+cluster.Addrs()[0], cluster.Client())
	for _, queue := range []string{"q:a", "q:b", "q:c"} {
		s.run("offer", "--codec=text", queue, queue, "--in", "1h")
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
