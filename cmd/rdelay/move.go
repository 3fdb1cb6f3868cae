package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// movedJSON is the result of a move for one queue.
type movedJSON struct {
	Queue      string `json:"queue"`
	Items      int    `json:"items"`
	Duplicates int    `json:"duplicates"`
	Left       int    `json:"left"`
	settingsJSON
}

type moveFlags struct {
	to            server
	patterns      []string
	as            string
	yes, redirect bool
	matching      admin.MatchOptions
}

func (a *app) moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move [QUEUE...] [--match PATTERN] (--to-url URL | --as NAME) --yes",
		Short: "Move queues to another Redis, or to another name",
		Long: `Move each queue's repeats and items, with their states, IDs, keys and times. Both sides may
be in use: an item leaves the source before it arrives, so only one side delivers it.
It loses and doubles nothing. After a kill or a failure, run the same command again.

The exit code is 3 if the source still has items, as when its workers hold some or its
producers have not switched. Run it again to catch up.

Each step waits for a replica, as an offer does. The batch on its way, of up to 500 items, stays
in transit on the source: stat counts it, exports include it, and doctor warns of it. A full
destination stops the move until there is room; a full source does not.

If the destination has an item's key, its own item stays, and the moved one is set aside there.
If it has a repeat of the same name, its own stays, and the source's ends.

If an unfinished move began for another destination, the exit code is 3: finish it there. If
that Redis is gone for good, --redirect finishes it here, and its last batch may have reached both.`,
		Example: `  rdelay move orders --to-url rediss://new.example.com:6379 --to-password-env NEW_PASSWORD --yes
  rdelay move --match 'tenant:*' --to-url redis://new.example.com:6379 --yes
  rdelay move orders --as shop:orders --yes`,
		ValidArgsFunction: a.completeQueues,
	}
	var f moveFlags
	f.to.addFlagsNamed(cmd.Flags(), "to-", "the `URL` of the destination (default the source's server)")
	cmd.Flags().StringArrayVar(&f.patterns, "match", nil, "also move the queues that fit this Redis `glob`")
	addMatchFlags(cmd, &f.matching)
	cmd.Flags().StringVar(&f.as, "as", "", "the queue's `name` at the destination")
	cmd.Flags().BoolVar(&f.redirect, "redirect", false, "finish here a move that began for another destination, which may double its last batch")
	addYes(cmd, &f.yes)
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, names []string) error {
		switch {
		case len(names)+len(f.patterns) == 0:
			return badInput("name a queue, or give --match")
		case f.to.url == "" && f.as == "":
			return badInput("give the destination with --to-url, --as or both")
		case f.as != "" && (len(names) != 1 || f.patterns != nil):
			return badInput("--as names one queue, so it needs exactly one, and no --match")
		}
		matched, missed, err := matchAll(ctx, client, f.matching, f.patterns)
		if err != nil || errors.Is(missed, admin.ErrNoQueue) || missed != nil && len(matched) == 0 {
			return cmp.Or(err, missed)
		}
		return errors.Join(a.moveAll(ctx, client, names, matched, &f), missed)
	})
	return cmd
}

func (a *app) moveAll(ctx context.Context, source *rdelay.Client, named, matched []string, f *moveFlags) error {
	destination := source
	if f.to.url != "" {
		rdb, err := f.to.connect(ctx)
		if err != nil {
			return fmt.Errorf("the destination: %w", err)
		}
		defer rdb.Close()
		destination = rdelay.NewClient(rdb, rdelay.WithLogger(a.logger()))
		defer destination.Close()
	}
	names, items := slices.Compact(slices.Sorted(slices.Values(slices.Concat(named, matched)))), 0
	seen := map[string]bool{} // these are no mistyped names, even if they drain before their turn
	for _, q := range admin.StatsOf(ctx, source, names) {
		if items += q.Items(); q.Err != nil {
			return q.Err
		}
		_, wasMatched := slices.BinarySearch(matched, q.Name)
		seen[q.Name] = wasMatched || q.Items() > 0
	}
	if !f.yes {
		return badInput("this would move %s of %s (%s) out of the source; confirm it with --yes",
			frontend.Count(items, "item"), frontend.Count(len(names), "queue"), frontend.Shorten(strings.Join(names, ", "), 200))
	}

	left := 0
	for _, name := range names {
		n, err := a.move(ctx, source, destination, name, seen[name], f)
		if errors.Is(err, admin.ErrOtherDestination) {
			return answerNo("%w\nFinish that move where it went or, if that Redis has lost its data, add --redirect", err)
		}
		if left += n; err != nil {
			return err
		}
	}
	if left > 0 {
		return answerNo("the source still has %s; run this again once its producers have switched and its workers have finished", frontend.Count(left, "item"))
	}
	return nil
}

// move returns how many items the source has afterwards.
func (a *app) move(ctx context.Context, source, destination *rdelay.Client, name string, seen bool, f *moveFlags) (left int, err error) {
	from, err := admin.Open(source, name)
	if err != nil {
		return 0, err
	}
	to, err := admin.Open(destination, cmp.Or(f.as, name))
	if err != nil {
		return 0, err
	}
	progress, wipe := a.progress("moving")
	moved, err := from.MoveTo(ctx, to, admin.MoveOptions{Redirect: f.redirect, MayBeEmpty: seen, Progress: progress})
	if wipe(); err != nil {
		if !errors.Is(err, rdelay.ErrInvalid) && !errors.Is(err, admin.ErrOtherDestination) {
			fmt.Fprintf(a.stderr, "Stopped after %s of %s. Run the same command to resume.\n", frontend.Count(moved.Items, "item"), printable(name))
		}
		return 0, err
	}
	line := fmt.Sprintf("Moved %s of %s.", frontend.Count(moved.Items, "item"), printable(name))
	if moved.Items+moved.Left == 0 {
		line += " The source is empty."
	}
	if moved.Duplicates > 0 {
		line += fmt.Sprintf(" The destination had the ID, key or name of %d; any with a taken key are set aside there.", moved.Duplicates)
	}
	settings := settingsJSON(moved.Source)
	return moved.Left, report(a, movedJSON{name, moved.Items, moved.Duplicates, moved.Left, settings}, line+settings.notApplied())
}
