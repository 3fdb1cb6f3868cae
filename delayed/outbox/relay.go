package outbox

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/editor"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/indexer"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	pollInterval   = 100 * time.Millisecond
	failurePause   = 500 * time.Millisecond
	reportInterval = time.Second
	setAsidePause  = 5 * time.Second
	stepTimeout    = time.Minute
	// Up to this many lost batches are sent again in their turn, which reads no other rows.
	// More are replayed by due time, beside new batches.
	smallLoss = 50
)

// relay makes Redis agree with the table.
//
// Transactions commit in any order, so the table is no log until the relay makes it one: it
// gives committed rows the next batch number, and commits that before it sends them. Redis
// follows this log as a replica would, and keeps its position in it. Each script checks and
// moves that position, so relays need no leader, and may die or stall at any point.
//
// A batch is numbered only when Redis has the one before. So a Redis that is further
// behind has lost data, and its position says exactly what.
type relay struct {
	queue   *handle.Core
	indexer *indexer.Indexer // nil without a key function
	editor  *editor.Editor
	table   *table

	mu         sync.Mutex // held for a step
	source     string
	reached    int64 // the latest batch that Redis was seen to have
	retryAside time.Time
	event      rdelay.OutboxEvent // what is still to be reported
	reported   time.Time
}

// run returns an error only if no retry can help.
func (r *relay) run(ctx context.Context) error {
	for ctx.Err() == nil {
		switch more, err := r.step(ctx); {
		case errors.Is(err, ErrTableVersion):
			return err
		case errors.Is(err, store.ErrProgressMoved): // leave the work to the relay that is at it
			backoff.Sleep(ctx, pollInterval)
		case errors.Is(err, errSetAside):
			r.reportFailure(ctx, err)
			backoff.Sleep(ctx, pollInterval)
		case err != nil:
			r.reportFailure(ctx, err)
			backoff.Sleep(ctx, failurePause)
		case !more:
			backoff.Sleep(ctx, pollInterval)
		}
	}
	return nil
}

// flush sends all that has been committed, before a test's clock moves.
func (r *relay) flush(ctx context.Context, _ time.Time) error {
	for r.queue.Scope.Err() == nil {
		if more, err := r.step(ctx); !errors.Is(err, store.ErrProgressMoved) && (err != nil || !more) {
			return r.queue.Fail("relay", err)
		}
	}
	return nil
}

// step sends at most one batch and one page of a replay, and reports whether more is waiting.
func (r *relay) step(ctx context.Context) (more bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.report()
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()

	// Redis is read first, so that it can be ahead only if the database has gone back.
	at, redisErr := readProgress[position](ctx, r.queue.Store, r.source)
	status, err := r.table.status(ctx)
	if err != nil {
		return false, err
	}
	if status.source != r.source {
		r.source, r.reached = status.source, 0
		return true, nil
	}
	r.event.Lag = lag(status, at.value.Replay, max(at.value.Batch, r.reached))
	if redisErr != nil {
		return false, redisErr
	}

	switch behind := status.lastBatch - at.value.Batch; {
	case behind < 0 || behind == 0 && at.value.After != nil:
		r.queue.Log.Warn("the outbox's table has gone back in time; replaying all of it")
		return true, r.table.renewSource(ctx, r.source)
	case at.value.Lost < status.lastBatch && (behind > 1 || behind == 1 && at.value.Batch < r.reached):
		return true, r.noteLoss(ctx, at, status)
	}

	r.reached = at.value.Batch
	if at.value.Refused != nil {
		if done, err := r.setAside(ctx, &at.value); !done {
			return false, err
		}
	}
	if more, err = r.sendBatch(ctx, &at, status); err == nil && at.value.Replay != nil {
		return true, r.replayPage(ctx, &at, status.now)
	}
	return more, err
}

func lag(s status, replay *replay, reached int64) time.Duration {
	oldest := s.now
	s.inLastBatch.Valid = s.inLastBatch.Valid && reached < s.lastBatch
	for _, written := range []sql.NullInt64{s.unsent, s.setAside, s.inLastBatch} {
		if written.Valid {
			oldest = min(oldest, written.Int64)
		}
	}
	if replay != nil {
		oldest = min(oldest, replay.Began)
	}
	return time.Duration(s.now-oldest) * time.Millisecond
}

