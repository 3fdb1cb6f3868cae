package admin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/rdelay/rdelay/admin/internal/backup"
	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// ErrOtherDestination means that the queue has an unfinished move, of which the
// destination has no record. Finish that move where it went, or set [MoveOptions.Redirect].
var ErrOtherDestination = errors.New("an unfinished move holds some of the queue's items, and the destination has no record of it")

// MoveOptions configures [Queue.MoveTo]. The zero value is ready to use.
type MoveOptions struct {
	// Redirect finishes here a move that went to another destination. Its last batch may
	// have arrived there too.
	Redirect bool

	MayBeEmpty bool // as in [ExportOptions]

	Progress Progress
}

// Moved counts the items of a move.
type Moved struct {
	Items      int // that left the source, the duplicates among them
	Duplicates int // the destination had that very item, one with its key, or a repeat of its name
	Left       int // at the source in the end: in its workers' hands, or offered since

	Source SourceSettings
}

// MoveTo moves the queue's items and repeats to another queue, usually one on another Redis.
// They keep their state, ID, key, time and attempts. Both queues may be in use: an item
// leaves the source before it reaches the destination, so only one side delivers it. Call
// it again to move what was offered later, or what the source's workers still held.
// A source that Redis does not know is [ErrNoQueue].
//
// If the destination has a pending item's key, its own item stays and the moved one is set
// aside there. If it has a repeat of the same name, its own stays and the moved one ends.
//
// It loses and doubles nothing, also if the process is killed or either Redis goes away.
// The batch that was on its way then waits in the source's Redis, where nobody consumes
// it, until a later call finishes the move. When ctx ends, it delivers that batch first.
func (q *Queue) MoveTo(ctx context.Context, destination *Queue, options MoveOptions) (Moved, error) {
	return handle.Call(q.core, "move", func() (Moved, error) {
		if destination == nil {
			return Moved{}, fault.Invalid("the destination is nil")
		}
		stats, err := q.store.Stats(ctx)
		if err == nil {
			err = backup.CheckExists(ctx, q.store, stats, options.MayBeEmpty)
		}
		if err != nil {
			return Moved{}, err
		}
		m := &mover{from: q.store, to: destination.store, options: options, total: stats.Items()}
		m.Source = SourceSettings(queuefile.SettingsOf(stats))
		// The source gets a record, so that a later run can tell it from a mistyped name.
		err = q.core.Change(ctx, store.Writer, func() error {
			return destination.core.Change(ctx, store.Server, func() error { return m.run(ctx) })
		})
		if err != nil {
			return m.Moved, err
		}
		stats, err = q.store.Stats(ctx)
		m.Left = stats.Items()
		return m.Moved, err
	})
}

// mover carries batches from the source's transit list to the destination, which counts them as
// it does the items of a file, and so stores none twice.
type mover struct {
	Moved

	from, to *store.Queue
	options  MoveOptions
	total    int
}

// firstOffset is where a move's count starts, so that 0 means a destination that never saw it.
const firstOffset = 1

func (m *mover) run(stop context.Context) error {
	ctx, move := context.WithoutCancel(stop), "move-"+rand.Text()
	if err := m.introduce(ctx, move); err != nil {
		return err
	}
	batch, err := m.from.MoveOut(ctx, move, firstOffset, store.FirstBatch)
	for err == nil && len(batch.Items) > 0 {
		if batch.Move != move { // one that was killed, or that runs beside this one
			if err := m.forget(ctx, move); err != nil {
				return err
			}
			move = batch.Move
		}
		if err := m.deliver(ctx, batch); err != nil {
			return err
		}
		step := store.NextBatch
		if stop.Err() != nil {
			step = store.NoBatch
		}
		batch, err = m.from.MoveOut(ctx, move, batch.Offset+len(batch.Items), step)
	}
	if err != nil {
		return err
	}
	return errors.Join(m.forget(ctx, move), stop.Err())
}

// introduce records the move at the destination. If the source then has the record too,
// they are one queue, whatever their addresses.
func (m *mover) introduce(ctx context.Context, move string) error {
	if _, err := m.to.Stats(ctx); err != nil { // finds a key of the wrong type
		return atDestination(err)
	}
	if err := m.to.SetRestored(ctx, move, firstOffset); err != nil {
		return atDestination(err)
	}
	seen, err := m.from.RestoredSoFar(ctx, move)
	if err == nil && seen.Done > 0 {
		err = errors.Join(fault.Invalid("the destination is the queue itself"), m.forget(ctx, move))
	}
	return err
}

func (m *mover) deliver(ctx context.Context, batch store.Transit) error {
	from := store.Checkpoint{Digest: batch.Move, Done: batch.Offset}
	result, err := m.to.Restore(ctx, from, batch.Items)
	if err == nil && result.Done < batch.Offset {
		if !m.options.Redirect {
			return ErrOtherDestination
		}
		if err = m.to.SetRestored(ctx, batch.Move, batch.Offset); err == nil {
			result, err = m.to.Restore(ctx, from, batch.Items)
		}
	}
	if err != nil {
		return atDestination(err)
	}
	if result.Done < batch.Offset+len(batch.Items) {
		return ErrOtherDestination
	}
	m.options.Redirect = false // it was meant for the move that was found, not for a later fault
	m.Items, m.Duplicates = m.Items+len(batch.Items), m.Duplicates+result.Existed
	m.options.Progress.report(m.Items, m.total)
	return nil
}

func (m *mover) forget(ctx context.Context, move string) error {
	return atDestination(m.to.ForgetRestored(ctx, move))
}

func atDestination(err error) error {
	if err != nil {
		return fmt.Errorf("at the destination: %w", err)
	}
	return nil
}
