package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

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
		path, err := writeIDs(ids)
		if err != nil {
			return fmt.Errorf("%s Their IDs could not be written: %w", problem, err)
		}
		line = fmt.Sprintf("xargs rdelay %s < %s", command, printable(path))
	}
	fmt.Fprintf(a.stderr, "%s To prevent delivery, run this with the same queue and connection flags:\n  %s\n", problem, line)
	return nil
}

func writeIDs(ids []string) (path string, err error) {
	file, err := os.CreateTemp("", "rdelay-ids-*.txt")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(file, strings.Join(ids, "\n"))
	if err = cmp.Or(err, file.Close()); err != nil {
		err = errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), err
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
