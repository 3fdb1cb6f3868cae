package queuefile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/rdelay/rdelay/internal/store"
)

// Writer writes one export, which a reader accepts only after Close.
type Writer struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
	written int
}

// NewWriter begins the export of a queue.
func NewWriter(w io.Writer, queue string, stats store.Stats) *Writer {
	out := &Writer{buffer: bufio.NewWriterSize(w, 64<<10)}
	out.encoder = json.NewEncoder(out.buffer)
	out.encoder.SetEscapeHTML(false)
	_ = out.encoder.Encode(newHeader(queue, SettingsOf(stats))) // the buffer keeps any error for the next write
	return out
}

// Item writes an item.
func (w *Writer) Item(item store.Item) error { return w.write(itemRecord(item)) }

// Repeat writes a repeat, and its pending occurrence if it has one.
func (w *Writer) Repeat(repeat store.Repeat) error { return w.write(repeatRecord(repeat)) }

// Written returns the number of items and repeats so far.
func (w *Writer) Written() int { return w.written }

func (w *Writer) write(r record) error {
	w.written++
	return w.encoder.Encode(r)
}

// Close ends the export, and notes in it if it is not whole.
func (w *Writer) Close(whole bool) error {
	if err := w.encoder.Encode(record{End: &w.written, Incomplete: !whole}); err != nil {
		return err
	}
	return w.buffer.Flush()
}

// Trim copies an export that a [Writer] made, with only the items for which keep is true,
// and returns their number.
func Trim(w io.Writer, export io.Reader, keep []bool) (kept int, err error) {
	in, out := bufio.NewReader(export), bufio.NewWriter(w)
	for i := -1; i < len(keep); i++ { // the header is the first line
		line, err := in.ReadBytes('\n')
		if err != nil {
			return 0, fmt.Errorf("read line %d of the export: %w", i+2, err)
		}
		if i < 0 || keep[i] {
			_, _ = out.Write(line) // Flush reports any error
		}
		if i >= 0 && keep[i] {
			kept++
		}
	}
	return kept, cmp.Or(json.NewEncoder(out).Encode(record{End: &kept}), out.Flush())
}

// BeginBackup writes what comes before a backup's exports.
func BeginBackup(w io.Writer) error {
	return json.NewEncoder(w).Encode(header{Format: backupFormat, Version: backupVersion})
}

// EndBackup writes what comes after them.
func EndBackup(w io.Writer, queues int, whole bool) error {
	return json.NewEncoder(w).Encode(record{Queues: &queues, Incomplete: !whole})
}
