package frontend

import (
	"encoding/base64"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/sheet"
)

const csvTimeLayout = "2006-01-02T15:04:05.000Z07:00"

// CSV writes items for a spreadsheet, in a form that an import reads back.
type CSV struct {
	out      *csv.Writer
	selector admin.Selector
	zone     *time.Location
}

// NewCSV begins the listing of what a selector picks.
func NewCSV(w io.Writer, selector admin.Selector, zone *time.Location) CSV {
	c := CSV{csv.NewWriter(w), selector, zone}
	headings := []string{"state", "id", "time", "key", "attempts", "error", "codec", "payload", "payload_base64"}
	if c.mayGuess() {
		headings = append(headings, "guess")
	}
	_ = c.out.Write(headings) // Flush reports any error
	return c
}

func (c CSV) mayGuess() bool { return c.selector.Contains != "" }

// Write adds an item's row.
func (c CSV) Write(item admin.Item) error {
	var when string
	if !item.Time.IsZero() {
		when = item.Time.In(c.zone).Format(csvTimeLayout)
	}
	payload := Describe(c.selector.Decoder, item.Payload)
	cells := []string{
		string(item.State), sheet.Escape(item.ID), when, sheet.Escape(item.Key), strconv.Itoa(item.Attempts), sheet.Escape(item.Error),
		payload.Codec, sheet.Show(payload.String()), sheet.Escape(base64.StdEncoding.EncodeToString(item.Payload)),
	}
	if c.mayGuess() {
		cells = append(cells, strconv.FormatBool(item.Guess))
	}
	return c.out.Write(cells)
}

// Flush ends the listing.
func (c CSV) Flush() error {
	c.out.Flush()
	return c.out.Error()
}
