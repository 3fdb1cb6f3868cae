package admin

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/store"
)

// An export is a header, a record for each item, and a record with End set.
// docs/cli.md specifies it; version 1 must stay readable for ever.
const (
	formatName    = "rdelay-export"
	formatVersion = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Queue   string `json:"queue"`
}

// record is a line of an export. Of each pair of a text and its base64 form, it has
// at most one.
type record struct {
	State         State    `json:"state,omitempty"`
	ID            string   `json:"id,omitempty"`
	TimeMS        *float64 `json:"time_ms,omitempty"`
	Key           *string  `json:"key,omitempty"`
	KeyBase64     []byte   `json:"key_base64,omitempty"`
	Attempts      int      `json:"attempts,omitempty"`
	Error         *string  `json:"error,omitempty"`
	ErrorBase64   []byte   `json:"error_base64,omitempty"`
	Payload       *string  `json:"payload,omitempty"`
	PayloadBase64 []byte   `json:"payload_base64,omitempty"`

	End *int `json:"end,omitempty"` // the number of items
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
	return r
}

// heldID has no space or colon, which part an ID from what scripts append to it.
var heldID = regexp.MustCompile(`^[\w.-]{1,200}$`)

// restored checks a record, and returns it with its payload in Body.
func (r record) restored() (item store.Restored, tag string, err error) {
	payload, payloadErr := unspell("payload", r.Payload, r.PayloadBase64)
	key, keyErr := unspell("key", r.Key, r.KeyBase64)
	cause, causeErr := unspell("error", r.Error, r.ErrorBase64)
	if err := errors.Join(payloadErr, keyErr, causeErr); err != nil {
		return item, "", err
	}
	item = store.Restored{State: string(r.State), Body: []byte(payload), Failures: r.Attempts, Error: cause}
	if r.TimeMS != nil {
		item.Time = store.Score(*r.TimeMS)
	}

	switch r.State {
	case StatePending:
		item.Name = key
		tag, err = tagOf(r.ID, item.Time)
	case StateInFlight, StateRetrying, StateDead:
		if item.Name = r.ID; !heldID.MatchString(r.ID) {
			err = fmt.Errorf("%.60q is not the ID of a worker's item", r.ID)
		}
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
