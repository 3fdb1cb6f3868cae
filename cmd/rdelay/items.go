package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/frontend"
)

const (
	cellWidth = 100
	// alignedRows is how many rows are held in memory to line their columns up.
	alignedRows = 1000
)

// itemWriter prints items in one of the three forms.
type itemWriter interface {
	Write(admin.Item) error
	Flush() error
}

func (a *app) newItemWriter(selector admin.Selector, asCSV bool) itemWriter {
	switch {
	case a.json:
		return jsonItems{bufio.NewWriter(a.stdout), selector.Decoder}
	case asCSV:
		return frontend.NewCSV(a.stdout, selector, a.zone)
	}
	return a.newItemTable(a.stdout, selector)
}

// itemJSON is an item for programs.
type itemJSON struct {
	State     admin.State `json:"state"`
	ID        string      `json:"id,omitempty"`
	TimeMS    *int64      `json:"time_ms,omitempty"`
	Key       string      `json:"key,omitempty"`
	KeyBase64 []byte      `json:"key_base64,omitempty"` // if JSON cannot hold the key
	Attempts  int         `json:"attempts,omitempty"`
	Error     string      `json:"error,omitempty"`
	Guess     bool        `json:"guess,omitempty"`
	frontend.Payload
}

func describeItem(decoder compat.Decoder, item admin.Item) itemJSON {
	described := itemJSON{
		State: item.State, ID: item.ID, TimeMS: millis(item.Time), Key: item.Key, Attempts: item.Attempts, Error: item.Error,
		Guess: item.Guess, Payload: frontend.Describe(decoder, item.Payload),
	}
	if !utf8.ValidString(item.Key) {
		described.KeyBase64 = []byte(item.Key)
	}
	return described
}

type jsonItems struct {
	out     *bufio.Writer
	decoder compat.Decoder
}

func (j jsonItems) Write(item admin.Item) error {
	return printJSON(j.out, describeItem(j.decoder, item))
}
func (j jsonItems) Flush() error { return j.out.Flush() }

// columns has the headings for each state.
var columns = map[admin.State][]string{
	admin.StatePending:  {"ID", "DUE", "KEY", "CODEC", "PAYLOAD"},
	admin.StateReady:    {"CODEC", "PAYLOAD"},
	admin.StateInFlight: {"ID", "LEASE ENDS", "ATTEMPTS", "CODEC", "PAYLOAD"},
	admin.StateRetrying: {"ID", "DUE", "KEY", "ATTEMPTS", "ERROR", "CODEC", "PAYLOAD"},
	admin.StateDead:     {"ID", "DIED", "ATTEMPTS", "ERROR", "CODEC", "PAYLOAD"},
	admin.StateSetAside: {"ID", "TIME", "ERROR", "CODEC", "PAYLOAD"},
}

// mixedColumns are for items of several states.
var mixedColumns = []string{"STATE", "ID", "TIME", "KEY", "ATTEMPTS", "ERROR", "CODEC", "PAYLOAD"}

type itemTable struct {
	app      *app
	selector admin.Selector
	matcher  frontend.Matcher
	headings []string
	out      *bufio.Writer
	table    *tabwriter.Writer
	rows     int
}

func (a *app) newItemTable(w io.Writer, selector admin.Selector) *itemTable {
	t := &itemTable{app: a, selector: selector, matcher: frontend.NewMatcher(selector), headings: mixedColumns, out: bufio.NewWriter(w)}
	switch t.table = newTable(t.out); len(selector.States) {
	case 0:
		t.headings = columns[admin.StatePending]
	case 1:
		t.headings = columns[selector.States[0]]
	}
	return t
}

func (t *itemTable) Write(item admin.Item) error {
	if t.rows == 0 {
		fmt.Fprintln(t.table, strings.Join(t.headings, "\t"))
	}
	codec, line := frontend.Line(t.selector.Decoder, item.Payload, t.matcher, cellWidth)
	cells := make([]string, len(t.headings))
	for i, heading := range t.headings {
		cells[i] = frontend.Shorten(t.cell(heading, item, codec, line), cellWidth)
	}
	fmt.Fprintln(t.table, strings.Join(cells, "\t"))
	if t.rows++; t.rows%alignedRows == 0 {
		return t.Flush()
	}
	return nil
}

func (t *itemTable) cell(heading string, item admin.Item, codec, payload string) string {
	switch heading {
	case "STATE":
		return string(item.State)
	case "ID":
		return cell(item.ID)
	case "KEY":
		return cell(item.Key)
	case "ATTEMPTS":
		return strconv.Itoa(item.Attempts)
	case "ERROR":
		if frontend.Shorten(item.Error, cellWidth) != item.Error {
			return cell(frontend.Excerpt(item.Error, t.selector.ErrorContains))
		}
		return cell(item.Error)
	case "CODEC":
		return codec
	case "PAYLOAD":
		if item.Guess {
			return "(guess) " + payload
		}
		return payload
	}
	if item.Time.IsZero() {
		return "-"
	}
	if item.State == admin.StateRetrying && item.Time.UnixMilli() == 0 { // left by a worker that shut down
		return "now"
	}
	return t.app.clock(item.Time)
}

func (t *itemTable) Flush() error { return cmp.Or(t.table.Flush(), t.out.Flush()) }
