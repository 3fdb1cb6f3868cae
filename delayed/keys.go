package delayed

import (
	"context"
	"slices"

	"github.com/rdelay/rdelay/internal/store"
)

// find makes a call on a target, which reports whether it found that. With a key function
// a key covers the items of every producer, and a miss is an error while some of those
// cannot be decoded.
func (q *Queue[T]) find(ctx context.Context, target store.Target, call func(store.Target) (bool, error)) (found bool, err error) {
	if q.h.Indexer == nil || target.Key == "" {
		return call(target)
	}
	undecodable, err := q.h.Indexer.Do(ctx, func(anyOrigin bool) (err error) {
		target.AnyOrigin = anyOrigin
		found, err = call(target)
		return err
	})
	if err == nil && !found {
		err = undecodable.Err()
	}
	return found, err
}

// store sends an offer. With a key function it sees duplicates among every producer's items.
func (q *Queue[T]) store(ctx context.Context, offer store.Offer) (outcome store.Outcome) {
	if q.h.Indexer == nil || offer.Key == "" {
		return q.editor().Offer(ctx, offer)
	}
	_, err := q.h.Indexer.Do(ctx, func(anyOrigin bool) error {
		offer.AnyOrigin = anyOrigin
		outcome = q.editor().Offer(ctx, offer)
		return outcome.Err
	})
	outcome.Err = err
	return outcome
}

// byValue is Remove or Contains. With a key function it acts on those holders of the value's
// key that equal the value, until act reports true. Otherwise it uses search.
func (q *Queue[T]) byValue(ctx context.Context, op string, value T, search func(context.Context, []byte) (bool, error), act func(store.ID) (bool, error)) (bool, error) {
	key, err := q.h.KeyOf(value)
	if key == "" || err != nil {
		return q.h.ByValue(ctx, op, value, search)
	}
	return q.h.ByValue(ctx, op, value, func(ctx context.Context, payload []byte) (bool, error) {
		for {
			var holders []store.Pending
			var all bool
			// An item that cannot be decoded equals no value.
			_, err := q.h.Indexer.Do(ctx, func(anyOrigin bool) (err error) {
				holders, all, err = q.h.Store.PendingHolding(ctx, store.Target{Key: key, AnyOrigin: anyOrigin})
				return err
			})
			i := slices.IndexFunc(holders, func(p store.Pending) bool { return q.h.SameValue(p.Payload, payload) })
			switch {
			case err != nil, i < 0 && all:
				return false, err
			case i < 0:
				return search(ctx, payload)
			}
			if done, err := act(holders[i].ID); done || err != nil {
				return done, err
			}
		}
	})
}
