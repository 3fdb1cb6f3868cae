// Package testclock lets clients follow a Redis whose clock a test moves by hand.
// Package delayedtest registers such a server by its address, so that clients which
// the code under test makes for itself follow it too.
package testclock

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

var clocks sync.Map // by address

// Clock is a test server's time. A nil Clock is the real one.
type Clock struct {
	still sync.RWMutex // locked while the clock moves

	mu        sync.Mutex
	now       time.Time
	followers map[*Follower]struct{}
}

// Follower is a part of a client that goes by the clock. Any field may be nil.
type Follower struct {
	BeforeJump func(ctx context.Context, to time.Time) error
	// AfterJump returns once the follower has caught up.
	AfterJump func(context.Context) error
	// Throttled reports whether a worker on the queue must wait for a later time.
	Throttled func(queue string) bool
}

// Register gives the server at an address a clock, until stop is called.
func Register(addr string, now time.Time) (c *Clock, stop func()) {
	c = &Clock{now: now, followers: map[*Follower]struct{}{}}
	clocks.Store(addr, c)
	return c, func() { clocks.CompareAndDelete(addr, c) }
}

// Of returns the clock of a client's server, which is nil outside tests.
func Of(rdb redis.UniversalClient) *Clock {
	if client, ok := rdb.(*redis.Client); ok {
		if c, ok := clocks.Load(client.Options().Addr); ok {
			return c.(*Clock)
		}
	}
	return nil
}

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	if c == nil {
		return time.Now()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Follow adds a follower, until stop is called.
func (c *Clock) Follow(f Follower) (stop func()) {
	if c == nil {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.followers[&f] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.followers, &f)
	}
}

// Hold keeps a jump from starting until release is called, so that Redis answers a
// call at the time that the caller saw.
func (c *Clock) Hold() (release func()) {
	if c == nil {
		return func() {}
	}
	c.still.RLock()
	return c.still.RUnlock
}

// Jump moves the clock on, has moveServer do the same for Redis, and returns once
// every follower has caught up.
func (c *Clock) Jump(ctx context.Context, d time.Duration, moveServer func(to time.Time)) (err error) {
	c.still.Lock()
	to := c.Now().Add(d)
	for _, f := range c.following() {
		if f.BeforeJump != nil {
			err = errors.Join(err, f.BeforeJump(ctx, to))
		}
	}
	c.mu.Lock()
	c.now = to
	moveServer(to)
	c.mu.Unlock()
	c.still.Unlock()
	for _, f := range c.following() {
		if f.AfterJump != nil {
			err = errors.Join(err, f.AfterJump(ctx))
		}
	}
	return err
}

// Throttled reports whether any worker on the queue must wait for a later time.
func (c *Clock) Throttled(queue string) bool {
	return slices.ContainsFunc(c.following(), func(f *Follower) bool { return f.Throttled != nil && f.Throttled(queue) })
}

func (c *Clock) following() []*Follower {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.followers))
}
