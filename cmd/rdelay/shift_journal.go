package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/admin"
)

// shiftJournal is the path of a file that lists the items of a --by, each with its old time.
// A shift that starts afresh after a kill would move some items twice. So the file is written
// before any item moves and removed after the last, and a run that finds it moves only the
// items that still have those times.
type shiftJournal string

// journalOf names the file after the server, the queue, the selectors and the shift.
func (a *app) journalOf(q target, ids []string, f *bulkFlags) (shiftJournal, error) {
	u, err := a.server.parseURL()
	if err != nil {
		return "", err
	}
	dir, err := os.UserCacheDir()
	if dir = filepath.Join(dir, "rdelay"); err != nil || os.MkdirAll(dir, 0o700) != nil {
		dir = os.TempDir() // a container often has no home
	}
	run := fmt.Appendf(nil, "%q", []any{u.Host, u.Path, u.Query().Get("master_name"), q.Name(), ids, f.given, f.states, f.due.by, f.due.spread})
	return shiftJournal(filepath.Join(dir, fmt.Sprintf("rdelay-shift-%.12x.txt", sha256.Sum256(run)))), nil
}

func (j shiftJournal) write(selection *admin.Selection) error {
	return replaceFile(string(j), func(w io.Writer) error {
		out := bufio.NewWriter(w)
		for id, due := range selection.Waiting() {
			fmt.Fprintln(out, id, due.UnixMilli())
		}
		return out.Flush()
	})
}

// unmoved selects the listed items that still have their old times. It returns fs.ErrNotExist
// if no run is unfinished, and a selector with no IDs if that run had moved them all.
func (j shiftJournal) unmoved(ctx context.Context, q target) (admin.Selector, error) {
	rest := admin.Selector{States: []admin.State{admin.StatePending, admin.StateRetrying}}
	text, err := os.ReadFile(string(j))
	if err != nil || len(text) == 0 {
		return rest, err
	}
	oldTimes := map[string]string{}
	for line := range strings.Lines(string(text)) {
		id, due, _ := strings.Cut(strings.TrimSpace(line), " ")
		oldTimes[id] = due
	}
	_, err = q.Search(ctx, admin.Selector{States: rest.States, IDs: slices.Collect(maps.Keys(oldTimes))}, nil, func(item admin.Item) bool {
		if oldTimes[item.ID] == strconv.FormatInt(item.Time.UnixMilli(), 10) {
			rest.IDs = append(rest.IDs, item.ID)
		}
		return true
	})
	return rest, err
}

func (j shiftJournal) remove() error {
	if err := os.Remove(string(j)); !errors.Is(err, fs.ErrNotExist) { // a second run may have finished first
		return err
	}
	return nil
}

// resumeShift narrows the selector to what an unfinished run has left, if there is such a run.
func (a *app) resumeShift(ctx context.Context, q target, j shiftJournal, selector *admin.Selector) (resumed bool, err error) {
	rest, err := j.unmoved(ctx, q)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	fmt.Fprintf(a.stderr, "Finishing an earlier run of this command, which left %d. To start afresh, delete %s.\n", len(rest.IDs), printable(string(j)))
	if slices.Contains(selector.States, admin.StateReady) {
		fmt.Fprintln(a.stderr, "For ready items, run it afterwards with --state ready alone.")
	}
	rest.Decoder, rest.Zone = selector.Decoder, selector.Zone
	*selector = rest
	return true, nil
}
