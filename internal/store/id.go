package store

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
)

// MaxDue is the latest due time, in Unix milliseconds, that a score holds exactly.
const MaxDue = 1 << 53

// Score is a sorted set's score: a time in Unix milliseconds. Redisson and
// rdelay write whole numbers from 0 to MaxDue, but a set can hold any.
type Score float64

// ScoreAt rounds a due time up to the millisecond, and floors it at 0 because
// Java never transfers a negative score.
func ScoreAt(due time.Time) (Score, error) {
	if due.After(time.UnixMilli(MaxDue)) {
		return 0, fault.Invalid("the due time %v is after %v, the latest that a Redis score holds exactly", due.UTC(), time.UnixMilli(MaxDue).UTC())
	}
	if due.Before(time.UnixMilli(0)) {
		return 0, nil
	}
	return Score(due.Add(time.Millisecond - 1).UnixMilli()), nil
}

// Overflowed reports whether only Java's adding a huge delay to its clock could have made
// the score. Java never transfers such an item, and Go sets it aside.
func (s Score) Overflowed() bool { return s < -(1 << 62) }

// Time returns the score as a time.
func (s Score) Time() time.Time {
	return time.UnixMilli(int64(math.Ceil(float64(min(max(s, 0), MaxDue)))))
}

func (s Score) String() string { return strconv.FormatFloat(float64(s), 'f', -1, 64) }

// ID finds a pending entry with no index.
type ID struct {
	Due Score
	Tag string
}

// String returns the text form, which is empty for the zero ID.
func (id ID) String() string {
	if id == (ID{}) {
		return ""
	}
	return id.Due.String() + "-" + hex.EncodeToString([]byte(id.Tag))
}

// ParseID reads the text form. It takes any number as the due time, since another
// writer's score may be one.
func ParseID(text string) (ID, bool) {
	cut := strings.LastIndexByte(text, '-')
	due, dueErr := strconv.ParseFloat(text[:max(cut, 0)], 64)
	tag, tagErr := hex.DecodeString(text[cut+1:])
	return ID{Due: Score(due), Tag: string(tag)}, dueErr == nil && !math.IsNaN(due) && tagErr == nil && compat.ValidTag(string(tag))
}

// Target names a pending item by its offer key or, without one, by its ID.
type Target struct {
	ID  ID
	Key string

	// AnyOrigin asks for [ErrBehind] unless the key index has the items of every producer.
	AnyOrigin bool
}

func originMark(anyOrigin bool) string {
	if anyOrigin {
		return "?"
	}
	return ""
}

func (t Target) appendTo(args []any) []any {
	if t.Key != "" {
		return append(args, originMark(t.AnyOrigin), t.Key)
	}
	return append(args, t.ID.Due.String(), t.ID.Tag)
}

var ownTagSize = len(compat.NewTag(0))

// Tags issues entry tags in rising order, so that one client's items with the
// same due time leave in offer order.
type Tags struct{ serial atomic.Uint64 }

// NewTags starts at random, in the lower half of a tag's 56 bits so as never to wrap.
func NewTags() *Tags {
	var tags Tags
	tags.serial.Store(rand.Uint64N(1 << 55))
	return &tags
}

// Next returns a new tag.
func (t *Tags) Next() string { return compat.NewTag(t.serial.Add(1)) }
