package admin

import (
	"context"

	"github.com/rdelay/rdelay/internal/store"
)

// Pause stops the queue's workers, in all processes, from claiming items until
// [Queue.Resume]. Handlers that have an item finish it. Offers and transfer go on, and
// Take and Java consumers are not paused.
func (q *Queue) Pause(ctx context.Context) error {
	return q.core.Do("pause", func() error {
		return q.core.Change(ctx, store.Writer, func() error { return q.store.SetPaused(ctx, true) })
	})
}

// Resume ends a [Queue.Pause], if there is one.
func (q *Queue) Resume(ctx context.Context) error {
	return q.core.Do("resume", func() error { return q.store.SetPaused(ctx, false) })
}
