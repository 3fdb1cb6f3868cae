package delayed

import (
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/batch"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// sharedCallTimeout stands in for the callers' deadlines, which a shared call
// cannot follow, on a Redis client that relies on them.
const sharedCallTimeout = 15 * time.Second

// producer sends offers to Redis.
type producer struct {
	core       *handle.Core
	durability link.Durability
	alarm      *alarm
	shared     *batch.Batcher[store.Offer, store.Offered]
}

func newProducer(core *handle.Core, durability link.Durability, alarm *alarm) *producer {
	p := &producer{core: core, durability: durability, alarm: alarm}
	p.shared = batch.New(core.Scope, store.FitOffers, func(ctx context.Context, offers []store.Offer) ([]store.Offered, error) {
		ctx, cancel := context.WithDeadline(ctx, time.Now().Add(sharedCallTimeout).Add(durability.Timeout))
		defer cancel()
		return p.send(ctx, offers)
	})
	return p
}

func (p *producer) send(ctx context.Context, offers []store.Offer) ([]store.Offered, error) {
	answers, err := p.core.Store.Offer(ctx, offers, p.durability)
	event := rdelay.OfferEvent{Queue: p.core.Name, Err: err}
	if err != nil {
		event.Failed = len(offers)
	}
	earliest := store.Score(store.MaxDue)
	for _, answer := range answers {
		if errors.Is(answer.Err, fault.ErrDuplicate) {
			event.Duplicates++
			continue
		}
		event.Stored++
		event.Err = answer.Err
		earliest = min(earliest, answer.ID.Due)
	}
	p.alarm.expect(earliest) // so that this process's own offers need no pub/sub
	p.core.Observe(event)
	return answers, err
}
