package admin

import (
	"context"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Lookup returns the item with an ID, or another [Item.Ref], in whichever state it is.
// An item keeps its ID among the states in flight, retrying and dead. It loses that of
// a pending item when it is transferred or rescheduled.
func (q *Queue) Lookup(ctx context.Context, ref string) (Item, bool, error) {
	// A failing item goes round these states, so one that has just left a state is in the next.
	searches := [][]State{{StateInFlight, StateRetrying, StateDead}, {StateInFlight, StateSetAside}}
	if _, ok := store.ParseID(ref); ok {
		searches = [][]State{{StatePending}}
	} else if _, ok := parseReadyRef(ref); ok {
		searches = [][]State{{StateReady}}
	}
	return handle.Find(q.core, "look up", func() (item Item, found bool, err error) {
		for _, states := range searches {
			err = q.searchAll(ctx, Selector{States: states, IDs: []string{ref}}, func(r *row) bool {
				item, found = r.Item, true
				return false
			})
			if found || err != nil {
				break
			}
		}
		return item, found, err
	})
}

// LookupKey returns the pending or retrying item with a key or, of several, the first due.
func (q *Queue) LookupKey(ctx context.Context, key string) (Item, bool, error) {
	return handle.Find(q.core, "look up", func() (item Item, found bool, err error) {
		if key == "" {
			return item, false, fault.Invalid("the key is empty")
		}
		err = q.searchAll(ctx, Selector{States: []State{StatePending, StateRetrying}, Key: key}, func(r *row) bool {
			if !found || r.Time.Before(item.Time) {
				item, found = r.Item, true
			}
			return true
		})
		return item, found && err == nil, err
	})
}
