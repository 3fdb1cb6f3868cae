package admin_test

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestLookingCountsEveryStateAndChangesNothing(t *testing.T) {
	e := te.New(t)
	hold(e, "dead", store.Bury)
	hold(e, "retrying", store.Retry)
	hold(e, "in-flight", "")
	setAside(e, 5, []byte("set-aside"))
	e.Redis.RPush(e.Ctx, name, "ready")
	due := e.Now().Add(-time.Minute).Truncate(time.Second)
	offer(e, due, "pending")
	before, keysBefore := export(e), allKeys(e)

	stats := te.Must(open(e).Stats(e.Ctx))
	te.Equal(t, "stats", stats, admin.Stats{
		Pending: 1, Ready: 1, InFlight: 1, Retrying: 1, Dead: 1, SetAside: 1, Listed: 1, OrderList: admin.OrderListOn, Now: stats.Now, NextDue: due, Overdue: stats.Now.Sub(due),
		Recorded: true, ReadyWait: stats.ReadyWait, ReadyIdle: stats.ReadyIdle,
	})
	for _, state := range states {
		te.Equal(t, "payloads", payloads(e, state), []string{string(state)})
	}
	te.Must(admin.Check(e.Ctx, e.Client, name))

	te.Equal(t, "contents", export(e), before)
	te.Equal(t, "keys", allKeys(e), keysBefore)
}

func TestAPendingItemsIDCancelsIt(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a")
	id := te.Must(delayed.ParseID(items(e, admin.StatePending)[0].ID))
	te.Equal(t, "cancelled", te.Must(producer(e, name).Cancel(e.Ctx, id)), true)
}

func TestReadyItemsAreNotSkippedWhenTheListShifts(t *testing.T) {
	values := numbered("r", 1300)
	for taken, want := range map[int][]string{3: values, 400: values, 700: append(values[:500:500], values[700:]...), -2: values} {
		e := te.New(t)
		e.Redis.RPush(e.Ctx, name, values)
		var seen []string
		for item, err := range open(e).Items(e.Ctx, admin.StateReady) {
			if seen = append(seen, string(te.Must(item, err).Payload)); len(seen) > 1 {
				continue
			}
			if taken > 0 {
				e.Redis.LTrim(e.Ctx, name, int64(taken), -1)
			} else {
				e.Redis.LPush(e.Ctx, name, numbered("put back", -taken))
			}
		}
		te.Equal(t, "seen", seen, want)
	}
}

func chosen(e *te.Env, state admin.State, ids ...string) *admin.Selection {
	return te.Must(open(e).Select(e.Ctx, admin.Selector{States: []admin.State{state}, IDs: ids}, admin.SelectOptions{}))
}

func TestDeadLettersAreSentBackOrPurged(t *testing.T) {
	e := te.New(t)
	a, b := hold(e, "a", store.Bury), hold(e, "b", store.Bury)
	hold(e, "c", store.Bury)
	te.Equal(t, "purged", te.Must(chosen(e, admin.StateDead, a.ID, "unknown").Remove(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "sent back", te.Must(chosen(e, admin.StateDead, b.ID).Release(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "the rest", te.Must(chosen(e, admin.StateDead).Release(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"b", "c"})
	te.Equal(t, "keys", allKeys(e), []string{name})
}

func TestSendingBackASetAsideEntryDeliversItsPayloadIfItHasOne(t *testing.T) {
	e := te.New(t)
	setAside(e, 1, []byte("malformed"))
	setAside(e, 2, entry(1, "a"))
	setAside(e, 3, entry(2, "b"))
	te.Equal(t, "by ID", te.Must(chosen(e, admin.StateSetAside, items(e, admin.StateSetAside)[2].ID).Release(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "all", te.Must(chosen(e, admin.StateSetAside).Release(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"b", "a"})
	te.Equal(t, "left", payloads(e, admin.StateSetAside), []string{"malformed"})
	te.Equal(t, "purged", te.Must(chosen(e, admin.StateSetAside).Remove(e.Ctx, admin.ActionOptions{})).Changed, 1)
	te.Equal(t, "keys", allKeys(e), []string{name})
}

func TestMisuseIsRefused(t *testing.T) {
	e := te.New(t)
	q := open(e)
	te.Fails(t, te.ErrOf(admin.Open(e.Client, "")), rdelay.ErrInvalid, "empty")
	te.Fails(t, te.ErrOf(admin.Discover(e.Ctx, nil)), rdelay.ErrInvalid, "NewClient")
	var last error
	for _, err := range q.Items(e.Ctx, "late") {
		last = err
	}
	te.Fails(t, last, rdelay.ErrInvalid, `"late"`)

	setAside(e, 1, entry(1, "kept"))
	aside := chosen(e, admin.StateSetAside)
	e.Redis.Set(e.Ctx, name, "x", 0)
	te.Fails(t, te.ErrOf(aside.Release(e.Ctx, admin.ActionOptions{})), rdelay.ErrWrongType, `"orders" is a string`)
	te.Equal(t, "set aside", payloads(e, admin.StateSetAside), []string{"kept"})

	e.Client.Close()
	te.Fails(t, te.ErrOf(q.Stats(e.Ctx)), rdelay.ErrClosed)
}
