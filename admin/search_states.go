package admin

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// row is an item that a search has read.
type row struct {
	Item

	stored *store.Item
	count  int // see cursor
}

func rowsOf(items []store.Item) []row {
	rows := make([]row, len(items))
	for i := range items {
		item := &items[i]
		rows[i] = row{Item: itemOf(item), stored: item, count: item.Position + 1}
	}
	return rows
}

// emit takes the next rows, and returns false to end the reading.
type emit func([]row) bool

// emitPages reports whether it reached the end.
func emitPages(pages iter.Seq2[[]store.Item, error], next emit) (more bool, err error) {
	for page, err := range pages {
		if err != nil || len(page) > 0 && !next(rowsOf(page)) {
			return false, err
		}
	}
	return true, nil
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
		return q.readByKey(ctx, state, f, from, next)
	case state == StateReady:
		return q.readReady(ctx, from, next)
	}
	return q.readSet(ctx, state, from.member, f.high, next)
}

func (q *Queue) readSet(ctx context.Context, state State, after store.Member, high store.Score, next emit) error {
	isLate := func(r row) bool { return r.stored.Member.Score > high }
	_, err := emitPages(q.store.WalkAfter(ctx, store.State(state), after), func(rows []row) bool {
		ended := isLate(rows[len(rows)-1])
		return next(slices.DeleteFunc(rows, isLate)) && !ended
	})
	return err
}

func (q *Queue) emitMembers(ctx context.Context, state State, members []store.Member, next emit) (more bool, err error) {
	return emitPages(q.store.ItemsOf(ctx, store.State(state), members), next)
}

func (q *Queue) readByKey(ctx context.Context, state State, f *filter, from cursor, next emit) error {
	members, all, err := q.store.MembersHolding(ctx, store.State(state), f.Key)
	if err != nil {
		return err
	} else if !all {
		return q.readSet(ctx, state, from.member, f.high, next)
	}
	shared := state == StatePending && len(members) > 1
	slices.SortFunc(members, compareMembers)
	members = slices.DeleteFunc(members, func(m store.Member) bool { return compareMembers(m, from.member) <= 0 })
	_, err = q.emitMembers(ctx, state, members, func(rows []row) bool {
		for i := range rows {
			rows[i].Key, rows[i].stored.Key, rows[i].stored.KeyShared = f.Key, f.Key, shared
		}
		return next(rows)
	})
	return err
}

func compareMembers(a, b store.Member) int {
	return cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Value, b.Value))
}

func (q *Queue) emitPending(ctx context.Context, id store.ID, next emit) (more bool, err error) {
	item, found, err := q.store.Lookup(ctx, store.Target{ID: id})
	if err != nil || !found {
		return err == nil, err
	}
	// Items that are looked up come in order of their IDs, so a cursor needs that as the member.
	place := store.Member{Score: item.ID.Due, Value: item.ID.String()}
	return next(rowsOf([]store.Item{{State: store.StatePending, Member: place, Tag: item.ID.Tag, Payload: item.Payload, Key: item.Key}})), nil
}

func (q *Queue) readByID(ctx context.Context, state State, f *filter, from cursor, next emit) error {
	later := slices.DeleteFunc(slices.Clone(f.IDs), func(id string) bool { return id <= from.member.Value })
	switch state {
	case StateReady:
		return q.readReadyByRef(ctx, f.IDs, from.count, next)
	case StatePending:
		for _, text := range later {
			if id, ok := store.ParseID(text); ok {
				if more, err := q.emitPending(ctx, id, next); !more {
					return err
				}
			}
		}
	case StateRetrying, StateDead:
		for ids := range slices.Chunk(later, itemsPerCall) {
			members, err := q.store.FindMembers(ctx, q.store.Keys.SetOf(store.State(state)), ids)
			if err != nil {
				return err
			}
			if more, err := q.emitMembers(ctx, state, members, next); !more {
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
