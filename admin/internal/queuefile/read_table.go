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
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/internal/fault"
)

// The columns of a table, which are a scheduled's fields.
const (
	columnPayload = iota
	columnBase64
	columnAt
	columnIn
	columnKey
	columnCount
)

// columnsByName has each header in lower case, with only its letters and digits.
var columnsByName = map[string]int{
	"payload": columnPayload, "payloadbase64": columnBase64, "key": columnKey,
	"at": columnAt, "due": columnAt, "dueat": columnAt, "in": columnIn, "delay": columnIn,
}

var (
	notAlphanumeric = regexp.MustCompile(`[^\pL\pN]`)
	// A spreadsheet shows a long number so, and saves only the digits that it shows.
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
)

// table is the layout of a CSV or TSV file.
type table struct {
	delimiter rune
	header    []string
	padded    bool             // as in "a, b", so spaces around a cell are not its text
	positions [columnCount]int // from 1; 0 if there is no such column
}

func (t *table) newReader(text io.Reader) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = t.delimiter, -1, true
	rows.LazyQuotes = t.delimiter == '\t' // most programs quote nothing in TSV
	rows.TrimLeadingSpace = t.padded && t.delimiter != '\t'
	return rows
}

func columnOf(name string) (int, bool) {
	column, known := columnsByName[notAlphanumeric.ReplaceAllString(strings.ToLower(name), "")]
	return column, known
}

// asHeader returns the table that a line heads: one that names a payload and a time.
func asHeader(line string) (*table, bool) {
	for _, delimiter := range ",;\t|" {
		t := &table{delimiter: delimiter, padded: strings.Contains(line, string(delimiter)+" ")}
		t.header, _ = t.newReader(strings.NewReader(line)).Read() // what cannot be read names no column
		for i, name := range t.header {
			if column, known := columnOf(name); known {
				t.positions[column] = i + 1
			}
		}
		if p := t.positions; p[columnPayload]+p[columnBase64] > 0 && p[columnAt]+p[columnIn] > 0 {
			return t, true
		}
	}
	return nil, false
}

// findHeader passes over a title, and returns the number of bytes up to the header's end.
func (r *reader) findHeader(preview []byte) (t *table, size int, err error) {
	for line := range bytes.Lines(preview) {
		r.number, size = r.number+1, size+len(line)
		if t, ok := asHeader(strings.Trim(string(line), "\r\n\uFEFF")); ok {
			return t, size, r.checkHeader(t)
		}
	}
	if bytes.HasPrefix(preview, []byte("PK\x03\x04")) {
		return nil, 0, fault.Invalid("the file is a ZIP archive, as a workbook is; save its sheet as CSV in UTF-8")
	}
	if r.number = 1; bytes.IndexByte(preview, 0) >= 0 {
		return nil, 0, r.invalid(errNotText)
	}
	first, _, _ := bytes.Cut(bytes.TrimLeft(preview, blanks), []byte("\n"))
	return nil, 0, fault.Invalid("the file starts with %.40q, which is not a JSON object or an array of them, "+
		`and it has no header of CSV or TSV that names the columns "payload" and "at" or "in"`, first)
}

func (r *reader) checkHeader(t *table) error {
	var ignored []string
	for i, name := range t.header {
		if column, known := columnOf(name); known && t.positions[column] != i+1 {
			return r.invalid(fmt.Errorf("the columns %q and %q mean the same", name, t.header[t.positions[column]-1]))
		} else if !known && strings.TrimSpace(name) != "" {
			ignored = append(ignored, name)
		}
	}
	if ignored != nil {
		r.warn("columns", fmt.Sprintf("the columns %.40q are ignored; a schedule has payload or payload_base64, at or in, and key", ignored))
	}
	return nil
}

// readTable reads a schedule in CSV or TSV. The preview is the start of the text.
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
	rows, headerLine := t.newReader(limited), r.number

	r.begin(header{})
	for renew(); ctx.Err() == nil; renew() {
		row, err := rows.Read()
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
			err = r.readRow(t, row)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// readRow passes over an empty row, and the header of a file that was joined to the first.
func (r *reader) readRow(t *table, row []string) error {
	row[0] = strings.TrimPrefix(row[0], "\uFEFF")
	if !slices.ContainsFunc(row, hasText) || slices.Equal(row, t.header) {
		return nil
	}
	for i, cell := range row {
		switch {
		case !utf8.ValidString(cell) || strings.Contains(cell, "\x00"):
			return r.invalid(errNotText)
		case hasText(cell) && (i >= len(t.header) || !slices.ContainsFunc(t.header[i:], hasText)):
			return r.invalid(fmt.Errorf("the cell %.30q has no header; put a cell that has a %q in quotes", cell, t.delimiter))
		case t.delimiter == '\t' && strings.Contains(cell, "\n") && strings.Contains(cell, "\t"):
			return r.invalid(errors.New(`a cell starts with " and takes in later rows; put it in quotes, and write each of its own as ""`))
		}
	}

	var cells [columnCount]string
	for column, position := range t.positions {
		if position > 0 && position <= len(row) {
			cells[column] = row[position-1]
		}
		if t.padded || column != columnPayload && column != columnKey {
			cells[column] = strings.TrimSpace(cells[column])
		}
		fmt.Fprintf(r.sum, "%d:%s", len(cells[column]), cells[column])
	}
	s, err := r.scheduledOf(cells)
	if err != nil {
		return r.invalid(err)
	}
	return r.emitScheduled(s)
}

func hasText(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r *reader) scheduledOf(cells [columnCount]string) (s scheduled, err error) {
	field := func(column int) loose { return loose{text: cells[column], present: cells[column] != ""} }
	s = scheduled{Payload: field(columnPayload), At: field(columnAt), In: field(columnIn), Key: field(columnKey)}
	if roundedNumber.MatchString(s.At.text) {
		return s, fmt.Errorf("a spreadsheet has rounded the time to %s; format the column as text", s.At.text)
	}
	for _, text := range []string{s.Payload.text, s.Key.text} {
		if roundedNumber.MatchString(text) {
			r.warn("rounded", text+" is stored as it is, but looks like a number that a spreadsheet has rounded")
		}
		if text != strings.TrimSpace(text) {
			r.warn("spaces", fmt.Sprintf("%.40q is stored with the spaces around it", text))
		}
	}
	if encoded := cells[columnBase64]; encoded != "" {
		if s.PayloadBase64, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return s, fmt.Errorf("payload_base64: %w", err)
		}
	}
	return s, nil
}

// returnsToNewlines reads the line ends of Excel's "CSV (Macintosh)".
type returnsToNewlines struct{ io.Reader }

func (r returnsToNewlines) Read(data []byte) (int, error) {
	n, err := r.Reader.Read(data)
	copy(data, bytes.ReplaceAll(data[:n], []byte("\r"), []byte("\n")))
	return n, err
}
