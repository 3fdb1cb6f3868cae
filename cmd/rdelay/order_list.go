package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
)

const withoutOrderList = `Without its order list, a queue needs less memory and cancels are cheap. You give up this:
  - Java can no longer cancel. Its remove, contains, size, peek, poll and iterators see
    almost no items, and raise no error. It can still offer, transfer and take.
  - If Redis evicts the timeout set, no copy of the payloads is left.
  - Offer order. Go's methods that read it use due order, also after the list is back.`

type orderListJSON struct {
	Queue     string          `json:"queue"`
	OrderList admin.OrderList `json:"order_list"`
}

func (a *app) orderListCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "order-list QUEUE [off|on]",
		Short: "Show whether a queue keeps its order list, or turn it off or on",
		Long: "Show the setting, or change it for every process at once. The queue may be in use.\n\n" + withoutOrderList +
			"\n\nTurning the list on rebuilds it. After Ctrl-C, a process that transfers finishes that.",
		Example: "  rdelay order-list orders\n  rdelay order-list orders off --yes",
		Args:    takes(1, 2),
	}
	addYes(cmd, &yes)
	return a.onQueue(cmd, func(ctx context.Context, q target, setting []string) error {
		if len(setting) > 0 {
			if err := a.setOrderList(ctx, q.Queue, admin.OrderList(setting[0]), yes); err != nil {
				return err
			}
		}
		stats, err := q.Stats(ctx)
		if err != nil {
			return err
		}
		return report(a, orderListJSON{q.Name(), stats.OrderList}, string(stats.OrderList))
	})
}

func (a *app) setOrderList(ctx context.Context, q *admin.Queue, setting admin.OrderList, yes bool) error {
	switch setting {
	case admin.OrderListOff:
		fmt.Fprintln(a.stderr, withoutOrderList)
	case admin.OrderListOn:
		fmt.Fprintln(a.stderr, "The order list is a second copy of every pending item, so Redis needs memory for it.")
	default:
		return badInput("the setting is off or on, not %q", setting)
	}
	if !yes {
		return badInput("this changes the queue for every process; confirm it with --yes")
	}
	if stats, err := q.Stats(ctx); err == nil { // a damaged order list can be turned off all the same
		if err := refuseUnknown(q.Name(), stats); err != nil {
			return err
		}
	}
	return q.SetOrderList(ctx, setting == admin.OrderListOn)
}
