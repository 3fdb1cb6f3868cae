package admin

import (
	"context"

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
		a.settleCall(targets, found, err)
		return len(targets), err
	})
}

func (a *action) removeDead(ctx context.Context, how store.Removal) error {
	return a.inCalls(ctx, itemsPerCall, func(ctx context.Context, targets []target) (int, error) {
		ids := make([]string, len(targets))
		for i, t := range targets {
			ids[i] = t.name
		}
		found, err := a.queue.store.RemoveHeld(ctx, a.queue.store.Keys.Dead(), how, ids)
		a.settleCall(targets, found, err)
		return len(targets), err
	})
}

// removeAside reads the entries again, as a selection has only their digests.
func (a *action) removeAside(ctx context.Context, how store.Removal) error {
	unseen := map[string]target{}
	for t := range a.targets.all() {
		unseen[t.name] = t
	}
	s := a.queue.store
	for page, err := range s.Walk(ctx, store.StateSetAside) {
		if err != nil {
			return err
		}
		var entries []string
		var targets []target
		var size int
		for _, item := range page {
			id := asideID(item.Member)
			if t, ok := unseen[id]; ok && (how == store.Delete || item.Malformed == nil) {
				targets = append(targets, t)
				entries, size = append(entries, item.Member.Value), size+len(item.Member.Value)
			}
			delete(unseen, id)
		}
		found, err := uninterrupted(ctx, size, func(ctx context.Context) (int, error) { return s.RemoveAside(ctx, how, entries) })
		if a.settleCall(targets, found, err); err != nil || len(unseen) == 0 {
			return err
		}
	}
	a.record(len(unseen), 0)
	return nil
}
