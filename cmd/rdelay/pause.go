package main

import (
	"context"
	"errors"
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

Offers and transfer go on. Take and Java consumers are not paused.`,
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
		var unknown error // in an incident, one mistyped name must not keep the others running
		for _, q := range queues {
			if err := a.setPause(ctx, q, paused); exitCode(err) == exitNo {
				unknown = errors.Join(unknown, err)
			} else if err != nil {
				return err
			}
		}
		return unknown
	})
	return cmd
}

// refuseUnknown keeps a setting from going to a mistyped name, while the real queue goes on as it was.
func refuseUnknown(name string, stats admin.Stats) error {
	if stats.Recorded || stats.Paused || stats.OrderList != admin.OrderListOn || stats.Items() > 0 {
		return nil
	}
	return answerNo("no queue %q is known, so check the name and the database; if it has had no item yet, run rdelay register first", name)
}

func (a *app) setPause(ctx context.Context, q *admin.Queue, paused bool) error {
	set, line := q.Resume, "Resumed %s."
	if paused {
		set, line = q.Pause, "Paused the workers of %s. Take and Java consumers go on."
	}
	before, err := q.Stats(ctx)
	switch unknown := refuseUnknown(q.Name(), before); {
	case err != nil: // a damaged queue can be paused all the same
	case unknown != nil:
		return unknown
	case !paused && !before.Paused:
		line = "%s was not paused."
	}
	if err != nil && !errors.Is(err, rdelay.ErrWrongType) && !errors.Is(err, rdelay.ErrInvalid) {
		return err
	}
	if err := set(ctx); err != nil {
		return err
	}
	return report(a, pauseJSON{q.Name(), paused}, fmt.Sprintf(line, printable(q.Name())))
}
