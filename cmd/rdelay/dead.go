package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
)

// countJSON is the number of items that a command acted on.
type countJSON struct {
	Items int `json:"items"`
}

func (a *app) deadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dead (ls | send-back | purge)",
		Short: "List, send back and purge dead letters and set-aside entries",
		Long: `Dead letters are items that workers gave up on. Set-aside entries are malformed, or
lost their due time to an eviction. Both stay in Redis until they are dealt with.`,
		Example: "  rdelay dead ls orders\n  rdelay dead send-back orders --all --yes\n  rdelay dead purge orders --set-aside --all --yes",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return errors.New("dead needs ls, send-back or purge") },
	}
	setAside := cmd.PersistentFlags().Bool("set-aside", false, "work on set-aside entries, not dead letters")
	state := func() admin.State {
		if *setAside {
			return admin.StateSetAside
		}
		return admin.StateDead
	}

	var limit uint
	ls := a.onQueue(&cobra.Command{Use: "ls QUEUE", Short: "List them, oldest first", Args: takes(1, 1)},
		func(ctx context.Context, q target, _ []string) error { return a.list(ctx, q, state(), limit) })
	addLimit(ls, &limit)
	cmd.AddCommand(ls,
		a.dismissCommand(dismissal{"send-back", "Move them to the end of the ready list", "Sent back", (*admin.Queue).SendBack, (*admin.Queue).SendBackAll}, state),
		a.dismissCommand(dismissal{"purge", "Delete them for good", "Purged", (*admin.Queue).Purge, (*admin.Queue).PurgeAll}, state),
	)
	return cmd
}

// dismissal is a way to be rid of dead letters.
type dismissal struct {
	name, short, done string

	some func(*admin.Queue, context.Context, admin.State, ...string) (int, error)
	all  func(*admin.Queue, context.Context, admin.State) (int, error)
}

func (a *app) dismissCommand(d dismissal, state func() admin.State) *cobra.Command {
	var all, yes bool
	cmd := &cobra.Command{Use: d.name + " QUEUE (ID... | --all) --yes", Short: d.short, Args: takes(1, -1)}
	cmd.Flags().BoolVar(&all, "all", false, "every one of them")
	addYes(cmd, &yes)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) (err error) {
		var n int
		ids = slices.Compact(slices.Sorted(slices.Values(ids)))
		switch {
		case all == (len(ids) > 0):
			return badInput("give either IDs or --all")
		case !yes:
			return badInput("%s cannot be undone; confirm it with --yes", d.name)
		case all:
			n, err = d.all(q.Queue, ctx, state())
		default:
			n, err = d.some(q.Queue, ctx, state(), ids...)
		}
		if err == nil && n < len(ids) {
			err = answerNo("%d of the IDs name no %s item, or a malformed entry that can only be purged", len(ids)-n, state())
		}
		return errors.Join(err, report(a, countJSON{n}, fmt.Sprintf("%s %s.", d.done, count(n, "item"))))
	})
}
