package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

const defaultLimit = 100

// listFlags are those of ls and dead ls.
type listFlags struct {
	selectorFlags

	limit      uint
	csv, count bool
}

func (f *listFlags) addTo(cmd *cobra.Command) {
	f.selectorFlags.addTo(cmd)
	cmd.Flags().UintVarP(&f.limit, "limit", "n", defaultLimit, "the most items to show, or 0 for all")
	cmd.Flags().BoolVar(&f.csv, "csv", false, "write CSV, for a spreadsheet")
	cmd.Flags().BoolVar(&f.count, "count", false, "only say how many items match")
}

func (a *app) lsCommand() *cobra.Command {
	var f listFlags
	cmd := a.onQueue(&cobra.Command{
		Use:   "ls QUEUE [ID...]",
		Short: "List or search items, with their payloads",
		Long: `List items in the order that they will be delivered, and move none. The table cuts
long cells short; --json and --csv have every byte.

The CSV is UTF-8, with times in RFC 3339. A cell that starts with =, +, - or @ gets an apostrophe
in front. Unknown bytes, and text with a control character, are shown as a quoted Go string; in
CSV, so is text with a space at either end.

` + selectorHelp,
		Example: `  rdelay ls orders
  rdelay ls orders --contains 88123 --state all
  rdelay ls orders --classpath app.jar --where 'value.kind == "COUPON"'
  rdelay ls orders --due-before 2027-01-06 --count
  rdelay ls orders --due-within 1h --limit 0 --csv > next-hour.csv`,
		Args: takes(1, -1),
	}, func(ctx context.Context, q target, ids []string) error {
		if f.states == nil && (len(ids) > 0 || f.given["error"]+f.given["error-like"] != "") {
			f.states = admin.States()
		}
		return a.list(ctx, q, ids, &f)
	})
	f.addTo(cmd)
	f.addState(cmd, admin.States()...)
	return cmd
}

func (a *app) list(ctx context.Context, q target, ids []string, f *listFlags) error {
	if f.csv && (a.json || f.count) {
		return badInput("--csv goes with neither --json nor --count")
	}
	for name, text := range f.given {
		f.given[name] = frontend.Pasted(ctx, q.Queue, name, text)
	}
	selector, err := f.selector(a, ids)
	if err != nil {
		return err
	}
	if f.count {
		return a.count(ctx, q, selector)
	}
	out := a.newItemWriter(selector, f.csv)
	progress, wipe := a.progress("searching")
	if !f.searches() || isTerminal(a.stdout) && (a.json || f.csv || f.limit == 0 || f.limit > alignedRows) {
		progress = nil // rows would run into the bar
	}
	var shown uint
	var writeErr error
	tally, err := q.Search(ctx, selector, progress, func(item admin.Item) bool {
		if f.limit > 0 && shown == f.limit {
			return false
		}
		shown++
		writeErr = out.Write(item)
		return writeErr == nil
	})
	wipe()
	if err = cmp.Or(writeErr, err, out.Flush()); err != nil {
		return err
	}
	a.warnAbout(tally)
	switch {
	case uint(tally.Matched) > shown:
		fmt.Fprintf(a.stderr, "There are more than these %d; --limit 0 shows all, and --count counts them.\n", shown)
	case shown > 0 || a.json || tally.Unreadable > 0:
	case f.searches():
		fmt.Fprintf(a.stderr, "No %s match, of %s read.\n", itemsIn(selector.States), frontend.Number(tally.Read))
	case selector.Key != "" || len(ids) > 0:
		fmt.Fprintf(a.stderr, "No %s match. An item loses its key and its ID when it falls due; --contains with --state all still finds it.\n", itemsIn(selector.States))
	default:
		fmt.Fprintf(a.stderr, "No %s.\n", itemsIn(selector.States))
	}
	if f.states == nil && len(f.given) > 0 && uint(tally.Matched) == shown && !a.json && !f.csv {
		a.tellOfLaterStates(ctx, q, selector, admin.States())
	}
	return doubtOf(tally, selector)
}

// matchesJSON is the answer of ls --count.
type matchesJSON struct {
	Matched    int                 `json:"matched"`
	ByState    map[admin.State]int `json:"by_state,omitempty"`
	Unreadable int                 `json:"unreadable,omitempty"`
}

func (a *app) count(ctx context.Context, q target, selector admin.Selector) error {
	progress, wipe := a.progress("counting")
	tally, err := q.Count(ctx, selector, progress)
	if wipe(); err != nil {
		return err
	}
	a.warnAbout(tally)
	return cmp.Or(report(a, matchesJSON{tally.Matched, tally.MatchedIn, tally.Unreadable}, strconv.Itoa(tally.Matched)), doubtOf(tally, selector))
}

// tellOfLaterStates keeps an item that has just fallen due from seeming lost. It looks only
// in the states that --state allows. The command's own answer stands if this fails.
func (a *app) tellOfLaterStates(ctx context.Context, q target, selector admin.Selector, allowed []admin.State) {
	selector.States = slices.DeleteFunc(frontend.LaterStates(selector), func(state admin.State) bool { return !slices.Contains(allowed, state) })
	if len(selector.States) == 0 {
		return
	}
	progress, wipe := a.progress("searching the other states")
	tally, _ := q.Count(ctx, selector, progress)
	wipe()
	for _, state := range selector.States {
		if n := tally.MatchedIn[state]; n > 0 {
			fmt.Fprintf(a.stderr, "Found %s under another state; add --state %s, or --state all.\n", frontend.Count(n, string(state)+" item"), state)
		}
	}
}

// doubtOf fails if a search may have missed items.
func doubtOf(tally admin.Tally, selector admin.Selector) error {
	if tally.Unreadable > 0 && selector.Contains+selector.Where != "" {
		return answerNo("the search is incomplete, as it could not read %s", frontend.Count(tally.Unreadable, "item"))
	}
	return unknownFields(tally)
}

// itemsIn names the items of some states, as in "ready or retrying items".
func itemsIn(states []admin.State) string {
	switch len(states) {
	case 0:
		return "pending items"
	case len(admin.States()):
		return "items"
	}
	names := make([]string, len(states))
	for i, state := range states {
		names[i] = string(state)
	}
	return strings.Join(names, " or ") + " items"
}
