package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// ImportOptions configures [Queue.Import]. The zero value is ready to use.
type ImportOptions struct {
	// Codec encodes a schedule's payloads. If it is nil, their text is stored as it
	// is. An export needs none.
	Codec compat.Codec[string]

	// Zone is for a schedule's times that name none. Nil is the local zone.
	Zone *time.Location

	// Again imports a file that has been imported to its end before. One that was
	// interrupted is resumed in any case.
	Again bool

	Progress Progress
}

// Imported counts a file's items by what became of them.
type Imported struct {
	Stored     int
	Duplicates int // not stored: the queue has that very item, or a pending one with its key
	Earlier    int // dealt with by an earlier or a simultaneous import of the same file
}

// Import adds to the queue what [Queue.Export] wrote, or a schedule: one JSON object
// a line, such as
//
//	{"payload": "order-42", "at": "2027-01-05 09:00:00", "key": "order-42"}
//	{"payload": {"remind": 7}, "in": "2d"}
//
// It reads the file twice, from its start. The first pass checks every line, so a bad
// one is reported by number, as [rdelay.ErrInvalid] or [rdelay.ErrTooLarge], before
// anything is written.
//
// Redis records how far each file has been imported, in the same step as each batch.
// After any failure, import the same file again: it resumes, and doubles nothing.
// An item that was exported in flight becomes a retry that is due at once.
func (q *Queue) Import(ctx context.Context, file io.ReadSeeker, options ImportOptions) (Imported, error) {
	return handle.Call(q.core, "import", func() (Imported, error) {
		stats, err := q.store.Stats(ctx)
		if err != nil {
			return Imported{}, err
		}
		i := &importer{store: q.store, file: file, fresh: reader{core: q.core, options: options, now: stats.Now}}
		err = i.run(ctx, options)
		return i.Imported, err
	})
}

type importer struct {
	Imported

	store *store.Queue
	file  io.ReadSeeker
	fresh reader // copied for each pass

	digest      string
	done, total int // items of the file
	batch       []store.Restored
	batchBytes  int
}

func (i *importer) pass(ctx context.Context, use func(store.Restored) error) (digest string, items int, err error) {
	if _, err := i.file.Seek(0, io.SeekStart); err != nil {
		return "", 0, err
	}
	r := i.fresh
	digest, err = r.read(ctx, i.file, use)
	return digest, r.items, err
}

func (i *importer) run(ctx context.Context, options ImportOptions) (err error) {
	if i.digest, i.total, err = i.pass(ctx, func(store.Restored) error { return nil }); err != nil {
		return err
	}
	if i.done, err = i.store.RestoredSoFar(ctx, i.digest); err != nil {
		return err
	}
	if options.Again && i.done == i.total {
		if err := i.store.ForgetRestored(ctx, i.digest); err != nil {
			return err
		}
		i.done = 0
	}
	if i.Earlier = i.done; i.done == i.total {
		return nil
	}

	position := 0
	digest, _, err := i.pass(ctx, func(item store.Restored) error {
		if position++; position <= i.done {
			return nil
		}
		i.batch, i.batchBytes = append(i.batch, item), i.batchBytes+len(item.Body)
		if position < i.total && !store.BatchFull(len(i.batch), i.batchBytes) {
			return nil
		}
		return i.flush(ctx)
	})
	if err == nil && digest != i.digest {
		return errors.New("the file changed while it was being imported")
	}
	return err
}

// flush stores the batch, less whatever another import has stored meanwhile.
func (i *importer) flush(ctx context.Context) error {
	for rest := i.batch; len(rest) > 0; {
		result, err := i.store.Restore(ctx, i.digest, i.done, rest)
		if err != nil {
			return err
		}
		advance := result.Done - i.done
		if advance <= 0 {
			return fmt.Errorf("the progress on Redis went back from item %d to %d, as after a failover; import the file again", i.done, result.Done)
		}
		i.Stored += result.Stored
		i.Duplicates += result.Existed
		i.Earlier += advance - result.Stored - result.Existed
		i.done, rest = result.Done, rest[min(advance, len(rest)):]
	}
	i.batch, i.batchBytes = nil, 0
	i.fresh.options.Progress.report(i.done, i.total)
	return nil
}
