package admin_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/testbed/faultproxy"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var (
	plainly      admin.ActionOptions
	waiting      = []admin.State{admin.StatePending, admin.StateReady, admin.StateRetrying}
	notInWorkers = append(slices.Clone(waiting), admin.StateDead, admin.StateSetAside)
)

func pick(e *te.Env, selector admin.Selector) *admin.Selection {
	return te.Must(open(e).Select(e.Ctx, selector, admin.SelectOptions{}))
}

func TestRemoveLeavesNoTraceAndItsSavedFileRestores(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	setAside(e, 6, []byte("malformed"))
	before := te.Must(open(e).Page(e.Ctx, in(notInWorkers...), admin.PageOptions{})).Items
	var saved strings.Builder
	selection := te.Must(open(e).Select(e.Ctx, in(notInWorkers...), admin.SelectOptions{Save: &saved}))
	te.Equal(t, "sample", selection.Sample, before)
	te.Equal(t, "outcome", te.Must(selection.Remove(e.Ctx, plainly)), admin.Outcome{Changed: 6})
	te.Equal(t, "keys", allKeys(e), []string{inside(e).Keys.Items(), inside(e).Keys.Leases()})
	te.Equal(t, "again", te.Must(selection.Remove(e.Ctx, plainly)), admin.Outcome{Gone: 6})

	te.Must(load(e, saved.String(), admin.ImportOptions{}))
	te.Equal(t, "restored", te.Must(open(e).Page(e.Ctx, in(notInWorkers...), admin.PageOptions{})).Items, before)
}

type fullDisk struct{}

var errFullDisk = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFullDisk }

func TestThereIsNoSelectionUnlessItWasSaved(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a")
	te.Fails(t, te.ErrOf(open(e).Select(e.Ctx, admin.Selector{}, admin.SelectOptions{Save: fullDisk{}})), errFullDisk)
}

func TestRescheduleKeepsKeysAndAttempts(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	retry := items(e, admin.StateRetrying)[0]
	started := e.Now().Truncate(time.Millisecond)
	te.Equal(t, "outcome", te.Must(pick(e, in(waiting...)).Reschedule(e.Ctx, admin.By(time.Hour), plainly)), admin.Outcome{Changed: 3})

	pending := items(e, admin.StatePending)
	te.Equal(t, "pending", texts(pending), []string{"ready", "pending"})
	te.Equal(t, "a ready item counts from now", !pending[0].Time.Before(started.Add(time.Hour)) && !pending[0].Time.After(e.Now().Add(time.Hour)), true)
	te.Equal(t, "due", pending[1].Time, farFuture.Add(time.Hour))
	retry.Time = retry.Time.Add(time.Hour)
	te.Equal(t, "the key's holders", pick(e, admin.Selector{States: waiting, Key: "k"}).Sample, []admin.Item{pending[1], retry})
	te.Equal(t, "ready", payloads(e, admin.StateReady), nil)
	checkListed(t, e)
}

func TestEachItemMovesOnceAndSpreadsInOrder(t *testing.T) {
	e := te.New(t)
	values := numbered("v", 600)
	offer(e, farFuture, values...)
	hour := admin.Selector{DueBefore: farFuture.Add(time.Hour)}
	when := admin.By(time.Minute).Spread(600 * time.Second)
	te.Equal(t, "outcome", te.Must(pick(e, hour).Reschedule(e.Ctx, when, plainly)), admin.Outcome{Changed: 600})
	moved := items(e, admin.StatePending)
	te.Equal(t, "order", texts(moved), values)
	for i, item := range moved {
		te.Equal(t, "due", item.Time, farFuture.Add(time.Minute+time.Duration(i)*time.Second))
	}
	checkListed(t, e)
}

func TestReleaseNeedsNoTransferAndMovesNothingElse(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	offer(e, time.UnixMilli(1), "overdue")
	setAside(e, 6, []byte("malformed"))
	selector := admin.Selector{States: []admin.State{admin.StatePending, admin.StateRetrying, admin.StateDead, admin.StateSetAside}, DueAfter: time.UnixMilli(2)}
	te.Equal(t, "outcome", te.Must(pick(e, selector).Release(e.Ctx, plainly)), admin.Outcome{Changed: 4, Left: 1})
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"ready", "pending", "dead", "set-aside"})
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"overdue"})
	retry := te.Found(open(e).LookupKey(e.Ctx, "k"))
	te.Equal(t, "the retry is due, with its attempt", !retry.Time.After(e.Now()) && retry.Attempts == 1, true)
	checkListed(t, e)
}

func TestAnActionThatCannotBeDoneChangesNothing(t *testing.T) {
	e := te.New(t)
	fillEveryState(e)
	before := export(e)
	te.Fails(t, te.ErrOf(pick(e, in(admin.States()...)).Remove(e.Ctx, plainly)), rdelay.ErrInvalid, "in-flight")
	te.Fails(t, te.ErrOf(pick(e, in(notInWorkers...)).Reschedule(e.Ctx, admin.In(0), plainly)), rdelay.ErrInvalid, "dead")
	te.Fails(t, te.ErrOf(pick(e, in(waiting...)).Release(e.Ctx, plainly)), rdelay.ErrInvalid, "ready")
	for _, when := range []admin.When{admin.In(-1), admin.By(1).Spread(-1), admin.At(time.UnixMilli(store.MaxDue + 1))} {
		te.Fails(t, te.ErrOf(pick(e, in(waiting...)).Reschedule(e.Ctx, when, plainly)), rdelay.ErrInvalid)
	}
	te.Equal(t, "the queue", export(e), before)
}

