package record_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

const key = "rdelay:queue:{shop}"

func open(e *te.Env, name string, options ...delayed.Option) (*delayed.Queue[string], error) {
	return delayed.Open(e.Ctx, e.Client, name, compat.String(), options...)
}

func recorded(e *te.Env) string { return e.Redis.HGet(e.Ctx, key, "name").Val() }

func ready(e *te.Env, name string) int64 { return te.Must(e.Redis.LLen(e.Ctx, name).Result()) }

// offerAsJava stores a due item, and leaves no record.
func offerAsJava(e *te.Env) {
	entry, keys := compat.Entry{Tag: compat.NewTag(1), Payload: []byte("a")}.Bytes(), compat.KeysOf("shop")
	for _, words := range [][]any{{"rpush", keys.Order, entry}, {"zadd", keys.Timeout, 1, entry}, {"publish", keys.Channel, 1}} {
		te.Must(e.Redis.Do(e.Ctx, words...).Result())
	}
}

func TestANameThatNeverHadAnItemLeavesNoKey(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	te.Must(te.Must(open(e, "shop")).Stats(e.Ctx))
	te.OK(t, te.Must(blocking.Open(e.Ctx, e.Client, "sessions", compat.String())).Put(e.Ctx, "a"))
	te.Must(blocking.Open(e.Ctx, e.Client, "sessions", compat.String()))
	te.OK(t, e.Client.Close())
	te.Equal(t, "keys", te.Must(e.Redis.Keys(e.Ctx, "*").Result()), []string{"sessions"})
}

func TestTheFirstOfferRecordsTheNameAndTheOtherIsRefused(t *testing.T) {
	t.Parallel()
	for name, twin := range map[string]string{"shop": "{shop}", "{shop}": "shop"} {
		e := te.New(t)
		te.Must(te.Must(open(e, name, delayed.WithoutTransfer())).Offer(e.Ctx, "a", time.Hour))
		e.Await("it is recorded", func() bool { return recorded(e) == name })
		te.Fails(t, te.ErrOf(open(e, twin)), rdelay.ErrInvalid, `as "`+name+`"`, "rdelay register '"+twin+"'")
		te.Fails(t, te.ErrOf(blocking.Open(e.Ctx, e.Client, twin, compat.String())), rdelay.ErrInvalid, "rdelay register")
	}
}

func TestTheOneReadyListRefusesTheOtherNameUntilThatIsRegistered(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	offerAsJava(e)
	te.Must(e.Redis.RPush(e.Ctx, "{shop}", "a").Result())
	te.Fails(t, te.ErrOf(open(e, "shop")), rdelay.ErrInvalid, `as "{shop}"`)
	te.Equal(t, "the record", recorded(e), "")
	te.OK(t, te.Must(admin.Open(e.Client, "shop")).Register(e.Ctx))
	te.Equal(t, "taken", te.Must(te.Must(open(e, "shop")).Take(e.Ctx)), "a")
}

func TestASidecarTransfersANameOnlyWhileTheRecordAgrees(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	te.OK(t, te.Must(admin.Open(e.Client, "{shop}")).Register(e.Ctx))
	offerAsJava(e)
	sidecar := te.Must(admin.NewTransferrer(e.Client, admin.TransferOptions{Queues: []string{"shop"}}))
	go func() { _ = sidecar.Run(e.Ctx) }() // it ends with the test
	e.AwaitLog("the queue has another name")
	te.Equal(t, "moved to the wrong list", ready(e, "shop"), 0)
	te.Equal(t, "stalled", sidecar.Stalled(), []admin.TransferSource{{Name: "shop"}})

	te.OK(t, te.Must(admin.Open(e.Client, "shop")).Register(e.Ctx))
	e.Await("it is moved", func() bool { return ready(e, "shop") == 1 })
}

func TestItemsThatNobodyTakesShowAfterTheirTransferHasGone(t *testing.T) {
	t.Parallel()
	e := te.New(t)
	te.Must(open(e, "shop"))
	offerAsJava(e)
	e.Await("it is reported", func() bool {
		events := te.Events[rdelay.TransferEvent](e)
		return len(events) > 0 && events[len(events)-1].Ready == 1
	})
	te.OK(t, e.Client.Close())

	q := te.Must(admin.Open(e.NewClient(e.Redis), "shop"))
	e.Await("the wait shows", func() bool {
		stats := te.Must(q.Stats(e.Ctx))
		return stats.Recorded && stats.ReadyWait > 20*time.Millisecond && stats.ReadyIdle == stats.ReadyWait
	})
}
