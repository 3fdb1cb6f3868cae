package handle

import (
	"bytes"
	"context"
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// The optional methods of a compat.Codec.
type (
	formatChecker interface{ CheckFormat(payload []byte) error }
	canonicalizer interface {
		Canonical(payload []byte) ([]byte, error)
	}
)

// checkFormat reports the first sign in a sample that another codec writes the queue.
func (c *Core) checkFormat(checker formatChecker, sample [][]byte) error {
	for _, payload := range sample {
		switch err := checker.CheckFormat(payload); {
		case err == nil:
		case c.strictCodec:
			return fmt.Errorf("%w: %w", fault.ErrWrongCodec, err)
		default:
			c.Log.Warn("the queue holds items of another codec; a Java consumer loses each item that it cannot decode", "err", err)
			return nil
		}
	}
	return nil
}

// canonicalOf returns nil unless a codec can write one value in several ways.
func canonicalOf(codec any) func(payload []byte) ([]byte, bool) {
	canonical, ok := codec.(canonicalizer)
	if !ok {
		return nil
	}
	return func(payload []byte) ([]byte, bool) {
		inner, err := canonical.Canonical(payload)
		return inner, err == nil
	}
}

// ReadyContains reports whether a ready item holds the same value as payload.
func (c *Core) ReadyContains(ctx context.Context, payload []byte) (bool, error) {
	if c.canonical == nil {
		return c.Store.ReadyContains(ctx, payload)
	}
	_, found, err := c.findReady(ctx, payload)
	return found, err
}

// RemoveReady removes the first ready item that holds the same value as payload.
func (c *Core) RemoveReady(ctx context.Context, payload []byte) (bool, error) {
	if c.canonical == nil {
		return c.Store.RemoveReady(ctx, payload)
	}
	for {
		stored, found, err := c.findReady(ctx, payload)
		if !found {
			return false, err
		}
		// If a consumer was quicker, another item may still match.
		if removed, err := c.Store.RemoveReady(ctx, stored); removed || err != nil {
			return removed, err
		}
	}
}

// findReady returns the bytes of the first ready item that holds the same value as payload.
func (c *Core) findReady(ctx context.Context, payload []byte) (stored []byte, found bool, err error) {
	sought, isValid := c.canonical(payload)
	for page, err := range c.Store.Walk(ctx, store.StateReady) {
		if err != nil {
			return nil, false, err
		}
		for _, item := range page {
			if inner, ok := c.canonical(item.Payload); ok && isValid && bytes.Equal(inner, sought) || bytes.Equal(item.Payload, payload) {
				return item.Payload, true, nil
			}
		}
	}
	return nil, false, nil
}
