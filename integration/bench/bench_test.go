//go:build integration

package main

import (
	"context"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestSmallRunJudgesEveryTarget(t *testing.T) {
	dir := t.TempDir()
	page, chart, saved := filepath.Join(dir, "page.md"), filepath.Join(dir, "page.svg"), filepath.Join(dir, "results.json")
	testenv.OK(t, os.WriteFile(page, []byte("Prose.\n"+generatedMarker+"Stale.\n"), 0o600))
	var report strings.Builder
	bench := func(args ...string) results {
		t.Helper()
		measured, err := run(t.Context(), testenv.Must(parseFlags(append(args, "-shrink=100", "-results", saved))), &report)
		testenv.OK(t, err)
		return measured
	}
	bench("-contenders=rdelay")
	bench("-missing", "-scenarios=^(cost|lateness|offer|take|worker-64|cancel-(nolist-64|recent)|busy)|^drain.*(1m|(shuffled|tied)-100k)")
	report.Reset()
	measured := bench("-report", "-docs", page)

	text := string(testenv.Must(os.ReadFile(page)))
	if !strings.HasPrefix(text, "Prose.\n"+generatedMarker) || strings.Contains(text, "Stale.") || !strings.Contains(text, "| `cost-life` |") {
		t.Errorf("the page was not rewritten from its marker on:\n%s", text)
	}
	for _, target := range targets() {
		if !strings.Contains(report.String(), fmt.Sprintf("| %s | %s |", target.scenario, target.promise)) {
			t.Errorf("no verdict on %s: %s", target.scenario, target.promise)
		}
	}
	var svg struct {
		Labels []string `xml:"text"`
	}
	testenv.OK(t, xml.Unmarshal(testenv.Must(os.ReadFile(chart)), &svg))
	rate, _ := measured.get("drain-shuffled-1m", ours, drainRate)
	if !strings.Contains(strings.Join(svg.Labels, "\n"), rate.String()) || rate.Value <= 0 {
		t.Errorf("the chart lacks the drain rate %v: %q", rate, svg.Labels)
	}
}

func TestTheManualHasTheMarker(t *testing.T) {
	page := string(testenv.Must(os.ReadFile("../../docs/performance.md")))
	testenv.Equal(t, "markers", strings.Count(page, generatedMarker), 1)
}

func TestTheBudgetGoesFirstToWhatTargetsNeed(t *testing.T) {
	r := results{}
	var entries []*entry
	for who, took := range map[contender]time.Duration{ours: 5, redisson: 4, plain: 2, floor: 1} {
		r.set("offer-1", who, []readings{{callRate: {Value: 1}}})
		entries = append(entries, &entry{scenario{name: "offer-1"}, who, took})
	}
	kept := map[contender]bool{}
	for _, e := range r.affordable(entries, 10) {
		kept[e.who] = true
	}
	testenv.Equal(t, "repeated", kept, map[contender]bool{ours: true, redisson: true, floor: true})
}

func TestMostWithinSlides(t *testing.T) {
	var times []time.Time
	for _, ms := range []int64{0, 900, 950, 1000, 1899, 1900} {
		times = append(times, time.UnixMilli(ms))
	}
	testenv.Equal(t, "the fullest second", mostWithin(times, time.Second), 4)
}

func TestAuditCatchesLostAndDoubledItems(t *testing.T) {
	for complaint, copies := range map[string]int{"found 0 times": 0, "found 2 times": 2} {
		_, err := newBench(1).try(t.Context(), floor, func(ctx context.Context, trial *trial) error {
			it := trial.next(time.Now())
			return trial.push(ctx, []item{it, it}[:copies]...)
		})
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("with %d copies of an item got %v, want %q", copies, err, complaint)
		}
	}
}
