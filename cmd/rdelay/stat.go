package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	watchInterval = time.Second
	barWidth      = 40
	clearScreen   = "\x1b[H\x1b[2J"
)

// horizons are the bars of the chart, but for the last, which has all later items.
var horizons = []struct {
	label  string
	within time.Duration
}{
	{"now", 0}, {"1m", time.Minute}, {"10m", 10 * time.Minute}, {"1h", time.Hour}, {"6h", 6 * time.Hour},
	{"1d", 24 * time.Hour}, {"7d", 7 * 24 * time.Hour}, {"30d", 30 * 24 * time.Hour},
}

// bucket counts the items that are due within a horizon, and after the one before.
type bucket struct {
	Within string `json:"within"`
	Items  int    `json:"items"`
}

func (a *app) statCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:               "stat [QUEUE...]",
		Short:             "Show counts, waits, problems, and a chart of when items fall due",
		Long:              "Show each named queue or, with no name, every queue that is found.",
		Example:           "  rdelay stat orders\n  rdelay stat orders --watch",
		ValidArgsFunction: a.completeQueues,
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "show it again every second, with rates, until Ctrl-C")
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, names []string) error {
		names, unscanned := namedOrAll(ctx, client, names)
		if len(names) == 0 {
			return cmp.Or(unscanned, answerNo("found no delayed queue"))
		}
		watcher := admin.NewWatcher(client)
		for {
			if err := a.statFrame(ctx, client, watcher, names, watch); err != nil || !watch {
				return unlessStopped(ctx, watch, errors.Join(err, unscanned))
			}
			if !backoff.Sleep(ctx, watchInterval) {
				return nil
			}
		}
	})
	return cmd
}

// statFrame writes once, so that a watched screen does not flicker.
func (a *app) statFrame(ctx context.Context, client *rdelay.Client, watcher *admin.Watcher, names []string, watch bool) error {
	health, err := watcher.Read(ctx, names...)
	if err != nil {
		return err
	}
	var frame bytes.Buffer
	if watch && !a.json && isTerminal(a.stdout) {
		frame.WriteString(clearScreen)
	}
	var unreadable error
	for _, q := range health.Queues {
		if q.Err != nil {
			unreadable = errors.Join(unreadable, q.Err)
		} else if err := a.statQueue(ctx, &frame, client, q); err != nil {
			return err
		}
	}
	_, err = frame.WriteTo(a.stdout)
	a.warnOfServers(health)
	return errors.Join(err, unreadable)
}

func (a *app) statQueue(ctx context.Context, frame *bytes.Buffer, client *rdelay.Client, health admin.QueueHealth) error {
	q, err := admin.Open(client, health.Name)
	if err != nil {
		return err
	}
	if !health.Recorded {
		a.warnOfOtherName(ctx, client, health.Name)
	}
	row := a.describeQueue(health)
	if row.Due, err = chart(ctx, q, health.Stats); err != nil {
		return err
	}
	if a.json {
		return printJSON(frame, row)
	}
	if frame.Len() > len(clearScreen) {
		frame.WriteByte('\n')
	}
	a.drawStat(frame, row, health.Stats)
	return nil
}

func chart(ctx context.Context, q *admin.Queue, stats admin.Stats) ([]bucket, error) {
	buckets, bounds := make([]bucket, len(horizons)), make([]time.Time, len(horizons))
	for i, horizon := range horizons {
		// A horizon includes its own millisecond.
		buckets[i].Within, bounds[i] = horizon.label, time.UnixMilli(stats.Now.Add(horizon.within).UnixMilli()+1)
	}
	buckets = append(buckets, bucket{Within: "later"})
	counts, err := q.CountByPeriod(ctx, bounds...)
	for i, count := range counts {
		buckets[i].Items = count
	}
	return buckets, err
}

func (a *app) drawStat(frame *bytes.Buffer, row statsJSON, stats admin.Stats) {
	fmt.Fprintf(frame, "%s at %s\n", printable(row.Queue), stats.Now.In(a.zone).Format(time.DateTime+" MST"))
	fmt.Fprintf(frame, "%d pending, %d ready, %d in flight, %d retrying, %d dead, %d set aside\n",
		row.Pending, row.Ready, row.InFlight, row.Retrying, row.Dead, row.SetAside)
	if r := row.Rates; r != nil {
		fmt.Fprintf(frame, "Each second, about %.1f offered, %.1f due and %.1f taken\n", r.Offered, r.Due, r.Taken)
	}
	if stats.ReadyWait >= time.Second {
		fmt.Fprintf(frame, "The oldest ready item has waited %s\n", frontend.Duration(stats.ReadyWait))
	} else if stats.Ready > 0 && stats.ReadyWait < time.Millisecond {
		fmt.Fprintln(frame, "Redis does not show how long the ready items have waited; --watch tells whether they are taken")
	}
	if stats.OrderList == admin.OrderListOff {
		fmt.Fprintln(frame, "The order list is off, so Java cannot cancel")
	}
	for _, problem := range row.Problems {
		fmt.Fprintln(frame, problem)
	}
	switch {
	case stats.Pending == 0:
		return
	case stats.Overdue > 0:
		fmt.Fprintf(frame, "Overdue by %s, since %s\n\n", frontend.Duration(stats.Overdue), a.clock(stats.NextDue))
	default:
		fmt.Fprintf(frame, "Next due in %s, at %s\n\n", frontend.Duration(stats.NextDue.Sub(stats.Now)), a.clock(stats.NextDue))
	}
	most := 1
	for _, b := range row.Due {
		most = max(most, b.Items)
	}
	for i, b := range row.Due {
		label := "within " + b.Within
		if i == 0 || i == len(horizons) {
			label = b.Within
		}
		bar := strings.Repeat("█", (b.Items*barWidth+most-1)/most)
		fmt.Fprintln(frame, strings.TrimRight(fmt.Sprintf("%10s  %*d  %s", label, len(fmt.Sprint(most)), b.Items, bar), " "))
	}
}
