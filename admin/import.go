package admin

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/rdelay/rdelay/admin/internal/backup"
	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
)

// ErrImportedBefore means that a file was not imported, because Redis records that it
// has been, although its items that are not yet due are gone. If they were lost and not
// cancelled, set [ImportOptions.Again].
var ErrImportedBefore = backup.ErrImportedBefore

// ImportOptions configures [Queue.Import] and [Restore]. The zero value is ready to use.
type ImportOptions struct {
	// Codec encodes a schedule's payloads. If it is nil, their text is stored as it
	// is. An export needs none. If the codec has a method Check(payload []byte) error, a
	// file is refused when most of its first payloads fail that.
	Codec compat.Codec[string]

	// Zone is for a schedule's times that name none. Nil is the local zone.
	Zone *time.Location

	// Again imports a file that has been imported to its end before, or that gives
	// [ErrImportedBefore]. Any other that was interrupted is resumed in any case.
	Again bool

	// Warn is told, before anything is written, of what a schedule may not have meant,
	// such as a column that is ignored. It hears of each kind once.
	Warn func(warning string)

	Progress Progress
}

// Imported counts a file's items by what became of them.
type Imported struct {
	Stored     int
	Duplicates int // not stored: the queue has that very item, one with its key, or a repeat of its name
	Earlier    int // dealt with by an earlier or a simultaneous import of the same file

	Source SourceSettings
}

// SourceSettings is how the queue that items came from was set. It is reported, and never applied.
type SourceSettings struct {
	Paused       bool // see [Queue.Pause]
	OrderListOff bool // see [Queue.SetOrderList]
}

// Import adds to the queue what [Queue.Export] wrote, or a schedule. That is JSON
// objects, one a line or in an array, such as
//
//	{"payload": "order-42", "at": "2027-01-05 09:00:00", "key": "order-42"}
//	{"payload": {"remind": 7}, "in": "2d"}
//
// or CSV or TSV with those names in its header. Any file may be compressed with gzip.
//
// It reads the file more than once, from its start. The first pass checks every line, so
// a bad one is reported by number, as [rdelay.ErrInvalid] or [rdelay.ErrTooLarge], before
// anything is written.
//
// Redis records how far each file has been imported, in the same step as each batch.
// After any failure, import the same file again: it resumes, and doubles nothing.
// An item that was exported in flight becomes a retry that is due at once.
func (q *Queue) Import(ctx context.Context, file io.ReadSeeker, options ImportOptions) (Imported, error) {
	return handle.Call(q.core, "import", func() (Imported, error) {
		t, err := backup.Import(ctx, q.core, file, options.inner())
		return importedOf(t), errors.Join(err, t.Refusal)
	})
}

func (o ImportOptions) inner() backup.Options {
	return backup.Options{Options: queuefile.Options{Codec: o.Codec, Zone: o.Zone, Warn: o.Warn}, Again: o.Again, Progress: o.Progress.report}
}

func importedOf(t *backup.Target) Imported {
	return Imported{Stored: t.Stored, Duplicates: t.Duplicates, Earlier: t.Earlier, Source: SourceSettings(t.Part.Source)}
}
