package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// statsJSON is a queue's counts for programs.
type statsJSON struct {
	Queue     string `json:"queue"`
	Alias     string `json:"alias,omitempty"`
	Pending   int    `json:"pending"`
	Ready     int    `json:"ready"`
	InFlight  int    `json:"in_flight"`
	Retrying  int    `json:"retrying"`
	Dead      int    `json:"dead"`
	SetAside  int    `json:"set_aside"`
	InTransit int    `json:"in_transit,omitempty"`
	NextDueMS *int64 `json:"next_due_ms,omitempty"`
	OverdueMS int64  `json:"overdue_ms"`

	ReadyWaitMS int64 `json:"ready_wait_ms,omitempty"`
	ReadyIdleMS int64 `json:"ready_idle_ms,omitempty"`

	OrderList admin.OrderList `json:"order_list"`
	Paused    bool            `json:"paused"`

	Due []bucket `json:"due,omitempty"`
}

func describeStats(name string, s admin.Stats) statsJSON {
	return statsJSON{
		Queue: name, Pending: s.Pending, Ready: s.Ready, InFlight: s.InFlight, Retrying: s.Retrying, Dead: s.Dead, SetAside: s.SetAside, InTransit: s.InTransit,
		NextDueMS: millis(s.NextDue), OverdueMS: s.Overdue.Milliseconds(), OrderList: s.OrderList, Paused: s.Paused,
		ReadyWaitMS: s.ReadyWait.Milliseconds(), ReadyIdleMS: s.ReadyIdle.Milliseconds(),
	}
}

// millis returns nil for the zero time. RFC 3339 could not hold every score.
func millis(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMilli())
}

func (a *app) queuesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "queues",
		Short: "Find the delayed queues, with their counts",
		Long: `Scan the server, or every master of a cluster, for delayed queues.

A queue that is empty, or has only ready items, is found for 30 days after a Go process or
the sidecar last saw it with items. Of one that only Java has used, Redis may not show
whether its name is "orders" or "{orders}". The row says so, until rdelay register.`,
		Example: "  rdelay queues\n  rdelay queues --json",
		Args:    takes(0, 0),
		RunE:    a.connected(a.queues),
	}
}

func (a *app) queues(ctx context.Context, client *rdelay.Client, _ []string) error {
	rows, err := findQueues(ctx, client)
	if failsAll(err) {
		return err
	}
	return errors.Join(a.printQueues(rows), err)
}

// failsAll tells a failure of Redis from that of one queue, which must not hide the others.
func failsAll(err error) bool {
	return err != nil && !errors.Is(err, rdelay.ErrWrongType) && !errors.Is(err, rdelay.ErrInvalid)
}

// findQueues returns the queues that it can read, together with the errors of the others.
func findQueues(ctx context.Context, client *rdelay.Client) (rows []statsJSON, unreadable error) {
	found, err := admin.Discover(ctx, client)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(found))
	for i, queue := range found {
		names[i] = queue.Name
	}
	for i, stats := range admin.StatsOf(ctx, client, names) {
		if failsAll(stats.Err) {
			return nil, stats.Err
		}
		if unreadable = errors.Join(unreadable, stats.Err); stats.Err == nil {
			row := describeStats(stats.Name, stats.Stats)
			row.Alias = found[i].Alias
			rows = append(rows, row)
		}
	}
	return rows, unreadable
}

func (a *app) printQueues(rows []statsJSON) error {
	if a.json {
		for _, row := range rows {
			if err := printJSON(a.stdout, row); err != nil {
				return err
			}
		}
		return nil
	}
	table := newTable(a.stdout)
	fmt.Fprintln(table, "QUEUE\tPENDING\tREADY\tIN FLIGHT\tRETRYING\tDEAD\tSET ASIDE\tOVERDUE\tNOTE")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", printable(r.Queue),
			r.Pending, r.Ready, r.InFlight, r.Retrying, r.Dead, r.SetAside, overdueCell(r.OverdueMS), cell(r.note()))
	}
	return table.Flush()
}

// note names a doubt about the name, and the settings that are not the default.
func (s statsJSON) note() string {
	var notes []string
	if s.Alias != "" {
		notes = append(notes, "or named "+s.Alias)
	}
	if s.InTransit > 0 {
		notes = append(notes, frontend.Number(s.InTransit)+" in transit")
	}
	if s.Paused {
		notes = append(notes, "paused")
	}
	if s.OrderList != admin.OrderListOn {
		notes = append(notes, "order list "+string(s.OrderList))
	}
	return strings.Join(notes, ", ")
}

// cell is printable for a text that may be absent.
func cell(text string) string {
	if text == "" {
		return "-"
	}
	return printable(text)
}

func overdueCell(ms int64) string {
	if ms == 0 {
		return "-"
	}
	return frontend.Duration(time.Duration(ms) * time.Millisecond)
}
