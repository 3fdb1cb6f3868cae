package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export QUEUE",
		Short: "Write every item to standard output, as JSON Lines",
		Long: `Write the repeats and the items of every state, with every byte, ID, key and time, and
move none. The queue may be in use. The exit code is 3 if Redis knows no such queue, or
if the file may lack an item that stayed in it.`,
		Example: "  rdelay export orders > orders.jsonl",
		Args:    takes(1, 1),
	}
	return a.onQueue(cmd, func(ctx context.Context, q target, _ []string) error {
		options, wipe := a.exportOptions()
		n, err := q.Export(ctx, a.stdout, options)
		if wipe(); err == nil || errors.Is(err, admin.ErrNotWhole) {
			fmt.Fprintf(a.stderr, "Exported %s.\n", frontend.Count(n, "item"))
		}
		return err
	})
}

func (a *app) exportOptions() (options admin.ExportOptions, wipe func()) {
	if options.Progress, wipe = a.progress("exporting"); isTerminal(a.stdout) {
		options.Progress = nil
	}
	return options, wipe
}

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup PATTERN...",
		Short: "Export many queues to standard output, as one file",
		Long: `Export every queue whose name fits a Redis glob, for rdelay restore. It finds what rdelay
queues does.

A pattern that fits nothing, or a queue that cannot be read whole, is an error. The other
queues are written all the same.`,
		Example:           "  rdelay backup 'tenant:*' orders | gzip > queues.jsonl.gz",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeQueues,
	}
	var matching admin.MatchOptions
	addMatchFlags(cmd, &matching)
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, patterns []string) error {
		names, missed, err := matchAll(ctx, client, matching, patterns)
		if len(names) == 0 {
			return cmp.Or(err, missed)
		}
		options, wipe := a.exportOptions()
		options.MayBeEmpty = true
		n, err := admin.Backup(ctx, client, a.stdout, names, options)
		if wipe(); err == nil {
			fmt.Fprintf(a.stderr, "Exported %s of %s.\n", frontend.Count(n, "item"), frontend.Count(len(names), "queue"))
		}
		return errors.Join(err, missed)
	})
	return cmd
}
