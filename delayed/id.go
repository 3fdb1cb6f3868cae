package delayed

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/store"
)

// ID names a pending item, whether Go or Java offered it. IDs are comparable, and
// the zero ID names nothing.
//
// Its text form, for keeping in a database, has at most 35 characters: the due
// time in Unix milliseconds, a hyphen, and the entry's tag in hexadecimal.
type ID struct{ box }

type box = sealed.Box[store.ID]

// newID gives the zero ID for a retry, which has no tag.
func newID(id store.ID) ID {
	if id.Tag == "" {
		return ID{}
	}
	return *sealed.New[ID](id)
}

func (id ID) target() (store.Target, error) {
	if id.IsZero() {
		return store.Target{}, fault.Invalid("the ID is zero")
	}
	return store.Target{ID: sealed.Open(&id)}, nil
}

// ParseID reads what [ID.String] wrote. Anything else is [rdelay.ErrInvalid].
func ParseID(text string) (ID, error) {
	dueText, tagText, _ := strings.Cut(text, "-")
	due, dueErr := strconv.ParseUint(dueText, 10, 64)
	tag, tagErr := hex.DecodeString(tagText)
	if dueErr != nil || due > store.MaxDue || tagErr != nil || !compat.ValidTag(string(tag)) {
		return ID{}, fmt.Errorf("rdelay: %w", fault.Invalid("%.60q is not an ID, which looks like 1767225600000-07c1d2e3f4a5b697", text))
	}
	return newID(store.ID{Due: store.Score(due), Tag: string(tag)}), nil
}

// IsZero reports whether id is the zero ID.
func (id ID) IsZero() bool { return id == ID{} }

// Due returns when the item falls due, or the zero time for the zero ID.
func (id ID) Due() time.Time {
	if id.IsZero() {
		return time.Time{}
	}
	return sealed.Open(&id).Due.Time()
}

// String returns the text form, which is empty for the zero ID.
func (id ID) String() string { return sealed.Open(&id).String() }

// MarshalText returns the text form.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads the text form. Empty text is the zero ID.
func (id *ID) UnmarshalText(text []byte) error {
	parsed, err := ParseID(string(text))
	if err != nil && len(text) > 0 {
		return err
	}
	*id = parsed
	return nil
}
