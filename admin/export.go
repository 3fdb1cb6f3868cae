package admin

import (
	"context"
	"io"

	"github.com/rdelay/rdelay/admin/internal/backup"
	"github.com/rdelay/rdelay/internal/handle"
)

// ExportOptions configures [Queue.Export] and [Backup]. The zero value is ready to use.
type ExportOptions struct {
	Progress Progress
}

// Export writes the items of every state to w as JSON Lines, with every byte, ID,
// key and time, and returns how many it wrote. A repeat with its next occurrence is one
// item. It changes nothing. After an error the output lacks its last line, so
// [Queue.Import] refuses it.
//
// It is not a snapshot. It reads the states in the order that items pass through
// them, so on a queue in use an item that moves on may be written twice. For an
// exact copy, stop consumers and transfer first. To move a queue, use [Queue.MoveTo].
func (q *Queue) Export(ctx context.Context, w io.Writer, options ExportOptions) (int, error) {
	return handle.Call(q.core, "export", func() (int, error) {
		return backup.Export(ctx, q.core, w, options.Progress.report)
	})
}
