package admin_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// copyWhile exports the queue, calls change when so many items have been written, and
// imports the file elsewhere.
func copyWhile(e *te.Env, t *testing.T, written int, change func()) (restored *te.Env, err error) {
	var file strings.Builder
	changed := false
	_, err = open(e).Export(e.Ctx, &file, admin.ExportOptions{Progress: func(done, _ int) {
		if done == written && !changed {
			changed = true
			change()
		}
	}})
	te.Equal(t, "changed meanwhile", changed, true)
	restored = te.New(t)
	te.Equal(t, "skipped by the import", te.Must(load(restored, file.String(), admin.ImportOptions{})).Duplicates, 0)
	return restored, err
}

func everyPayload(e *te.Env) (all []string) {
	for _, state := range states {
		all = append(all, payloads(e, state)...)
	}
	return sorted(all)
}

func keyedItems(e *te.Env) (all []string) {
	for _, item := range items(e, admin.StatePending) {
		all = append(all, item.Key+"="+string(item.Payload))
	}
	return sorted(all)
}

func TestARescheduledItemIsExportedOnceWithItsKey(t *testing.T) {
	e := te.New(t)
	q, early, late := producer(e, name), farFuture.Add(-time.Hour), farFuture.Add(time.Hour)
	offer(e, farFuture, numbered("p", 600)...)
	id := func(value string, due time.Time, options ...delayed.OfferOption) delayed.ID {
		return te.Must(q.OfferAt(e.Ctx, []byte(value), due, options...))
	}
	behind, ahead := id("behind", late), id("ahead", early)
	id("keyed", late, delayed.WithKey("a"))
	id("replaced", late, delayed.WithKey("b"))
	e.Redis.RPush(e.Ctx, name, "was ready")

	restored, err := copyWhile(e, t, 500, func() {
		behind = te.Found(q.Reschedule(e.Ctx, behind, early))
		te.Found(q.Reschedule(e.Ctx, behind, early.Add(-time.Hour)))
		te.Found(q.Reschedule(e.Ctx, ahead, late))
		te.Found(q.RescheduleKey(e.Ctx, "a", early))
		id("replaced", early, delayed.WithKey("b"), delayed.WithReplace())
		te.Must(chosen(e, admin.StateReady).Reschedule(e.Ctx, admin.At(early), admin.ActionOptions{}))
	})
	te.OK(t, err)
	te.Equal(t, "pending", keyedItems(restored), keyedItems(e))
}

func TestAnExportThatFallsBehindTheLogReadsTheQueueAgain(t *testing.T) {
	e := te.New(t)
	q := producer(e, name)
	offer(e, farFuture, numbered("p", 500)...)
	id := te.Must(q.OfferAt(e.Ctx, []byte("last"), farFuture.Add(time.Hour)))
	restored, err := copyWhile(e, t, 500, func() {
		te.Found(q.Reschedule(e.Ctx, id, farFuture.Add(-time.Hour)))
		e.Redis.RPush(e.Ctx, inside(e).Keys.Changes(), numbered("id", 20_000))
		e.Redis.LPop(e.Ctx, inside(e).Keys.Changes())
	})
	te.OK(t, err)
	te.Equal(t, "items", everyPayload(restored), everyPayload(e))
}

func TestItemsThatMoveOnAreExportedOnce(t *testing.T) {
	// The change comes among the pending items, and then among the ready ones.
	for _, written := range []int{500, 1000} {
		e := te.New(t)
		s := inside(e)
		hold(e, "same", store.Bury)
		leased := hold(e, "put back", "")
		offer(e, e.Now().Add(-time.Minute), append(numbered("p", 600), "same", "same")...)
		offer(e, farFuture, "same")
		e.Redis.RPush(e.Ctx, name, append(numbered("r", 600), "same"))
		restored, err := copyWhile(e, t, written, func() {
			due := te.Must(open(e).Select(e.Ctx, admin.Selector{DueBefore: e.Now()}, admin.SelectOptions{}))
			te.Must(due.Release(e.Ctx, admin.ActionOptions{}))
			te.Must(s.Claim(e.Ctx, "a", time.Hour, 350))
			te.Must(s.Claim(e.Ctx, "b", time.Hour, 350))
			te.Must(s.Settle(e.Ctx, []store.Settlement{{Lease: leased.Lease, Verdict: store.ToTail}}))
		})
		te.OK(t, err)
		te.Equal(t, "items", everyPayload(restored), everyPayload(e))
		te.Equal(t, "dead", payloads(restored, admin.StateDead), []string{"same"})
	}
}

func TestAnItemThatIsTakenAndPutBackIsExportedOnce(t *testing.T) {
	e := te.New(t)
	s := inside(e)
	offer(e, farFuture, numbered("p", 500)...)
	e.Redis.RPush(e.Ctx, name, numbered("r", 600))
	var claim store.Claim
	var file strings.Builder
	te.Must(open(e).Export(e.Ctx, &file, admin.ExportOptions{Progress: func(done, _ int) {
		switch done {
		case 500:
			claim = te.Must(s.Claim(e.Ctx, "a", time.Hour, 1)).Claims[0]
		case 1000:
			te.Must(s.Settle(e.Ctx, []store.Settlement{{Lease: claim.Lease, Verdict: store.ToTail}}))
		}
	}}))
	restored := te.New(t)
	te.Must(load(restored, file.String(), admin.ImportOptions{}))
	te.Equal(t, "items", everyPayload(restored), everyPayload(e))
}

