package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// ErrImportedBefore is documented in package admin.
var ErrImportedBefore = errors.New("the file was imported before, but nothing is pending although it has items that are not yet due")

// Options configures an import; see admin.ImportOptions.
type Options struct {
	queuefile.Options

	Again    bool
	Progress func(done, total int)
}

// Target is a part of a file, the queue that it goes to, and what became of its items.
type Target struct {
	Queue *handle.Core
	Part  queuefile.Part

	Stored, Duplicates, Earlier int
	Refusal                     error // why nothing is stored here

	checkpoint store.Checkpoint
	batch      []store.Restored
	batchBytes int
}

// Import stores an export or a schedule in a queue.
func Import(ctx context.Context, queue *handle.Core, file io.ReadSeeker, options Options) (*Target, error) {
	only := &Target{Queue: queue}
	stats, err := queue.Store.Stats(ctx)
	if err != nil {
		return only, err
	}
	options.Now = stats.Now
	i := &importer{Options: options, file: file, limits: queue}
	if err := i.check(ctx); err != nil {
		return only, err
	}
	if i.contents.IsBackup {
		return only, fault.Invalid("the file is a backup of many queues, which are restored under their own names, by a pattern")
	}
	only.Part = i.contents.Parts[0]
	return only, i.run(ctx, []*Target{only})
}

// Restore stores the queues of a file that fit a glob, under their own names.
func Restore(ctx context.Context, client *rdelay.Client, file io.ReadSeeker, glob string, options Options) ([]*Target, error) {
	pattern, err := finder.Parse(glob)
	if err != nil {
		return nil, err
	}
	limits, err := handle.Attach(client, "any") // every queue has the client's limits
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	i := &importer{Options: options, file: file, limits: limits}
	if err := i.check(ctx); err != nil {
		return nil, err
	}
	targets := make([]*Target, len(i.contents.Parts))
	var names []string
	for n, part := range i.contents.Parts {
		if part.Queue == "" {
			return nil, fault.Invalid("the file names no queue, as a schedule does not; import it into one")
		}
		if names = append(names, part.Queue); pattern.Takes(part.Queue) {
			queue, err := handle.Attach(client, part.Queue)
			if err != nil {
				return nil, err
			}
			targets[n] = &Target{Queue: queue, Part: part}
		}
	}
	if len(names) > 0 && !slices.ContainsFunc(names, pattern.Takes) {
		return nil, fault.Invalid("the pattern %q fits none of the file's queues, which are %.200q", glob, strings.Join(names, ", "))
	}
	return chosen(targets), i.run(ctx, targets)
}

func chosen(targets []*Target) []*Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool { return t == nil })
}

// importer stores the parts of a file in queues.
type importer struct {
	Options

	file   io.ReadSeeker
	limits *handle.Core

	contents    queuefile.Contents
	done, total int // items of the parts that have a target
}

var errFileChanged = errors.New("the file changed while it was being imported")

func (i *importer) pass(ctx context.Context, use func(queuefile.Item) error) (queuefile.Contents, error) {
	if _, err := i.file.Seek(0, io.SeekStart); err != nil {
		return queuefile.Contents{}, err
	}
	return queuefile.Read(ctx, i.file, i.limits, i.Options.Options, use)
}

// check is the first pass. It refuses a file that is mostly of another format than the
// queue's. An export may well hold a stray item, as its queue did.
func (i *importer) check(ctx context.Context) (err error) {
	const sampled = 100
	checker, checks := i.Codec.(interface{ Check(payload []byte) error })
	var checked int
	var misfits []error
	i.contents, err = i.pass(ctx, func(item queuefile.Item) error {
		if payload, waits := waitingPayload(item); checks && waits && checked < sampled {
			checked++
			if err := checker.Check(payload); err != nil {
				misfits = append(misfits, err)
			}
		}
		return nil
	})
	i.Warn = nil // later passes would say it all again
	if err == nil && 2*len(misfits) > checked {
		return fault.Invalid("%v", misfits[0])
	}
	return err
}

