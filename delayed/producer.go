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
	shared     *batch.Batcher[store.Offer, store.Offered]
}

func newProducer(core *handle.Core, durability link.Durability) *producer {
	p := &producer{core: core, durability: durability}
	p.shared = batch.New(core.Scope, store.FitOffers, func(ctx context.Context, offers []store.Offer) ([]store.Offered, error) {
		ctx, cancel := context.WithDeadline(ctx, time.Now().Add(sharedCallTimeout).Add(durability.Timeout))
		defer cancel()
		return p.send(ctx, offers)
	})
	return p
}

// offerOne shares a call with concurrent offers. Each caller tries again by itself,
// so nothing is sent for one that has given up.
func (p *producer) offerOne(ctx context.Context, offer store.Offer) (answer store.Offered, err error) {
	err = p.retry(ctx, 1, func() (err error) {
		answer, err = p.shared.Do(ctx, offer)
		return err
	})
	return answer, err
}

// offerMany has a call to itself, and answers at least the first offer.
func (p *producer) offerMany(ctx context.Context, offers []store.Offer) (answers []store.Offered, err error) {
	err = p.retry(ctx, len(offers), func() (err error) {
		answers, err = p.send(ctx, offers)
		return err
	})
	return answers, err
}

func (p *producer) retry(ctx context.Context, offers int, attempt func() error) error {
	err := link.Retry(ctx, attempt)
	if err != nil {
		p.core.Observe(rdelay.OfferEvent{Queue: p.core.Name, Failed: offers, Err: err})
	}
	return err
}

func (p *producer) send(ctx context.Context, offers []store.Offer) ([]store.Offered, error) {
	answers, err := p.core.Store.Offer(ctx, offers, p.durability)
	if err != nil {
		return nil, err
	}
	event := rdelay.OfferEvent{Queue: p.core.Name}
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
	p.core.ExpectDue(earliest)
	p.core.Observe(event)
	return answers, nil
}
