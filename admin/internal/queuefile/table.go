package queuefile

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// readTable reads a schedule or a listing in CSV or TSV. The preview is the start of the text.
func (r *reader) readTable(ctx context.Context, buffered *bufio.Reader, preview []byte) error {
	text := io.Reader(buffered)
	if bytes.IndexByte(preview, '\n') < 0 && bytes.IndexByte(preview, '\r') >= 0 {
		text, preview = returnsToNewlines{text}, bytes.ReplaceAll(preview, []byte("\r"), []byte("\n"))
	}
	t, size, err := r.findHeader(preview)
	if err != nil {
		return err
	}
	_, _ = buffered.Discard(size) // the preview is still in the buffer
	limited, renew := r.limit(text)
	var unread bytes.Buffer // what package csv has been given, from the start of its next row
	rows, headerLine := t.newReader(io.TeeReader(limited, &unread)), r.number

	r.begin(header{})
	for renew(); ctx.Err() == nil; renew() {
		start := rows.InputOffset()
		row, err := rows.Read()
		source := unread.Next(int(rows.InputOffset() - start))
		syntax, badSyntax := errors.AsType[*csv.ParseError](err)
		if badSyntax {
			r.number = headerLine + syntax.StartLine
		} else if err == nil {
			line, _ := rows.FieldPos(0)
			r.number = headerLine + line
		}
		switch {
		case limited.N == 0:
			return r.tooLong()
		case badSyntax:
			return r.invalid(fmt.Errorf(`%w; put a cell that has a " in quotes, and write each of its own as ""`, syntax.Err))
		case errors.Is(err, io.EOF):
			r.end()
			return nil
		case err == nil:
			err = r.readRow(t, row, func(cell int) string { return sourceOf(rows, string(source), cell) })
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

var errRunawayQuote = errors.New(`a cell starts with " and takes in later ones; put it in quotes, and write each of its own as ""`)

// readRow passes over an empty row, and the header of a file that was joined to the first.
func (r *reader) readRow(t *table, row []string, sourceOf func(cell int) string) (err error) {
	row[0] = strings.TrimPrefix(row[0], "\uFEFF")
	if !slices.ContainsFunc(row, hasText) || slices.Equal(row, t.header) {
		return nil
	}
	for i, cell := range row {
		switch {
		case !isText([]byte(cell)):
			return r.invalid(errNotText)
		case hasText(cell) && (i >= len(t.header) || !slices.ContainsFunc(t.header[i:], hasText)):
			return r.invalid(fmt.Errorf("the cell %.30q has no header; put a cell that has a %q in quotes", cell, t.delimiter))
		case t.delimiter == '\t' && strings.Contains(cell, "\n") && strings.Contains(cell, "\t"):
			return r.invalid(errRunawayQuote)
		}
	}

	var cells [columnCount]string
	for column, position := range t.positions {
		switch {
		case position == 0 || position > len(row):
		case column == columnKey || column == columnPayload && !t.isListing:
			if cells[column], err = t.exactText(row[position-1], sourceOf(position-1)); err != nil {
				return r.invalid(err)
			}
		default:
			cells[column] = trimBlanks(row[position-1])
		}
		if column <= columnKey || t.isListing {
			fmt.Fprintf(r.sum, "%d:%s", len(cells[column]), cells[column])
		}
	}
	if t.isListing {
		return r.readListed(cells)
	}
	field := func(column int) loose { return loose{text: cells[column], present: cells[column] != ""} }
	s := scheduled{Payload: field(columnPayload), At: field(columnAt), In: field(columnIn), Key: field(columnKey)}
	if cells[columnBase64] != "" {
		if s.PayloadBase64, err = decodeBase64(cells[columnBase64]); err != nil {
			return r.invalid(err)
		}
	}
	return r.emitScheduled(s)
}

func decodeBase64(cell string) ([]byte, error) {
	payload, err := base64.StdEncoding.DecodeString(cell)
	if err != nil {
		return nil, fmt.Errorf("payload_base64: %w", err)
	}
	return payload, nil
}

// returnsToNewlines reads the line ends of Excel's "CSV (Macintosh)".
type returnsToNewlines struct{ io.Reader }

func (r returnsToNewlines) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	copy(data, bytes.ReplaceAll(data[:n], []byte("\r"), []byte("\n")))
	return n, err
}