func TestEqualPayloadsOnAListThatIsConsumedAreAllExported(t *testing.T) {
	few := make([]string, 1200)
	for i := range few {
		few[i] = fmt.Sprint(i * i * i % 1201 % 3)
	}
	run := func(payload string, n int) []string { return slices.Repeat([]string{payload}, n) }
	for title, values := range map[string][]string{"a few kinds": few, "one kind": run("x", 1200), "runs": slices.Concat(run("x", 300), run("y", 900))} {
		for _, taken := range []int{7, 250} {
			e := te.New(t)
			e.Redis.RPush(e.Ctx, name, values)
			restored, err := copyWhile(e, t, 500, func() { e.Redis.LTrim(e.Ctx, name, int64(taken), -1) })
			te.OK(t, err)
			if got := everyPayload(restored); title == "one kind" {
				te.Equal(t, title, got, values[taken:]) // those that were taken stand for later ones
			} else {
				te.Equal(t, title, got, sorted(values))
			}
		}
	}
}

// writerFunc lets a test act each time that an export has filled its buffer.
type writerFunc func(data []byte)

func (w writerFunc) Write(data []byte) (int, error) {
	w(data)
	return len(data), nil
}

func TestAnExportThatLacksItemsSaysSo(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a")
	e.Redis.RPush(e.Ctx, keys.Order, entry(1, "only listed"))
	var file strings.Builder
	te.Fails(t, te.ErrOf(open(e).Export(e.Ctx, &file, admin.ExportOptions{})), admin.ErrNotWhole, "doctor --repair")

	var warnings []string
	imported := te.Must(load(te.New(t), file.String(), admin.ImportOptions{Warn: func(warning string) { warnings = append(warnings, warning) }}))
	te.Equal(t, "stored", imported.Stored, 1)
	te.Equal(t, "warnings", warnings, []string{"line 3: the command that wrote this file reported that it is not whole"})
}

func TestAnExportGivesUpOnAQueueThatItCannotFollow(t *testing.T) {
	e := te.New(t)
	s := inside(e)
	// Each time that the export writes, an item that it has not seen goes back to the ready list.
	putBack := writerFunc(func([]byte) {
		e.Redis.LPush(e.Ctx, name, strings.Repeat(rand.Text(), 6000), "claimed")
		claim := te.Must(s.Claim(e.Ctx, rand.Text(), time.Hour, 1)).Claims[0]
		te.Must(s.Settle(e.Ctx, []store.Settlement{{Lease: claim.Lease, Verdict: store.ToTail}}))
	})
	putBack(nil)
	te.Fails(t, te.ErrOf(open(e).Export(e.Ctx, putBack, admin.ExportOptions{})), admin.ErrNotWhole, "pause the consumers")
}

func TestItemsInTransitAreCountedAndExported(t *testing.T) {
	for _, file := range []string{version1(), version2()} {
		e := te.New(t)
		te.Must(load(e, file, admin.ImportOptions{}))
		before, total := export(e), te.Must(open(e).Stats(e.Ctx)).Items()
		batch := te.Must(inside(e).MoveOut(e.Ctx, "killed", 1, store.FirstBatch))
		stats := te.Must(open(e).Stats(e.Ctx))
		te.Equal(t, "in transit, and in all", []int{stats.InTransit, stats.Items()}, []int{len(batch.Items), total})
		te.Equal(t, "lines", sorted(strings.Split(export(e), "\n")), sorted(strings.Split(before, "\n")))
	}
}

func TestOnlyAKnownQueueIsExportedEmpty(t *testing.T) {
	e := te.New(t)
	var file strings.Builder
	te.Fails(t, te.ErrOf(open(e).Export(e.Ctx, &file, admin.ExportOptions{})), admin.ErrNoQueue)
	te.Fails(t, te.ErrOf(admin.Backup(e.Ctx, e.Client, &file, nil, admin.ExportOptions{})), admin.ErrNoQueue)
	te.OK(t, inside(e).Note(e.Ctx, store.Registrar))
	twin := te.Must(admin.Open(e.Client, "{"+name+"}"))
	te.Fails(t, te.ErrOf(twin.Export(e.Ctx, &file, admin.ExportOptions{})), rdelay.ErrInvalid, "another ready list")
	te.Equal(t, "written", file.String(), "")
	te.Equal(t, "with a record", export(e), `{"format":"rdelay-export","version":2,"queue":"orders"}`+"\n"+`{"end":0}`+"\n")
}

func TestADamagedQueueDoesNotStopTheBackupOfOthers(t *testing.T) {
	from, to := te.New(t), te.New(t)
	for _, name := range []string{"a", "b", "c"} {
		te.Must(producer(from, name).OfferAt(from.Ctx, []byte(name), farFuture))
	}
	from.Redis.Set(from.Ctx, "a", "shows in its counts", 0)
	from.Redis.Set(from.Ctx, "rdelay:items:{b}", "shows only when it is read", 0)
	var file strings.Builder
	_, err := admin.Backup(from.Ctx, from.Client, &file, []string{"a", "b", "c", "mistyped"}, admin.ExportOptions{})
	te.Fails(t, err, rdelay.ErrWrongType, `"a" is a string`, `"rdelay:items:{b}" is a string`)
	te.Fails(t, err, admin.ErrNoQueue, "mistyped")
	te.Equal(t, "restored", te.Must(restore(to, file.String(), "*")), []admin.Restored{{Queue: "b", Imported: admin.Imported{Stored: 1}}, {Queue: "c", Imported: admin.Imported{Stored: 1}}})
}
