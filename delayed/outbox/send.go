package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// sendBytes bounds the payloads in memory. A larger one goes alone.
	sendBytes = 8 << 20
	// Every Redis takes a value up to this size, which is the least proto-max-bulk-len.
	alwaysFits = 1 << 20
)

var errSetAside = errors.New("rows are set aside for another try")

// send applies the leading rows to Redis, and returns those that it did. The position moves
// to positionAt with each row, and to end with the last of all.
func (r *relay) send(ctx context.Context, at *progress[position], rows []row, end position, positionAt func(*cursor) position) ([]row, error) {
	rows, all, err := r.loadLeading(ctx, rows)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, r.queue.Store.MoveProgress(ctx, at.moveTo(end))
	}
	hadBatch := at.value.Batch
	edits := make([]store.Edit, len(rows))
	for i := range rows {
		next := end
		if !all || i < len(rows)-1 {
			next = positionAt(&rows[i].cursor)
		}
		edits[i] = r.editOf(rows[i])
		edits[i].Progress = new(at.moveTo(next))
	}
	if err := r.indexOthers(ctx); err != nil {
		return nil, err
	}
	done, err := r.apply(ctx, edits)
	r.event.Sent += done
	switch {
	case err == nil, errors.Is(err, store.ErrProgressMoved):
	case errors.Is(err, fault.ErrOutOfMemory) && rows[done].batch > hadBatch: // later cancels would still be taken
		err = r.setAside(ctx, rows[done], 0, edits[done].Progress, err)
	case len(edits[done].Entry) > alwaysFits:
		err = r.setAside(ctx, rows[done], rows[done].size, edits[done].Progress, err)
	}
	return rows[:done], err
}

// loadLeading returns the rows that fit in memory, with their payloads, and whether that is all.
func (r *relay) loadLeading(ctx context.Context, rows []row) (loaded []row, all bool, err error) {
	size := 0
	for _, row := range rows {
		if len(loaded) > 0 && size+row.size > sendBytes {
			return loaded, false, nil
		}
		current, err := r.table.load(ctx, &row)
		if err != nil {
			return nil, false, err
		}
		if current {
			loaded, size = append(loaded, row), size+row.size
		}
	}
	return loaded, true, nil
}

func (r *relay) editOf(row row) store.Edit {
	if row.cancelled {
		return store.Edit{Target: store.Target{Key: string(row.Key)}}
	}
	return store.Edit{Offer: store.Offer{
		Entry: r.queue.Store.NewEntry(row.payload), When: store.At(store.Score(row.Due)), Key: string(row.Key), Replace: true,
	}}
}

// indexOthers gives Java's items their keys, so that a cancel or a replacement finds them.
func (r *relay) indexOthers(ctx context.Context) error {
	if r.indexer == nil {
		return nil
	}
	undecodable, err := r.indexer.CatchUp(ctx)
	if undecodable.Count > 0 {
		r.queue.Log.Warn("the outbox cannot cancel pending items that cannot be decoded", "items", undecodable.Count, "error", undecodable.Last)
	}
	return err
}

// apply returns how many edits were applied before the first failure.
func (r *relay) apply(ctx context.Context, edits []store.Edit) (done int, err error) {
	for done < len(edits) {
		outcomes, _ := r.editor.ApplyInOrder(ctx, edits[done:])
		for _, outcome := range outcomes {
			// If a failover undoes an unconfirmed edit, it undoes the position too.
			if outcome.Err != nil && !errors.Is(outcome.Err, fault.ErrNotDurable) {
				return done, outcome.Err
			}
			done++
		}
	}
	return done, nil
}

// setAside takes a row that Redis has refused out of its batch, and later offers from a size
// up, so that they hold up no others. It returns the failure to report.
func (r *relay) setAside(ctx context.Context, row row, size int, refused *store.Progress, failure error) error {
	// This shows that Redis works and lacks the row. As it changes the position's text, a
	// script that is still on its way will do nothing.
	if r.queue.Store.MoveProgress(ctx, store.Progress{Field: refused.Field, From: refused.From, To: refused.From + " "}) != nil {
		return failure
	}
	r.retryAside = time.Now().Add(setAsidePause)
	if err := r.table.setAside(ctx, row, size); err != nil {
		return errors.Join(failure, err)
	}
	return fmt.Errorf("%w, since Redis did not take the %d bytes of the key %.60q: %w", errSetAside, row.size, row.Key, failure)
}
