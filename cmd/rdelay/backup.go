package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// emptyFlag is --fail-if-empty.
type emptyFlag struct{ fails bool }

func (f *emptyFlag) addTo(cmd *cobra.Command, when string) {
	cmd.Flags().BoolVar(&f.fails, "fail-if-empty", false, "write nothing, and exit with 3, if "+when)
}

// object is for a name that may be mistyped, which is a valid name all the same.
func (f *emptyFlag) object(a *app, problem string) error {
	if f.fails {
		return answerNo("%s", problem)
	}
	a.warning(problem + "; --fail-if-empty makes that an error")
	return nil
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export QUEUE",
		Short: "Write every item to standard output, as JSON Lines",
		Long: `Write the repeats and the items of every state, with every byte, ID, key and time, and
move none. On a queue in use, an item that moves on meanwhile may be written twice.`,
		Example: "  rdelay export orders > orders.jsonl",
		Args:    takes(1, 1),
	}
	var empty emptyFlag
	empty.addTo(cmd, "the queue has nothing")
	return a.onQueue(cmd, func(ctx context.Context, q target, _ []string) error {
		stats, err := q.Stats(ctx)
		if err != nil {
			return err
		}
		if isEmpty, err := holdsNothing(ctx, q.Queue, stats); err != nil {
			return err
		} else if isEmpty {
			if err := empty.object(a, fmt.Sprintf("the queue %q has nothing, so check its name", q.Name())); err != nil {
				return err
			}
		}
		options, wipe := a.exportOptions()
		n, err := q.Export(ctx, a.stdout, options)
		if wipe(); err != nil {
			return err
		}
		fmt.Fprintf(a.stderr, "Exported %s.\n", frontend.Count(n, "item"))
		return lacksOrphans(q.Name(), stats)
	})
}

func holdsNothing(ctx context.Context, q *admin.Queue, s admin.Stats) (bool, error) {
	if totalItems(s)+s.Listed > 0 {
		return false, nil
	}
	for _, err := range q.Repeats(ctx) {
		return false, err
	}
	return true, nil
}

func totalItems(s admin.Stats) int {
	return s.Pending + s.Ready + s.InFlight + s.Retrying + s.Dead + s.SetAside
}

func (a *app) exportOptions() (options admin.ExportOptions, wipe func()) {
	if options.Progress, wipe = a.progress("exporting"); isTerminal(a.stdout) {
		options.Progress = nil
	}
	return options, wipe
}

func lacksOrphans(name string, stats admin.Stats) error {
	if orphans := stats.Listed - stats.Pending; orphans > 0 {
		return answerNo("the export lacks %s that only the order list holds; run doctor --repair on %q, and export again", frontend.Count(orphans, "item"), name)
	}
	return nil
}

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup PATTERN...",
		Short: "Export many queues to standard output, as one file",
		Long: `Export every queue whose name fits a Redis glob, for rdelay restore. It finds what rdelay
queues does, and fails if it had to pass over one whose name is in doubt.`,
		Example:           "  rdelay backup 'tenant:*' orders | gzip > queues.jsonl.gz",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeQueues,
	}
	var empty emptyFlag
	empty.addTo(cmd, "a pattern fits no queue")
	var matching matchFlags
	matching.addTo(cmd)
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, patterns []string) error {
		var names []string
		for _, pattern := range patterns {
			found, err := matching.match(ctx, client, pattern)
			if err == nil && len(found) == 0 {
				err = empty.object(a, fmt.Sprintf("the pattern %q fits no queue", pattern))
			}
			if names = append(names, found...); err != nil {
				return err
			}
		}
		return errors.Join(a.backup(ctx, client, slices.Compact(slices.Sorted(slices.Values(names)))), matching.doubts)
	})
	return cmd
}

func (a *app) backup(ctx context.Context, client *rdelay.Client, names []string) error {
	var incomplete error
	for _, q := range admin.StatsOf(ctx, client, names) {
		if q.Err != nil {
			return q.Err
		}
		incomplete = errors.Join(incomplete, lacksOrphans(q.Name, q.Stats))
	}
	options, wipe := a.exportOptions()
	n, err := admin.Backup(ctx, client, a.stdout, names, options)
	if wipe(); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Exported %s of %s.\n", frontend.Count(n, "item"), frontend.Count(len(names), "queue"))
	return incomplete
}
