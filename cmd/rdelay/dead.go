package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

func (a *app) deadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dead (ls | errors | send-back | purge)",
		Short: "List, group, send back and purge dead letters and set-aside entries",
		Long: `Dead letters are items that workers gave up on. Set-aside entries are malformed, or
lost their due time to an eviction. Both stay in Redis until they are dealt with.`,
		Example: `  rdelay dead ls orders
  rdelay dead errors orders
  rdelay dead send-back orders --error-like 'order #: timeout' --yes
  rdelay dead purge orders --set-aside --all --yes`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("dead needs ls, errors, send-back or purge") },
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

	var grouping selectorFlags
	groups := &cobra.Command{
		Use: "errors QUEUE", Short: "Count them by their errors", Args: takes(1, 1),
		Long: "Count them by their errors, with # for each number or ID. To act on a group, give its error\nas --error-like.\n\n" + help,
	}
	grouping.addTo(groups)
	cmd.AddCommand(a.onQueue(groups, func(ctx context.Context, q target, _ []string) error {
		grouping.states = states()
		return a.listErrors(ctx, q, &grouping)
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

// errorGroupJSON is a group of errors for programs.
type errorGroupJSON struct {
	Error   string `json:"error"`
	Items   int    `json:"items"`
	FirstMS int64  `json:"first_ms"`
	LastMS  int64  `json:"last_ms"`
}

func (a *app) listErrors(ctx context.Context, q target, f *selectorFlags) error {
	selector, err := f.selector(a, nil)
	if err != nil {
		return err
	}
	progress, wipe := a.progress("counting")
	groups, tally, err := q.ErrorGroups(ctx, selector, progress)
	if wipe(); err != nil {
		return err
	}
	table, others := newTable(a.stdout), tally.Matched
	if len(groups) == 0 {
		fmt.Fprintln(a.stderr, "There are none.")
	} else if !a.json {
		fmt.Fprintln(table, "ITEMS\tFIRST\tLAST\tERROR")
	}
	for _, g := range groups {
		if others -= g.Count; a.json {
			err = cmp.Or(err, printJSON(a.stdout, errorGroupJSON{g.Pattern, g.Count, g.First.UnixMilli(), g.Last.UnixMilli()}))
		} else {
			fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", g.Count, a.clock(g.First), a.clock(g.Last), printable(g.Pattern))
		}
	}
	if err = cmp.Or(err, table.Flush()); others > 0 {
		fmt.Fprintf(a.stderr, "and %s with other errors\n", frontend.Count(others, "item"))
	}
	a.warnAbout(tally)
	return cmp.Or(err, unknownFields(tally))
}
