package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/backup"
	"github.com/rdelay/rdelay/admin/internal/queuefile"
)

// Backup writes the exports of the named queues to w, one after another, as one file for
// [Restore]. It returns the number of items. After an error the output lacks its last
// line, so Restore refuses it. See [Queue.Export] on queues that are in use.
func Backup(ctx context.Context, client *rdelay.Client, w io.Writer, names []string, options ExportOptions) (items int, err error) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	queues, total := make([]*Queue, len(names)), 0
	for i, name := range names {
		if queues[i], err = Open(client, name); err != nil {
			return 0, err
		}
		stats, err := queues[i].store.Stats(ctx)
		if err != nil {
			return 0, queues[i].core.Fail("export", err)
		}
		total += stats.Items()
	}

	if err := queuefile.BeginBackup(w); err != nil {
		return 0, err
	}
	for _, q := range queues {
		n, err := q.Export(ctx, w, ExportOptions{Progress: func(done, _ int) { options.Progress.report(items+done, total) }})
		if items += n; err != nil {
			return items, err
		}
	}
	return items, queuefile.EndBackup(w, len(queues))
}

// Restored is what [Restore] did to one queue.
type Restored struct {
	Queue string
	Imported
}

// Restore imports the queues of a [Backup], or the one of an export, under their own
// names. It takes those that fit a Redis glob; "*" is all. It checks the whole file first
// and resumes as [Queue.Import] does, and returns what it did also on an error.
//
// A queue that gives [ErrImportedBefore] does not stop the others.
func Restore(ctx context.Context, client *rdelay.Client, file io.ReadSeeker, pattern string, options ImportOptions) ([]Restored, error) {
	targets, err := backup.Restore(ctx, client, file, pattern, options.inner())
	if err != nil {
		err = fmt.Errorf("rdelay: restore: %w", err)
	}
	var restored []Restored
	for _, t := range targets {
		restored, err = append(restored, Restored{t.Queue.Name, importedOf(t)}), errors.Join(err, t.Queue.Fail("import", t.Refusal))
	}
	return restored, err
}
