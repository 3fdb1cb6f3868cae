package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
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

	Rates    *ratesJSON    `json:"rates,omitempty"`
	Problems []findingJSON `json:"problems,omitempty"`
	Due      []bucket      `json:"due,omitempty"`
}

// ratesJSON is in items a second.
type ratesJSON struct {
	Offered float64 `json:"offered"`
	Due     float64 `json:"due"`
	Taken   float64 `json:"taken"`
}

func (a *app) describeQueue(s admin.QueueHealth) statsJSON {
	row := statsJSON{
		Queue: s.Name, Pending: s.Pending, Ready: s.Ready, InFlight: s.InFlight, Retrying: s.Retrying, Dead: s.Dead, SetAside: s.SetAside, InTransit: s.InTransit,
		NextDueMS: millis(s.NextDue), OverdueMS: s.Overdue.Milliseconds(), OrderList: s.OrderList, Paused: s.Paused,
		ReadyWaitMS: s.ReadyWait.Milliseconds(), ReadyIdleMS: s.ReadyIdle.Milliseconds(),
	}
	if s.Rates.Period > 0 {
		row.Rates = &ratesJSON{s.Rates.Offered, s.Rates.Due, s.Rates.Taken}
	}
	for _, f := range problemsAmong(s.Findings) {
		row.Problems = append(row.Problems, a.describeFinding(f))
	}
	return row
}

func (a *app) queuesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "queues",
		Short: "Find the delayed queues, with their counts",
		Long: `Scan the server, or every master of a cluster, for delayed queues.

A queue that is empty, or has only ready items, is found for 30 days after a Go process or
the sidecar last saw it with items. One with ready items is also found while Redisson has it
open. Of one that only Java has used, Redis may not show whether its name is "orders" or
"{orders}". The row says so, until rdelay register.`,
		Example: "  rdelay queues\n  rdelay queues --json",
		Args:    takes(0, 0),
		RunE:    a.connected(a.queues),
	}
}

func (a *app) queues(ctx context.Context, client *rdelay.Client, _ []string) error {
	found, unscanned := admin.Discover(ctx, client)
	if unscanned != nil && len(found) == 0 {
		return unscanned
	}
	names := make([]string, len(found))
	for i, queue := range found {
		names[i] = queue.Name
	}
	health, err := admin.NewWatcher(client).Read(ctx, names...)
	if err != nil {
		return err
	}
	a.warnOfServers(health)
	table, unreadable := newTable(a.stdout), unscanned
	if !a.json {
		fmt.Fprintln(table, "QUEUE\tPENDING\tREADY\tIN FLIGHT\tRETRYING\tDEAD\tSET ASIDE\tOVERDUE\tREADY WAIT\tNOTE")
	}
	for i, q := range health.Queues {
		switch {
		case q.Err != nil:
			unreadable = errors.Join(unreadable, q.Err)
		case a.json:
			row := a.describeQueue(q)
			row.Alias = found[i].Alias
			if err := printJSON(a.stdout, row); err != nil {
				return err
			}
		default:
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\t%s\n", printable(q.Name), q.Pending, q.Ready, q.InFlight, q.Retrying, q.Dead, q.SetAside,
				durationCell(q.Overdue), durationCell(q.ReadyWait), cell(noteOn(q, found[i].Alias)))
		}
	}
	return errors.Join(table.Flush(), unreadable)
}

// noteOn names the findings, and a doubt about the name.
func noteOn(q admin.QueueHealth, alias string) string {
	var notes []string
	for _, f := range q.Findings {
		notes = append(notes, strings.ToLower(f.Summary))
	}
	if alias != "" {
		notes = append(notes, "or named "+alias)
	}
	return strings.Join(notes, ", ")
}
