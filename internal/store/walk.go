package store

import (
	"context"
	"iter"
	"math"

	"github.com/rdelay/rdelay/compat"
)

// State is where an item is. Package admin documents the states.
type State string

// The states.
const (
	StatePending  State = "pending"
	StateReady    State = "ready"
	StateInFlight State = "in-flight"
	StateRetrying State = "retrying"
	StateDead     State = "dead"
	StateSetAside State = "set-aside"
)

// SetOf returns the key of the sorted set that holds a state other than ready.
func (k *Keys) SetOf(state State) string {
	return map[State]string{
		StatePending: k.Timeout, StateInFlight: k.Leases(), StateRetrying: k.Retries(), StateDead: k.Dead(), StateSetAside: k.SetAside(),
	}[state]
}

// Item is an item in any state, as Redis holds it.
type Item struct {
	State    State
	Member   Member // in the state's sorted set; zero if it is ready
	Position int    // in the ready list

	Tag       string // of a pending or set-aside entry
	ID        string // of an item that workers hold
	Payload   []byte // of a malformed entry, all its bytes
	Malformed error  // why an entry is no item
	Key       string
	KeyShared bool // Java has offered the key more than once
	Failures  int
	LastError string
}

// PendingID returns the ID of a pending item.
func (i *Item) PendingID() ID { return ID{Due: i.Member.Score, Tag: i.Tag} }

func entryItem(state State, member Member) Item {
	item := Item{State: state, Member: member, Payload: []byte(member.Value)}
	var entry compat.Entry
	if entry, item.Malformed = compat.ParseEntry(item.Payload); item.Malformed == nil {
		item.Tag, item.Payload = entry.Tag, entry.Payload
	}
	return item
}

func entryItems(state State, members []Member) []Item {
	items := make([]Item, len(members))
	for i, member := range members {
		items[i] = entryItem(state, member)
	}
	return items
}

// Walk reads a state a page at a time: the ready list from its head, and the others in
// order of time. It yields once each item that stays in the state meanwhile.
// An error ends it.
func (q *Queue) Walk(ctx context.Context, state State) iter.Seq2[[]Item, error] {
	if state == StateReady {
		return q.WalkReady(ctx, 0)
	}
	return q.WalkAfter(ctx, state, beforeAll)
}

// beforeAll is the place before the first member of a sorted set.
var beforeAll = Member{Score: Score(math.Inf(-1))}

// WalkAfter is [Queue.Walk] for a state other than ready, from a member that need not exist.
func (q *Queue) WalkAfter(ctx context.Context, state State, after Member) iter.Seq2[[]Item, error] {
	if state == StatePending {
		return q.pendingAfter(ctx, after)
	}
	return func(yield func([]Item, error) bool) {
		for members, err := range q.pagesAfter(ctx, q.Keys.SetOf(state), after) {
			if err != nil {
				yield(nil, err)
				return
			}
			for items, err := range q.ItemsOf(ctx, state, members) {
				if !yield(items, err) || err != nil {
					return
				}
			}
		}
	}
}

// ItemsOf reads the items that members of a state's sorted set stand for, and leaves out
// any that have gone. It reads no keys of pending items. An error ends it.
func (q *Queue) ItemsOf(ctx context.Context, state State, members []Member) iter.Seq2[[]Item, error] {
	return func(yield func([]Item, error) bool) {
		if state == StatePending || state == StateSetAside {
			yield(entryItems(state, members), nil)
			return
		}
		for len(members) > 0 {
			items, rest, err := q.describe(ctx, state, members)
			if members = rest; !yield(items, err) || err != nil {
				return
			}
		}
	}
}

// WalkReady is [Queue.Walk] for the ready list, from a position.
func (q *Queue) WalkReady(ctx context.Context, position int) iter.Seq2[[]Item, error] {
	return func(yield func([]Item, error) bool) {
		page, err := q.ReadyAt(ctx, position)
		for len(page.Payloads) > 0 && yield(page.Items(), nil) {
			page, err = q.ReadyAfter(ctx, page)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// Items returns the page's payloads with their positions.
func (p ReadyPage) Items() []Item {
	items := make([]Item, len(p.Payloads))
	for i, payload := range p.Payloads {
		items[i] = Item{State: StateReady, Payload: payload, Position: p.End - len(items) + i}
	}
	return items
}

// Each gives use the values of all pages, and returns the first error of either.
func Each[T any](pages iter.Seq2[[]T, error], use func(T) error) error {
	for page, err := range pages {
		for i := 0; err == nil && i < len(page); i++ {
			err = use(page[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
