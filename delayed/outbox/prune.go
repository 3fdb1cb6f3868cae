package outbox

import (
	"context"
	"errors"
	"hash/maphash"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// mark names the rows whose items had all left the timeout set at one instant. It is stored
// in Redis beside the position, so that it goes back with the items. Times are Redis's.
type mark struct {
	Batch    int64 `json:"batch"` // the rows up to this batch
	Due      int64 `json:"due"`   // that were due by this time
	Made     int64 `json:"made"`
	Consumed int64 `json:"consumed,omitempty"` // when they were seen to have left the ready list too
}

// pruner deletes the rows whose items have left Redis. Java reports nothing of what it
// consumes, so the pruner makes a mark, waits until the ready list has moved past it, waits
// for the retention period, deletes the marked rows, and makes the next mark.
type pruner struct {
	queue     *handle.Core
	table     *table
	retention time.Duration
}

func (p *pruner) run(ctx context.Context, failed func(context.Context, error)) {
	for ctx.Err() == nil {
		if err := p.step(ctx); err != nil {
			failed(ctx, err)
		}
		backoff.Sleep(ctx, p.retention/5)
	}
}

func (p *pruner) step(ctx context.Context) error {
	expired, err := p.moveMark(ctx)
	if errors.Is(err, store.ErrProgressMoved) || errors.Is(err, fault.ErrClosed) {
		return nil
	} else if expired == nil {
		return err
	}
	return p.deleteUpTo(ctx, *expired)
}

// moveMark returns the mark whose rows this process is to delete, if any. Should it die
// first, the next mark covers those rows too.
func (p *pruner) moveMark(ctx context.Context) (expired *mark, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	status, err := p.table.status(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := readProgress[mark](ctx, p.queue.Store, status.source+":mark")
	if err != nil {
		return nil, err
	}
	// The mark must exist before the rest is read, or a wipe meanwhile would go unnoticed.
	if stored.text == "" {
		if err := p.queue.Store.MoveProgress(ctx, stored.moveTo(mark{})); err != nil {
			return nil, err
		}
	}
	at, err := readProgress[position](ctx, p.queue.Store, status.source)
	if err != nil || at.value.Replay != nil {
		return nil, err
	}
	stats, err := p.queue.Store.Stats(ctx)
	if err != nil {
		return nil, err
	}
	fresh := mark{Batch: at.value.Batch, Due: stats.Now.UnixMilli(), Made: stats.Now.UnixMilli()}
	if stats.Pending > 0 {
		fresh.Due = min(fresh.Due, stats.NextDue.UnixMilli()-1)
	}

	next := stored.value
	switch {
	case next.Consumed != 0 && fresh.Made < next.Consumed+p.retention.Milliseconds():
		return nil, nil
	case next.Consumed != 0:
		expired, next = new(next), fresh
	case next.Made == 0:
		next = fresh
	}
	consumed, err := p.isConsumed(ctx, next, fresh, stats.Ready)
	if err != nil {
		return nil, err
	}
	if consumed {
		next.Consumed = fresh.Made
	}
	if err := p.queue.Store.MoveProgress(ctx, stored.moveTo(next)); err != nil {
		return nil, err
	}
	return expired, nil
}

// isConsumed reports whether a mark's items have left the ready list. A busy list may never
// be seen empty. But items leave it in order, so they have left if at least as many have
// become ready since as it now holds.
func (p *pruner) isConsumed(ctx context.Context, m, now mark, ready int) (bool, error) {
	var since int
	err := p.table.queryRow(ctx, p.table.sql.countDue, m.Made, now.Due, now.Batch, ready).Scan(&since)
	return since >= ready, err
}

// deleteUpTo deletes a mark's rows, but for one row for each item that workers still hold.
//
// A snapshot may have an item that a row has replaced, and that is not yet due. Such a row
// is retired: it becomes a cancel, and stays until that time.
func (p *pruner) deleteUpTo(ctx context.Context, m mark) error {
	seed, held := maphash.MakeSeed(), map[uint64]int{}
	if err := p.queue.Store.EachHeldPayload(ctx, func(payload string) { held[maphash.String(seed, payload)]++ }); err != nil {
		return err
	}
	for after := (*cursor)(nil); ; {
		rows, err := p.table.read(ctx, p.table.sql.readByDue, after)
		if err != nil {
			return err
		}
		var deleted, retired [][]byte
		for _, row := range rows {
			if row.Due > m.Due || row.batch < 1 || row.batch > m.Batch {
				continue
			}
			if len(held) > 0 && !row.cancelled {
				if _, err := p.table.load(ctx, &row); err != nil {
					return err
				}
				if digest := maphash.Bytes(seed, row.payload); held[digest] > 0 {
					held[digest]--
					continue
				}
			}
			if row.keep > m.Due {
				retired = append(retired, row.Key)
			} else {
				deleted = append(deleted, row.Key)
			}
		}
		if err := errors.Join(p.table.change(ctx, p.table.sql.delete, deleted, m.Batch), p.table.change(ctx, p.table.sql.retire, retired, m.Batch)); err != nil {
			return err
		}
		if len(rows) < batchRows || rows[len(rows)-1].Due > m.Due {
			return nil
		}
		after = &rows[len(rows)-1].cursor
	}
}
