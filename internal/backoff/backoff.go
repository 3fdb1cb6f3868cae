// Package backoff spaces out repeated attempts.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy doubles a delay from First up to Limit.
type Policy struct{ First, Limit time.Duration }

// Reconnect is the policy for trying Redis again.
var Reconnect = Policy{First: 20 * time.Millisecond, Limit: 500 * time.Millisecond}

// Delay returns the pause after the given number of failures, counted from 1.
// Up to a quarter is taken off at random, so that what failed together does not
// return together.
func (p Policy) Delay(failures int) time.Duration {
	longest := p.Longest(failures)
	return longest - rand.N(longest/4+1)
}

// Longest returns the most that Delay can.
func (p Policy) Longest(failures int) time.Duration {
	if doublings := max(failures-1, 0); p.First <= p.Limit>>doublings {
		return p.First << doublings
	}
	return p.Limit
}

// Sleep waits for d, and reports false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
