package admin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAWatcherSeesWaitsWithNoRecord(t *testing.T) {
	e := te.New(t)
	te.OK(t, e.Redis.RPush(e.Ctx, name, numbered("v", 100)).Err())
	watcher := admin.NewWatcher(e.Client)
	read := func() admin.QueueHealth { return te.Must(watcher.Read(e.Ctx, name)).Queues[0] }
	e.Await("the items have waited", func() bool { return read().ReadyIdle > 20*time.Millisecond })

	te.OK(t, e.Redis.LPop(e.Ctx, name).Err())
	after := read()
	te.Equal(t, "idle after a take", after.ReadyIdle < time.Millisecond, true)
	te.Equal(t, "the others still wait", after.ReadyWait > 20*time.Millisecond, true)
	te.Equal(t, "keys", allKeys(e), []string{name})
}

func TestCheckSaysThatANameIsInDoubt(t *testing.T) {
	e := te.New(t)
	item := entry(1, "a")
	te.OK(t, e.Redis.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: 1, Member: item}).Err())
	te.OK(t, e.Redis.RPush(e.Ctx, keys.Order, item).Err())
	doubted := func() (topics []admin.Topic) {
		for _, f := range te.Must(admin.Check(e.Ctx, e.Client, name)) {
			if strings.Contains(f.Problem, `in doubt, and may be "{orders}"`) {
				topics = append(topics, f.Topic)
			}
		}
		return topics
	}
	te.Equal(t, "with no record", doubted(), []admin.Topic{"overdue", "subscriber"})
	te.OK(t, open(e).Register(e.Ctx))
	te.Equal(t, "with one", doubted(), nil)
}

func TestDiscoverFindsReadyItemsThatRedissonHasOpen(t *testing.T) {
	e := te.New(t)
	for _, name := range []string{"{open}", "empty"} {
		subscription := e.Redis.Subscribe(e.Ctx, compat.KeysOf(name).Channel)
		defer subscription.Close()
		te.Must(subscription.Receive(e.Ctx))
	}
	te.OK(t, e.Redis.RPush(e.Ctx, "{open}", "a").Err())
	te.OK(t, e.Redis.RPush(e.Ctx, "plain", "a").Err())
	te.Equal(t, "queues", te.Must(admin.Discover(e.Ctx, e.Client)), []admin.Discovered{{Name: "{open}"}})
}
