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
	"github.com/rdelay/rdelay/internal/handle"
)

// Backup writes the exports of the named queues to w, one after another, as one file for
// [Restore], and returns the number of items. See [Queue.Export] on queues that are in use.
//
// A queue that is missing, damaged, denied or not whole does not stop the others: Backup
// finishes the file, and returns the errors of all such queues. After any other error the
// output lacks its last line, so Restore refuses it.
func Backup(ctx context.Context, client *rdelay.Client, w io.Writer, names []string, options ExportOptions) (items int, err error) {
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) == 0 {
		return 0, fmt.Errorf("rdelay: back up: %w: no queue is named", ErrNoQueue)
	}
	total, before := 0, StatsOf(ctx, client, names)
	for _, q := range before {
		total += q.Items()
	}
	if err := queuefile.BeginBackup(w); err != nil {
		return 0, err
	}
	var failures error
	exports := 0
	for i, name := range names {
		queue, err := handle.Attach(client, name)
		if err != nil {
			return items, err
		}
		mayBeEmpty := options.MayBeEmpty || before[i].Items() > 0
		n, begun, err := backup.Export(ctx, queue, w, mayBeEmpty, func(done, _ int) { options.Progress.report(items+done, total) })
		if items += n; begun {
			exports++
		}
		if failures = errors.Join(failures, queue.Fail("export", err)); err != nil && !backup.ConcernsOneQueue(err) {
			return items, failures
		}
	}
	return items, errors.Join(failures, queuefile.EndBackup(w, exports, failures == nil))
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