func TestOnlyWhatWasSelectedIsTouchedAndWhatLeftIsCounted(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "a", "b", "c")
	all := items(e, admin.StatePending)
	selection := pick(e, admin.Selector{IDs: []string{all[0].ID, all[1].ID, "1-0700000000000001"}})
	te.Must(pick(e, admin.Selector{Contains: "a"}).Release(e.Ctx, plainly))
	te.Equal(t, "outcome", te.Must(selection.Remove(e.Ctx, plainly)), admin.Outcome{Changed: 1, Gone: 2})
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"c"})

	te.Must(e.Redis.RPush(e.Ctx, name, "", "twin", "twin", "twin").Result())
	ready := items(e, admin.StateReady)
	ticked := admin.Selector{States: []admin.State{admin.StateReady}, IDs: []string{ready[2].Ref(), ready[4].Ref()}}
	te.Equal(t, "outcome", te.Must(pick(e, ticked).Remove(e.Ctx, plainly)), admin.Outcome{Changed: 2})
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"a", "", "twin"})
}

func TestReadyItemsAreRemovedOrConsumedButNeverBoth(t *testing.T) {
	e := te.New(t)
	values := numbered("v", 2000)
	te.Must(e.Redis.RPush(e.Ctx, name, values).Result())
	selection := pick(e, admin.Selector{States: []admin.State{admin.StateReady}, Contains: "9"})
	var consumed []string
	consume := func(int, int) {
		for range 120 {
			consumed = append(consumed, te.Must(e.Redis.LPop(e.Ctx, name).Result()))
		}
	}
	consume(0, 0)
	outcome := te.Must(selection.Reschedule(e.Ctx, admin.At(farFuture), admin.ActionOptions{Progress: consume}))

	selected := func(value string) bool { return strings.Contains(value, "9") }
	ready, pending := payloads(e, admin.StateReady), payloads(e, admin.StatePending)
	te.Equal(t, "everything, once", sorted(slices.Concat(consumed, ready, pending)), values)
	te.Equal(t, "selected, and still ready", slices.ContainsFunc(ready, selected), false)
	gone := len(consumed) - len(slices.DeleteFunc(consumed, selected))
	te.Equal(t, "outcome", outcome, admin.Outcome{Changed: len(pending), Gone: gone})
	te.Equal(t, "accounted for", outcome.Changed+outcome.Gone, selection.Matched)
	checkListed(t, e)
}

func TestAStoppedActionCountsExactly(t *testing.T) {
	for _, state := range []admin.State{admin.StatePending, admin.StateReady} {
		e := te.New(t)
		offer(e, farFuture, numbered("v", 600)...)
		te.Must(e.Redis.RPush(e.Ctx, name, numbered("v", 600)).Result())
		ctx, stop := context.WithCancel(e.Ctx)
		outcome, err := pick(e, in(state)).Remove(ctx, admin.ActionOptions{Progress: func(int, int) { stop() }})
		te.Fails(t, err, context.Canceled)
		left := len(items(e, state))
		te.Equal(t, "outcome", outcome, admin.Outcome{Changed: 600 - left, Left: left})
		te.Equal(t, "stopped midway", left > 0 && left < 600, true)
	}
}

func TestAStoppedShiftIsFinishedWithoutMovingAnItemTwice(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, numbered("v", 600)...)
	ctx, stop := context.WithCancel(e.Ctx)
	selection := pick(e, in(admin.StatePending))
	outcome, err := selection.Reschedule(ctx, admin.By(time.Hour), admin.ActionOptions{Progress: func(int, int) { stop() }})
	te.Fails(t, err, context.Canceled)
	rest := admin.Selector{IDs: slices.Collect(maps.Keys(maps.Collect(selection.Waiting())))}
	te.Equal(t, "the rest", te.Must(pick(e, rest).Reschedule(e.Ctx, admin.By(time.Hour), plainly)), admin.Outcome{Changed: outcome.Left, Gone: outcome.Changed})
	for _, item := range items(e, admin.StatePending) {
		te.Equal(t, "moved by", item.Time.Sub(farFuture), time.Hour)
	}
}

