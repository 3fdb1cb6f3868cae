package handle

import (
	"bytes"
	"context"

	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/store"
)

// canonicalOf returns nil unless a codec can write one value in several ways.
func canonicalOf(codec any) func(payload []byte) ([]byte, bool) {
	canonical := format.CanonicalOf(codec)
	if canonical == nil {
		return nil
	}
	return func(payload []byte) ([]byte, bool) {
		inner, err := canonical(payload)
		return inner, err == nil
	}
}

// SameValue reports whether two payloads hold the same value.
func (c *Core) SameValue(a, b []byte) bool {
	if bytes.Equal(a, b) || c.canonical == nil {
		return bytes.Equal(a, b)
	}
	innerA, okA := c.canonical(a)
	innerB, okB := c.canonical(b)
	return okA && okB && bytes.Equal(innerA, innerB)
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
