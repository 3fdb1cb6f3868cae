package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/shellword"
)

// maxIDsInAdvice is how many fit a line. More go in a file.
const maxIDsInAdvice = 3

// adviseOnFellDue tells of the items that an action missed, but that can still be kept from a
// consumer. It takes the command that would, to which it adds their IDs.
func (a *app) adviseOnFellDue(ctx context.Context, selection *admin.Selection, command string) error {
	refs, err := selection.FellDue(ctx)
	if len(refs) == 0 {
		return err
	}
	problem, line := frontend.StillReady(len(refs)), command+" "+strings.Join(refs, " ")
	if len(refs) > maxIDsInAdvice {
		path, err := writeTemp("", "rdelay-ids-*.txt", func(w io.Writer) error {
			_, err := fmt.Fprintln(w, strings.Join(refs, "\n"))
			return err
		})
		if err != nil {
			return fmt.Errorf("%s Their IDs could not be written: %w", problem, err)
		}
		line = fmt.Sprintf("xargs %s < %s", command, shellword.Quote(path))
	}
	fmt.Fprintf(a.stderr, "%s To prevent delivery, run:\n  %s\n", problem, line)
	return nil
}

// trimSaved takes out of a --save file the items that were not removed, and says what is left.
func (a *app) trimSaved(selection *admin.Selection, path string, removed int) {
	var kept int
	err := replaceFile(path, func(w io.Writer) error {
		saved, err := os.Open(path)
		if err != nil {
			return err
		}
		defer saved.Close()
		kept, err = selection.TrimSaved(w, saved)
		return err
	})
	if err != nil {
		kept = selection.Matched
		a.warning(fmt.Sprintf("could not rewrite the saved file: %v", err))
	}
	fmt.Fprintf(a.stderr, "%s holds %s, of %d selected.\n", printable(path), frontend.Count(kept, "item"), selection.Matched)
	if kept > removed {
		fmt.Fprintf(a.stderr, "Up to %d of those were not removed, and an import may deliver them twice. Import it only if the consumers tolerate that.\n", kept-removed)
	}
}
