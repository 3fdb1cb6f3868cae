//go:build integration

package redisserver_test

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
)

func TestReplicaConfirmsWritesOverTLS(t *testing.T) {
	master := redisserver.Start(t, redisserver.WithTLS())
	replica := master.StartReplica()
	setOnBoth(t, master)
	wantValue(t, replica.Client())

	plain := redis.NewClient(&redis.Options{Addr: master.Addr(), MaxRetries: -1})
	defer plain.Close()
	if err := plain.Ping(t.Context()).Err(); err == nil {
		t.Error("a client without TLS was answered")
	}
}

func TestClusterFailsOver(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	first, second := cluster.MasterFor("key"), cluster.ReplicaFor("key")
	setOnBoth(t, first)

	if got := cluster.Failover("key"); got != second {
		t.Fatalf("Failover made %s the master, want %s", got.Addr(), second.Addr())
	}
	wantValue(t, second.Client())

	second.Kill()
	cluster.AwaitHealthy()
	wantValue(t, first.Client())

	second.Restart()
	cluster.AwaitHealthy()
	setOnBoth(t, first)
}

func TestSlotMigrates(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	source := cluster.MasterFor("key")
	rdb := cluster.Client()
	if err := rdb.MSet(t.Context(), "key", "value", "{key}2", "other").Err(); err != nil {
		t.Fatal(err)
	}

	migration := cluster.BeginMigration("key")
	migration.Move("{key}2")
	if err := source.Client().Get(t.Context(), "{key}2").Err(); err == nil || !strings.HasPrefix(err.Error(), "ASK") {
		t.Errorf("GET of a moved key at the source: %v, want ASK", err)
	}
	migration.Finish()

	target := cluster.MasterFor("key")
	if target == source {
		t.Fatal("the slot stayed with its master")
	}
	wantValue(t, target.Client())
	wantValue(t, rdb)
}

func TestSentinelFailsOver(t *testing.T) {
	for name, failOver := range map[string]func(*redisserver.Sentinel){
		"frozen":    func(group *redisserver.Sentinel) { group.Master().Freeze() },
		"requested": func(group *redisserver.Sentinel) { group.Failover() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			group := redisserver.StartSentinel(t)
			replica := group.Replica()
			setOnBoth(t, group.Master())

			failOver(group)
			if got := group.Master(); got != replica {
				t.Fatalf("the master is %s, want %s", got.Addr(), replica.Addr())
			}
			wantValue(t, group.Client())
			mustSet(t, replica.Client())
		})
	}
}

// setOnBoth sets the value on a master, and has its replica confirm it.
func setOnBoth(t *testing.T, master *redisserver.Server) {
	t.Helper()
	conn := master.Client().Conn()
	defer conn.Close()
	mustSet(t, conn)
	if n, err := conn.Wait(t.Context(), 1, time.Minute).Result(); n != 1 {
		t.Fatalf("WAIT = %d, %v; want 1", n, err)
	}
}
