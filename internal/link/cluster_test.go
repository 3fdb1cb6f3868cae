//go:build integration

package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)

	t.Run("a pipeline follows its keys", func(t *testing.T) {
		l, script := open(t, cluster.Client()), inline(increment, Once)
		var calls []Call
		servers := map[string]bool{}
		for i := range 30 {
			key := fmt.Sprint("key", i)
			calls = append(calls, script.Call([]string{key}))
			servers[l.Transfer.Server(t.Context(), key)] = true
		}
		if len(servers) != 3 {
			t.Fatalf("the keys are on %v", servers)
		}
		eachRunsOnce := func(total int) {
			t.Helper()
			wantInts(t, l.Transfer.Pipeline(t.Context(), calls), slices.Repeat([]int{total}, len(calls))...)
		}
		eachRunsOnce(1)
		migration := cluster.BeginMigration("key0")
		migration.Move("key0")
		eachRunsOnce(2)
		migration.Finish()
		eachRunsOnce(3)
		cluster.Failover("key1")
		eachRunsOnce(4)
	})
}

func TestAFailedMasterFailsOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t, redisserver.WithConfig("cluster-require-full-coverage no"))
	l, master := open(t, cluster.Client()), cluster.MasterFor("a")
	replica := cluster.ReplicaFor("a")
	calls := []Call{Command(Repeatable, "llen", "a"), Command(Repeatable, "llen", "b")} // on two masters
	replica.Freeze()
	master.Freeze()
	for range 12 { // each new client asks a random node for the slot map
		l.private.retire()
		ctx, cancel := context.WithTimeout(t.Context(), ReplyTimeout) // which a frozen node would use up
		wantInts(t, l.Transfer.Pipeline(ctx, calls[1:]), 0)
		cancel()
	}

	replica.Kill()
	master.Kill()
	for tick, deadline := time.Tick(50*time.Millisecond), time.After(time.Minute); ; {
		if results := l.Transfer.AttemptPipeline(t.Context(), calls); errors.Is(results[0].Err, redis.ErrClusterTopologyUnhealthy) {
			wantInts(t, results[1:], 0)
			return
		}
		select {
		case <-tick:
		case <-deadline:
			t.Fatal("go-redis never learned that the master had failed")
		}
	}
}
