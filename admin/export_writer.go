package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/store"
)

// exportWriter writes items as one export, which is whole only after close.
type exportWriter struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
	stats   store.Stats // the queue's, at the start
	version int
	written int
	onWrite func() // may be nil
}

// beginExport writes the header, whose version depends on what may follow.
func (q *Queue) beginExport(ctx context.Context, w io.Writer, withRepeats bool) (*exportWriter, error) {
	stats, err := q.store.Stats(ctx)
	var withRetryKeys bool
	if err == nil && stats.Retrying > 0 {
		withRetryKeys, err = q.store.HasRetryKeys(ctx)
	}
	if err != nil {
		return nil, err
	}
	h := newHeader(q.Name(), stats)
	if withRepeats || withRetryKeys {
		h.Version = latestVersion
	}
	e := &exportWriter{buffer: bufio.NewWriterSize(w, 64<<10), stats: stats, version: h.Version}
	e.encoder = json.NewEncoder(e.buffer)
	e.encoder.SetEscapeHTML(false)
	return e, e.encoder.Encode(h)
}

func (e *exportWriter) write(r record) error {
	if e.written++; e.onWrite != nil {
		e.onWrite()
	}
	return e.encoder.Encode(r)
}

func (e *exportWriter) ready(payload []byte) error {
	return e.write(newRecord(StateReady, string(payload)))
}

// pending writes an item whose due time overflowed as set aside, which transfer would make it.
func (e *exportWriter) pending(p store.Pending) error {
	if p.ID.Due.Overflowed() {
		return e.aside(store.Member{Value: string(compat.Entry{Tag: p.ID.Tag, Payload: p.Payload}.Bytes()), Score: p.ID.Due})
	}
	return e.write(pendingRecord(p))
}

func (e *exportWriter) held(state State, item store.Held) error {
	if e.version == plainVersion {
		item.Key = "" // it got one after the export began
	}
	return e.write(heldRecord(state, item))
}

func (e *exportWriter) aside(m store.Member) error {
	return e.write(newRecord(StateSetAside, m.Value).at(m.Score))
}

func (e *exportWriter) close() error {
	if err := e.encoder.Encode(record{End: &e.written}); err != nil {
		return err
	}
	return e.buffer.Flush()
}
