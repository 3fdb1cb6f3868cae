package web

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"github.com/rdelay/rdelay/admin"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestTenTabsShareOneReading(t *testing.T) {
	readings := func(tabs int) int {
		var n atomic.Int32
		synctest.Test(t, func(t *testing.T) {
			var c cache[string, int]
			var open sync.WaitGroup
			end := time.Now().Add(time.Minute)
			for tab := range tabs {
				open.Go(func() {
					for time.Sleep(time.Duration(tab) * refreshInterval / 10); time.Now().Before(end); time.Sleep(refreshInterval + time.Millisecond) {
						te.Must(c.get(t.Context(), "page", func(context.Context) (int, error) {
							return int(n.Add(1)), nil
						}))
					}
				})
			}
			open.Wait()
		})
		return int(n.Load())
	}
	te.Equal(t, "readings for one tab, and for ten", []int{readings(1), readings(10)}, []int{30, 30})
}

func TestBarsEndAtRoundLocalTimes(t *testing.T) {
	for _, name := range []string{"UTC", "Asia/Kathmandu", "Europe/Paris", "America/Santiago"} {
		zone := te.Must(time.LoadLocation(name))
		for now := time.Date(2027, 1, 1, 0, 0, 0, 0, zone); now.Year() == 2027; now = now.Add(17*time.Hour + 61*time.Second) {
			for _, s := range spans {
				bounds := s.bounds(now)
				if !slices.IsSortedFunc(bounds, time.Time.Compare) || bounds[len(bounds)-1].Sub(now) < time.Duration(s.bars)*s.step-time.Hour {
					t.Fatalf("%s from %v: %v", s.name, now, bounds)
				}
				if end := bounds[2]; s.step >= time.Hour && end.Minute() != 0 {
					t.Fatalf("%s from %v: a bar ends at %v", s.name, now, end)
				}
			}
		}
	}
}

func TestDepthHasAGapForAnOutage(t *testing.T) {
	var d depths
	start := time.Unix(1_800_000_000, 0)
	for _, seconds := range []int{-2000, 0, 10, 11, 90} {
		d.record("q", admin.Stats{Pending: 5}, start.Add(time.Duration(seconds)*time.Second))
	}
	chart := d.chart("q", admin.Stats{Pending: 10}, start.Add(100*time.Second))
	te.Equal(t, "line", chart.Pending, "M0.0 50.0L0.0 50.0L10.0 50.0M90.0 50.0L90.0 50.0L100.0 0.0")
	d.forgetOld(start.Add(time.Hour))
	te.Equal(t, "queues remembered", len(d.samples), 0)
}

func TestTheShownValueIsJSON(t *testing.T) {
	value := map[string]any{"a<": []any{1.5, nil, true, map[string]any{}}, "text": "\"订单\"\n\x00\u202e\x7f\U000e0001"}
	p := printer{multiline: true, room: maxShown}
	p.value(value, 0)
	var text strings.Builder
	for _, token := range p.tokens {
		text.WriteString(token.Text)
	}
	var read map[string]any
	te.OK(t, json.Unmarshal([]byte(text.String()), &read))
	te.Equal(t, "read back", read, value)
	te.Equal(t, "all of it is visible", visibleLines(text.String()), text.String())
}

func TestTimesAreRelative(t *testing.T) {
	c := clock{time.Unix(1_800_000_000, 0), time.UTC}
	for seconds, want := range map[int64]string{0: "now", 59: "in 59s", -60: "1m ago", 3725: "in 1h 2m", -90000: "1d 1h ago", 1000 * 365 * 86400: "in 1000y"} {
		te.Equal(t, want, c.At(time.Unix(c.now.Unix()+seconds, 0)).Relative, want)
	}
}

func TestAbandonedSelectionsAreFreed(t *testing.T) {
	var ts tasks
	asking := func(matched int) *task {
		t := &task{status: taskStatus{Phase: phaseAsking, Matched: matched}, selection: &admin.Selection{}, updated: time.Now()}
		_ = ts.add(t)
		return t
	}
	small, large := asking(10), asking(maxUnconfirmed+1)
	asking(1)
	te.Equal(t, "selections kept", []bool{small.selection != nil, large.selection != nil}, []bool{true, false})

	for range maxBusyTasks {
		te.OK(t, ts.add(&task{status: taskStatus{Phase: phaseActing}}))
	}
	te.Equal(t, "one more is refused", ts.add(&task{}) != nil, true)
	ts.forgetOld(time.Now().Add(taskKept + time.Second))
	te.Equal(t, "tasks kept", len(ts.all), maxBusyTasks)
}

func TestOddBytesAreSpeltOut(t *testing.T) {
	const text = "a\\n\"订\uFFFD\xff\u202e\t\n%\u0085"
	te.Equal(t, "on a line", visible(text), `a\n"订`+"\uFFFD"+`\xff\u202e\t\n%\u0085`)
	te.Equal(t, "on several", visibleLines(text), `a\n"订`+"\uFFFD"+`\xff\u202e`+"\t\n"+`%\u0085`)
	te.Equal(t, "in a field", escapeName(text), `a\n"订%EF%BF%BD%FF`+"\u202e%09%0A%25%C2%85")
}
