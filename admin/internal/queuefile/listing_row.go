package queuefile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/rdelay/rdelay/internal/sheet"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/timetext"
)

// readListed reads a row of rdelay ls --csv, which says what an export's line would.
func (r *reader) readListed(cells [columnCount]string) error {
	rec, err := r.listedRecord(cells)
	if err != nil {
		return r.invalid(err)
	}
	return r.emitRecord(rec)
}

func (r *reader) listedRecord(cells [columnCount]string) (rec record, err error) {
	rec = record{State: store.State(cells[columnState]), ID: sheet.Unescape(cells[columnID])}
	if rec.State == store.StateSetAside {
		return rec, errors.New("a listing lacks part of a set-aside entry; delete the row, or use rdelay export")
	}
	rec.Key, rec.Error = new(sheet.Unescape(cells[columnKey])), new(sheet.Unescape(cells[columnError]))
	if rec.Attempts, err = strconv.Atoi(cmp.Or(cells[columnAttempts], "0")); err != nil {
		return rec, fmt.Errorf("%.40q is not a number of attempts", cells[columnAttempts])
	}
	if rec.PayloadBase64, err = r.listedPayload(cells); err != nil || rec.State == store.StateReady {
		return rec, err
	}
	at, err := timetext.ParseTime(cells[columnAt], r.options.Zone)
	if err != nil {
		return rec, err
	}
	due, err := store.ScoreAt(at)
	if id, ok := store.ParseID(rec.ID); rec.State == store.StatePending && (!ok || id.Due != due) {
		rec.ID = store.ID{Due: due, Tag: r.core.Session.Tags.Next()}.String() // someone added the row, or changed its time
	}
	return rec.at(due), err
}

// listedPayload returns the bytes of payload_base64. The column payload only shows them,
// so a change to it would be lost.
func (r *reader) listedPayload(cells [columnCount]string) ([]byte, error) {
	payload, err := decodeBase64(sheet.Unescape(cells[columnBase64]))
	switch shown := cells[columnPayload]; {
	case err != nil || shown == "" || sheet.Unescape(shown) == string(payload) || shown == sheet.Show(string(payload)):
	case len(payload) == 0 || cells[columnCodec] == "text":
		err = fmt.Errorf("the payload %.40q is not what payload_base64 holds; delete the column payload to import those bytes, "+
			`or delete payload_base64 and rename time to "at" to import the text`, shown)
	default:
		r.warn("listing", "the bytes of payload_base64 are imported; the column payload only shows them")
	}
	return payload, err
}
