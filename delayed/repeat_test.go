package delayed_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const (
	repeatsKey     = "rdelay:repeats:{" + name + "}"
	repeatsDueKey  = "rdelay:repeats-due:{" + name + "}"
	occurrencesKey = "rdelay:occurrences:{" + name + "}"
)

var hourly = delayed.Every(time.Hour)

func repeats(e *te.Env, q *delayed.Queue[string]) (all []delayed.Repeat[string]) {
	for repeat, err := range q.Repeats(e.Ctx) {
		all = append(all, te.Must(repeat, err))
	}
	return all
}

// backdate makes it look as if a repeat's latest occurrence came and went at a time.
func backdate(e *te.Env, q *delayed.Queue[string], last time.Time, names ...string) {
	te.Must(q.Clear(e.Ctx))
	for _, name := range names {
		te.Must(e.Redis.ZAdd(e.Ctx, repeatsDueKey, redis.Z{Score: float64(last.UnixMilli()), Member: name}).Result())
	}
}

func TestRepeatIsAnOrdinaryPendingItem(t *testing.T) {
	e := te.New(t)
	q, before := openIdle(e), e.Now()
	te.OK(t, q.Repeat(e.Ctx, "digest", "send", hourly))

	repeat := repeats(e, q)[0]
	te.Equal(t, "listed", fmt.Sprint(repeat.Name, " ", repeat.Value, " ", repeat.Schedule), "digest send every 1h0m0s")
	te.Equal(t, "the same schedule", repeat.Schedule == hourly, true)
	if wait := repeat.Next.Sub(before); wait < time.Hour || wait > time.Hour+e.Now().Sub(before)+time.Millisecond {
		t.Errorf("the first occurrence is %v away", wait)
	}
	item := te.Found(q.Lookup(e.Ctx, repeat.ID))
	te.Equal(t, "its item", []any{item.Value, item.Key, item.Due}, []any{"send", "", repeat.Next})
	te.Equal(t, "what Java lists", listedValues(e), []string{"send"})

	te.Equal(t, "stopped", te.Must(q.StopRepeat(e.Ctx, "digest")), true)
	te.Equal(t, "stopped again", te.Must(q.StopRepeat(e.Ctx, "digest")), false)
	te.Equal(t, "keys left", allKeys(e), nil)
}

func TestDeclaringARepeatAgain(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	declare := func(value string, schedule delayed.Schedule, wantPending ...string) delayed.Repeat[string] {
		t.Helper()
		te.OK(t, q.Repeat(e.Ctx, "digest", value, schedule))
		te.Equal(t, "pending", pendingValues(e, q), wantPending)
		checkListMatchesSet(t, e)
		return repeats(e, q)[0]
	}
	first := declare("a", hourly, "a")
	te.Equal(t, "unchanged", declare("a", hourly, "a") == first, true)

	changed := declare("b", hourly, "b")
	te.Equal(t, "the time with another value", changed.Next, first.Next)

	te.Must(q.Cancel(e.Ctx, changed.ID))
	declare("b", hourly)
	te.Equal(t, "the value while its occurrence is cancelled", declare("c", hourly).Value, "c")

	declare("c", delayed.Every(2*time.Hour), "c")
	next := declare("d", delayed.Cron("@yearly", "Asia/Kathmandu"), "d").Next
	te.Equal(t, "by the new schedule", next.UTC().Format("01-02 15:04"), "12-31 18:15")
}

func TestANewScheduleKeepsAnOccurrenceThatIsDue(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.OK(t, q.Repeat(e.Ctx, "digest", "old", delayed.Every(10*time.Millisecond)))
	due := repeats(e, q)[0].Next
	e.Await("it is due", func() bool { return e.Now().After(due) })
	te.OK(t, q.Repeat(e.Ctx, "digest", "new", hourly))
	te.Equal(t, "pending", pendingValues(e, q), []string{"old", "new"})
}

func TestRepeatsNeedNoPoll(t *testing.T) {
	e := te.New(t)
	q := open(e, neverPoll)
	te.OK(t, q.Repeat(e.Ctx, "tick", "tock", delayed.Every(10*time.Millisecond)))
	te.Equal(t, "taken", takeN(e, q, 3), []string{"tock", "tock", "tock"})
}

func TestAPollFindsARepeatWithNoPendingItem(t *testing.T) {
	e := te.New(t)
	q := open(e, delayed.WithPollInterval(10*time.Millisecond))
	te.OK(t, q.Repeat(e.Ctx, "digest", "send", hourly))
	last := e.Now().Add(-150 * time.Minute).Truncate(time.Millisecond)
	backdate(e, q, last, "digest")
	e.Await("it is advanced", func() bool { return !repeats(e, q)[0].ID.IsZero() })
	te.Equal(t, "next", repeats(e, q)[0].Next, last.Add(3*time.Hour))
}

