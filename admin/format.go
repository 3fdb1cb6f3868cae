package admin

import (
	"cmp"
	"encoding/hex"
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

// An export is a header, a record for each item, and a record with End set. A backup of
// many queues is a header, their exports, and a record with Queues set. docs/backup.md
// specifies both; every version must stay readable for ever.
const (
	exportFormat = "rdelay-export"
	backupFormat = "rdelay-backup"

	// The first release would drop a retry's key without a word, so an export that has
	// any, or a repeat, has the later version.
	plainVersion, latestVersion = 1, 2
	backupVersion               = 1
)

// stateRepeat is the state of a record that holds a repeat.
const stateRepeat State = "repeat"

type header struct {
	Format      string    `json:"format"`
	Version     int       `json:"version"`
	Queue       string    `json:"queue,omitempty"`
	QueueBase64 []byte    `json:"queue_base64,omitempty"` // if Queue had to be made printable
	Paused      bool      `json:"paused,omitempty"`
	OrderList   OrderList `json:"order_list,omitempty"`
}

func newHeader(name string, stats store.Stats) header {
	h := header{Format: exportFormat, Version: plainVersion, Paused: !stats.PausedSince.IsZero()}
	h.Queue = strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, name)
	if h.Queue != name {
		h.QueueBase64 = []byte(name)
	}
	if stats.OrderList == store.OrderListOff {
		h.OrderList = OrderListOff
	}
	return h
}

func (h header) name() string { return cmp.Or(string(h.QueueBase64), h.Queue) }

func (h header) settings() SourceSettings {
	return SourceSettings{Paused: h.Paused, OrderListOff: h.OrderList == OrderListOff}
}

// record is a line of an export. Of each pair of a text and its base64 form, it has
// at most one.
type record struct {
	State         State    `json:"state,omitempty"`
	Name          *string  `json:"name,omitempty"`
	NameBase64    []byte   `json:"name_base64,omitempty"`
	Schedule      string   `json:"schedule,omitempty"`
	ID            string   `json:"id,omitempty"`
	TimeMS        *float64 `json:"time_ms,omitempty"`
	Key           *string  `json:"key,omitempty"`
	KeyBase64     []byte   `json:"key_base64,omitempty"`
	Attempts      int      `json:"attempts,omitempty"`
	Error         *string  `json:"error,omitempty"`
	ErrorBase64   []byte   `json:"error_base64,omitempty"`
	Payload       *string  `json:"payload,omitempty"`
	PayloadBase64 []byte   `json:"payload_base64,omitempty"`

	End    *int `json:"end,omitempty"`    // the number of items in an export
	Queues *int `json:"queues,omitempty"` // the number of exports in a backup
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

func newRecord(state State, payload string) record {
	r := record{State: state}
	r.Payload, r.PayloadBase64 = spell(payload)
	return r
}

// at sets the time. JSON has no infinity, and Java never transfers a negative score.
func (r record) at(score store.Score) record {
	r.TimeMS = new(min(max(float64(score), 0), math.MaxFloat64))
	return r
}

func pendingRecord(p store.Pending) record {
	r := newRecord(StatePending, string(p.Payload)).at(p.ID.Due)
	r.ID = idText(store.ID{Due: store.Score(*r.TimeMS), Tag: p.ID.Tag})
	if p.Key != "" {
		r.Key, r.KeyBase64 = spell(p.Key)
	}
	return r
}

func heldRecord(state State, h store.Held) record {
	r := newRecord(state, string(h.Payload))
	if state != StateInFlight {
		r = r.at(h.Time)
	}
	r.ID, r.Attempts = h.ID, h.Failures
	if h.LastError != "" {
		r.Error, r.ErrorBase64 = spell(h.LastError)
	}
	if h.Key != "" {
		r.Key, r.KeyBase64 = spell(h.Key)
	}
	return r
}

func repeatRecord(repeat store.Repeat) record {
	r := newRecord(stateRepeat, string(repeat.Payload)).at(store.Score(repeat.Time.UnixMilli()))
	r.Name, r.NameBase64 = spell(repeat.Name)
	r.Schedule, r.ID = string(repeat.Schedule), idText(repeat.Pending)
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
	case StatePending:
		tag, err = tagOf(r.ID, item.Time)
	case StateInFlight, StateRetrying, StateDead:
		if item.Name = r.ID; !heldID.MatchString(r.ID) {
			err = fmt.Errorf("%.60q is not the ID of a worker's item", r.ID)
		}
	case stateRepeat:
		tag, err = r.restoreRepeat(&item, tags)
	case StateReady, StateSetAside:
	default:
		return item, "", fmt.Errorf("the state %.40q is unknown", r.State)
	}
	if r.State == StateInFlight {
		item.State = string(StateRetrying) // its worker is elsewhere, so it is due at once
	}

	switch timeless := r.State == StateReady || r.State == StateInFlight; {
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

// tagOf is more lenient than delayed.ParseID, as another writer's score may be any
// number.
func tagOf(id string, due store.Score) (string, error) {
	dueText, tagText, _ := strings.Cut(id, "-")
	tag, err := hex.DecodeString(tagText)
	if err != nil || !compat.ValidTag(string(tag)) {
		return "", fmt.Errorf("%.60q is not the ID of a pending item", id)
	}
	if dueText != due.String() {
		return "", fmt.Errorf("the ID %.60q does not start with its time_ms", id)
	}
	return string(tag), nil
}
