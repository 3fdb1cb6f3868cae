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

	Core *handle.Core
	// Handler gets up to BatchSize items. Its error applies to all, unless it is [Results].
	Handler func(context.Context, []*Item) error
	// FindKey, which may be nil, sets the key of an item that no handler here has seen.
	FindKey func(*Item)
	// Provisional queues give way to one of the same name that is not.
	Provisional bool
}

// Policy is a queue's options; see package worker.
type Policy struct {
	Concurrency int
	Weight      int
	Rates       []Rate // asked in this order
	Lease       time.Duration
	Timeout     time.Duration // 0 for none
	MaxAttempts int
	Backoff     backoff.Policy
	MaxReturns  int
	Grace       time.Duration
	MaxInFlight int // over all processes; 0 for no limit
	BatchSize   int // 1 for a plain handler
	BatchWait   time.Duration
}

// Results is a handler's error that has a result for each of its items.
type Results []error //nolint:errname // it is a list of results

func (Results) Error() string { return "the items have results of their own" }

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
