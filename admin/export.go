package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// progressStep is the number of exported items from one report to the next.
const progressStep = 500

// ExportOptions configures [Queue.Export]. The zero value is ready to use.
type ExportOptions struct {
	Progress Progress
}

// Export writes the items of every state to w as JSON Lines, with every byte, ID,
// key and time, and returns how many it wrote. It changes nothing. After an error the
// output lacks its last line, so [Queue.Import] refuses it.
//
// It is not a snapshot. It reads the states in the order that items pass through
// them, so on a queue in use an item that moves on may be written twice. For an
// exact copy, stop consumers and transfer first.
func (q *Queue) Export(ctx context.Context, w io.Writer, options ExportOptions) (int, error) {
	return handle.Call(q.core, "export", func() (int, error) {
		s, err := q.store.Stats(ctx)
		if err != nil {
			return 0, err
		}
		buffer := bufio.NewWriterSize(w, 64<<10)
		e := &exporter{
			store: q.store, encoder: json.NewEncoder(buffer), progress: options.Progress, leased: map[string]bool{},
			total: s.Pending + s.Ready + s.Leased + s.Retrying + s.Dead + s.SetAside,
		}
		e.encoder.SetEscapeHTML(false)
		if err := e.run(ctx, q.Name()); err != nil {
			return e.written, err
		}
		return e.written, buffer.Flush()
	})
}

type exporter struct {
	store          *store.Queue
	encoder        *json.Encoder
	progress       Progress
	written, total int
	leased         map[string]bool // the IDs that were written as in flight
}

func (e *exporter) run(ctx context.Context, name string) error {
	shown := strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, name)
	if err := e.encoder.Encode(header{Format: formatName, Version: formatVersion, Queue: shown}); err != nil {
		return err
	}
	// Leases are also read before the ready list, as a worker may put an item back.
	for _, part := range []func(context.Context) error{e.pending, e.setAside, e.inFlight, e.ready, e.held} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	e.progress.report(e.written, e.total)
	return e.encoder.Encode(record{End: &e.written})
}

func (e *exporter) write(r record) error {
	if e.written++; e.written%progressStep == 0 {
		e.progress.report(e.written, e.total)
	}
	return e.encoder.Encode(r)
}

func (e *exporter) writeAside(m store.Member) error {
	return e.write(newRecord(StateSetAside, m.Value).at(m.Score))
}

// pending writes a malformed entry as set aside, which transfer would make it.
func (e *exporter) pending(ctx context.Context) error {
	for members, err := range e.store.Pages(ctx, e.store.Keys.Timeout) {
		var items []store.Pending
		for _, member := range members {
			if entry, malformed := compat.ParseEntry([]byte(member.Value)); malformed == nil {
				items = append(items, store.Pending{ID: store.ID{Due: member.Score, Tag: entry.Tag}, Payload: entry.Payload})
			} else if err := e.writeAside(member); err != nil {
				return err
			}
		}
		if len(items) > 0 {
			err = e.store.ReadOfferKeys(ctx, items)
		}
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := e.write(pendingRecord(item)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exporter) setAside(ctx context.Context) error {
	return each(flatten(e.store.Pages(ctx, e.store.Keys.SetAside)), e.writeAside)
}

func (e *exporter) inFlight(ctx context.Context) error {
	return each(e.store.HeldItems(ctx, e.store.Keys.Leases), func(item store.Held) error {
		return e.writeHeld(StateInFlight, item)
	})
}

func (e *exporter) ready(ctx context.Context) error {
	return each(e.store.ReadyPayloads(ctx), func(payload []byte) error { return e.write(newRecord(StateReady, string(payload))) })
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
	return e.write(heldRecord(state, item))
}
