package admin

import (
	"context"
	"math"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/store"
)

// editRetries deletes the selected retries or, with keep, gives them new due times.
func (a *action) editRetries(ctx context.Context, keep bool) error {
	return a.inCalls(ctx, itemsPerCall, func(ctx context.Context, targets []target) (int, error) {
		edits := make([]store.RetryEdit, len(targets))
		for i, t := range targets {
			if edits[i].ID = t.name; keep {
				edits[i].Due = new(a.dueOf(t.index, t.score.Time()))
			}
		}
		found, err := a.queue.store.EditRetries(ctx, edits)
		if err != nil {
			return 0, err
		}
		a.record(len(targets), found)
		return len(targets), nil
	})
}

func (a *action) removeDead(ctx context.Context, how store.Removal) error {
	return a.inCalls(ctx, itemsPerCall, func(ctx context.Context, targets []target) (int, error) {
		ids := make([]string, len(targets))
		for i, t := range targets {
			ids[i] = t.name
		}
		found, err := a.queue.store.RemoveHeld(ctx, a.queue.store.Keys.Dead, how, ids)
		if err != nil {
			a.record(found, found)
			return 0, err
		}
		a.record(len(targets), found)
		return len(targets), nil
	})
}

// removeAside reads the entries again, as a selection has only their digests.
func (a *action) removeAside(ctx context.Context, how store.Removal) error {
	unseen := map[string]bool{}
	for t := range a.targets.all() {
		unseen[t.name] = true
	}
	s := a.queue.store
	for after := (store.Member{Score: store.Score(math.Inf(-1))}); len(unseen) > 0; {
		members, err := s.PageAfter(ctx, s.Keys.SetAside, after)
		if err != nil {
			return err
		}
		if len(members) == 0 {
			break
		}
		var entries []string
		var size int
		for _, after = range members {
			id := asideID(after)
			if _, malformed := compat.ParseEntry([]byte(after.Value)); unseen[id] && (how == store.Delete || malformed == nil) {
				entries, size = append(entries, after.Value), size+len(after.Value)
			}
			delete(unseen, id)
		}
		found, err := uninterrupted(ctx, size, func(ctx context.Context) (int, error) { return s.RemoveAside(ctx, how, entries) })
		if err != nil {
			return err
		}
		a.record(len(entries), found)
	}
	a.record(len(unseen), 0)
	return nil
}
