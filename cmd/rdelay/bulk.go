package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// bulkFlags are those of every command that acts on a selection.
type bulkFlags struct {
	selectorFlags

	all, yes, keepOrder bool
	save                string
	due                 dueFlags // of a reschedule
	alwaysAsks          bool     // --yes is needed for named items too
}

func (f *bulkFlags) addTo(cmd *cobra.Command) {
	f.selectorFlags.addTo(cmd)
	cmd.Flags().BoolVar(&f.all, "all", false, "every item, with no selector")
	addYes(cmd, &f.yes)
}

// addWaitingStates adds the flags for items that still await delivery.
func (f *bulkFlags) addWaitingStates(cmd *cobra.Command) {
	f.addState(cmd, frontend.Cancel.States...)
	cmd.Flags().BoolVar(&f.keepOrder, "keep-order", false, "never sort a long order list, however slow that makes it")
}

func (f *bulkFlags) addSave(cmd *cobra.Command) {
	cmd.Flags().Func("save", "first write the items to this new `file`, which import reads", func(path string) error {
		if f.save = path; path == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// named reports whether the command line names its items, by ID or by key alone.
func (f *bulkFlags) named() bool { return !f.all && !f.searches() }

// previewJSON is what an action would work on.
type previewJSON struct {
	Matched    int        `json:"matched"`
	Unreadable int        `json:"unreadable"`
	Sample     []itemJSON `json:"sample"`

	*forecastJSON
}

// outcomeJSON is what an action did.
type outcomeJSON struct {
	Items      int `json:"items"`
	Gone       int `json:"gone,omitempty"`
	Unknown    int `json:"unknown,omitempty"`
	Left       int `json:"left,omitempty"`
	Unreadable int `json:"unreadable,omitempty"`
}

// act selects items, and acts on them if that needs no confirmation or has it.
func (a *app) act(ctx context.Context, q target, ids []string, f *bulkFlags, action frontend.Action, when admin.When) error {
	if f.all && len(ids) > 0 || f.named() && len(ids) == 0 && f.key() == "" {
		return badInput("give either IDs or --all, or a selector such as --contains")
	}
	selector, err := f.selector(a, ids)
	if err != nil {
		return err
	}
	confirmed := f.yes || f.named() && !f.alwaysAsks
	var journal shiftJournal
	var resumed bool
	if f.due.by != "" && !slices.Equal(f.states, []admin.State{admin.StateReady}) { // a ready item that has moved is no longer ready
		if journal, err = a.journalOf(q, ids, f); err == nil {
			resumed, err = a.resumeShift(ctx, q, journal, &selector)
		}
		switch {
		case err != nil:
			return err
		case resumed && selector.IDs == nil && !confirmed:
			return badInput("this would finish it and move no item; confirm it with --yes")
		case resumed && selector.IDs == nil:
			return cmp.Or(journal.remove(), a.reportOutcome(action, admin.Outcome{}, 0))
		}
	}
	var selection *admin.Selection
	if confirmed && f.save != "" {
		selection, err = a.selectAndSave(ctx, q, selector, f.save)
	} else {
		selection, err = a.selectItems(ctx, q, selector, admin.SelectOptions{})
	}
	if err != nil {
		return err
	}
	if selection.Matched == 0 && f.states == nil && f.searches() {
		a.tellOfLaterStates(ctx, q, selector, action.States)
	}
	if !confirmed {
		return a.preview(ctx, selection, selector, action, when)
	}

	if journal != "" && !resumed {
		if err := journal.write(selection); err != nil {
			return fmt.Errorf("nothing was moved, since the list of the items could not be written: %w", err)
		}
	}
	a.warnAbout(selection.Tally)
	progress, wipe := a.progress(strings.ToLower(action.Doing))
	outcome, err := action.Run(ctx, selection, when, admin.ActionOptions{Progress: progress, KeepOrder: f.keepOrder})
	wipe()
	stopped := err != nil && (resumed || outcome.Changed+outcome.Unknown > 0)
	switch {
	case journal != "" && !stopped:
		err = errors.Join(err, journal.remove())
	case stopped && f.due.by != "":
		defer fmt.Fprintln(a.stderr, "Run the same command again on this machine to finish. It moves only the items that are left.")
	case stopped && action.NeedsDue:
		defer fmt.Fprintln(a.stderr, "Run it again to finish. Those that were moved and still match then get the new time too.")
	case stopped && f.save != "":
		defer fmt.Fprintln(a.stderr, "Run it again to finish, with a new file for --save.")
	case stopped:
		defer fmt.Fprintln(a.stderr, "Run it again to finish.")
	}
	if f.save != "" && outcome.Changed < selection.Matched {
		a.trimSaved(selection, f.save, outcome.Changed)
	}
	if err = errors.Join(err, a.reportOutcome(action, outcome, selection.Unreadable)); err == nil && !action.Delivers {
		err = a.adviseOnFellDue(ctx, selection, a.commandLine(action.Name, q.Name(), "--state ready --yes"+f.due.pasted(a.zone)))
	}
	switch {
	case err != nil:
		return err
	case selection.Unreadable > 0:
		return answerNo("could not tell whether to %s %s", strings.ToLower(action.Label), frontend.Count(selection.Unreadable, "item"))
	case f.named() && (outcome.Changed == 0 || outcome.Gone+outcome.Left > 0):
		return answerNo("could not %s %s: too late, unknown or malformed", strings.ToLower(action.Label), frontend.Count(max(outcome.Gone+outcome.Left, 1), "item"))
	}
	return unknownFields(selection.Tally)
}

func (a *app) selectItems(ctx context.Context, q target, selector admin.Selector, options admin.SelectOptions) (*admin.Selection, error) {
	var wipe func()
	options.Progress, wipe = a.progress("searching")
	defer wipe()
	return q.Select(ctx, selector, options)
}

// selectAndSave never overwrites a file, which may be the only copy of what an earlier
// run removed.
func (a *app) selectAndSave(ctx context.Context, q target, selector admin.Selector, path string) (*admin.Selection, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, badInput("--save: %w", err)
	}
	selection, err := a.selectItems(ctx, q, selector, admin.SelectOptions{Save: file})
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return selection, nil
}

// preview writes for people to standard error, as it explains a refusal.
func (a *app) preview(ctx context.Context, selection *admin.Selection, selector admin.Selector, action frontend.Action, when admin.When) (err error) {
	var forecast *admin.Forecast
	if action.NeedsDue && selection.Matched > 0 {
		forecast = new(admin.Forecast)
		if *forecast, err = selection.Forecast(ctx, when); err != nil {
			return err
		}
	}
	if a.json {
		preview := previewJSON{Matched: selection.Matched, Unreadable: selection.Unreadable, Sample: []itemJSON{}, forecastJSON: describeForecast(forecast)}
		for _, item := range selection.Sample {
			preview.Sample = append(preview.Sample, describeItem(selector.Decoder, item))
		}
		err = printJSON(a.stdout, preview)
	} else {
		table := a.newItemTable(a.stderr, selector)
		for _, item := range selection.Sample {
			err = cmp.Or(err, table.Write(item))
		}
		err = cmp.Or(err, table.Flush())
		if more := selection.Matched - len(selection.Sample); more > 0 {
			fmt.Fprintf(a.stderr, "and %d more\n", more)
		}
	}
	if forecast != nil {
		a.showForecast(*forecast)
	}
	if action.Destroys && selection.Matched > 0 {
		fmt.Fprintln(a.stderr, "To keep a copy that import reads, add --save FILE.")
	}
	a.warnAbout(selection.Tally)
	return cmp.Or(err, unknownFields(selection.Tally), badInput("this would %s %s, of %d read; confirm it with --yes", strings.ToLower(action.Label), frontend.Count(selection.Matched, "item"), selection.Read))
}

func (a *app) reportOutcome(action frontend.Action, outcome admin.Outcome, unreadable int) error {
	sentences := []string{action.Headline(outcome) + "."}
	if outcome.Gone > 0 {
		sentences = append(sentences, fmt.Sprintf("%d had already gone.", outcome.Gone))
	}
	if outcome.Unknown > 0 {
		sentences = append(sentences, frontend.InDoubt(outcome.Unknown))
	}
	if outcome.Left > 0 {
		sentences = append(sentences, fmt.Sprintf("%d left unchanged.", outcome.Left))
	}
	return report(a, outcomeJSON{outcome.Changed, outcome.Gone, outcome.Unknown, outcome.Left, unreadable}, strings.Join(sentences, " "))
}