func TestATrimmedSaveLacksWhatOthersTookFirst(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "taken", "pending")
	te.Must(e.Redis.RPush(e.Ctx, name, "twin", "taken", "twin", "ready").Result())
	var saved, trimmed strings.Builder
	both := admin.Selector{States: []admin.State{admin.StatePending, admin.StateReady}}
	selection := te.Must(open(e).Select(e.Ctx, both, admin.SelectOptions{Save: &saved}))
	te.Must(pick(e, admin.Selector{IDs: []string{items(e, admin.StatePending)[0].ID}}).Remove(e.Ctx, plainly))
	te.OK(t, e.Redis.LTrim(e.Ctx, name, 2, -1).Err())

	te.Equal(t, "outcome", te.Must(selection.Remove(e.Ctx, plainly)), admin.Outcome{Changed: 3, Gone: 3})
	te.Equal(t, "kept", te.Must(selection.TrimSaved(&trimmed, strings.NewReader(saved.String()))), 3)
	te.Must(load(e, trimmed.String(), admin.ImportOptions{}))
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"pending"})
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"twin", "ready"})
}

func TestALostReplyIsAnUnknownOutcomeAndIsNeverSentAgain(t *testing.T) {
	for _, state := range notInWorkers {
		e := te.NewProxied(t)
		for i := range 3 {
			switch state {
			case admin.StatePending:
				offer(e, farFuture, "twin")
			case admin.StateReady:
				te.Must(e.Redis.RPush(e.Ctx, name, "twin").Result())
			case admin.StateRetrying:
				hold(e, strconv.Itoa(i), store.Retry)
			case admin.StateDead:
				hold(e, strconv.Itoa(i), store.Bury)
			default:
				setAside(e, 1, entry(uint64(i), "twin"))
			}
		}
		first := func() *admin.Selection {
			return pick(e, admin.Selector{States: []admin.State{state}, IDs: []string{items(e, state)[0].Ref()}})
		}
		te.Must(first().Remove(e.Ctx, plainly)) // which loads the script
		selection := first()
		e.Proxy.DropReply(faultproxy.Runs("edit", "edit_ready", "edit_retries", "remove_held", "remove_aside"))
		outcome, err := selection.Remove(e.Ctx, plainly)
		te.Fails(t, err, rdelay.ErrOutcomeUnknown)
		te.Equal(t, string(state), outcome, admin.Outcome{Unknown: 1})
		te.Equal(t, string(state), len(items(e, state)), 1)
	}
}

func TestItemsThatFellDueFirstAreFoundInTheReadyList(t *testing.T) {
	e := te.New(t)
	offer(e, e.Now(), "taken", "twin", "twin")
	offer(e, e.Now().Add(time.Minute), "released")
	offer(e, farFuture, "later")
	selection := pick(e, admin.Selector{})
	te.Must(pick(e, admin.Selector{DueWithin: time.Hour}).Release(e.Ctx, plainly))
	te.OK(t, e.Redis.LPop(e.Ctx, name).Err())
	te.OK(t, e.Redis.RPush(e.Ctx, name, "twin", "later").Err())

	te.Equal(t, "outcome", te.Must(selection.Remove(e.Ctx, plainly)), admin.Outcome{Changed: 1, Gone: 4})
	missed := admin.Selector{States: []admin.State{admin.StateReady}, IDs: te.Must(selection.FellDue(e.Ctx))}
	te.Equal(t, "the second outcome", te.Must(pick(e, missed).Remove(e.Ctx, plainly)), admin.Outcome{Changed: 2})
	te.Equal(t, "ready", payloads(e, admin.StateReady), []string{"released", "twin", "later"})
}

func TestAForecastGivesTheTimesOfTheReschedule(t *testing.T) {
	e := te.New(t)
	start := e.Now().Truncate(time.Second)
	for _, hours := range []time.Duration{-1, 1, 50} {
		offer(e, start.Add(hours*time.Hour), "v")
	}
	selection := pick(e, admin.Selector{})
	te.Equal(t, "a delay of 0 says what it does", te.Must(selection.Forecast(e.Ctx, admin.In(0))).AtOnce, 0)
	when := admin.By(-24 * time.Hour).Spread(3 * time.Hour)
	f := te.Must(selection.Forecast(e.Ctx, when))
	te.Equal(t, "due at once, and not before", f.AtOnce, 1)
	var hours []float64
	for _, due := range []time.Time{f.OldFirst, f.OldLast, f.First, f.Last} {
		hours = append(hours, due.Sub(start).Hours())
	}
	te.Equal(t, "the periods", hours, []float64{-1, 50, -25, 28})
	te.Must(selection.Reschedule(e.Ctx, when, plainly))
	for i, item := range items(e, admin.StatePending) {
		te.Equal(t, "the new time", item.Time, f.Sample[i])
	}
}

func TestActionsOnAQueueWithoutAnOrderList(t *testing.T) {
	e := te.New(t)
	offer(e, farFuture, "cancel", "move", "release")
	te.OK(t, te.ErrOf(inside(e).SetOrderList(e.Ctx, store.OrderListOff)))
	te.Must(pick(e, admin.Selector{Contains: "cancel"}).Remove(e.Ctx, plainly))
	te.Must(pick(e, admin.Selector{Contains: "release"}).Release(e.Ctx, plainly))
	te.Must(pick(e, in(waiting...)).Reschedule(e.Ctx, admin.In(time.Hour), plainly))
	te.Equal(t, "pending", payloads(e, admin.StatePending), []string{"move", "release"})
	te.Equal(t, "listed", te.Must(open(e).Stats(e.Ctx)).Listed, 0)
}
