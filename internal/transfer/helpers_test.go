package transfer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
	"github.com/rdelay/rdelay/internal/transfer"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const (
	// many is enough queues that most polls are bare commands.
	many  = 210
	often = 200 * time.Millisecond
	never = time.Hour
)

func start(client *rdelay.Client, name string, pollInterval time.Duration) *handle.Core {
	core := te.Must(handle.Attach(client, name))
	core.Scope = core.Scope.Child()
	core.KeepRecord(store.Watcher, store.Noted{})
	te.Must(0, core.StartTransfer(transfer.Options{PollInterval: pollInterval}))
	return core
}

func startMany(client *rdelay.Client, pollInterval time.Duration) (queues []*handle.Core) {
	for i := range many {
		queues = append(queues, start(client, fmt.Sprint("q", i), pollInterval))
	}
	return queues
}

// plant stores an item as another writer would, and tells nobody.
func plant(e *te.Env, rdb redis.UniversalClient, name string, due time.Time) {
	keys := compat.KeysOf(name)
	entry := compat.Entry{Tag: compat.NewTag(uint64(due.UnixMilli())), Payload: []byte("v")}.Bytes()
	te.Must(rdb.TxPipelined(e.Ctx, func(p redis.Pipeliner) error {
		p.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: float64(due.UnixMilli()), Member: entry})
		p.RPush(e.Ctx, keys.Order, entry)
		return nil
	}))
}

// awaitEach waits until each of the queues has sent n more events that fit.
func awaitEach(e *te.Env, queues []*handle.Core, n int, fits func(rdelay.TransferEvent) bool) {
	from := len(te.Events[rdelay.TransferEvent](e))
	awaitEachSince(e, from, queues, n, fits)
}

func awaitEachSince(e *te.Env, from int, queues []*handle.Core, n int, fits func(rdelay.TransferEvent) bool) {
	counts := map[string]int{}
	e.Await("every queue has sent its events", func() bool {
		time.Sleep(5 * time.Millisecond) // reading the events copies them all
		for _, event := range te.Events[rdelay.TransferEvent](e)[from:] {
			if from++; fits(event) {
				counts[event.Queue]++
			}
		}
		for _, q := range queues {
			if counts[q.Name] < n {
				return false
			}
		}
		return true
	})
}

func healthy(event rdelay.TransferEvent) bool { return event.Err == nil }
func moved(event rdelay.TransferEvent) bool   { return event.Moved == 1 }
