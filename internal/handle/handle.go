// Package handle is the inside of an open queue, which blocking, worker, delayed
// and admin all work on. Unlike the rest of internal it builds on package rdelay,
// whose errors and events it produces.
package handle

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/indexer"
	"github.com/rdelay/rdelay/internal/record"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/taker"
)

// SessionOf returns the inside of a client that is usable and open.
func SessionOf(client *rdelay.Client) (*session.Session, error) {
	if client == nil || sealed.Open(client) == nil {
		return nil, fault.Invalid("the client must come from rdelay.NewClient")
	}
	state := sealed.Open(client)
	if state.Err != nil {
		return nil, state.Err
	}
	return state.Session, state.Session.Scope.Err()
}

// Core is a queue as bytes.
type Core struct {
	Name       string
	Session    *session.Session
	Store      *store.Queue
	Scope      *scope.Scope
	Log        *slog.Logger
	MaxPayload int
	Record     *record.Queue // nil unless the queue is open or being transferred

	observer   rdelay.Observer
	trustCodec bool
	canonical  func(payload []byte) ([]byte, bool) // nil unless equal values can differ in their bytes
}

// Attach returns the named queue without asking Redis. It lives as long as the
// client, and needs no closing.
func Attach(client *rdelay.Client, name string) (*Core, error) {
	c := &Core{Name: name}
	var err error
	if c.Session, err = SessionOf(client); err != nil {
		return nil, c.Fail("open", err)
	}
	if c.Store, err = store.New(c.Session.Link, c.Session.Tags, name); err != nil {
		return nil, c.Fail("open", err)
	}
	state := sealed.Open(client)
	c.Scope, c.Log = c.Session.Scope, c.Session.Log.With("queue", name)
	c.MaxPayload, c.observer, c.trustCodec = state.MaxPayload, state.Observer, state.TrustCodec
	return c, nil
}

// Fail names the queue and the operation in err. It passes nil through.
func (c *Core) Fail(op string, err error) error {
	if err == nil {
		return nil
	}
	return &rdelay.Error{Op: op, Queue: c.Name, Err: err}
}

// Observe tells the client's observer, if it has one.
func (c *Core) Observe(event rdelay.Event) {
	if c.observer != nil {
		c.observer.Observe(event)
	}
}

// CheckSize refuses a payload above the client's limit.
func (c *Core) CheckSize(payload []byte) error {
	if len(payload) > c.MaxPayload {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", fault.ErrTooLarge, len(payload), c.MaxPayload)
	}
	return nil
}

// Do runs an operation unless the queue is closed, and names it in any error.
func (c *Core) Do(op string, run func() error) error {
	err := c.Scope.Err()
	if err == nil {
		err = run()
	}
	return c.Fail(op, err)
}

// Call is Do for an operation with a result.
func Call[R any](c *Core, op string, run func() (R, error)) (result R, err error) {
	if err = c.Scope.Err(); err == nil {
		result, err = run()
	}
	return result, c.Fail(op, err)
}

// Find is Do for an operation that may find nothing.
func Find[R any](c *Core, op string, run func() (R, bool, error)) (result R, ok bool, err error) {
	if err = c.Scope.Err(); err == nil {
		result, ok, err = run()
	}
	return result, ok, c.Fail(op, err)
}

// Queue is an open queue of values. It lives until its Scope is closed.
type Queue[T any] struct {
	*Core

	Taker   *taker.Taker
	Indexer *indexer.Indexer // nil unless it is a delayed queue with a key function

	codec   compat.Codec[T]
	check   *formatCheck
	keyFunc func(T) string
}

// Open checks the codec and the ready list.
func Open[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T]) (*Queue[T], error) {
	return open(ctx, client, name, codec, false)
}

// OpenDelayed is Open, and checks the pending items' keys in the same round trip.
func OpenDelayed[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T]) (*Queue[T], error) {
	return open(ctx, client, name, codec, true)
}

func open[T any](ctx context.Context, client *rdelay.Client, name string, codec compat.Codec[T], pending bool) (*Queue[T], error) {
	c, err := Attach(client, name)
	if err != nil {
		return nil, err
	}
	if err := CheckCodec(codec); err != nil {
		return nil, c.Fail("open", err)
	}
	check := newFormatCheck(codec)
	inspection := store.Inspection{Pending: pending, Sample: check != nil && !c.trustCodec}
	found, err := c.Store.Inspect(ctx, inspection)
	if err != nil {
		return nil, c.Fail("open", err)
	}
	if err := c.Session.Link.Verify(ctx, c.Store.Keys.Ready); err != nil {
		return nil, c.Fail("open", err)
	}
	if err := check.judge(c, found); err != nil {
		return nil, c.Fail("open", err)
	}
	c.Scope, c.canonical = c.Scope.Child(), canonicalOf(codec)
	c.KeepRecord(inspection.Role(), found.Noted)
	check.opened(c.Record)
	return &Queue[T]{Core: c, Taker: taker.New(c.Scope, c.Log, c.Store), codec: codec, check: check}, nil
}

// CheckCodec refuses a codec that is nil, or whose Validate method objects.
func CheckCodec[T any](codec compat.Codec[T]) error {
	if codec == nil {
		return fault.Invalid("the codec is nil")
	}
	if err := format.Validate(codec); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrInvalid, err)
	}
	return nil
}

// Encode returns a value's payload, if it is within the client's limit on size.
func (q *Queue[T]) Encode(value T) ([]byte, error) {
	payload, err := q.encode(value)
	if err != nil {
		return nil, err
	}
	q.check.encoded()
	return payload, q.CheckSize(payload)
}

func (q *Queue[T]) encode(value T) ([]byte, error) {
	payload, err := q.codec.Encode(value)
	if err != nil {
		return nil, fmt.Errorf("%w: cannot encode the value: %w", fault.ErrInvalid, err)
	}
	return payload, nil
}

// ByValue is Call for a search. It has no limit on size, as Java has none.
func (q *Queue[T]) ByValue(ctx context.Context, op string, value T, search func(context.Context, []byte) (bool, error)) (bool, error) {
	return Call(q.Core, op, func() (bool, error) {
		payload, err := q.encode(value)
		if err != nil {
			return false, err
		}
		return search(ctx, payload)
	})
}

// Decode returns a payload's value, or a *rdelay.DecodeError.
func (q *Queue[T]) Decode(payload []byte) (T, error) {
	value, err := q.codec.Decode(payload)
	if err != nil {
		var zero T
		return zero, &rdelay.DecodeError{Payload: payload, Err: err}
	}
	q.check.decoded(payload)
	return value, nil
}
