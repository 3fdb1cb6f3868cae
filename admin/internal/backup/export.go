// Package backup copies queues to files and back. Package queuefile has the files' format.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/rdelay/rdelay/admin/internal/queuefile"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// These are documented in package admin.
var (
	ErrNoQueue  = errors.New("no such queue")
	ErrNotWhole = errors.New("the file is not whole")
)

const (
	// progressStep is the number of exported items from one report to the next.
	progressStep = 500
	// maxRounds is how often an export reads a queue before it gives up on being whole.
	maxRounds = 8
)

// ConcernsOneQueue reports whether an error of [Export] leaves the file fit for more
// queues, and says nothing of theirs.
func ConcernsOneQueue(err error) bool {
	return link.Denied(err) || slices.ContainsFunc([]error{ErrNoQueue, ErrNotWhole, fault.ErrWrongType, fault.ErrInvalid}, func(kind error) bool {
		return errors.Is(err, kind)
	})
}

// Export writes a queue's items and repeats. It returns their number, and whether it wrote
// an export at all. One that lacks items says so in its last line or, unless the error
// [ConcernsOneQueue], lacks that line. For mayBeEmpty, see [CheckExists].
func Export(ctx context.Context, queue *handle.Core, w io.Writer, mayBeEmpty bool, progress func(done, total int)) (items int, begun bool, err error) {
	s := queue.Store
	stats, err := s.Stats(ctx)
	if err == nil {
		err = CheckExists(ctx, s, stats, mayBeEmpty)
	}
	if err != nil {
		return 0, false, err
	}
	if stats.Recorded != "" {
		queue.NoteChange(ctx, store.Exporter) // nothing else renews the record of a queue that only Java uses
	}
	e := &exporter{store: s, log: s.ChangeLog(), ledger: newLedger(stats), out: queuefile.NewWriter(w, queue.Name, stats), progress: progress, total: stats.Items()}
	err = e.run(ctx)
	if orphans := stats.Listed - stats.Pending; err == nil && orphans > 0 {
		err = fmt.Errorf("%w: the order list has entries that the timeout set has lost (%d); run rdelay doctor --repair, and export again", ErrNotWhole, orphans)
	}
	if progress(e.out.Written(), e.total); err == nil || ConcernsOneQueue(err) {
		err = cmp.Or(e.out.Close(err == nil), err)
	}
	return e.out.Written(), true, err
}

// CheckExists tells an empty queue from a mistyped name, which is [ErrNoQueue]. One that
// only Java uses leaves no key when it drains, so a caller that has seen it says mayBeEmpty.
func CheckExists(ctx context.Context, s *store.Queue, stats store.Stats, mayBeEmpty bool) error {
	if stats.Recorded != "" {
		return s.CheckName(stats.Recorded)
	}
	presence, err := s.Presence(ctx)
	if err == nil && !mayBeEmpty && !presence.IsQueue && !presence.HasReady && stats.Items() == 0 {
		return fmt.Errorf("%w: Redis has no item and no record under that name; if it is right, run rdelay register with it", ErrNoQueue)
	}
	return cmp.Or(err, s.CheckName(presence.Name))
}

// exporter reads a queue that may be in use. It reads the states in the order that items
// pass through them, so an item that moves on is met later, and it learns of those that
// move back from the log of changes. The ledger keeps it from writing an item twice.
type exporter struct {
	store  *store.Queue
	log    *store.ChangeLog
	ledger *ledger
	out    *queuefile.Writer

	progress func(done, total int)
	total    int

	readyLength    int  // when the log was last read
	pendingInDoubt bool // a pending item may have been missed in this round
	laterInDoubt   bool // one in a later state may have been
}

func (e *exporter) run(ctx context.Context) error {
	if err := e.catchUp(ctx); err != nil {
		return err
	}
	for _, set := range []string{e.store.Keys.Retries(), e.store.Keys.Dead()} {
		if err := store.Each(e.store.Pages(ctx, set), e.ledger.failedEarlier); err != nil {
			return err
		}
	}
	e.pendingInDoubt = true
	for range maxRounds {
		for _, step := range []func(context.Context) error{e.repeats, e.pending, e.setAside, e.ready, e.held, e.inTransit, e.catchUp} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if !e.pendingInDoubt && !e.laterInDoubt {
			return nil
		}
	}
	return fmt.Errorf("%w: items kept moving in ways that it cannot follow; pause the consumers and any bulk action, and export again", ErrNotWhole)
}

