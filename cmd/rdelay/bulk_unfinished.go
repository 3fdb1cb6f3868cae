package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// adviseOnShift says how to finish a --by that failed, which a second run would apply twice.
func (a *app) adviseOnShift(selection *admin.Selection, f *bulkFlags, cause error) {
	fmt.Fprintln(a.stderr, "Do not run it again as it is: that would move items twice.")
	switch path, n, err := writeIDs(selection.Unfinished()); {
	case err != nil:
		fmt.Fprintf(a.stderr, "The IDs of those that are left could not be written: %s\n", printable(err.Error()))
	case n > 0:
		fmt.Fprintf(a.stderr, "To move the %s left, run this once, with the same queue and connection flags:\n  xargs rdelay reschedule QUEUE --state pending,retrying %s < %s\n",
			frontend.Count(n, "item"), f.shift, printable(path))
	}
	if slices.Contains(f.states, admin.StateReady) {
		fmt.Fprintln(a.stderr, "For ready items, run it again with --state ready alone.")
	}
	if errors.Is(cause, rdelay.ErrOutcomeUnknown) {
		fmt.Fprintln(a.stderr, "The last call's answer was lost. Its pending items are listed, and count as gone if they did move. Its retries are not listed.")
	}
}

// adviseOnFellDue tells of the items that an action missed, but that can still be kept from a consumer.
func (a *app) adviseOnFellDue(ctx context.Context, selection *admin.Selection, action frontend.Action) error {
	refs, err := selection.FellDue(ctx)
	if len(refs) > 0 {
		verb := action.Name + " QUEUE --state ready"
		if action.NeedsDue {
			verb += " --in DELAY"
		}
		return a.advise(frontend.StillReady(len(refs)), verb, refs)
	}
	return err
}

// maxIDsInAdvice is how many fit a line. More go in a file.
const maxIDsInAdvice = 3

// advise tells of some items, and gives the command that acts on them.
func (a *app) advise(problem, command string, ids []string) error {
	line := fmt.Sprintf("rdelay %s %s", command, strings.Join(ids, " "))
	if len(ids) > maxIDsInAdvice {
		path, _, err := writeIDs(slices.Values(ids))
		if err != nil {
			return fmt.Errorf("%s Their IDs could not be written: %w", problem, err)
		}
		line = fmt.Sprintf("xargs rdelay %s < %s", command, printable(path))
	}
	fmt.Fprintf(a.stderr, "%s To prevent delivery, run this with the same queue and connection flags:\n  %s\n", problem, line)
	return nil
}

func writeIDs(ids iter.Seq[string]) (path string, n int, err error) {
	file, err := os.CreateTemp("", "rdelay-ids-*.txt")
	if err != nil {
		return "", 0, err
	}
	out := bufio.NewWriter(file)
	for id := range ids {
		fmt.Fprintln(out, id)
		n++
	}
	if err = cmp.Or(out.Flush(), file.Close()); err != nil || n == 0 {
		err = errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), n, err
}

// trimSaved takes out of a --save file the items that were not removed, and says what is left.
func (a *app) trimSaved(selection *admin.Selection, path string, removed int) {
	kept, err := replaceSaved(selection, path)
	if err != nil {
		kept = selection.Matched
		a.warning(fmt.Sprintf("could not rewrite the saved file: %v", err))
	}
	fmt.Fprintf(a.stderr, "%s holds %s, of %d selected.\n", printable(path), frontend.Count(kept, "item"), selection.Matched)
	if kept > removed {
		fmt.Fprintf(a.stderr, "Up to %d of those were not removed, and an import may deliver them twice. Import it only if the consumers tolerate that.\n", kept-removed)
	}
}

// replaceSaved leaves a whole file at the path at every instant.
func replaceSaved(selection *admin.Selection, path string) (int, error) {
	saved, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	trimmed, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return 0, errors.Join(err, saved.Close())
	}
	kept, err := selection.TrimSaved(trimmed, saved)
	if err = cmp.Or(err, saved.Close(), trimmed.Sync(), trimmed.Close()); err == nil {
		err = os.Rename(trimmed.Name(), path)
	}
	if err != nil {
		return 0, errors.Join(err, os.Remove(trimmed.Name()))
	}
	return kept, nil
}
