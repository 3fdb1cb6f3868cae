// Package backup copies queues to files and back. Package queuefile has the files' format.
package backup

import (
	"context"
	"io"
	"iter"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// progressStep is the number of exported items from one report to the next.
const progressStep = 500

// Export writes a queue's items and repeats, and returns how many it wrote.
func Export(ctx context.Context, queue *handle.Core, w io.Writer, progress func(done, total int)) (int, error) {
	s := queue.Store
	stats, err := s.Stats(ctx)
	if err != nil {
		return 0, err
	}
	out := queuefile.NewWriter(w, queue.Name, stats)
	written := map[string]bool{} // occurrences that are on their repeats' lines, and items in flight
	for repeat, err := range s.Repeats(ctx) {
		if err != nil {
			return out.Written(), err
		}
		if repeat.Payload == nil {
			continue // part of it was lost, so it never falls due
		}
		if !repeat.Time.After(stats.Now) {
			repeat.Pending = store.ID{} // it is owed in any case, so it is a plain item
		}
		written[repeat.Pending.Tag] = repeat.Pending.Tag != ""
		if err := out.Repeat(repeat); err != nil {
			return out.Written(), err
		}
	}
	// Leases are also read before the ready list, as a worker may put an item back.
	for _, pages := range []iter.Seq2[[]store.Item, error]{
		s.Walk(ctx, store.StatePending), s.Walk(ctx, store.StateSetAside), s.Walk(ctx, store.StateInFlight), s.Walk(ctx, store.StateReady), s.AllHeld(ctx),
	} {
		for page, err := range pages {
			if len(page) > 0 && page[0].State == store.StatePending {
				err = s.ReadKeys(ctx, page)
			}
			if err != nil {
				return out.Written(), err
			}
			for _, item := range page {
				if written[item.Tag+item.ID] {
					continue
				}
				if item.State == store.StateInFlight {
					written[item.ID] = true
				}
				if err := out.Item(item); err != nil {
					return out.Written(), err
				}
				if out.Written()%progressStep == 0 {
					progress(out.Written(), stats.Items())
				}
			}
		}
	}
	progress(out.Written(), stats.Items())
	return out.Written(), out.Close()
}
