package admin

import (
	"context"
	"slices"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// SendBack moves the named items to the ready list's tail, and returns how many it
// moved, also on an error. The state is [StateDead] or [StateSetAside]. A malformed
// entry has no payload to deliver, so it stays.
func (q *Queue) SendBack(ctx context.Context, state State, ids ...string) (int, error) {
	return q.removeDead(ctx, "send back", state, store.Requeue, selection{ids: ids})
}

// SendBackAll is [Queue.SendBack] for every item in the state.
func (q *Queue) SendBackAll(ctx context.Context, state State) (int, error) {
	return q.removeDead(ctx, "send back", state, store.Requeue, selection{all: true})
}

// Purge deletes the named items, and returns how many it found, also on an error.
// The state is [StateDead] or [StateSetAside].
func (q *Queue) Purge(ctx context.Context, state State, ids ...string) (int, error) {
	return q.removeDead(ctx, "purge", state, store.Delete, selection{ids: ids})
}

// PurgeAll is [Queue.Purge] for every item in the state.
func (q *Queue) PurgeAll(ctx context.Context, state State) (int, error) {
	return q.removeDead(ctx, "purge", state, store.Delete, selection{all: true})
}

type selection struct {
	all bool
	ids []string
}

func (q *Queue) removeDead(ctx context.Context, op string, state State, how store.Removal, picked selection) (int, error) {
	return handle.Call(q.core, op, func() (int, error) {
		switch {
		case state == StateSetAside:
			return q.removeAside(ctx, how, picked)
		case state != StateDead:
			return 0, fault.Invalid("the state must be %s or %s, not %.40q", StateDead, StateSetAside, state)
		case picked.all:
			return q.store.RemoveHeldUpToNow(ctx, q.store.Keys.Dead, how)
		}
		return q.store.RemoveHeld(ctx, q.store.Keys.Dead, how, picked.ids)
	})
}

func (q *Queue) removeAside(ctx context.Context, how store.Removal, picked selection) (total int, err error) {
	ids := slices.Sorted(slices.Values(picked.ids))
	for page, err := range q.store.Pages(ctx, q.store.Keys.SetAside) {
		if err != nil {
			return total, err
		}
		var entries []string
		for _, member := range page {
			if _, named := slices.BinarySearch(ids, asideID(member)); named || picked.all {
				entries = append(entries, member.Value)
			}
		}
		removed, err := q.store.RemoveAside(ctx, how, entries)
		if total += removed; err != nil {
			return total, err
		}
	}
	return total, nil
}
