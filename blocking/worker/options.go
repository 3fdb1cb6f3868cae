package worker

import (
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
)

const (
	minLease       = 100 * time.Millisecond
	maxConcurrency = 100_000
)

// Option configures a worker in [Run].
type Option interface{ apply(*config) error }

type option func(*config) error

func (o option) apply(c *config) error { return o(c) }

type config struct {
	concurrency int
	lease       time.Duration
	maxAttempts int
	backoff     backoff.Policy
	grace       time.Duration
	maxReturns  int
}

func newConfig(options []Option) (config, error) {
	c := config{
		concurrency: 1,
		lease:       30 * time.Second,
		maxAttempts: 10,
		backoff:     backoff.Policy{First: time.Second, Limit: 10 * time.Minute},
		grace:       10 * time.Second,
	}
	for _, option := range options {
		if err := option.apply(&c); err != nil {
			return c, err
		}
	}
	return c, nil
}

func atLeast[N int | time.Duration](name string, value, least N) error {
	if value < least {
		return fault.Invalid("%s needs at least %v, not %v", name, least, value)
	}
	return nil
}

// WithConcurrency sets how many handlers may run at once, up to 100,000. The
// default is 1.
func WithConcurrency(handlers int) Option {
	return option(func(c *config) error {
		if handlers < 1 || handlers > maxConcurrency {
			return fault.Invalid("WithConcurrency needs 1 to %d handlers, not %d", maxConcurrency, handlers)
		}
		c.concurrency = handlers
		return nil
	})
}

// WithLease sets how long an item stays with a worker that has gone silent. It
// does not limit a handler, since a live worker renews it three times as often.
// The default is 30 s, and the least is 100 ms.
func WithLease(lease time.Duration) Option {
	return option(func(c *config) error {
		c.lease = lease
		return atLeast("WithLease", lease, minLease)
	})
}

// WithMaxAttempts sets after how many failed attempts an item becomes a dead
// letter. An expired lease counts as one. The default is 10.
func WithMaxAttempts(attempts int) Option {
	return option(func(c *config) error {
		c.maxAttempts = attempts
		return atLeast("WithMaxAttempts", attempts, 1)
	})
}

// WithBackoff sets the wait before the first retry, which doubles with each
// further one up to limit. Up to a quarter is taken off each wait at random. The
// defaults are 1 s and 10 min.
func WithBackoff(first, limit time.Duration) Option {
	return option(func(c *config) error {
		if first <= 0 || limit < first {
			return fault.Invalid("WithBackoff needs 0 < first <= limit, not %v and %v", first, limit)
		}
		c.backoff = backoff.Policy{First: first, Limit: limit}
		return nil
	})
}

// WithGracePeriod sets how long running handlers have to finish once [Run]'s
// context ends. The default is 10 s.
func WithGracePeriod(grace time.Duration) Option {
	return option(func(c *config) error {
		c.grace = grace
		return atLeast("WithGracePeriod", grace, 0)
	})
}

// WithUndecodableReturns sends a payload that the codec cannot read back to the
// ready list's tail, up to that many times, for a consumer that can. The first
// return is at once and later ones follow the backoff. By default, and past the
// limit, it becomes a dead letter.
//
// The list cannot carry a count, so equal payloads share one. It is forgotten an
// hour after the last return and its wait, so a backlog longer than that resets it.
func WithUndecodableReturns(times int) Option {
	return option(func(c *config) error {
		c.maxReturns = times
		return atLeast("WithUndecodableReturns", times, 0)
	})
}