// waitingPayload returns the payload of an item that consumers will get.
func waitingPayload(item queuefile.Item) (payload []byte, ok bool) {
	switch item.State {
	case "ready", "retrying":
		return item.Body, true
	case "pending":
		entry, err := compat.ParseEntry(item.Body)
		return entry.Payload, err == nil
	}
	return nil, false
}

// visit is a later pass. It has a target, or nil, for each part.
func (i *importer) visit(ctx context.Context, targets []*Target, use func(*Target, queuefile.Item) error) error {
	contents, err := i.pass(ctx, func(item queuefile.Item) error {
		if item.Part >= len(targets) {
			return errFileChanged
		}
		if t := targets[item.Part]; t != nil && t.Refusal == nil {
			return use(t, item)
		}
		return nil
	})
	if err == nil && !slices.Equal(contents.Parts, i.contents.Parts) {
		return errFileChanged
	}
	return err
}

func (i *importer) run(ctx context.Context, targets []*Target) error {
	for _, t := range chosen(targets) {
		if err := t.Queue.CheckName(ctx); err != nil {
			return err
		}
	}
	defer func() {
		for _, t := range chosen(targets) {
			t.Queue.NoteChange(ctx, store.Server)
		}
	}()
	if err := i.resume(ctx, targets); err != nil || i.done == i.total {
		return err
	}
	return i.visit(ctx, targets, func(t *Target, item queuefile.Item) error {
		if item.Position <= t.checkpoint.Done {
			return nil
		}
		t.batch, t.batchBytes = append(t.batch, item.Restored), t.batchBytes+len(item.Body)
		if item.Position < t.Part.Items && !store.BatchFull(len(t.batch), t.batchBytes) {
			return nil
		}
		return i.flush(ctx, t)
	})
}

// resume decides where each target starts.
func (i *importer) resume(ctx context.Context, targets []*Target) (err error) {
	again, emptied := i.Again, map[*Target]store.Stats{}
	chosen := chosen(targets)
	for _, t := range chosen {
		if t.checkpoint, err = t.Queue.Store.RestoredSoFar(ctx, t.Part.Digest); err != nil {
			return err
		}
		if t.checkpoint.Done == 0 || again && t.checkpoint.Done == t.Part.Items {
			continue
		}
		if stats, err := t.Queue.Store.Stats(ctx); err != nil {
			return err
		} else if stats.Pending == 0 {
			emptied[t] = stats
		}
	}
	if len(emptied) > 0 {
		err := i.visit(ctx, targets, func(t *Target, item queuefile.Item) error {
			if stats, ok := emptied[t]; ok && i.isMissing(item, t.checkpoint, stats) {
				t.Refusal = ErrImportedBefore
			}
			return nil
		})
		if err != nil {
			return err
		}
	}

	for _, t := range chosen {
		if again && (t.checkpoint.Done == t.Part.Items || t.Refusal != nil) {
			if err := t.Queue.Store.ForgetRestored(ctx, t.Part.Digest); err != nil {
				return err
			}
			t.checkpoint.Done, t.Refusal = 0, nil
		}
		t.Earlier, t.checkpoint.Started = t.checkpoint.Done, store.Score(i.Now.UnixMilli())
		if t.Refusal == nil {
			i.done, i.total = i.done+t.Earlier, i.total+t.Part.Items
		}
	}
	return nil
}

// isMissing reports whether an earlier import stored an item that should still be
// waiting, in a queue that has nothing pending.
func (i *importer) isMissing(item queuefile.Item, earlier store.Checkpoint, stats store.Stats) bool {
	due := item.Time
	if item.Delayed && earlier.Started > 0 {
		due -= store.Score(i.Now.UnixMilli()) - earlier.Started
	}
	waits := item.State == string(store.StatePending) || item.State == store.RestoredPendingRepeat ||
		item.State == string(store.StateRetrying) && stats.Retrying == 0
	return waits && item.Position <= earlier.Done && due.Time().After(stats.Now)
}

// flush stores the batch, less whatever another import has stored meanwhile.
func (i *importer) flush(ctx context.Context, t *Target) error {
	for rest := t.batch; len(rest) > 0; {
		result, err := t.Queue.Store.Restore(ctx, t.checkpoint, rest)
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
	i.Progress(i.done, i.total)
	return nil
}
