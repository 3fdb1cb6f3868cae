package admin_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/admin"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// queueFindings returns the severity and topic of each finding about the queue.
func queueFindings(e *te.Env) (found []string) {
	for _, finding := range te.Must(admin.Check(e.Ctx, e.Client, name)) {
		if finding.Queue == name {
			found = append(found, string(finding.Severity)+" "+string(finding.Topic))
		}
	}
	return found
}

func TestRepair(t *testing.T) {
	values := numbered("v", 1100)
	for title, c := range map[string]struct {
		damage   func(e *te.Env)
		repaired admin.Repaired
		aside    []string
	}{
		"the list was evicted": {func(e *te.Env) { e.Redis.Del(e.Ctx, keys.Order) }, admin.Repaired{Relisted: 1100}, nil},
		"the set was evicted":  {func(e *te.Env) { e.Redis.Del(e.Ctx, keys.Timeout) }, admin.Repaired{SetAside: 1100}, values},
		"the lengths agree": {func(e *te.Env) { e.Redis.LSet(e.Ctx, keys.Order, 600, entry(1, "orphan")) },
			admin.Repaired{Relisted: 1, SetAside: 1}, []string{"orphan"}},
		"a repeat has taken an entry's place": {func(e *te.Env) { e.Redis.LSet(e.Ctx, keys.Order, 600, e.Redis.LIndex(e.Ctx, keys.Order, 5).Val()) },
			admin.Repaired{Relisted: 1, Repeats: 1}, nil},
		"an entry is listed twice": {func(e *te.Env) {
			e.Redis.RPush(e.Ctx, keys.Order, e.Redis.LIndex(e.Ctx, keys.Order, 5).Val())
			e.Redis.LTrim(e.Ctx, keys.Order, 2, -1)
		}, admin.Repaired{Relisted: 2, Repeats: 1}, nil},
	} {
		t.Run(title, func(t *testing.T) {
			e := te.New(t)
			offer(e, farFuture, values...)
			c.damage(e)
			te.Equal(t, "found", slices.Contains(queueFindings(e), "error order-list"), true)

			te.Equal(t, "repaired", te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{})), c.repaired)
			checkListed(t, e)
			te.Equal(t, "set aside", sorted(payloads(e, admin.StateSetAside)), c.aside)
			te.Equal(t, "still found", slices.Contains(queueFindings(e), "error order-list"), false)
		})
	}
}

func TestRepairKeepsOfferOrderAndExpiry(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture.Add(time.Hour), "first")
	offer(e, farFuture, "second")
	before := e.Redis.LRange(e.Ctx, keys.Order, 0, -1).Val()
	te.Equal(t, "repaired", te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{})), admin.Repaired{})
	te.Equal(t, "order", e.Redis.LRange(e.Ctx, keys.Order, 0, -1).Val(), before)

	e.Redis.Expire(e.Ctx, keys.Timeout, time.Hour)
	e.Redis.Del(e.Ctx, keys.Order)
	te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{}))
	te.Equal(t, "the list expires", e.Redis.TTL(e.Ctx, keys.Order).Val() > 59*time.Minute, true)
}

func TestRepairReportsEachRound(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, numbered("v", 600)...)
	e.Redis.Del(e.Ctx, keys.Timeout)
	offer(e, farFuture, "kept")
	var reports [][2]int
	te.Must(open(e).Repair(e.Ctx, admin.RepairOptions{Progress: func(done, total int) { reports = append(reports, [2]int{done, total}) }}))
	te.Equal(t, "reports", reports, [][2]int{{1, 602}, {602, 602}, {1, 2}, {2, 2}})
}

func TestTwoRepairsOfAQueueInUse(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, numbered("lost", 700)...)
	e.Redis.Del(e.Ctx, keys.Timeout)
	offer(e, farFuture, numbered("kept", 1200)...)
	e.Redis.LTrim(e.Ctx, keys.Order, 0, 1299)

	q := producer(e, name)
	busy, stop := context.WithCancel(e.Ctx)
	var traffic, repairs errgroup.Group
	traffic.Go(func() error {
		for i := 0; busy.Err() == nil; i++ {
			te.Must(q.Offer(e.Ctx, []byte(strconv.Itoa(i)), time.Hour))
			te.Must(q.Remove(e.Ctx, []byte(strconv.Itoa(i))))
			if i < 100 {
				te.Must(q.Remove(e.Ctx, []byte(numbered("kept", 100)[i])))
			}
		}
		return nil
	})
	for range 2 {
		repairs.Go(func() error { return te.ErrOf(open(e).Repair(e.Ctx, admin.RepairOptions{})) })
	}
	err := repairs.Wait()
	stop()
	te.OK(t, traffic.Wait())
	te.OK(t, err)
	checkListed(t, e)
	te.Equal(t, "set aside", sorted(payloads(e, admin.StateSetAside)), numbered("lost", 700))
}
