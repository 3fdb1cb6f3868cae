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
//   - with [rdelay.ErrOutcomeUnknown] it may be, because the reply was lost, ctx ended
//     while the offer was on its way, or the master changed before a replica had it;
//   - with [rdelay.ErrNotDurable] it is, and the ID is valid.
//
// With [rdelay.ErrDuplicate], the ID is that of the item that holds the key, or zero if
// that item awaits a retry. If offers are confirmed, that item is confirmed again; when
// that fails, the error is ErrNotDurable as well.
func (q *Queue[T]) Offer(ctx context.Context, value T, delay time.Duration, options ...OfferOption) (ID, error) {
	return q.offer(ctx, OfferRequest[T]{Value: value, Delay: delay, Options: options})
}

// OfferAt is [Queue.Offer] with a due time. A time in the past is due at once, and
// keeps its place in due order. The zero time is [rdelay.ErrInvalid].
func (q *Queue[T]) OfferAt(ctx context.Context, value T, due time.Time, options ...OfferOption) (ID, error) {
	if due.IsZero() { // in an OfferRequest that would mean a delay of 0
		return ID{}, q.h.Fail("offer", store.ErrZeroTime)
	}
	return q.offer(ctx, OfferRequest[T]{Value: value, At: due, Options: options})
}

func (q *Queue[T]) offer(ctx context.Context, request OfferRequest[T]) (ID, error) {
	return handle.Call(q.h.Core, "offer", func() (ID, error) {
		offer, err := q.prepare(request)
		if err != nil {
			return ID{}, err
		}
		outcome := q.store(ctx, offer)
		return newID(outcome.ID), outcome.Err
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
	if offer.Key, err = q.keyOf(request.Value, offer.Key); err != nil {
		return offer, err
	}
	if offer.Replace && offer.Key == "" {
		return offer, fault.Invalid("WithReplace needs WithKey, or a queue opened with WithKeyFunc")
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

// keyOf returns an offer's key. given is that of WithKey, or empty.
func (q *Queue[T]) keyOf(value T, given string) (string, error) {
	if !q.h.HasKeyFunc() {
		return given, nil
	}
	key, err := q.h.KeyOf(value)
	if err == nil && given != "" && given != key {
		return "", fault.Invalid("WithKey has %.60q, but the queue's key function returns %.60q", given, key)
	}
	return key, err
}

// OfferOption configures one offer.
type OfferOption interface {
	apply(store.Offer) (store.Offer, error)
}

type keyOption string

func (key keyOption) apply(offer store.Offer) (store.Offer, error) {
	offer.Key = string(key)
	return offer, handle.CheckKey(offer.Key)
}

type replaceOption struct{}

func (replaceOption) apply(offer store.Offer) (store.Offer, error) {
	offer.Replace = true
	return offer, nil
}

// WithKey names the item, in 1 to 1,024 bytes, so that it can be looked up,
// cancelled and rescheduled with no ID. While it is pending, another offer with
// the same key fails with [rdelay.ErrDuplicate]. The key is free again once the
// item is ready or removed, by Go or by Java. For keys that last through retries, see
// [WithKeyFunc].
func WithKey(key string) OfferOption { return keyOption(key) }

// WithReplace makes a keyed offer take the place of the pending item with that
// key, if there is one, in one step. Offering again and again then debounces. Items
// that hold the key while they await a retry are replaced too.
func WithReplace() OfferOption { return replaceOption{} }
