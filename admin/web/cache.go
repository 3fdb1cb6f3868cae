package web

import (
	"context"
	"sync"
	"time"
)

const (
	// refreshInterval is how often a page asks again, and so how long an answer is shared.
	refreshInterval = 2 * time.Second
	redisTimeout    = 10 * time.Second

	// A costly answer is shared for longer: this many times what it took, up to maxShared.
	restFactor = 5
	maxShared  = 10 * time.Second
)

// cache lets all viewers share one reading of Redis, so that its cost does not grow with
// the number of open tabs. Values must not be changed.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*cacheEntry[V]
}

type cacheEntry[V any] struct{ load func() (V, error) }

func (c *cache[K, V]) get(ctx context.Context, key K, load func(context.Context) (V, error)) (V, error) {
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry[V]{}
		entry.load = sync.OnceValues(func() (value V, err error) {
			started := time.Now()
			defer func() {
				shared := refreshInterval
				if err == nil {
					shared = min(max(shared, restFactor*time.Since(started)), maxShared)
				}
				time.AfterFunc(shared, func() { c.expire(key, entry) })
			}()
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout) // others wait for it too
			defer cancel()
			return load(ctx)
		})
		if c.entries == nil {
			c.entries = map[K]*cacheEntry[V]{}
		}
		c.entries[key] = entry
	}
	c.mu.Unlock()
	return entry.load()
}

func (c *cache[K, V]) expire(key K, entry *cacheEntry[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == entry {
		delete(c.entries, key)
	}
}

func (c *cache[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.entries)
}
