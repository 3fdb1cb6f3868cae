package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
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
		Example: `  rdelay dead ls orders
  rdelay dead send-back orders --error timeout --yes
  rdelay dead purge orders --set-aside --all --yes`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("dead needs ls, send-back or purge") },
	}
	setAside := cmd.PersistentFlags().Bool("set-aside", false, "work on set-aside entries, not dead letters")
	states := func() []admin.State {
		if *setAside {
			return []admin.State{admin.StateSetAside}
		}
		return []admin.State{admin.StateDead}
	}
	const help = selectorHelp + "\nA dead letter's due time is when it died."

	var listing listFlags
	ls := &cobra.Command{Use: "ls QUEUE [ID...]", Short: "List them, oldest first", Long: "List them, oldest first.\n\n" + help, Args: takes(1, -1)}
	listing.addTo(ls)
	cmd.AddCommand(a.onQueue(ls, func(ctx context.Context, q target, ids []string) error {
		listing.states = states()
		return a.list(ctx, q, ids, &listing)
	}))

	f := bulkFlags{alwaysAsks: true}
	add := func(action frontend.Action, short string) *cobra.Command {
		sub := &cobra.Command{
			Use: action.Name + " QUEUE (ID... | SELECTOR... | --all) --yes", Short: short, Args: takes(1, -1),
			Long: short + ". Without --yes, show a count and a sample.\n\n" + help,
		}
		f.addTo(sub)
		cmd.AddCommand(a.onQueue(sub, func(ctx context.Context, q target, ids []string) error {
			f.states = states()
			return a.act(ctx, q, ids, &f, action, admin.When{})
		}))
		return sub
	}
	add(frontend.SendBack, "Move them to the end of the ready list")
	f.addSave(add(frontend.Purge, "Delete them for good"))
	return cmd
}
