package doctor

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func at(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }

func since(oldest, idle int) store.Waiting {
	return store.Waiting{OldestSince: at(oldest), IdleSince: at(idle)}
}

// watch reads a queue once a second, from 0 to the last.
func watch(last int, reading func(second int, w *store.Watched)) (o *Observation) {
	for second := range last + 1 {
		w := store.Watched{RepeatsWhole: true}
		w.Now, w.OrderList = at(second), store.OrderListOn
		reading(second, &w)
		o = Observe(o, w)
	}
	return o
}

func TestWhoIsMissed(t *testing.T) {
	unrecorded := func(_ int, w *store.Watched) { w.Ready, w.Seen = 9, since(0, 0) }
	abandoned := func(_ int, w *store.Watched) { w.Ready, w.Waiting, w.Seen = 9, since(-900, -700), since(0, 0) }
	retry := func(due int) store.Score { return store.Score(at(due).UnixMilli()) }
	for title, c := range map[string]struct {
		seconds int
		reading func(int, *store.Watched)
		want    string
	}{
		"the record shows that none is taken":  {0, abandoned, "error No consumer ready 15m0s"},
		"with no record, the first reading":    {0, unrecorded, "unsure"},
		"with no record, after a look":         {5, unrecorded, "warning No consumer ready 5s"},
		"with no record, after half a minute":  {31, unrecorded, "error No consumer ready 31s"},
		"items that came while it was watched": {20, func(s int, w *store.Watched) { w.Ready, w.Seen = min(s, 1), since(1, 1) }, ""},
		"an old backlog that is being consumed": {60, func(s int, w *store.Watched) {
			w.Ready, w.Waiting, w.Seen = 900-s, since(-900, s), since(0, s)
		}, ""},
		"the record's last note is from before the consumer died": {41, func(s int, w *store.Watched) {
			w.Ready, w.Waiting, w.Seen = 9, since(-19, s), since(0, min(s, 10))
		}, "error No consumer ready 1m0s"},
		"a slow handler": {0, func(_ int, w *store.Watched) { w.Ready, w.Leased, w.Waiting = 9, 1, since(-90, -90) }, ""},
		"a stuck handler": {0, func(s int, w *store.Watched) {
			abandoned(s, w)
			w.Leased = 1
		}, "warning Workers busy in-flight 15m0s"},
		"a pause": {0, func(s int, w *store.Watched) {
			abandoned(s, w)
			w.PausedSince = at(-60)
		}, "warning Paused ready 1m0s"},

		"a dead worker":                 {0, func(_ int, w *store.Watched) { w.Leased, w.Expired, w.ExpiredSince = 2, 2, at(-11) }, "error No worker in-flight 11s"},
		"a dead worker beside a live":   {0, func(_ int, w *store.Watched) { w.Leased, w.Expired, w.ExpiredSince = 3, 2, at(-11) }, ""},
		"retries that nobody claims":    {5, func(_ int, w *store.Watched) { w.RetriesDue, w.FirstRetry = 2, retry(-55) }, "error No worker retrying 1m0s"},
		"retries under a rate limit":    {5, func(s int, w *store.Watched) { w.RetriesDue, w.FirstRetry = 99, retry(s/4-600) }, ""},
		"unfinished at a shutdown":      {5, func(_ int, w *store.Watched) { w.RetriesDue = 2 }, ""},
		"unfinished, and no new worker": {31, func(_ int, w *store.Watched) { w.RetriesDue = 2 }, "error No worker retrying 31s"},
	} {
		o, got := watch(c.seconds, c.reading), ""
		for _, f := range Judge("q", o) {
			got += fmt.Sprint(f.Severity, " ", f.Summary, " ", f.State, " ", f.Age)
		}
		if o.Unsure() {
			got += "unsure"
		}
		te.Equal(t, title, got, c.want)
	}
}

func TestRates(t *testing.T) {
	var tenASecond []int
	for second := range int(store.Forecast.Seconds()) + 1 {
		tenASecond = append(tenASecond, 10*second)
	}
	for title, c := range map[string]struct {
		reading func(int, *store.Watched)
		want    Rates
	}{
		"consumers keep up": {func(s int, w *store.Watched) { w.Pending, w.DueBy = 500+2*s, tenASecond }, Rates{Offered: 12, Due: 10, Taken: 10}},
		"no consumer": {func(s int, w *store.Watched) {
			w.Pending, w.DueBy, w.Ready, w.Kept, w.Seen = 500, tenASecond, 1+10*s, 10*s-9, since(0, 0)
		}, Rates{Offered: 10, Due: 10}},
		"a backlog drains": {func(s int, w *store.Watched) { w.Ready, w.Kept, w.Seen = 900-3*s, 900-3*s, since(0, s) }, Rates{Taken: 3}},
		"no transfer": {func(s int, w *store.Watched) {
			for _, due := range tenASecond {
				w.Pending, w.DueBy = 5000, append(w.DueBy, due+10*s)
			}
		}, Rates{}},
	} {
		c.want.Period = 55 * time.Second
		te.Equal(t, title, watch(95, c.reading).Rates(), c.want)
	}
}

func TestACommandTakesAnyName(t *testing.T) {
	for name, want := range map[string]string{
		"orders": "rdelay ls orders --state ready", "{a} b": "rdelay ls '{a} b' --state ready", "-x": "rdelay ls --state ready -- -x",
	} {
		te.Equal(t, name, (&report{queue: name}).rdelay("ls", "--state ready"), want)
	}
}

func TestEachGuideIsInTheManual(t *testing.T) {
	for topic, guide := range guides {
		file, anchor, _ := strings.Cut(strings.TrimPrefix(guide, manual), "#")
		page := strings.ToLower(string(te.Must(os.ReadFile("../../../docs/" + file))))
		te.Equal(t, string(topic), anchor == "" || strings.Contains(page, "# "+strings.ReplaceAll(anchor, "-", " ")+"\n"), true)
	}
}
