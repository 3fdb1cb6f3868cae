// Package queuefile reads and writes the files that hold items: exports, backups, and
// schedules in JSON, CSV or TSV. It never talks to Redis.
//
// An export is a header, a record for each item, and a record with End set. A backup is a
// header, the exports of its queues, and a record with Queues set. Every version must stay
// readable; docs/backup.md specifies them. The fields of an export are in record.go, and
// those of a schedule in schedule_row.go.
package queuefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	exportFormat, exportVersion = "rdelay-export", 2
	backupFormat, backupVersion = "rdelay-backup", 1
)

// stateRepeat is the state of a record that holds a repeat.
const stateRepeat store.State = "repeat"

// Settings is how an exported queue was set.
type Settings struct{ Paused, OrderListOff bool }

// SettingsOf returns a queue's settings.
func SettingsOf(stats store.Stats) Settings {
	return Settings{Paused: !stats.PausedSince.IsZero(), OrderListOff: stats.OrderList == store.OrderListOff}
}

type header struct {
	Format      string          `json:"format"`
	Version     int             `json:"version"`
	Queue       string          `json:"queue,omitempty"`
	QueueBase64 []byte          `json:"queue_base64,omitempty"` // if Queue had to be made printable
	Paused      bool            `json:"paused,omitempty"`
	OrderList   store.OrderList `json:"order_list,omitempty"`
}

func newHeader(name string, settings Settings) header {
	h := header{Format: exportFormat, Version: exportVersion, Paused: settings.Paused}
	h.Queue = strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, name)
	if h.Queue != name {
		h.QueueBase64 = []byte(name)
	}
	if settings.OrderListOff {
		h.OrderList = store.OrderListOff
	}
	return h
}

func (h header) part() Part {
	return Part{Queue: cmp.Or(string(h.QueueBase64), h.Queue), Source: Settings{h.Paused, h.OrderList == store.OrderListOff}, isExport: h.Format != ""}
}

// record is a line of an export. Of each pair of a text and its base64 form, it has
// at most one.
type record struct {
	State         store.State `json:"state,omitempty"`
	Name          *string     `json:"name,omitempty"`
	NameBase64    []byte      `json:"name_base64,omitempty"`
	Schedule      string      `json:"schedule,omitempty"`
	ID            string      `json:"id,omitempty"`
	TimeMS        *float64    `json:"time_ms,omitempty"`
	Key           *string     `json:"key,omitempty"`
	KeyBase64     []byte      `json:"key_base64,omitempty"`
	Attempts      int         `json:"attempts,omitempty"`
	Error         *string     `json:"error,omitempty"`
	ErrorBase64   []byte      `json:"error_base64,omitempty"`
	Payload       *string     `json:"payload,omitempty"`
	PayloadBase64 []byte      `json:"payload_base64,omitempty"`

	End        *int `json:"end,omitempty"`        // the number of items in an export
	Queues     *int `json:"queues,omitempty"`     // the number of exports in a backup
	Incomplete bool `json:"incomplete,omitempty"` // with either: the writer knew that something is missing
}

// spell returns bytes as text if JSON keeps them and no terminal would obey them.
func spell(raw string) (text *string, binary []byte) {
	if utf8.ValidString(raw) && !strings.ContainsFunc(raw, func(r rune) bool { return !strconv.IsGraphic(r) && !strings.ContainsRune("\t\r\n", r) }) {
		return &raw, nil
	}
	return nil, []byte(raw)
}

func unspell(field string, text *string, binary []byte) (string, error) {
	if text == nil {
		return string(binary), nil
	}
	if binary != nil {
		return "", fmt.Errorf("it has both %s and %s_base64", field, field)
	}
	return *text, nil
}

func newRecord(state store.State, payload string) record {
	r := record{State: state}
	r.Payload, r.PayloadBase64 = spell(payload)
	return r
}

// at sets the time. JSON has no infinity, and Java never transfers a negative score.
func (r record) at(score store.Score) record {
	r.TimeMS = new(min(max(float64(score), 0), math.MaxFloat64))
	return r
}

