package admin_test

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var hourly = delayed.Every(time.Hour)

func repeats(e *te.Env) (all []admin.Repeat) {
	for repeat, err := range open(e).Repeats(e.Ctx) {
		all = append(all, te.Must(repeat, err))
	}
	return all
}

// repeatRows is repeats in a form that can be compared.
func repeatRows(e *te.Env) (rows [][]any) {
	for _, r := range repeats(e) {
		rows = append(rows, []any{r.Name, r.Payload, r.Schedule.String(), r.Next, r.ID})
	}
	return rows
}

func TestRepeatsAreListedReplacedAndStopped(t *testing.T) {
	e := te.New(t, rdelay.WithMaxPayload(4))
	q := open(e)
	te.OK(t, q.Repeat(e.Ctx, "b", []byte("old"), hourly))
	te.OK(t, q.Repeat(e.Ctx, "a", nil, delayed.Cron("@yearly", "UTC")))
	first := te.Found(q.LookupRepeat(e.Ctx, "b"))
	te.OK(t, q.Repeat(e.Ctx, "b", []byte("new"), hourly))
	pending := items(e, admin.StatePending)
	if string(pending[0].Payload) != "new" { // in the last hour of a year
		pending[0], pending[1] = pending[1], pending[0]
	}
	te.Equal(t, "listed", repeatRows(e), [][]any{
		{"a", []byte{}, "cron @yearly in UTC", pending[1].Time, pending[1].ID},
		{"b", []byte("new"), "every 1h0m0s", first.Next, pending[0].ID},
	})

	te.Fails(t, q.Repeat(e.Ctx, "b", []byte("large"), hourly), rdelay.ErrTooLarge)
	te.Equal(t, "stopped", te.Must(q.StopRepeat(e.Ctx, "a")) && te.Must(q.StopRepeat(e.Ctx, "b")), true)
	te.Equal(t, "found", te.Present(q.LookupRepeat(e.Ctx, "b")), false)
	te.Equal(t, "keys", allKeys(e), nil)
}

func TestCheckFindsARepeatThatIsBehindOrPartlyLost(t *testing.T) {
	e := te.New(t)
	k := inside(e).Keys
	te.OK(t, open(e).Repeat(e.Ctx, "digest", []byte("send"), hourly))
	te.Must(producer(e, name).Clear(e.Ctx))
	te.Equal(t, "on time", queueFindings(e), nil)

	says := func(phrase string) {
		t.Helper()
		te.Equal(t, "findings", queueFindings(e), []string{"error repeat"})
		findings := te.Must(admin.Check(e.Ctx, e.Client, name))
		if last := findings[len(findings)-1]; !strings.Contains(last.Problem+last.Advice, phrase) {
			t.Errorf("%q is not in %+v", phrase, last)
		}
	}
	e.Redis.ZAdd(e.Ctx, k.RepeatsDue(), redis.Z{Member: "digest", Score: float64(e.Now().Add(-time.Hour).UnixMilli())})
	says(`"digest" is 1h0m`)
	e.Redis.HSet(e.Ctx, k.Repeats(), "sdigest", "cron @daily in Mars/Olympus")
	says("Mars/Olympus")
	e.Redis.Del(e.Ctx, k.RepeatsDue())
	says("part of a repeat is lost")
	te.OK(t, open(e).Repeat(e.Ctx, "digest", []byte("send"), hourly))
	te.Equal(t, "declared again", queueFindings(e), []string{"warning subscriber"})
}

func TestAMovedRepeatFollowsItsRescheduledOccurrence(t *testing.T) {
	from, e := te.New(t), te.New(t)
	te.OK(t, open(from).Repeat(from.Ctx, "a", []byte("tick"), hourly))
	te.Must(open(from).MoveTo(e.Ctx, open(e), admin.MoveOptions{}))
	te.Equal(t, "left behind", from.Redis.Exists(e.Ctx, "rdelay:occurrences:{"+name+"}").Val(), 0)
	te.Equal(t, "rescheduled", te.Must(pick(e, admin.Selector{}).Reschedule(e.Ctx, admin.At(farFuture), plainly)).Changed, 1)
	te.Must(open(e).StopRepeat(e.Ctx, "a"))
	te.Equal(t, "pending", len(items(e, admin.StatePending)), 0)
}
