//go:build integration

package production

import (
	"runtime"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// expectAllToWork runs every operation under traffic, without the safety poll.
func expectAllToWork(t *testing.T, rdb redis.UniversalClient) {
	a := newApp(t, rdb)
	tr := a.startTraffic(trafficOptions{consumer: []delayed.Option{neverPoll}})
	a.useEveryOperation()
	tr.finishUnharmed()
}

func TestSingleServer(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		for name, protocol := range map[string]int{"RESP2": 2, "RESP3": 3} {
			t.Run(name, func(t *testing.T) {
				options := redisserver.Start(t, flavor).Options()
				options.Protocol, options.DB = protocol, 3
				expectAllToWork(t, redis.NewClient(options))
			})
		}
		t.Run("TLS", func(t *testing.T) {
			expectAllToWork(t, redisserver.Start(t, flavor, redisserver.WithTLS()).Client())
		})
	})
}

func TestCluster(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		expectAllToWork(t, redisserver.StartCluster(t, flavor).Client())
	})
	parallel(t, "TLS, RESP2 and reads from replicas", func(t *testing.T) {
		options := redisserver.StartCluster(t, redisserver.WithTLS()).Options()
		options.Protocol, options.ReadOnly = 2, true
		expectAllToWork(t, redis.NewClusterClient(options))
	})
}

func TestSentinel(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		expectAllToWork(t, redisserver.StartSentinel(t, flavor).Client())
	})
	parallel(t, "TLS and a failover cluster client", func(t *testing.T) {
		expectAllToWork(t, redis.NewFailoverClusterClient(redisserver.StartSentinel(t, redisserver.WithTLS()).Options()))
	})
}

func TestJavaPeer(t *testing.T) {
	t.Parallel()
	parallel(t, "Cluster", func(t *testing.T) {
		cluster := redisserver.StartCluster(t)
		shareWithJava(newApp(t, cluster.Client()), javapeer.Cluster(cluster.Addrs()...))
	})
	parallel(t, "Sentinel", func(t *testing.T) {
		group := redisserver.StartSentinel(t)
		shareWithJava(newApp(t, group.Client()), javapeer.Sentinel(redisserver.MasterName, group.Addrs()...))
	})
}

// shareWithJava passes items both ways. Only one side transfers each queue, and
// only the other side's message can wake it.
func shareWithJava(a *app, topology javapeer.Topology) {
	t := a.t
	for _, release := range []javapeer.Release{javapeer.Redisson3_52, javapeer.Redisson4_8} {
		peer := javapeer.Start(t, release, topology)
		for _, name := range []string{"orders-" + string(release), "{shop}:" + string(release)} {
			java, q := peer.Open(t, name+"-to-go", javapeer.WithoutTransfer()), a.open(name+"-to-go", neverPoll)
			java.Offer("removed", time.Hour)
			testenv.Equal(t, "Go removes Java's item", testenv.Must(q.Remove(a.ctx, "removed")), true)
			java.Offer("from Java", 100*time.Millisecond)
			a.expectTake(q, "from Java")

			// The distant item comes last, or Java might keep its timer for that one.
			java, q = peer.Open(t, name+"-to-java"), a.openProducer(name+"-to-java")
			a.offer(q, "from Go", 100*time.Millisecond)
			testenv.Equal(t, "Java takes", java.Take(), "from Go")
			a.offer(q, "removed", time.Hour)
			testenv.Equal(t, "Java removes Go's item", java.Remove("removed"), true)
			a.awaitEmpty(q)
		}
		testenv.OK(t, peer.Exit())
	}
}

// A server that is 30 s ahead is a Go host that is 30 s behind.
func TestClockSkew(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("moving a server's clock needs Linux")
	}
	t.Parallel()
	for name, offset := range map[string]time.Duration{"host behind": 30 * time.Second, "host ahead": -30 * time.Second} {
		parallel(t, name, func(t *testing.T) {
			a := newApp(t, redisserver.Start(t, redisserver.WithClockOffset(offset)).Client())
			testenv.Equal(t, "the skew", time.Until(testenv.Must(a.rdb.Time(a.ctx).Result())).Round(10*time.Second), offset)

			// The poll would hide a timer set by the wrong clock, and this lease is shorter than the skew.
			tr := a.startTraffic(trafficOptions{consumer: []delayed.Option{neverPoll}, lease: 20 * time.Second})
			a.useEveryOperation()
			tr.finishUnharmed()
			if latest := max(tr.taken.total().latest, tr.worked.total().latest); latest > offset.Abs()/3 {
				t.Errorf("an item was %v late", latest)
			}
		})
	}
}

// TestEveryScriptWithTheDocumentedACLs has a single server of that version.
func TestRedis60(t *testing.T) {
	t.Parallel()
	flavor := redisserver.WithFlavor(redisserver.Redis60)
	parallel(t, "Cluster", func(t *testing.T) { expectAllToWork(t, redisserver.StartCluster(t, flavor).Client()) })
	parallel(t, "Sentinel", func(t *testing.T) { expectAllToWork(t, redisserver.StartSentinel(t, flavor).Client()) })
}

// Java's expire knows nothing of the key index, which is left behind.
func TestTransferDeletesTheKeyIndexOfAnExpiredQueue(t *testing.T) {
	t.Parallel()
	a, keys := newApp(t, redisserver.Start(t).Client()), compat.KeysOf("orders")
	indexKeys := func() int64 {
		return testenv.Must(a.rdb.Exists(a.ctx, "rdelay:keys:{orders}", "rdelay:keys-due:{orders}").Result())
	}
	q := a.openProducer("orders")
	for range 2 { // the second offer finds its key free again
		a.offer(q, "expires", time.Hour, delayed.WithKey("order-42"))
		testenv.OK(t, a.rdb.Del(a.ctx, keys.Timeout, keys.Order).Err())
		testenv.Equal(t, "keys left behind", indexKeys(), 2)
	}
	a.open("orders")
	a.await("the index is deleted", func() bool { return indexKeys() == 0 })
}

func TestAServerWithoutBlockingCommands(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t, redisserver.WithoutCommands("BLPOP", "BLMOVE"))
	expectAllToWork(t, server.Client())
}

// LPOS came with Redis 6.0.6.
func TestOpenRefusesAnOldServer(t *testing.T) {
	onEveryFlavor(t, func(t *testing.T, flavor redisserver.Option) {
		a := newApp(t, redisserver.Start(t, flavor, redisserver.WithoutCommands("LPOS")).Client())
		testenv.Fails(t, testenv.ErrOf(delayed.Open(a.ctx, a.consumer, "orders", compat.String())), rdelay.ErrInvalid, "Redis 6.0.6 or later")
		testenv.Fails(t, testenv.ErrOf(blocking.Open(a.ctx, a.consumer, "orders", compat.String())), rdelay.ErrInvalid, "Redis 6.0.6 or later")
	})
}
