package admin

import (
	"context"
	"io"

	"github.com/rdelay/rdelay/admin/internal/backup"
	"github.com/rdelay/rdelay/internal/handle"
)

// ErrNoQueue means that Redis has neither an item nor a record under a name, which is
// likely mistyped. A queue that is empty and has a record is exported; see [Stats.Recorded].
var ErrNoQueue = backup.ErrNoQueue

// ErrNotWhole means that an export may lack items that stayed in the queue. The file has
// all the others, says that it is not whole, and can be imported.
var ErrNotWhole = backup.ErrNotWhole

// ExportOptions configures [Queue.Export] and [Backup]. The zero value is ready to use.
type ExportOptions struct {
	// MayBeEmpty takes a name that Redis does not know for an empty queue, and not for
	// [ErrNoQueue]. Set it for names from [Match], since a queue may drain before its turn.
	MayBeEmpty bool

	Progress Progress
}

// Export writes the items of every state to w as JSON Lines, with every byte, ID, key and
// time, and returns how many it wrote. A repeat with its next occurrence is one item. It
// changes no item, and renews the queue's record if it may write. To move a queue, use
// [Queue.MoveTo].
//
// The queue may be in use. Each item that stays in it meanwhile is written, as it was at
// some instant of the export, or else the error is [ErrNotWhole]. An item is written twice
// only if it changes state meanwhile; docs/backup.md has the bound.
//
// If Redis or w fails, the output lacks its last line, so [Queue.Import] refuses it.
func (q *Queue) Export(ctx context.Context, w io.Writer, options ExportOptions) (int, error) {
	return handle.Call(q.core, "export", func() (int, error) {
		items, _, err := backup.Export(ctx, q.core, w, options.MayBeEmpty, options.Progress.report)
		return items, err
	})
}
