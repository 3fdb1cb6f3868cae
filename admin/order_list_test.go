package admin_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func orderList(e *te.Env) (admin.OrderList, int) {
	stats := te.Must(open(e).Stats(e.Ctx))
	return stats.OrderList, stats.Listed
}

func checkOrderList(t *testing.T, e *te.Env, setting admin.OrderList, length int) {
	t.Helper()
	gotSetting, gotLength := orderList(e)
	te.Equal(t, "the setting", gotSetting, setting)
	te.Equal(t, "the list's length", gotLength, length)
}

// offerAsJava appends to the order list whatever the setting.
func offerAsJava(e *te.Env, serial uint64, payload string, due time.Time) {
	te.Must(e.Redis.ZAdd(e.Ctx, keys.Timeout, redis.Z{Score: float64(due.UnixMilli()), Member: entry(serial, payload)}).Result())
	te.Must(e.Redis.RPush(e.Ctx, keys.Order, entry(serial, payload)).Result())
}

func orderListFindings(e *te.Env) (found []string) {
	for _, finding := range te.Must(admin.Check(e.Ctx, e.Client, name)) {
		if strings.HasPrefix(string(finding.Topic), "order-list") {
			found = append(found, string(finding.Severity)+" "+string(finding.Topic))
		}
	}
	return found
}

func TestAQueueWorksWithoutItsOrderList(t *testing.T) {
	e := te.New(t)
	q := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
	te.Must(q.OfferAt(e.Ctx, "last", farFuture.Add(time.Hour)))
	te.Must(q.OfferAt(e.Ctx, "first", farFuture))
	te.OK(t, open(e).SetOrderList(e.Ctx, false))
	te.OK(t, open(e).SetOrderList(e.Ctx, false))
	checkOrderList(t, e, admin.OrderListOff, 0)
	te.Equal(t, "PeekPending uses due order", te.Found(q.PeekPending(e.Ctx)).Value, "first")

	for serial, change := range []func(){
		func() { te.Must(q.Offer(e.Ctx, "keyed", time.Hour, delayed.WithKey("k"))) },
		func() { te.Found(q.RescheduleKey(e.Ctx, "k", farFuture)) },
		func() { te.Equal(t, "cancelled", te.Must(q.CancelKey(e.Ctx, "k")), true) },
		func() { te.Equal(t, "removed", te.Must(q.Remove(e.Ctx, "java")), true) },
		func() { te.Must(q.Offer(e.Ctx, "due", 0)) },
	} {
		offerAsJava(e, uint64(serial), "java", farFuture.Add(time.Minute))
		change()
		checkOrderList(t, e, admin.OrderListOff, 0)
	}
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "due")
	te.Equal(t, "Len", te.Must(q.Len(e.Ctx)), 6)
	te.Equal(t, "findings", orderListFindings(e), []string{"note order-list-off"})
	te.Equal(t, "repaired", te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{})), admin.Repaired{})
	checkOrderList(t, e, admin.OrderListOff, 0)
	te.Equal(t, "the log", e.Log(), "")

	te.Must(q.Clear(e.Ctx))
	checkOrderList(t, e, admin.OrderListOff, 0)
}

func TestTheOrderListIsRebuiltAtAnyLength(t *testing.T) {
	lengths := []int{0, 1, 50}
	if te.Real {
		lengths = append(lengths, 12_000)
	}
	for _, length := range lengths {
		e := te.New(t)
		te.OK(t, open(e).SetOrderList(e.Ctx, false))
		offer(e, farFuture, numbered("", length)...)
		te.OK(t, open(e).SetOrderList(e.Ctx, true))
		checkOrderList(t, e, admin.OrderListOn, length)
		checkListed(t, e)
		te.Equal(t, "side keys", slices.ContainsFunc(allKeys(e), func(key string) bool { return strings.HasPrefix(key, "rdelay:") }), false)
	}
}

func TestOthersFinishAnInterruptedRebuild(t *testing.T) {
	for name, finish := range map[string]func(*te.Env){
		"transfer": func(e *te.Env) {
			te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Bytes(), delayed.WithoutSorting()))
		},
		"repair": func(e *te.Env) { te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{})) },
	} {
		t.Run(name, func(t *testing.T) {
			e := te.New(t)
			te.OK(t, open(e).SetOrderList(e.Ctx, false))
			offer(e, farFuture, "a", "b")
			te.Must(inside(e).SetOrderList(e.Ctx, store.OrderListRebuilding))
			offer(e, farFuture, "c")
			te.Equal(t, "findings", orderListFindings(e), []string{"warning order-list-off"})

			finish(e)
			e.Await("the list is on", func() bool {
				setting, _ := orderList(e)
				return setting == admin.OrderListOn
			})
			checkListed(t, e)
			te.Equal(t, "the log", e.Log(), "")
		})
	}
}

func TestTheOnlyCopyOfAPayloadKeepsTheOrderListOn(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a", "b")
	// The lengths agree, so only reading the list shows the orphan.
	te.OK(t, e.Redis.LSet(e.Ctx, keys.Order, 0, entry(1, "the only copy")).Err())
	te.Fails(t, open(e).SetOrderList(e.Ctx, false), rdelay.ErrInvalid, "repair")
	checkOrderList(t, e, admin.OrderListOn, 2)

	te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{}))
	te.OK(t, open(e).SetOrderList(e.Ctx, false))
	te.Equal(t, "set aside", payloads(e, admin.StateSetAside), []string{"the only copy"})
}