// sendBatch sends the batch that Redis lacks, or else a new one.
func (r *relay) sendBatch(ctx context.Context, at *progress[position], status status) (more bool, err error) {
	batch, isNew := at.value.Batch+1, at.value.Batch == status.lastBatch
	if isNew {
		from := int64(batchUnsent)
		if status.setAside.Valid && time.Now().After(r.retryAside) {
			from = batchSetAside
		} else if !status.unsent.Valid {
			return false, nil
		}
		if err := r.table.number(ctx, status.lastBatch, from); err != nil {
			return false, err
		}
	}
	rows, err := r.table.read(ctx, r.table.sql.readBatch, at.value.After, batch)
	if err != nil {
		return false, err
	}
	if isNew && len(rows) == 0 { // they are locked, and must not keep the other kind waiting
		r.retryAside = time.Now().Add(setAsidePause)
	}
	start, end := at.value, at.value
	end.Batch, end.After = batch, nil
	sent, err := r.send(ctx, at, rows, end, func(after *cursor) position {
		next := start
		next.After = after
		return next
	})
	if batch <= start.Lost {
		r.countReplayed(sent, status.now)
	}
	if err == nil {
		r.reached = at.value.Batch
	}
	return !isNew || len(rows) == batchRows || at.value.Batch < batch || status.setAside.Valid && len(rows) > 0, err
}

// noteLoss decides how lost batches are sent again. Only one relay's decision counts.
func (r *relay) noteLoss(ctx context.Context, at progress[position], status status) error {
	next, batches := at.value, status.lastBatch-at.value.Batch
	if next.Replay == nil && (batches > smallLoss || next.Batch == 0) {
		next = position{Batch: status.lastBatch, Replay: &replay{From: next.Batch, To: status.lastBatch, Began: status.now}}
	}
	next.Lost = status.lastBatch
	if err := r.queue.Store.MoveProgress(ctx, at.moveTo(next)); err != nil {
		return err
	}
	r.event.Losses++
	r.queue.Log.Warn("Redis lacks rows of the outbox that it once had; sending them again", "batches", batches)
	return nil
}

// replayPage sends the lost rows among the next that fall due.
func (r *relay) replayPage(ctx context.Context, at *progress[position], now int64) error {
	start, lost := at.value, *at.value.Replay
	page, err := r.table.read(ctx, r.table.sql.readByDue, lost.After)
	if err != nil {
		return err
	}
	positionAt := func(after *cursor) position {
		next := start
		next.Replay = &replay{From: lost.From, To: lost.To, After: after, Began: lost.Began}
		return next
	}
	end := start
	end.Replay = nil
	if len(page) == batchRows {
		end = positionAt(&page[len(page)-1].cursor)
	}
	var rows []row
	for _, row := range page {
		if lost.From < row.batch && row.batch <= lost.To {
			rows = append(rows, row)
		}
	}
	sent, err := r.send(ctx, at, rows, end, positionAt)
	r.countReplayed(sent, now)
	return err
}

func (r *relay) countReplayed(sent []row, now int64) {
	r.event.Replayed += len(sent)
	for _, row := range sent {
		if !row.cancelled && row.Due <= now {
			r.event.Overdue++
		}
	}
}

// report tells the observer of any work at once, and otherwise now and then.
func (r *relay) report() {
	if r.event.Sent+r.event.Losses > 0 || r.event.Err != nil || time.Since(r.reported) >= reportInterval {
		r.event.Queue = r.queue.Name
		r.queue.Observe(r.event)
		r.event, r.reported = rdelay.OutboxEvent{Lag: r.event.Lag}, time.Now()
	}
}

func (r *relay) reportFailure(ctx context.Context, err error) {
	if ctx.Err() != nil {
		return
	}
	r.queue.Log.Warn("the outbox's relay failed; trying again", "error", err)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.event.Err = r.queue.Fail("relay", err)
	r.report()
}
