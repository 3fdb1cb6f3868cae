//go:build integration

package admin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestCheckFindsAServerThatRefusesWrites(t *testing.T) {
	e, server := te.New(t), redisserver.Start(t, redisserver.WithConfig("user blind on >pw ~* &* +@all -info", "user viewer on >pw ~* &* +@all -@write"))
	root, replica := server.Client(), server.StartReplica()
	errorsFor := func(addr, user string) (summaries []string) {
		options := &redis.Options{Addr: addr, Username: user, Password: "pw"}
		for _, f := range te.Must(admin.Check(e.Ctx, e.NewClient(e.Connect(options)), name)) {
			if f.Severity == admin.SeverityError {
				summaries = append(summaries, f.Summary)
			}
		}
		return summaries
	}
	finds := func(addr string, want ...string) {
		t.Helper()
		for _, user := range []string{"default", "blind", "viewer"} {
			te.Equal(t, user, errorsFor(addr, user), want)
		}
	}
	finds(server.Addr())
	finds(replica.Addr(), "Read-only replica")

	te.OK(t, root.ConfigSet(e.Ctx, "min-replicas-to-write", "2").Err())
	te.Equal(t, "one replica of two", errorsFor(server.Addr(), "default"), []string{"Too few replicas"})
	replica.Kill()
	e.Await("the replica has left", func() bool { return strings.Contains(root.Info(e.Ctx).Val(), "min_slaves_good_slaves:0") })
	finds(server.Addr(), "Too few replicas")
	te.OK(t, root.ConfigSet(e.Ctx, "min-replicas-to-write", "0").Err())

	te.OK(t, root.ConfigSet(e.Ctx, "maxmemory", "100kb").Err())
	finds(server.Addr(), "Out of memory")
	var cure []any
	for word := range strings.FieldsSeq(te.Must(admin.Check(e.Ctx, e.NewClient(root)))[0].Command) {
		cure = append(cure, word)
	}
	te.OK(t, root.Do(e.Ctx, cure...).Err())
	te.Equal(t, "after the cure", errorsFor(server.Addr(), "default"), nil)
}

func TestCheckBlamesNoConsumerWhileNothingCanBeTaken(t *testing.T) {
	e, root := te.New(t), redisserver.Start(t).Client()
	te.OK(t, root.RPush(e.Ctx, name, "ready").Err())
	te.OK(t, root.ConfigSet(e.Ctx, "min-replicas-to-write", "1").Err())
	found := map[admin.Topic]bool{}
	for _, f := range te.Must(admin.Check(e.Ctx, e.NewClient(root), name)) {
		found[f.Topic] = true
	}
	te.Equal(t, "refused writes, and no consumer", []bool{found[admin.TopicWrites], found["consumer"]}, []bool{true, false})
}

func TestAWatcherFailsWhileRedisLoads(t *testing.T) {
	e, server := te.New(t), redisserver.Start(t, redisserver.WithConfig("enable-debug-command yes", "loading-process-events-interval-bytes 1024"))
	root := server.Client()
	for i := range 100 {
		te.OK(t, root.RPush(e.Ctx, fmt.Sprint(i), numbered(fmt.Sprint(i), 500)).Err())
	}
	watcher := admin.NewWatcher(e.NewClient(server.Client()))
	te.Equal(t, "it tells its memory", te.Must(watcher.Read(e.Ctx, "0")).Servers[0].Memory > 0, true)

	te.OK(t, root.ConfigSet(e.Ctx, "key-load-delay", "500000").Err())
	reloaded := make(chan error)
	go func() {
		reloaded <- e.Connect(&redis.Options{Addr: server.Addr(), MaxRetries: -1}).Do(e.Ctx, "debug", "reload").Err()
	}()
	e.Await("it says why", func() bool {
		_, err := watcher.Read(e.Ctx, "0")
		return err != nil && strings.Contains(err.Error(), "it is loading its data")
	})
	server.Kill()
	<-reloaded
}