// catchUp reads the log to its end. Call it between reading a page and writing it, so that
// the ledger knows the earlier IDs of the page's items.
func (e *exporter) catchUp(ctx context.Context) error {
	for {
		changes, err := e.log.Read(ctx)
		if err != nil {
			return err
		}
		if changes.Missed {
			e.pendingInDoubt = true
			e.ledger.forgetDueTimes()
		}
		for _, id := range changes.Returned {
			e.laterInDoubt = !e.ledger.returned(id) || e.laterInDoubt
		}
		for _, change := range changes.Rescheduled {
			if e.ledger.rescheduled(change.Old, change.New); change.Item == nil {
				e.laterInDoubt = e.laterInDoubt || change.Old == store.ID{}
			} else if err := e.write(*change.Item); err != nil {
				return err
			}
		}
		if e.readyLength = changes.Ready; !changes.More {
			e.ledger.leftPending = changes.Head
			if changes.InTransit { // they may have left for another queue, and not for the ready list
				e.ledger.forgetDueTimes()
			}
			return nil
		}
	}
}

func (e *exporter) write(item store.Item) error {
	if !e.ledger.admit(&item) {
		return nil
	}
	if (e.out.Written()+1)%progressStep == 0 {
		defer e.progress(e.out.Written()+1, e.total)
	}
	return e.out.Item(item)
}

// writeRepeat puts an occurrence to come on its repeat's line, so that an import can skip
// both. One that is due already is owed in any case, and is left to be a plain item.
func (e *exporter) writeRepeat(repeat store.Repeat) error {
	if repeat.Payload == nil || !e.ledger.admitRepeat(repeat.Name) {
		return nil // one that has lost its payload never falls due
	}
	occurrence := store.Item{State: store.StatePending, Member: store.Member{Score: repeat.Pending.Due}, Tag: repeat.Pending.Tag, Payload: repeat.Payload}
	if occurrence.Tag == "" || !repeat.Time.After(e.ledger.leftPending.Now) || !e.ledger.admit(&occurrence) {
		repeat.Pending = store.ID{}
	}
	return e.out.Repeat(repeat)
}

func (e *exporter) repeats(ctx context.Context) error {
	for repeat, err := range e.store.Repeats(ctx) {
		if err == nil {
			err = e.writeRepeat(repeat)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) pending(ctx context.Context) error {
	if !e.pendingInDoubt {
		return nil
	}
	e.pendingInDoubt = false
	return store.Each(e.caughtUp(ctx, e.store.Walk(ctx, store.StatePending), func([]store.Item) {}), e.write)
}

// caughtUp catches up after each page, and then calls before.
func (e *exporter) caughtUp(ctx context.Context, pages iter.Seq2[[]store.Item, error], before func([]store.Item)) iter.Seq2[[]store.Item, error] {
	return func(yield func([]store.Item, error) bool) {
		for page, err := range pages {
			if err == nil {
				err = e.catchUp(ctx)
			}
			if err == nil {
				before(page)
			}
			if !yield(page, err) {
				return
			}
		}
	}
}

func (e *exporter) setAside(ctx context.Context) error {
	return store.Each(e.store.Walk(ctx, store.StateSetAside), e.write)
}

func (e *exporter) ready(ctx context.Context) error {
	if err := e.catchUp(ctx); err != nil {
		return err
	}
	e.laterInDoubt = false // whatever went back before now is still ahead
	e.ledger.beginReady()
	reading := readyReading{length: e.readyLength}
	err := store.Each(e.caughtUp(ctx, e.store.Walk(ctx, store.StateReady), func(page []store.Item) {
		e.ledger.creditTransferred()
		reading.add(page, e.readyLength)
	}), e.write)
	if err != nil {
		return err
	}
	head, _, err := e.store.PeekReady(ctx)
	e.ledger.endReady(reading.split(head))
	e.laterInDoubt = e.laterInDoubt || reading.mayHaveSkipped()
	return err
}

func (e *exporter) held(ctx context.Context) error {
	return store.Each(e.store.AllHeld(ctx), e.write)
}

func (e *exporter) inTransit(ctx context.Context) error {
	items, repeats, err := e.store.InTransit(ctx)
	for _, repeat := range repeats {
		err = cmp.Or(err, e.writeRepeat(repeat))
	}
	for _, item := range items {
		err = cmp.Or(err, e.write(item))
	}
	return err
}
