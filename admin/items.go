package admin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// State is where an item is.
type State string

// The states.
const (
	StatePending  State = "pending"   // not yet transferred
	StateReady    State = "ready"     // waiting for a consumer
	StateInFlight State = "in-flight" // under a worker's lease
	StateRetrying State = "retrying"  // waiting for another attempt
	StateDead     State = "dead"      // given up on by workers
	StateSetAside State = "set-aside" // malformed, or with no usable due time or key
)

// Item is an item in any state.
type Item struct {
	State State

	// ID is empty for a ready item. [delayed.ParseID] reads that of a pending one.
	ID string

	// Time is when a pending or retrying item is due, when a lease ends, when a
	// dead letter died, or when a set-aside entry was due or else found. It is zero
	// for a ready item.
	Time time.Time

	Position int // of a ready item, how many were ahead of it

	Payload  []byte // of a malformed entry, all its bytes
	Key      string // of a pending or retrying item, if it has one
	Attempts int    // those that failed
	Error    string // why the last one failed, or why the entry was set aside

	// Guess says that [Selector.Contains] was found only in the bytes of a payload that could
	// not be decoded, such as a Kryo object without its classes. Other values can spell it.
	Guess bool
}

// Items iterates over the items in one state, reading a page at a time: ready ones
// from the head, and others in order of Time. An error is the last thing that it
// yields.
//
// It yields once each item that stays in the state meanwhile. Ready items have no
// identity, though, so if consumers take some while equal payloads wait, one may
// be mistaken for another.
func (q *Queue) Items(ctx context.Context, state State) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		err := q.core.Do("list", func() error {
			return q.searchAll(ctx, Selector{States: []State{state}}, func(r *row) bool { return yield(r.Item, nil) })
		})
		if err != nil {
			yield(Item{}, err)
		}
	}
}

func unknownState(state State) error {
	return fault.Invalid("the state %.40q is none of pending, ready, in-flight, retrying, dead and set-aside", state)
}

// itemOf returns what users see of an item.
func itemOf(stored *store.Item) Item {
	item := Item{
		State: State(stored.State), ID: stored.ID, Time: stored.Member.Score.Time(), Position: stored.Position,
		Payload: stored.Payload, Key: stored.Key, Attempts: stored.Failures, Error: stored.LastError,
	}
	switch item.State {
	case StatePending:
		item.ID = stored.PendingID().String()
	case StateReady:
		item.Time = time.Time{}
	case StateSetAside:
		item.ID, item.Error = asideID(stored.Member), whySetAside(stored)
	default:
	}
	return item
}

func whySetAside(stored *store.Item) string {
	switch {
	case stored.Malformed != nil:
		return stored.Malformed.Error()
	case stored.Member.Score.Overflowed():
		return "its due time overflowed, as after a delay of Long.MAX_VALUE in Java"
	}
	return "its due time was lost, or a move found its key taken"
}

// asideID is a digest, because a malformed entry has no tag.
func asideID(m store.Member) string {
	digest := sha256.Sum256([]byte(m.Value))
	return hex.EncodeToString(digest[:8])
}
