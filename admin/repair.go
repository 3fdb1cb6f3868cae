package admin

import (
	"context"

	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/handle"
)

// RepairOptions configures [Queue.Repair]. The zero value is ready to use.
type RepairOptions struct {
	// Progress counts the entries read in one round, and starts from 0 in the next.
	// Rounds go on until one finds nothing to mend.
	Progress Progress
}

// Repaired counts what [Queue.Repair] changed.
type Repaired struct {
	Relisted int // pending entries that the order list lacked
	SetAside int // entries that only the order list held
	Repeats  int // second copies removed from the order list
}

// Repair makes the order list hold exactly the pending entries again, as it does
// not after one of the two keys is evicted or deleted. It returns what it changed,
// also on an error, and drops no payload.
//
// An entry that the list lacks is appended. An entry that only the list holds has
// lost its due time, so it is set aside, where [Selection.Release] can deliver it.
//
// A list that is off stays off, and a rebuild that is under way is finished.
//
// The queue may be in use, and Repair may be stopped and run again. It keeps a
// hash of each pending entry in memory.
func (q *Queue) Repair(ctx context.Context, options RepairOptions) (Repaired, error) {
	return handle.Call(q.core, "repair", func() (Repaired, error) {
		repaired, rebuilding, err := doctor.Repair(ctx, q.store, options.Progress.report)
		if rebuilding {
			err = q.finishRebuild(ctx)
		}
		return Repaired(repaired), err
	})
}
