package store

import (
	"strconv"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
)

// Limits on one script call. A larger payload goes alone.
const (
	maxBatchItems = 500
	maxBatchBytes = 1 << 20
)

// ErrZeroTime refuses a due time that was never set, which would deliver the item at once.
var ErrZeroTime = fault.Invalid("the due time is the zero time.Time, which usually means that it was never set; for now, use time.Now()")

// When is a due time in the form that scripts take.
type When string

// At returns a fixed due time.
func At(due Score) When { return When(due.String()) }

// After returns a due time that counts from Redis's clock.
func After(delay time.Duration) When {
	return When("+" + strconv.FormatInt(ceilMicros(delay), 10))
}

func ceilMicros(d time.Duration) int64 {
	if d%time.Microsecond > 0 {
		return d.Microseconds() + 1
	}
	return d.Microseconds()
}

// Offer is an item to store.
type Offer struct {
	Entry   []byte // from NewEntry
	When    When
	Key     string
	Replace bool

	AnyOrigin bool // as in a Target
}

// NewEntry copies a payload into an entry with a new tag.
func (q *Queue) NewEntry(payload []byte) []byte {
	return compat.Entry{Tag: q.tags.Next(), Payload: payload}.Bytes()
}

func scoreOf(reply link.Reply) Score {
	score, _ := reply.Score()
	return Score(score)
}

func idOf(pair link.Reply) ID {
	return ID{Due: scoreOf(pair.At(0)), Tag: pair.At(1).Text()}
}
