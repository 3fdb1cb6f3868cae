//go:build integration

package conformance_test

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// testPollWithBrokenConnection
func TestTakeKeepsItsDeadlineWhenRedisDies(t *testing.T) {
	t.Parallel()
	e, server := te.New(t), redisserver.Start(t)
	q := openList(e, e.NewClient(server.Client()), "list")

	wantTimeout(t, time.Second, func(ctx context.Context) (string, error) {
		taken := begin(ctx, q.Take)
		awaitBlocked(e, server.Client())
		server.Kill()
		return taken()
	})
}

// testTakeReattach, testPollReattach, testPollAsyncReattach
func TestTakeOutlastsARestartWithAPassword(t *testing.T) {
	t.Parallel()
	e, server := te.New(t), redisserver.Start(t, redisserver.WithConfig("requirepass sesame"))
	options := server.Options()
	options.Password = "sesame"
	rdb := e.Connect(options)
	q := openList(e, e.NewClient(rdb), "list")
	taken := begin(e.Ctx, q.Take)
	awaitBlocked(e, rdb)

	server.Restart()
	wantOnlyFirstTaken(t, e, q, taken)
}

// testTakeReattachSentinel
func TestTakeOutlastsASentinelFailover(t *testing.T) {
	t.Parallel()
	e, group := te.New(t), redisserver.StartSentinel(t)
	q := openList(e, e.NewClient(group.Client()), "list")
	taken := begin(e.Ctx, q.Take)
	master := group.Master()
	awaitBlocked(e, master.Client())

	master.Kill()
	awaitBlocked(e, group.Master().Client())
	wantOnlyFirstTaken(t, e, q, taken)
}

// testTakeReattachCluster
func TestTakesOutlastTheLossOfAClusterMaster(t *testing.T) {
	t.Parallel()
	e, cluster := te.New(t), redisserver.StartCluster(t)
	client := e.NewClient(cluster.Client())
	takes := map[*list]func() (string, error){}
	for n := range 10 {
		q := openList(e, client, "list"+strconv.Itoa(n))
		takes[q] = begin(e.Ctx, q.Take)
	}
	for _, master := range cluster.Masters() {
		awaitBlocked(e, master.Client())
	}

	cluster.MasterFor("list0").Kill()
	cluster.AwaitHealthy()
	awaitBlocked(e, cluster.MasterFor("list0").Client())
	for q, taken := range takes {
		wantOnlyFirstTaken(t, e, q, taken)
	}
}

// testPollFromAnyInCluster
func TestTakeAnySpansClusterMasters(t *testing.T) {
	t.Parallel()
	e, cluster := te.New(t), redisserver.StartCluster(t)
	client := e.NewClient(cluster.Client())
	high, low := openList(e, client, "a"), openList(e, client, "b")
	if cluster.MasterFor(high.Name()) == cluster.MasterFor(low.Name()) {
		t.Fatal("the queues share a master")
	}

	taken := begin(e.Ctx, takeAny(high, low))
	put(t, low, "first")
	te.Equal(t, "taken", te.Must(taken()), "b:first")

	put(t, low, "second")
	put(t, high, "third")
	te.Equal(t, "taken", te.Must(takeAny(high, low)(e.Ctx)), "a:third")
}

// wantOnlyFirstTaken would notice a second pop left over from before a fault.
func wantOnlyFirstTaken(t *testing.T, e *te.Env, q *list, taken func() (string, error)) {
	t.Helper()
	put(t, q, "a", "b", "c")
	te.Equal(t, "taken", te.Must(taken()), "a")
	te.Equal(t, "left", drain(e, q), []string{"b", "c"})
}
