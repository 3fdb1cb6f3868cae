package delayed

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Offer stores a value that falls due after delay, counted on Redis's clock and
// rounded up to the millisecond. Concurrent offers share calls to Redis.
//
// The value is stored at most once. After an error it is not stored, except that:
//
//   - with [rdelay.ErrOutcomeUnknown] it may be, because the reply was lost or ctx
//     ended while the offer was on its way;
//   - with [rdelay.ErrNotDurable] it is, and the ID is valid.
//
// With [rdelay.ErrDuplicate], the ID is that of the item that holds the key.
func (q *Queue[T]) Offer(ctx context.Context, value T, delay time.Duration, options ...OfferOption) (ID, error) {
	return q.offer(ctx, OfferRequest[T]{Value: value, Delay: delay, Options: options})
}

// OfferAt is [Queue.Offer] with a due time. A time in the past is due at once, and
// keeps its place in due order.
func (q *Queue[T]) OfferAt(ctx context.Context, value T, due time.Time, options ...OfferOption) (ID, error) {
	if due.IsZero() {
		due = time.UnixMilli(0) // as for any time before 1970; in an OfferRequest, zero means unset
	}
	return q.offer(ctx, OfferRequest[T]{Value: value, At: due, Options: options})
}

func (q *Queue[T]) offer(ctx context.Context, request OfferRequest[T]) (ID, error) {
	return handle.Call(q.h.Core, "offer", func() (ID, error) {
		offer, err := q.prepare(request)
		if err != nil {
			return ID{}, err
		}
		offered, err := q.producer.offerOne(ctx, offer)
		if err != nil {
			return ID{}, err
		}
		return newID(offered.ID), offered.Err
	})
}

// prepare checks and encodes a request.
func (q *Queue[T]) prepare(request OfferRequest[T]) (offer store.Offer, err error) {
	switch {
	case request.Delay < 0:
		return offer, fault.Invalid("the delay %v is negative", request.Delay)
	case request.At.IsZero():
		offer.When = store.After(request.Delay)
	case request.Delay != 0:
		return offer, fault.Invalid("both Delay and At are set")
	default:
		due, err := store.ScoreAt(request.At)
		if err != nil {
			return offer, err
		}
		offer.When = store.At(due)
	}
	for _, option := range request.Options {
		if offer, err = option.apply(offer); err != nil {
			return offer, err
		}
	}
	if offer.Replace && offer.Key == "" {
		return offer, fault.Invalid("WithReplace needs WithKey")
	}
	payload, err := q.h.Encode(request.Value)
	if err != nil {
		return offer, err
	}
	// Copy it now: the codec may have passed the caller's memory through, and a shared
	// call can outlast a caller whose context ends.
	offer.Entry = q.h.Store.NewEntry(payload)
	return offer, nil
}

// OfferOption configures one offer.
type OfferOption interface {
	apply(store.Offer) (store.Offer, error)
}

type keyOption string

func (key keyOption) apply(offer store.Offer) (store.Offer, error) {
	offer.Key = string(key)
	_, err := keyTarget(offer.Key)
	return offer, err
}

type replaceOption struct{}

func (replaceOption) apply(offer store.Offer) (store.Offer, error) {
	offer.Replace = true
	return offer, nil
}

// WithKey names the item, in 1 to 1,024 bytes, so that it can be looked up,
// cancelled and rescheduled with no ID. While it is pending, another offer with
// the same key fails with [rdelay.ErrDuplicate]. The key is free again once the
// item is ready or removed, by Go or by Java.
func WithKey(key string) OfferOption { return keyOption(key) }

// WithReplace makes a keyed offer take the place of the pending item with that
// key, if there is one, in one step. Offering again and again then debounces.
func WithReplace() OfferOption { return replaceOption{} }

func keyTarget(key string) (store.Target, error) {
	if key == "" || len(key) > store.MaxNameSize {
		return store.Target{}, fault.Invalid("a key needs 1 to %d bytes, not %d", store.MaxNameSize, len(key))
	}
	return store.Target{Key: key}, nil
}
