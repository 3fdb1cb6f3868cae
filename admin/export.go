package admin

import (
	"context"
	"io"
	"iter"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// progressStep is the number of exported items from one report to the next.
const progressStep = 500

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
		// The header depends on whether there is a first repeat.
		nextRepeat, stop := iter.Pull2(q.store.Repeats(ctx))
		defer stop()
		repeat, err, more := nextRepeat()
		if err != nil {
			return 0, err
		}
		out, err := q.beginExport(ctx, w, more)
		if err != nil {
			return 0, err
		}
		total := itemsIn(out.stats)
		out.onWrite = func() {
			if out.written%progressStep == 0 {
				options.Progress.report(out.written, total)
			}
		}

		e := &exporter{store: q.store, out: out, leased: map[string]bool{}, occurrences: map[store.ID]bool{}}
		for ; more; repeat, err, more = nextRepeat() {
			if err == nil {
				err = e.repeat(repeat)
			}
			if err != nil {
				return out.written, err
			}
		}
		// Leases are also read before the ready list, as a worker may put an item back.
		for _, part := range []func(context.Context) error{e.pending, e.setAside, e.inFlight, e.ready, e.held} {
			if err := part(ctx); err != nil {
				return out.written, err
			}
		}
		options.Progress.report(out.written, total)
		return out.written, out.close()
	})
}

func itemsIn(s store.Stats) int {
	return s.Pending + s.Ready + s.Leased + s.Retrying + s.Dead + s.SetAside
}

type exporter struct {
	store       *store.Queue
	out         *exportWriter
	leased      map[string]bool   // the IDs that were written as in flight
	occurrences map[store.ID]bool // those that were written with their repeats
}

// repeat writes an occurrence to come on its repeat's line, so that an import can skip
// both. One that is due already is owed in any case, and is left to be a plain item.
func (e *exporter) repeat(r store.Repeat) error {
	if r.Payload == nil {
		return nil // part of it was lost, so it never falls due
	}
	if !r.Time.After(e.out.stats.Now) {
		r.Pending = store.ID{}
	}
	e.occurrences[r.Pending] = true
	return e.out.write(repeatRecord(r))
}

// pending writes a malformed entry as set aside, which transfer would make it.
func (e *exporter) pending(ctx context.Context) error {
	for members, err := range e.store.Pages(ctx, e.store.Keys.Timeout) {
		var items []store.Pending
		for _, member := range members {
			entry, malformed := compat.ParseEntry([]byte(member.Value))
			if id := (store.ID{Due: member.Score, Tag: entry.Tag}); malformed != nil {
				if err := e.out.aside(member); err != nil {
					return err
				}
			} else if !e.occurrences[id] {
				items = append(items, store.Pending{ID: id, Payload: entry.Payload})
			}
		}
		if len(items) > 0 {
			err = e.store.ReadOfferKeys(ctx, items)
		}
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := e.out.pending(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exporter) setAside(ctx context.Context) error {
	return each(flatten(e.store.Pages(ctx, e.store.Keys.SetAside)), e.out.aside)
}

func (e *exporter) inFlight(ctx context.Context) error {
	return each(e.store.HeldItems(ctx, e.store.Keys.Leases), func(item store.Held) error {
		return e.writeHeld(StateInFlight, item)
	})
}

func (e *exporter) ready(ctx context.Context) error {
	return each(e.store.ReadyPayloads(ctx), e.out.ready)
}

func (e *exporter) held(ctx context.Context) error {
	keys := &e.store.Keys
	states := map[string]State{keys.Leases: StateInFlight, keys.Retries: StateRetrying, keys.Dead: StateDead}
	return each(e.store.AllHeld(ctx), func(item store.Placed) error { return e.writeHeld(states[item.Set], item.Held) })
}

// writeHeld passes over an item that it has written as in flight. Each renewal
// moves a lease to the end of its set, where it would be read again.
func (e *exporter) writeHeld(state State, item store.Held) error {
	if e.leased[item.ID] {
		return nil
	}
	if state == StateInFlight {
		e.leased[item.ID] = true
	}
	return e.out.held(state, item)
}
