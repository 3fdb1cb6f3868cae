//go:build integration

package main

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestSmallRunJudgesEveryTarget(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "chart.svg")
	c := testenv.Must(parseFlags([]string{
		"-shrink=100", "-chart", chart, "-scenarios=^(lateness|offer|take|worker|idle|cancel-(fixed|mixed|recent)|remove|debounce|busy)|(behind|steady|random)-1m|^drain.*(100k|1m)",
	}))
	var report strings.Builder
	measured, err := run(t.Context(), c, &report)
	testenv.OK(t, err)

	for _, target := range targets() {
		if _, ok := target.judge(measured, target.scenario); !ok || !strings.Contains(report.String(), target.promise) {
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
