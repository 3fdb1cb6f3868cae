package worker

import (
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
)

const (
	minLease       = 100 * time.Millisecond
	maxConcurrency = 100_000
	maxWeight      = 1_000_000
)

func atLeast[N int | time.Duration](name string, value, least N) error {
	if value < least {
		return fault.Invalid("%s needs at least %v, not %v", name, least, value)
	}
	return nil
}

// WithConcurrency sets how many handlers may run at once, up to 100,000. The
// default is 1. For [NewGroup] it is the total of all queues. For [Handle] and
// [HandlePattern] it caps each queue within that total, which is the default.
func WithConcurrency(handlers int) Option {
	return option{"WithConcurrency", anywhere, func(c *config) error {
		if handlers < 1 || handlers > maxConcurrency {
			return fault.Invalid("WithConcurrency needs 1 to %d handlers, not %d", maxConcurrency, handlers)
		}
		c.Concurrency = handlers
		return nil
	}}
}

// WithLease sets how long an item stays with a worker that has gone silent. It
// does not limit a handler, since a live worker renews it three times as often.
// The default is 30 s, and the least is 100 ms.
func WithLease(lease time.Duration) Option {
	return option{"WithLease", anywhere, func(c *config) error {
		c.Lease = lease
		return atLeast("WithLease", lease, minLease)
	}}
}

// WithMaxAttempts sets after how many failed attempts an item becomes a dead
// letter. An expired lease counts as one. The default is 50, which with the default
// backoff lasts over a day.
func WithMaxAttempts(attempts int) Option {
	return option{"WithMaxAttempts", anywhere, func(c *config) error {
		c.MaxAttempts = attempts
		return atLeast("WithMaxAttempts", attempts, 1)
	}}
}

// WithBackoff sets the wait before the first retry, which doubles with each
// further one up to limit. Up to a quarter is taken off each wait at random. The
// defaults are 1 s and 1 h.
func WithBackoff(first, limit time.Duration) Option {
	return option{"WithBackoff", anywhere, func(c *config) error {
		if first <= 0 || limit < first {
			return fault.Invalid("WithBackoff needs 0 < first <= limit, not %v and %v", first, limit)
		}
		c.Backoff = backoff.Policy{First: first, Limit: limit}
		return nil
	}}
}

// WithGracePeriod sets how long running handlers have to finish once the
// context of [Run] or [Group.Run] ends, or their queue is closed.
// The default is 10 s.
func WithGracePeriod(grace time.Duration) Option {
	return option{"WithGracePeriod", anywhere, func(c *config) error {
		c.Grace = grace
		return atLeast("WithGracePeriod", grace, 0)
	}}
}

// WithUndecodableReturns sends a payload that the codec cannot read back to the
// ready list's tail, up to that many times, for a consumer that can. The first
// return is at once and later ones follow the backoff. Past the limit it becomes a
// dead letter. By default it is retried like any failure, so a newer binary can still get it.
//
// The list cannot carry a count, so equal payloads share one. It is forgotten an
// hour after the last return and its wait, so a backlog longer than that resets it.
func WithUndecodableReturns(times int) Option {
	return option{"WithUndecodableReturns", anywhere, func(c *config) error {
		c.MaxReturns = times
		return atLeast("WithUndecodableReturns", times, 0)
	}}
}

// WithWeight sets a queue's share of a group's handlers, from 1 to 1,000,000. The
// default is 1. While queues of weights 3 and 1 both have a backlog, three items of
// the first start for each one of the second. A queue with no work takes no share.
func WithWeight(weight int) Option {
	return option{"WithWeight", anywhere &^ inRun, func(c *config) error {
		if weight < 1 || weight > maxWeight {
			return fault.Invalid("WithWeight needs 1 to %d, not %d", maxWeight, weight)
		}
		c.Weight = weight
		return nil
	}}
}

// WithTimeout limits each attempt. By default there is no limit.
//
// When the time is up, the handler's context ends with the cause
// [rdelay.ErrHandlerTimeout], and an error that the handler returns wraps that cause.
// If it returns nil all the same, its work is done, and the item is acknowledged.
//
// A handler that is still running a second later is abandoned: the attempt fails, its
// slot goes to another item, and its result is ignored. Go cannot stop it, so it may
// overlap the next attempt. A queue with as many abandoned handlers as its concurrency,
// and at least 16, claims nothing until one returns. A whole group stops at four times
// its total concurrency, and at least 64.
func WithTimeout(timeout time.Duration) Option {
	return option{"WithTimeout", anywhere, func(c *config) error {
		if timeout <= 0 {
			return fault.Invalid("WithTimeout needs a positive time, not %v", timeout)
		}
		c.Timeout = timeout
		return nil
	}}
}

// WithMaxInFlight lets at most that many of the queue's items be in handlers at once, over
// all processes; 1 means no overlap. Give it to every worker of the queue. Items that wait
// stay in Redis, and a worker that is held back looks again every 250 ms.
//
// It counts leases. So a process that dies frees its share when its leases have expired,
// and a handler that is abandoned after [WithTimeout] no longer counts.
func WithMaxInFlight(items int) Option {
	return option{"WithMaxInFlight", anywhere, func(c *config) error {
		c.MaxInFlight = items
		return atLeast("WithMaxInFlight", items, 1)
	}}
}
