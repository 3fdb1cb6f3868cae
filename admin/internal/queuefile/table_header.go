package queuefile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rdelay/rdelay/internal/fault"
)

// The columns of a schedule, and then those that only a listing has.
const (
	columnPayload = iota
	columnBase64
	columnAt
	columnIn
	columnKey
	columnState
	columnID
	columnAttempts
	columnError
	columnCodec
	columnCount
)

// These have each header in lower case, with only its letters and digits.
var (
	scheduleColumns = map[string]int{
		"payload": columnPayload, "payloadbase64": columnBase64, "key": columnKey,
		"at": columnAt, "due": columnAt, "dueat": columnAt, "in": columnIn, "delay": columnIn,
	}
	listingColumns = map[string]int{
		"payload": columnPayload, "payloadbase64": columnBase64, "key": columnKey, "time": columnAt,
		"state": columnState, "id": columnID, "attempts": columnAttempts, "error": columnError, "codec": columnCodec,
	}
)

// table is the layout of a CSV or TSV file.
type table struct {
	delimiter rune
	header    []string
	positions [columnCount]int // from 1; 0 if there is no such column

	isListing bool // rdelay ls --csv wrote it
	padded    bool // as in "a, b"
	quotesAll bool // its writer quotes cells that need no quotes
	crlf      bool // its lines end so
}

var notAlphanumeric = regexp.MustCompile(`[^\pL\pN]`)

func plainName(name string) string {
	return notAlphanumeric.ReplaceAllString(strings.ToLower(name), "")
}

func (t *table) columnOf(name string) (column int, known bool) {
	columns := scheduleColumns
	if t.isListing {
		columns = listingColumns
	}
	column, known = columns[plainName(name)]
	return column, known
}

// locate reports whether the header names a payload and a time.
func (t *table) locate(asListing bool) bool {
	t.isListing, t.positions = asListing, [columnCount]int{}
	for i, name := range t.header {
		if column, known := t.columnOf(name); known {
			t.positions[column] = i + 1
		}
	}
	p := t.positions
	if asListing {
		return p[columnState] > 0 && p[columnAt] > 0 && p[columnBase64] > 0
	}
	return p[columnPayload]+p[columnBase64] > 0 && p[columnAt]+p[columnIn] > 0
}

// asHeader returns the table that a line heads, if it heads one.
func asHeader(line string) (*table, bool) {
	crlf, line := strings.HasSuffix(line, "\r\n"), strings.Trim(line, "\r\n\uFEFF")
	for _, delimiter := range ",;\t|" {
		t := &table{delimiter: delimiter, padded: strings.Contains(line, string(delimiter)+" "), quotesAll: strings.HasPrefix(line, `"`), crlf: crlf}
		t.header, _ = t.newReader(strings.NewReader(line)).Read() // what cannot be read names no column
		if t.locate(false) || t.locate(true) {
			return t, true
		}
	}
	return nil, false
}

// findHeader passes over a title, and returns the number of bytes up to the header's end.
func (r *reader) findHeader(preview []byte) (t *table, size int, err error) {
	for line := range bytes.Lines(preview) {
		r.number, size = r.number+1, size+len(line)
		if t, ok := asHeader(string(line)); ok {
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
		switch column, known := t.columnOf(name); {
		case known && t.positions[column] != i+1:
			return r.invalid(fmt.Errorf("the columns %q and %q mean the same", name, t.header[t.positions[column]-1]))
		case known || !hasText(name):
		case t.positions[columnKey] == 0 && resemblesKey(name):
			return r.invalid(fmt.Errorf(`the column %.40q looks like "key"; rename it to that, or to something else if it is to be ignored`, name))
		default:
			ignored = append(ignored, name)
		}
	}
	if ignored != nil {
		r.warn("columns", fmt.Sprintf("the columns %.40q are ignored; a schedule has payload or payload_base64, at or in, and key", ignored))
	}
	return nil
}

// misspeltKey is "key" with one letter changed, added or dropped, or two swapped.
var misspeltKey = regexp.MustCompile(`^(.?ey|k.?y|ke.?|.key|k.ey|ke.y|key.|eky|kye)$`)

// resemblesKey matters because the key is the one optional column. A row fails without
// any other, but without its key it would be stored, and could never be cancelled by it.
func resemblesKey(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return misspeltKey.MatchString(plainName(name)) || slices.Contains(words, "key") || strings.HasSuffix(name, "Key") || plainName(name) == "offerkey"
}
