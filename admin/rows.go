package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/store"
)

// row is an item as Redis holds it.
type row struct {
	Item

	member    store.Member // in its sorted set
	tag       string       // of a pending item
	count     int          // see cursor
	keyUnread bool         // keys take a call of their own, which most searches never need
	malformed error        // why a pending entry is no item
}

// emit takes the next rows, and returns false to end the reading.
type emit func([]row) bool

// setOf returns the key of the sorted set that holds a state other than ready.
func (q *Queue) setOf(state State) string {
	k := &q.store.Keys
	return map[State]string{
		StatePending: k.Timeout, StateInFlight: k.Leases, StateRetrying: k.Retries, StateDead: k.Dead, StateSetAside: k.SetAside,
	}[state]
}

// readRows reads the items of one state that follow a cursor and may match a filter.
func (q *Queue) readRows(ctx context.Context, state State, f *filter, from cursor, next emit) error {
	if from.state == "" {
		from.member = store.Member{Score: f.low}
	}
	switch {
	case len(f.IDs) > 0:
		return q.readByID(ctx, state, f, from, next)
	case f.Key != "":
		return q.readByKey(ctx, state, f.Key, from, next)
	case state == StateReady:
		return q.readReady(ctx, from, next)
	}
	return q.readSet(ctx, state, from.member, f.high, next)
}

func (q *Queue) readSet(ctx context.Context, state State, after store.Member, high store.Score, next emit) error {
	for set := q.setOf(state); ; {
		members, err := q.store.PageAfter(ctx, set, after)
		if len(members) == 0 {
			return err
		}
		after = members[len(members)-1]
		members = slices.DeleteFunc(members, func(m store.Member) bool { return m.Score > high })
		if more, err := q.emitMembers(ctx, state, members, next); !more || after.Score > high {
			return err
		}
	}
}

func (q *Queue) emitMembers(ctx context.Context, state State, members []store.Member, next emit) (more bool, err error) {
	if state != StatePending && state != StateSetAside {
		return q.emitHeld(ctx, state, members, next)
	}
	rows := make([]row, len(members))
	for i, member := range members {
		if state == StateSetAside {
			rows[i].Item = asideItem(member)
		} else if entry, err := compat.ParseEntry([]byte(member.Value)); err != nil {
			rows[i].malformed = err
		} else {
			rows[i] = pendingRow(store.Pending{ID: store.ID{Due: member.Score, Tag: entry.Tag}, Payload: entry.Payload})
			rows[i].keyUnread = true
		}
		rows[i].State, rows[i].member = state, member
	}
	return next(rows), nil
}

func pendingRow(p store.Pending) row {
	r := row{Item: pendingItem(p), member: store.Member{Score: p.ID.Due}, tag: p.ID.Tag}
	r.State, r.member.Value = StatePending, r.ID
	return r
}

func (q *Queue) emitHeld(ctx context.Context, state State, members []store.Member, next emit) (more bool, err error) {
	byID := make(map[string]store.Member, len(members))
	for _, member := range members {
		id, _, _ := strings.Cut(member.Value, " ")
		byID[id] = member
	}
	for len(members) > 0 {
		var items []store.Held
		if items, members, err = q.store.Describe(ctx, members); err != nil {
			return false, err
		}
		rows := make([]row, len(items))
		for i, item := range items {
			rows[i] = row{Item: heldItem(item), member: byID[item.ID]}
			rows[i].State = state
		}
		if !next(rows) {
			return false, nil
		}
	}
	return true, nil
}

// readKeys fills in the keys of a page of pending items.
func (q *Queue) readKeys(ctx context.Context, rows []row) error {
	items := make([]store.Pending, len(rows))
	for i := range rows {
		items[i].ID.Tag = rows[i].tag
	}
	err := q.store.ReadOfferKeys(ctx, items)
	for i := range rows {
		rows[i].Key, rows[i].keyUnread = items[i].Key, false
	}
	return err
}

func (q *Queue) readByKey(ctx context.Context, state State, key string, from cursor, next emit) error {
	if state == StateRetrying {
		members, err := q.store.RetriesHolding(ctx, key)
		if err != nil {
			return err
		}
		slices.SortFunc(members, compareMembers)
		members = slices.DeleteFunc(members, func(m store.Member) bool { return compareMembers(m, from.member) <= 0 })
		_, err = q.emitHeld(ctx, state, members, next)
		return err
	}
	id, found, err := q.store.PendingHolding(ctx, key)
	if found && from.state == "" {
		_, err = q.emitPending(ctx, id, next)
	}
	return err
}

func compareMembers(a, b store.Member) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Value, b.Value))
}

func (q *Queue) emitPending(ctx context.Context, id store.ID, next emit) (more bool, err error) {
	item, found, err := q.store.Lookup(ctx, store.Target{ID: id})
	return err == nil && (!found || next([]row{pendingRow(item)})), err
}

func (q *Queue) readByID(ctx context.Context, state State, f *filter, from cursor, next emit) error {
	later := slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return id <= from.member.Value })
	switch state {
	case StateReady:
		return q.readReadyByRef(ctx, f.IDs, from.count, next)
	case StatePending:
		for _, text := range later {
			if id, ok := parsePendingID(text); ok {
				if more, err := q.emitPending(ctx, id, next); !more {
					return err
				}
			}
		}
	case StateRetrying, StateDead:
		for ids := range slices.Chunk(later, itemsPerCall) {
			members, err := q.store.FindMembers(ctx, q.setOf(state), ids)
			if err != nil {
				return err
			}
			if more, err := q.emitHeld(ctx, state, members, next); !more {
				return err
			}
		}
	default: // neither a lease nor a set-aside entry is stored under its ID
		return q.readSet(ctx, state, from.member, f.high, func(rows []row) bool {
			return next(slices.DeleteFunc(rows, func(r row) bool {
				_, named := slices.BinarySearch(f.IDs, r.ID)
				return !named
			}))
		})
	}
	return nil
}
