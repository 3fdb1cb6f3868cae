package admin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/sealed"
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

func each[T any](values iter.Seq2[T, error], use func(T) error) error {
	for value, err := range values {
		if err == nil {
			err = use(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func flatten[T any](pages iter.Seq2[[]T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page, err := range pages {
			if err != nil {
				page = make([]T, 1)
			}
			for _, value := range page {
				if !yield(value, err) {
					return
				}
			}
		}
	}
}

func idText(id store.ID) string { return sealed.New[delayed.ID](id).String() }

func pendingItem(p store.Pending) Item {
	return Item{ID: idText(p.ID), Time: p.ID.Due.Time(), Payload: p.Payload, Key: p.Key}
}

func heldItem(h store.Held) Item {
	return Item{ID: h.ID, Time: h.Time.Time(), Payload: h.Payload, Key: h.Key, Attempts: h.Failures, Error: h.LastError}
}

func asideItem(m store.Member) Item {
	item := Item{ID: asideID(m), Time: m.Score.Time(), Payload: []byte(m.Value), Error: "its due time was lost, or a move found its key taken"}
	if m.Score.Overflowed() {
		item.Error = "its due time overflowed, as after a delay of Long.MAX_VALUE in Java"
	}
	if entry, err := compat.ParseEntry(item.Payload); err != nil {
		item.Error = err.Error()
	} else {
		item.Payload = entry.Payload
	}
	return item
}

// asideID is a digest, because a malformed entry has no tag.
func asideID(m store.Member) string {
	digest := sha256.Sum256([]byte(m.Value))
	return hex.EncodeToString(digest[:8])
}
