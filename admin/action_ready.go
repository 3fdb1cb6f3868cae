package admin

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/store"
)

// editReady deletes the selected ready items or, with keep, makes them pending. It
// reads the list again, because consumers have shifted it since the selection.
func (a *action) editReady(ctx context.Context, keep bool) error {
	unseen, reach := map[payloadDigest][]target{}, 0
	for t := range a.targets.all() {
		digest := payloadDigest([]byte(t.name))
		unseen[digest] = append(unseen[digest], target{index: t.index})
		reach = max(reach, int(t.score)+maxPutBack)
	}
	s, seen := a.queue.store, 0
	page, err := s.ReadyAt(ctx, 0)
	for err == nil && len(page.Payloads) > 0 && len(unseen) > 0 && page.End-len(page.Payloads) < reach {
		var edits []store.ReadyEdit
		var targets []target
		for _, r := range page.Items() {
			if digest := digestOf(r.Payload); len(unseen[digest]) > 0 {
				targets = append(targets, unseen[digest][0])
				if unseen[digest] = unseen[digest][1:]; len(unseen[digest]) == 0 {
					delete(unseen, digest)
				}
				edit := store.ReadyEdit{Position: r.Position, Payload: r.Payload}
				if keep {
					edit.Due = new(a.dueOf(seen, a.now))
				}
				edits, seen = append(edits, edit), seen+1
			}
		}
		// The next page is found by this one's last payload, which may be about to leave.
		if page, err = s.ReadyAfter(ctx, page); err == nil {
			before := a.outcome.Changed
			err = a.editReadyPage(ctx, edits, targets)
			page.End -= a.outcome.Changed - before
			reach -= a.outcome.Changed - before
		}
	}
	if err == nil {
		a.record(a.targets.length-seen, 0)
	}
	return err
}

func (a *action) editReadyPage(ctx context.Context, edits []store.ReadyEdit, targets []target) error {
	size := 0
	for _, edit := range edits {
		size += len(edit.Payload)
	}
	for len(edits) > 0 {
		started, deep := time.Now(), edits[0].Position > maxPutBack
		edited, err := uninterrupted(ctx, size, func(ctx context.Context) (store.ReadyEdited, error) {
			edited, err := a.queue.store.EditReady(ctx, edits)
			if err != nil {
				a.settleCall(targets, edited.Found, err)
			}
			return edited, err
		})
		if err != nil {
			return err
		}
		if due := edits[0].Due; due != nil {
			a.queue.core.ExpectDue(*due)
		}
		a.settleCall(targets[:edited.Handled], edited.Found, nil)
		edits, targets = edits[edited.Handled:], targets[edited.Handled:]
		for i := range edits {
			edits[i].Position += edited.Shift
		}
		if deep { // the call passed over much of the list, so others get Redis for as long
			backoff.Sleep(ctx, time.Since(started))
		}
	}
	return nil
}
