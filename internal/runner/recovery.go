package runner

import (
	"context"
	"errors"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/store"
)

var errLeaseExpired = errors.New("the lease expired: its worker died, stalled or could not reach Redis")

func (l *Lane) recoverOrReport(expired []store.Claim) bool {
	err := l.recoverLeases(l.upkeep, expired)
	if err != nil && l.upkeep.Err() == nil {
		l.reportError(rdelay.StepSettle, err)
	}
	return err == nil
}

// recoverLeases fails the attempts of workers that went silent, or at least the
// first. The backoff's jitter parts an item that kills its process from those that
// died with it.
func (l *Lane) recoverLeases(ctx context.Context, expired []store.Claim) error {
	items, err := l.withKeys(ctx, expired)
	if err != nil {
		return err
	}
	settlements := make([]store.Settlement, len(items))
	for i, item := range items {
		settlements[i] = l.judge(item, errLeaseExpired)
		settlements[i].IfExpired = true
	}
	recovered, err := l.Core.Store.Settle(ctx, settlements)
	for i, ours := range recovered {
		if ours {
			l.Core.Log.Warn("recovered an expired lease", items[i].LogAttrs()...)
			l.reportItem(items[i], rdelay.HandleEvent{Outcome: outcomeOf(settlements[i].Verdict), Err: errLeaseExpired})
		}
	}
	return err
}

// withKeys returns the leading claims as items, with their keys if the queue has any.
func (l *Lane) withKeys(ctx context.Context, claims []store.Claim) ([]*Item, error) {
	items, leases := make([]*Item, len(claims)), make([]string, len(claims))
	for i, claim := range claims {
		items[i], leases[i] = &Item{Claim: claim}, claim.Lease
	}
	if l.FindKey == nil {
		return items, nil
	}
	payloads, err := l.Core.Store.Payloads(ctx, leases)
	for i, payload := range payloads {
		if items[i].Payload = payload; payload != nil {
			l.findKey(items[i])
		}
	}
	return items[:len(payloads)], err
}

// findKey survives a codec that panics, which may be why the item's lease expired.
func (l *Lane) findKey(item *Item) {
	defer func() {
		if value := recover(); value != nil {
			l.Core.Log.Error("the codec panicked, so an item goes on without a key", item.LogAttrs("error", value)...)
		}
	}()
	if l.FindKey != nil {
		l.FindKey(item)
	}
}
