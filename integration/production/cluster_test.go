//go:build integration

package production

import (
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// namesOnEachMaster hash to the slots 3300, 7365 and 15495.
var namesOnEachMaster = []string{"b", "c", "a"}

func TestSlots(t *testing.T) {
	t.Parallel()
	cluster := redisserver.StartCluster(t)
	run := func(name string, test func(*testing.T, *app)) {
		t.Run(name, func(t *testing.T) { test(t, newApp(t, cluster.Client())) })
	}
	run("names that span slots are refused", func(t *testing.T, a *app) {
		slot := func(key string) int64 { return testenv.Must(a.rdb.ClusterKeySlot(a.ctx, key).Result()) }
		for _, name := range []string{"a{b", "a{}b", "a}b", "}{", "{}{a}", "{d}", "x{a}y", "}{a}", "{{a}}", "a b\x00é"} {
			keys := compat.KeysOf(name)
			if slot(keys.Ready) == slot(keys.Timeout) && slot(keys.Ready) == slot(keys.Order) {
				q := a.open(name)
				a.offer(q, name, 0)
				a.expectTake(q, name)
				testenv.OK(t, q.Close())
			} else {
				testenv.Fails(t, testenv.ErrOf(delayed.Open(a.ctx, a.consumer, name, compat.String())), rdelay.ErrInvalid, "hash tag")
			}
		}
	})
	run("Migrate across slots doubles nothing", func(t *testing.T, a *app) { migrateAcrossSlots(t, a, cluster) })
	run("TakeAny across slots", func(t *testing.T, a *app) {
		var queues []*queue
		var lists []*blocking.Queue[string]
		for _, name := range namesOnEachMaster {
			q := a.open(name)
			queues, lists = append(queues, q), append(lists, q.Ready())
		}
		expect := func(want string) {
			value, from, err := blocking.TakeAny(a.ctx, lists...)
			testenv.OK(t, err)
			testenv.Equal(t, "the item and its queue", []string{value, from.Name()}, []string{want, want})
		}
		for _, q := range queues {
			a.offer(q, q.Name(), briefly)
			expect(q.Name())
		}
		testenv.OK(t, lists[2].Put(a.ctx, "a"))
		testenv.OK(t, lists[1].Put(a.ctx, "c"))
		expect("c")
		testenv.Fails(t, testenv.ErrOfFind(lists[2].PollTo(a.ctx, lists[0])), rdelay.ErrInvalid, "hash tag")
		expect("a")
	})
	run("a long shuffled queue is sorted", func(t *testing.T, a *app) {
		a.offerShuffled("long")
		a.drainShuffled("long")
		testenv.Equal(t, "a sort ended", a.calls(cluster.MasterFor("long").Client(), "rename") > 0, true)
	})
	run("Put waits for a replica while its slot migrates", func(t *testing.T, a *app) {
		q, target := a.openProducer("b"), cluster.MasterFor("c").Client()
		migration := cluster.BeginMigration("b")
		defer migration.Finish()
		before := a.calls(target, "wait")
		testenv.OK(t, q.Ready().Put(a.ctx, "put"))
		testenv.Equal(t, "it waited on the new master", a.calls(target, "wait") > before, true)
		testenv.Equal(t, "ready", a.rdb.LRange(a.ctx, "b", 0, -1).Val(), []string{"put"})
	})
	run("Take is cancelled while its slot migrates", func(t *testing.T, a *app) {
		q, source := a.open("orders", delayed.WithoutTransfer()), cluster.MasterFor("orders").Client()
		var migration *redisserver.Migration
		took := a.timeCancel(q, func() bool {
			if a.blockedTakes(source) > 0 {
				migration = cluster.BeginMigration("orders")
			}
			return migration != nil
		})
		t.Logf("a Take that blocked before the migration returned in %v", took)
		if took > link.ReplyTimeout {
			t.Error("that is over the limit")
		}
		target := cluster.Masters()[1].Client()
		a.expectPromptCancel(q, a.polling(target))
		a.raceCancellations(q)
		migration.Finish()
		a.raceCancellations(q)
	})
}