func TestRacingProcessesAddEachOccurrenceOnce(t *testing.T) {
	e := te.New(t)
	q, names := openIdle(e), make([]string, 450) // several pages
	for i := range names {
		names[i] = fmt.Sprintf("%03d", i)
		te.OK(t, q.Repeat(e.Ctx, names[i], names[i], hourly))
	}
	last := e.Now().Add(-time.Minute).Truncate(time.Millisecond)
	backdate(e, q, last, names...)
	var clients []*rdelay.Client
	for range 4 {
		clients = append(clients, e.NewClient(e.Redis))
		te.Must(delayed.Open(e.Ctx, clients[len(clients)-1], name, compat.String(), neverPoll))
	}
	e.Await("all are advanced", func() bool { return te.Must(q.Len(e.Ctx)) >= len(names) })
	for _, client := range clients {
		client.Close()
	}
	te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), len(names))
	for i, repeat := range repeats(e, q) {
		te.Equal(t, "repeat", []any{repeat.Name, repeat.Value, repeat.ID.Due()}, []any{names[i], names[i], last.Add(time.Hour)})
	}
	checkListMatchesSet(t, e)
}

func TestLargeRepeatsAreAdvancedAndListed(t *testing.T) {
	e := te.New(t)
	q, large := openIdle(e), strings.Repeat("x", 700_000)
	for _, name := range []string{"a", "b", "c"} {
		te.OK(t, q.Repeat(e.Ctx, name, large+name, hourly))
	}
	backdate(e, q, e.Now(), "a", "b", "c")
	open(e, neverPoll)
	e.Await("all are advanced", func() bool { return te.Must(q.Len(e.Ctx)) == 3 })
	listed := repeats(e, q)
	te.Equal(t, "listed", len(listed) == 3 && listed[2].Value == large+"c", true)
}

func TestARepeatInAnUnknownZoneIsLeftToOthers(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	names := []string{"known"}
	for i := range 210 { // over a page of them comes first
		names = append(names, fmt.Sprint("alien-", i))
	}
	for _, name := range names {
		te.OK(t, q.Repeat(e.Ctx, name, name, hourly))
		if name != "known" {
			e.Redis.HSet(e.Ctx, repeatsKey, "s"+name, "cron @daily in Mars/Olympus")
		}
	}
	last := e.Now().Truncate(time.Millisecond)
	backdate(e, q, last, names...)

	start := time.Now()
	moving := open(e)
	e.AwaitLog("Mars/Olympus")
	e.Await("the other is advanced", func() bool { return te.Must(q.Len(e.Ctx)) == 1 })
	te.Equal(t, "pending", pendingValues(e, q), []string{"known"})
	te.Equal(t, "the time of one that was left", repeats(e, q)[0].Next, last)

	te.Must(moving.Offer(e.Ctx, "item", 200*time.Millisecond))
	te.Equal(t, "transfer goes on", te.Must(moving.Take(e.Ctx)), "item")
	if calls := len(te.Events[rdelay.TransferEvent](e)); calls > 15+int(5*time.Since(start).Seconds()) {
		t.Errorf("transfer spins: %d calls in %v", calls, time.Since(start))
	}
}

func TestADamagedRepeatKeyDoesNotStopTransfer(t *testing.T) {
	e := te.New(t)
	e.Redis.Set(e.Ctx, repeatsDueKey, "x", 0)
	q := open(e)
	te.Fails(t, q.Repeat(e.Ctx, "digest", "send", hourly), rdelay.ErrWrongType, repeatsDueKey)
	te.Equal(t, "keys", allKeys(e), []string{repeatsDueKey})
	te.Must(q.Offer(e.Ctx, "item", 0))
	te.Equal(t, "taken", te.Must(q.Take(e.Ctx)), "item")
	e.AwaitLog("repeats-due")
}

func TestDeclaringMendsAnEvictedRepeat(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.OK(t, q.Repeat(e.Ctx, "digest", "send", hourly))
	e.Redis.Del(e.Ctx, repeatsDueKey)
	te.Equal(t, "its time is lost", repeats(e, q)[0].Next.IsZero(), true)
	te.OK(t, q.Repeat(e.Ctx, "digest", "send", hourly))
	te.Equal(t, "pending", pendingValues(e, q), []string{"send"})
	te.Equal(t, "its time is lost", repeats(e, q)[0].Next.IsZero(), false)
}

