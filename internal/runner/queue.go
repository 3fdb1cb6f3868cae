package runner

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// Queue is a queue, and what to do with its items.
type Queue struct {
	Policy

	Core    *handle.Core
	Handler func(context.Context, *Item) error
	// FindKey, which may be nil, sets the key of an item that no handler here has seen.
	FindKey func(*Item)
	// Provisional queues give way to one of the same name that is not.
	Provisional bool
}

// Policy is a queue's options; see package worker.
type Policy struct {
	Concurrency    int
	Weight         int
	Rates          []Rate // asked in this order
	Lease          time.Duration
	Timeout        time.Duration // 0 for none
	MaxAttempts    int
	Backoff        backoff.Policy
	MaxReturns     int
	Grace          time.Duration
	KeepUnfinished bool
}

// Rate is a named limit on how many handlers start in each period.
type Rate struct {
	Name   string
	Limit  int
	Period time.Duration
}

// Item is what a handler is given.
type Item struct {
	store.Claim

	key atomic.Pointer[string] // read by others if the handler does not return
}

// SetKey records the item's key, which a handler knows once it has decoded the payload.
func (i *Item) SetKey(key string) { i.key.Store(&key) }

// Key returns what SetKey was given, if anything.
func (i *Item) Key() string {
	if key := i.key.Load(); key != nil {
		return *key
	}
	return ""
}

// LogAttrs names the item in a log record.
func (i *Item) LogAttrs(more ...any) []any {
	attrs := []any{"id", i.ID}
	if key := i.Key(); key != "" {
		attrs = append(attrs, "key", key)
	}
	return append(append(attrs, "attempt", i.Attempt), more...)
}
