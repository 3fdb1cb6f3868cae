package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

type pauseJSON struct {
	Queue  string `json:"queue"`
	Paused bool   `json:"paused"`
}

func (a *app) pauseCommand() *cobra.Command {
	return a.settingPause(true, &cobra.Command{
		Use:   "pause QUEUE...",
		Short: "Stop the queues' workers from claiming items",
		Long: `Stop every Go worker of each queue, in all processes, until rdelay resume. Handlers
that have an item finish it. The pause is stored in Redis, so it outlasts restarts.

Offers and transfer go on. Take, Java consumers and workers of rdelay's first release
are not paused.`,
		Example: "  rdelay pause orders\n  rdelay resume orders",
	})
}

func (a *app) resumeCommand() *cobra.Command {
	return a.settingPause(false, &cobra.Command{
		Use:     "resume QUEUE...",
		Short:   "Let paused workers go on",
		Example: "  rdelay resume orders",
	})
}

func (a *app) settingPause(paused bool, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = takes(1, -1), a.completeQueues
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, names []string) (err error) {
		queues := make([]*admin.Queue, len(names))
		for i, name := range names {
			if queues[i], err = admin.Open(client, name); err != nil {
				return err
			}
		}
		for _, q := range queues {
			if err := a.setPause(ctx, q, paused); err != nil {
				return err
			}
		}
		return nil
	})
	return cmd
}

// setPause says what it found, since a mistyped name is a valid queue too.
func (a *app) setPause(ctx context.Context, q *admin.Queue, paused bool) error {
	set, line := q.Resume, "Resumed %s."
	if paused {
		set, line = q.Pause, "Paused the workers of %s. Take and Java consumers go on."
	}
	before, err := q.Stats(ctx)
	switch {
	case err != nil: // a damaged queue can be paused all the same
	case paused && totalItems(before) == 0:
		line += " It has no items; check its name."
	case !paused && !before.Paused:
		line = "%s was not paused."
	}
	if failsAll(err) {
		return err
	}
	if err := set(ctx); err != nil {
		return err
	}
	return report(a, pauseJSON{q.Name(), paused}, fmt.Sprintf(line, printable(q.Name())))
}