func itemRecord(item store.Item) record {
	score := item.Member.Score
	if item.State == store.StatePending && item.Malformed == nil && score.Overflowed() {
		item.Member.Value = string(compat.Entry{Tag: item.Tag, Payload: item.Payload}.Bytes())
		item.State = store.StateSetAside // as transfer would make it
	}
	if item.State == store.StateSetAside || item.Malformed != nil {
		return newRecord(store.StateSetAside, item.Member.Value).at(score)
	}
	r := newRecord(item.State, string(item.Payload))
	if r.ID, r.Attempts = item.ID, item.Failures; item.State != store.StateReady && item.State != store.StateInFlight {
		r = r.at(score)
	}
	if item.State == store.StatePending {
		r.ID = store.ID{Due: store.Score(*r.TimeMS), Tag: item.Tag}.String()
	}
	if item.LastError != "" {
		r.Error, r.ErrorBase64 = spell(item.LastError)
	}
	// An import would refuse the second holder of a key. A key function gives it back.
	if item.Key != "" && !item.KeyShared {
		r.Key, r.KeyBase64 = spell(item.Key)
	}
	return r
}

func repeatRecord(repeat store.Repeat) record {
	r := newRecord(stateRepeat, string(repeat.Payload)).at(store.Score(repeat.Time.UnixMilli()))
	r.Name, r.NameBase64 = spell(repeat.Name)
	r.Schedule, r.ID = string(repeat.Schedule), repeat.Pending.String()
	return r
}

// heldID has no space or colon, which part an ID from what scripts append to it.
var heldID = regexp.MustCompile(`^[\w.-]{1,200}$`)

// restored checks a record, and returns it with its payload in Body. If that is to
// become an entry, it also returns the tag.
func (r record) restored(tags *store.Tags) (item store.Restored, tag string, err error) {
	payload, payloadErr := unspell("payload", r.Payload, r.PayloadBase64)
	key, keyErr := unspell("key", r.Key, r.KeyBase64)
	cause, causeErr := unspell("error", r.Error, r.ErrorBase64)
	if err := errors.Join(payloadErr, keyErr, causeErr); err != nil {
		return item, "", err
	}
	item = store.Restored{State: string(r.State), Body: []byte(payload), Key: key, Failures: r.Attempts, Text: cause}
	if r.TimeMS != nil {
		item.Time = store.Score(*r.TimeMS)
	}

	switch r.State {
	case store.StatePending:
		tag, err = tagOf(r.ID, item.Time)
	case store.StateInFlight, store.StateRetrying, store.StateDead:
		if item.Name = r.ID; !heldID.MatchString(r.ID) {
			err = fmt.Errorf("%.60q is not the ID of a worker's item", r.ID)
		}
	case stateRepeat:
		tag, err = r.restoreRepeat(&item, tags)
	case store.StateReady, store.StateSetAside:
	default:
		return item, "", fmt.Errorf("the state %.40q is unknown", r.State)
	}
	if r.State == store.StateInFlight {
		item.State = string(store.StateRetrying) // its worker is elsewhere, so it is due at once
	}

	switch timeless := r.State == store.StateReady || r.State == store.StateInFlight; {
	case r.Payload == nil && r.PayloadBase64 == nil:
		err = errNoPayload
	case !timeless && (r.TimeMS == nil || item.Time < 0):
		err = errors.New("it needs a time_ms of 0 or more")
	case r.Attempts < 0 || r.Attempts > math.MaxInt32:
		err = fmt.Errorf("%d is not a number of attempts", r.Attempts)
	}
	return item, tag, err
}

func (r record) restoreRepeat(item *store.Restored, tags *store.Tags) (tag string, err error) {
	if item.Name, err = unspell("name", r.Name, r.NameBase64); err != nil {
		return "", err
	}
	_, err = schedule.Parse(schedule.Text(r.Schedule))
	if err := cmp.Or(store.CheckRepeatName(item.Name), err); err != nil {
		return "", err
	}
	if item.State, item.Text = store.RestoredRepeat, r.Schedule; r.ID == "" {
		return tags.Next(), nil
	}
	item.State = store.RestoredPendingRepeat
	return tagOf(r.ID, item.Time)
}

var errNoPayload = errors.New("it has no payload")

func tagOf(text string, due store.Score) (string, error) {
	id, ok := store.ParseID(text)
	switch {
	case !ok:
		return "", fmt.Errorf("%.60q is not the ID of a pending item", text)
	case id.Due != due:
		return "", fmt.Errorf("the ID %.60q does not start with its time_ms", text)
	}
	return id.Tag, nil
}
