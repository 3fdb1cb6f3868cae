package queuefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/timetext"
)

// scheduled is a line of a schedule that someone wrote.
type scheduled struct {
	Payload       loose  `json:"payload"`
	PayloadBase64 []byte `json:"payload_base64"`
	At            loose  `json:"at"`
	In            loose  `json:"in"`
	Key           loose  `json:"key"`
}

// loose is a string, or any other JSON value as its compact text. Null is absent.
type loose struct {
	text    string
	present bool
}

func (l *loose) UnmarshalJSON(raw []byte) error {
	if l.present {
		return errors.New("it has one field twice")
	}
	switch l.present = string(raw) != "null"; {
	case raw[0] == '"' && !bytes.ContainsRune(raw, '\\'):
		l.text = string(raw[1 : len(raw)-1]) // spares most strings a second parse
		return nil
	case raw[0] == '"' || !l.present:
		return json.Unmarshal(raw, &l.text)
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, raw)
	l.text = compact.String()
	return err
}

// restored checks a line, and returns it with its payload in Body.
func (s scheduled) restored(options Options) (item store.Restored, err error) {
	item = store.Restored{State: string(store.StatePending), Key: s.Key.text, Body: s.PayloadBase64}
	switch {
	case s.Payload.present && s.PayloadBase64 != nil:
		return item, errors.New("it has both payload and payload_base64")
	case s.Payload.present:
		if item.Body, err = Encode(options.Codec, s.Payload.text); err != nil {
			return item, err
		}
	case s.PayloadBase64 == nil:
		return item, errNoPayload
	}
	due, err := s.due(options.Now, options.Zone)
	if err == nil {
		item.Time, err = store.ScoreAt(due)
	}
	return item, err
}

func (s scheduled) due(now time.Time, zone *time.Location) (time.Time, error) {
	switch {
	case (s.At.text == "") == (s.In.text == ""):
		return time.Time{}, errors.New(`it needs either "at" with a time or "in" with a delay`)
	case s.At.text != "":
		return timetext.ParseTime(s.At.text, zone)
	}
	delay, err := timetext.ParseDelay(s.In.text)
	return now.Add(delay), err
}

// Encode makes a payload of text. With no codec, that is its bytes.
func Encode(codec compat.Codec[string], text string) ([]byte, error) {
	if codec == nil {
		return []byte(text), nil
	}
	payload, err := codec.Encode(text)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the payload: %w", err)
	}
	return payload, nil
}
