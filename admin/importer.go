package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// importer stores the parts of a file in queues.
type importer struct {
	file  io.ReadSeeker
	fresh reader // copied for each pass

	parts       []part
	done, total int // items of the parts that have a target
}

// importTarget is a part of the file, and the queue that it goes to.
type importTarget struct {
	Imported

	queue      *Queue
	part       part
	checkpoint store.Checkpoint
	refusal    error // why nothing is stored here

	batch      []store.Restored
	batchBytes int
}

var errFileChanged = errors.New("the file changed while it was being imported")

func (i *importer) pass(ctx context.Context, use func(fileItem) error) (*reader, error) {
	if _, err := i.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	r := i.fresh
	r.use = use
	return &r, r.read(ctx, i.file)
}

// check is the first pass.
func (i *importer) check(ctx context.Context) (*reader, error) {
	r, err := i.pass(ctx, func(fileItem) error { return nil })
	if err == nil {
		i.parts, i.fresh.options.Warn = r.parts, nil
	}
	return r, err
}

// visit is a later pass. It has a target, or nil, for each part.
func (i *importer) visit(ctx context.Context, targets []*importTarget, use func(*importTarget, fileItem) error) error {
	r, err := i.pass(ctx, func(item fileItem) error {
		if item.part >= len(targets) {
			return errFileChanged
		}
		if t := targets[item.part]; t != nil && t.refusal == nil {
			return use(t, item)
		}
		return nil
	})
	if err == nil && !slices.EqualFunc(r.parts, i.parts, func(a, b part) bool { return a.digest == b.digest }) {
		return errFileChanged
	}
	return err
}

func (i *importer) run(ctx context.Context, targets []*importTarget) error {
	if err := i.resume(ctx, targets); err != nil || i.done == i.total {
		return err
	}
	return i.visit(ctx, targets, func(t *importTarget, item fileItem) error {
		if item.position <= t.checkpoint.Done {
			return nil
		}
		t.batch, t.batchBytes = append(t.batch, item.Restored), t.batchBytes+len(item.Body)
		if item.position < t.part.items && !store.BatchFull(len(t.batch), t.batchBytes) {
			return nil
		}
		return i.flush(ctx, t)
	})
}

// resume decides where each target starts.
func (i *importer) resume(ctx context.Context, targets []*importTarget) (err error) {
	again, emptied := i.fresh.options.Again, map[*importTarget]store.Stats{}
	chosen := slices.DeleteFunc(slices.Clone(targets), func(t *importTarget) bool { return t == nil })
	for _, t := range chosen {
		t.Source = t.part.header.settings()
		if t.checkpoint, err = t.queue.store.RestoredSoFar(ctx, t.part.digest); err != nil {
			return err
		}
		if t.checkpoint.Done == 0 || again && t.checkpoint.Done == t.part.items {
			continue
		}
		if stats, err := t.queue.store.Stats(ctx); err != nil {
			return err
		} else if stats.Pending == 0 {
			emptied[t] = stats
		}
	}
	if len(emptied) > 0 {
		err := i.visit(ctx, targets, func(t *importTarget, item fileItem) error {
			if stats, ok := emptied[t]; ok && i.isMissing(item, t.checkpoint, stats) {
				t.refusal = ErrImportedBefore
			}
			return nil
		})
		if err != nil {
			return err
		}
	}

	for _, t := range chosen {
		if again && (t.checkpoint.Done == t.part.items || t.refusal != nil) {
			if err := t.queue.store.ForgetRestored(ctx, t.part.digest); err != nil {
				return err
			}
			t.checkpoint.Done, t.refusal = 0, nil
		}
		t.Earlier, t.checkpoint.Started = t.checkpoint.Done, store.Score(i.fresh.now.UnixMilli())
		if t.refusal == nil {
			i.done, i.total = i.done+t.Earlier, i.total+t.part.items
		}
	}
	return nil
}

// isMissing reports whether an earlier import stored an item that should still be
// waiting, in a queue that has nothing pending.
func (i *importer) isMissing(item fileItem, earlier store.Checkpoint, stats store.Stats) bool {
	due := item.Time
	if item.delayed && earlier.Started > 0 {
		due -= store.Score(i.fresh.now.UnixMilli()) - earlier.Started
	}
	waits := item.State == string(StatePending) || item.State == store.RestoredPendingRepeat ||
		item.State == string(StateRetrying) && stats.Retrying == 0
	return waits && item.position <= earlier.Done && due.Time().After(stats.Now)
}

// flush stores the batch, less whatever another import has stored meanwhile.
func (i *importer) flush(ctx context.Context, t *importTarget) error {
	for rest := t.batch; len(rest) > 0; {
		result, err := t.queue.store.Restore(ctx, t.checkpoint, rest)
		if err != nil {
			return err
		}
		advance := result.Done - t.checkpoint.Done
		if advance <= 0 {
			return fmt.Errorf("the progress on Redis went back from item %d to %d, as after a failover; import the file again", t.checkpoint.Done, result.Done)
		}
		t.Stored += result.Stored
		t.Duplicates += result.Existed
		t.Earlier += advance - result.Stored - result.Existed
		i.done += advance
		t.checkpoint.Done, rest = result.Done, rest[min(advance, len(rest)):]
	}
	t.batch, t.batchBytes = nil, 0
	i.fresh.options.Progress.report(i.done, i.total)
	return nil
}
