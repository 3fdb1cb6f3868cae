package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// adviseOnShift says how to finish a --by that failed, which a second run would apply twice.
func (a *app) adviseOnShift(selection *admin.Selection, f *bulkFlags, cause error) {
	fmt.Fprintln(a.stderr, "Do not run it again as it is: that would move items twice.")
	switch path, n, err := writeUnfinished(selection); {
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

func writeUnfinished(selection *admin.Selection) (path string, n int, err error) {
	file, err := os.CreateTemp("", "rdelay-unmoved-*.txt")
	if err != nil {
		return "", 0, err
	}
	out := bufio.NewWriter(file)
	for id := range selection.Unfinished() {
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
