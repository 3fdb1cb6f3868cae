package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// migratedJSON is the result of migrate.
type migratedJSON struct {
	Items int `json:"items"`
}

func (a *app) migrateCommand() *cobra.Command {
	var options admin.MigrateOptions
	var codec codecFlag
	var yes bool
	cmd := &cobra.Command{
		Use:   "migrate SORTED-SET QUEUE --yes",
		Short: "Move a hand-made sorted set into a delayed queue",
		Long: `Move a sorted set whose members are payloads, and whose scores are Unix seconds or
milliseconds, into a delayed queue. It loses nothing if it is killed. Scores whose
unit is unclear are refused before anything moves: they must be all seconds or all
milliseconds, from 2001 to 2286. For others, such as 0 for "now", give --unit.

--follow looks five times a second, and outlasts outages. It stops at a member that it must
refuse, and leaves that in the set.

No member is doubled, so old consumers may keep running. Between two Cluster slots, a kill
can leave one batch on its way, which the next run delivers first.`,
		Example: "  rdelay migrate jobs:scheduled jobs --codec text --yes\n  rdelay migrate jobs:scheduled jobs --codec text --unit s --follow --yes",
		Args:    takes(2, 2),
	}
	codec.addTo(cmd)
	addYes(cmd, &yes)
	cmd.Flags().BoolVar(&options.Follow, "follow", false, "keep moving what old producers add, until Ctrl-C")
	cmd.Flags().Func("unit", "the scores' `unit`, s or ms (default whichever fits them all)", func(unit string) error {
		if options.Unit = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond}[unit]; options.Unit == 0 {
			return errors.New("the units are s and ms")
		}
		return nil
	})
	completeFlag(cmd, "unit", []string{"s", "ms"})
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, args []string) error {
		if !yes {
			return badInput("migrate empties the sorted set %q; confirm it with --yes", args[0])
		}
		q, err := admin.Open(client, args[1])
		if err != nil {
			return err
		}
		if options.Codec, err = codec.codecFor(ctx, target{q, client}); err != nil {
			return err
		}
		return a.migrate(ctx, q, args[0], options)
	})
	return cmd
}

func (a *app) migrate(ctx context.Context, q *admin.Queue, source string, options admin.MigrateOptions) error {
	progress, wipe := a.progress("migrating")
	if options.Follow {
		fmt.Fprintf(a.stderr, "Following %s; Ctrl-C stops.\n", printable(source))
	} else {
		options.Progress = progress
	}
	n, err := q.Migrate(ctx, source, options)
	wipe()
	if err = unlessStopped(ctx, options.Follow, err); err != nil && n == 0 {
		return err
	}
	return errors.Join(err, report(a, migratedJSON{n}, fmt.Sprintf("Moved %s.", frontend.Count(n, "item"))))
}
