//go:build integration

package transfer_test

import (
	"slices"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAFrozenMasterHoldsUpOnlyItsOwnQueues(t *testing.T) {
	e := te.New(t)
	// The others must not replace it, or give up their slots, during the test.
	cluster := redisserver.StartCluster(t, redisserver.WithConfig("cluster-node-timeout 120000"))
	rdb := cluster.Client()
	queues := startMany(e.NewClient(rdb), often)
	awaitEach(e, queues, 2, healthy)

	master := cluster.MasterFor(queues[0].Name)
	others := slices.DeleteFunc(slices.Clone(queues), func(q *handle.Core) bool {
		return te.Must(rdb.MasterForKey(e.Ctx, q.Name)).Options().Addr == master.Addr()
	})
	master.Freeze()
	for _, q := range others {
		plant(e, rdb, q.Name, time.UnixMilli(1))
	}
	awaitEachSince(e, 0, others, 1, moved)
	awaitEach(e, others, 2, healthy)
	failed := slices.ContainsFunc(te.Events[rdelay.TransferEvent](e), func(event rdelay.TransferEvent) bool { return event.Err != nil })
	master.Thaw()
	te.Equal(t, "the others waited for a call to time out", failed, false)

	// Its queues follow a failover.
	cluster.Failover(queues[0].Name)
	plant(e, cluster.Client(), queues[0].Name, time.UnixMilli(1))
	awaitEachSince(e, 0, queues[:1], 1, moved)
}
