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
	edits, before := make([]store.Edit, len(rows)), make([]progress[position], len(rows))
	for i := range rows {
		next := end
		if !all || i < len(rows)-1 {
			next = positionAt(&rows[i].cursor)
		}
		edits[i], before[i] = r.editOf(rows[i]), *at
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
		err = r.noteRefusal(ctx, before[done], rows[done], 0, err)
	case len(edits[done].Entry) > alwaysFits:
		err = r.noteRefusal(ctx, before[done], rows[done], rows[done].size, err)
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

// noteRefusal has a row that Redis refused set aside, with later offers from a size up, so that
// they hold up no others. It returns the failure to report.
//
// A row that one relay sends while another sets it aside would be sent twice. So the refusal
// goes into the position first. That shows that Redis works and lacks the row, stops any script
// that is still on its way, and makes every relay call setAside before it sends.
func (r *relay) noteRefusal(ctx context.Context, at progress[position], row row, size int, failure error) error {
	next := at.value
	next.Refused = &refusal{cursor: row.cursor, Batch: row.batch, Size: size}
	if r.queue.Store.MoveProgress(ctx, at.moveTo(next)) != nil {
		return failure
	}
	return fmt.Errorf("%w, since Redis did not take the %d bytes of the key %.60q: %w", errSetAside, row.size, row.Key, failure)
}

// setAside reports whether the refused rows have all left their batch. Redis then forgets
// the refusal with the position's next move.
func (r *relay) setAside(ctx context.Context, at *position) (done bool, err error) {
	left, err := r.table.setAside(ctx, *at.Refused)
	if err != nil || left > 0 {
		return false, err
	}
	at.Refused, r.retryAside = nil, time.Now().Add(setAsidePause)
	return true, nil
}
