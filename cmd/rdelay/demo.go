package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

var demoOrders = []struct {
	name  string
	delay time.Duration
}{
	{"order-1", 2 * time.Second},
	{"order-2", 1500 * time.Millisecond},
	{"order-3", time.Second},
	{"order-4", 3 * time.Second},
}

const demoPaidOrder = "order-2"

func (a *app) demoCommand() *cobra.Command {
	var ui bool
	var access uiAccess
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch unpaid orders time out, with no Redis needed",
		Long: `Place a few orders, cancel the timeout of one that gets paid, and watch the rest arrive.

It runs on an embedded Redis unless --url names a real one, where it uses a queue
of its own and leaves nothing behind. It ignores REDIS_URL.

With --ui it serves the inspector instead, on the busy queues of a made-up shop.`,
		Example: "  rdelay demo\n  rdelay demo --ui\n  rdelay demo --url redis://localhost:6379",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			a.started = true
			switch {
			case a.json:
				return badInput("demo has no JSON output")
			case ui && a.server.url != "":
				return badInput("--ui fills an embedded Redis, and takes no --url; to inspect a real one, run rdelay ui")
			case !ui && cmd.Flags().Changed("listen"):
				return badInput("--listen needs --ui")
			case ui:
				return unlessStopped(cmd.Context(), true, a.demoInspector(cmd.Context(), &access))
			}
			if a.server.url == "" {
				embedded, err := miniredis.Run()
				if err != nil {
					return err
				}
				defer embedded.Close()
				a.server.url = "redis://" + embedded.Addr()
			}
			return a.connected(a.demo)(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&ui, "ui", false, "serve the inspector, on sample queues")
	access.addTo(cmd)
	return cmd
}

func (a *app) demo(ctx context.Context, client *rdelay.Client, _ []string) (err error) {
	orders, err := delayed.Open(ctx, client, "rdelay-demo-"+rand.Text(), compat.String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clearDemo(context.WithoutCancel(ctx), orders)) }()

	started := time.Now()
	say := func(order, format string, args ...any) {
		fmt.Fprintf(a.stdout, "%5.2fs  %s  %s\n", time.Since(started).Seconds(), order, fmt.Sprintf(format, args...))
	}
	// Counted on this host's clock, so that a server's skew does not show as lateness.
	due := map[string]time.Time{}
	for _, order := range demoOrders {
		due[order.name] = time.Now().Add(order.delay)
		if _, err := orders.Offer(ctx, order.name, order.delay, delayed.WithKey(order.name)); err != nil {
			return err
		}
		say(order.name, "placed; it closes in %v unless it is paid", order.delay)
	}

	cancelled, err := orders.CancelKey(ctx, demoPaidOrder)
	if err != nil {
		return err
	}
	if cancelled {
		delete(due, demoPaidOrder)
		say(demoPaidOrder, "paid; its timeout is cancelled")
	}

	for range len(due) {
		order, err := orders.Take(ctx)
		if err != nil {
			return err
		}
		say(order, "closed unpaid, %.1f ms after its due time", time.Since(due[order]).Seconds()*1000)
	}
	stats, err := orders.Stats(ctx)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Done: %d pending, %d ready.\n", stats.Pending, stats.Ready)
	return err
}

func clearDemo(ctx context.Context, orders *delayed.Queue[string]) error {
	if _, err := orders.Clear(ctx); err != nil {
		return err
	}
	_, err := orders.Ready().Clear(ctx)
	return err
}