func TestRepeatsListsPastAnUndecodableOne(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.OK(t, te.Must(delayed.Open(e.Ctx, e.Client, name, compat.Bytes())).Repeat(e.Ctx, "a", []byte{0xff}, hourly))
	te.OK(t, q.Repeat(e.Ctx, "b", "fine", hourly))
	var got []string
	for repeat, err := range q.Repeats(e.Ctx) {
		_, undecodable := errors.AsType[*rdelay.DecodeError](err)
		got = append(got, fmt.Sprint(repeat.Name, " ", undecodable))
	}
	te.Equal(t, "listed", got, []string{"a true", "b false"})
}

func TestBadRepeats(t *testing.T) {
	e := te.New(t, rdelay.WithMaxPayload(4))
	q := openIdle(e)
	te.Fails(t, q.Repeat(e.Ctx, "", "a", hourly), rdelay.ErrInvalid, "1 to 1024 bytes")
	te.Fails(t, te.ErrOf(q.StopRepeat(e.Ctx, strings.Repeat("n", 1025))), rdelay.ErrInvalid, "1 to 1024 bytes")
	te.Fails(t, q.Repeat(e.Ctx, "r", "a", delayed.Schedule{}), rdelay.ErrInvalid, "neither an interval nor a cron")
	te.Fails(t, q.Repeat(e.Ctx, "r", "a", delayed.Every(60)), rdelay.ErrInvalid, "at least 10ms, not 60ns")
	te.Fails(t, q.Repeat(e.Ctx, "r", "a", delayed.Cron("0 25 * * *", "UTC")), rdelay.ErrInvalid, "maximum (23)")
	te.Fails(t, q.Repeat(e.Ctx, "r", "a", delayed.Cron("@daily", "Paris")), rdelay.ErrInvalid, `zone "Paris"`)
	te.Fails(t, q.Repeat(e.Ctx, "r", "large", hourly), rdelay.ErrTooLarge)
	te.Equal(t, "keys", allKeys(e), nil)
	q.Close()
	te.Fails(t, q.Repeat(e.Ctx, "r", "a", hourly), rdelay.ErrClosed)
}

func TestStopRepeatCancelsTheOccurrencesThatWereRescheduled(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	postpone := func(id delayed.ID) delayed.ID { return te.Found(q.Reschedule(e.Ctx, id, id.Due().Add(48*time.Hour))) }
	te.OK(t, q.Repeat(e.Ctx, "a", "tick", hourly))
	te.OK(t, q.Repeat(e.Ctx, "b", "tick", hourly))
	before := repeats(e, q)
	postpone(postpone(before[0].ID))
	ofAnother := postpone(before[1].ID)
	ofNone := postpone(te.Must(q.OfferAt(e.Ctx, "tick", before[0].Next)))
	te.Equal(t, "the repeat keeps its times", repeats(e, q)[0].Next, before[0].Next)

	te.OK(t, e.Redis.ZAdd(e.Ctx, repeatsDueKey, redis.Z{Score: float64(e.Now().Add(-time.Minute).UnixMilli()), Member: "a"}).Err())
	transferring := te.Must(delayed.Open(e.Ctx, e.Client, name, compat.String()))
	e.Await("the next occurrence is added", func() bool { return !repeats(e, q)[0].ID.IsZero() })
	te.OK(t, transferring.Close())
	postpone(repeats(e, q)[0].ID)

	te.Equal(t, "stopped", te.Must(q.StopRepeat(e.Ctx, "a")), true)
	te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), 2)
	te.Found(q.Lookup(e.Ctx, ofAnother))
	te.Must(q.StopRepeat(e.Ctx, "b"))
	te.Equal(t, "the plain item is left", te.Must(q.Cancel(e.Ctx, ofNone)), true)
	te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), 0)
	te.Equal(t, "the index is left", e.Redis.Exists(e.Ctx, occurrencesKey).Val(), 0)
}

func TestDeclaringARepeatOfAnEarlierReleaseFollowsItsOccurrence(t *testing.T) {
	e := te.New(t)
	q := openIdle(e)
	te.OK(t, q.Repeat(e.Ctx, "a", "tick", hourly))
	te.OK(t, e.Redis.Del(e.Ctx, occurrencesKey).Err())
	te.OK(t, q.Repeat(e.Ctx, "a", "tick", hourly))
	te.Found(q.Reschedule(e.Ctx, repeats(e, q)[0].ID, e.Now().Add(48*time.Hour)))
	te.Must(q.StopRepeat(e.Ctx, "a"))
	te.Equal(t, "pending", te.Must(q.Len(e.Ctx)), 0)
}
