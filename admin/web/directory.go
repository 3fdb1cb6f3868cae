package web

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// After a scan comes a rest of scanRestFactor times its length, and minScanRest at least.
	scanRestFactor = 50
	minScanRest    = 5 * time.Second

	// emptyListed is how long a queue stays listed once it is empty, if it has no record.
	emptyListed = 10 * time.Minute
)

// directory knows the queues' names. It scans in the background, since that takes
// seconds among millions of keys.
type directory struct {
	client     *rdelay.Client
	only       []string // if set, there is no scan
	background *background

	mu       sync.Mutex
	lastSeen map[string]time.Time
	scan     *job // under way
	nextScan time.Time
	scanned  bool  // at least once, to the end
	err      error // of the last scan
}

// names returns the known queues in order. They are not complete until a scan has ended.
func (d *directory) names() (names []string, complete bool, err error) {
	if d.only != nil {
		return d.only, true, nil
	}
	d.mu.Lock()
	if d.scan == nil && time.Now().After(d.nextScan) {
		d.scan = new(d.background.start(d.discover))
	}
	scan, unsure := d.scan, !d.scanned || d.err != nil && len(d.lastSeen) == 0
	d.mu.Unlock()
	if scan != nil && unsure {
		scan.wait(time.Second)
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.lastSeen)), d.scanned, d.err
}

// scanNow is names after a scan that has ended, unless ctx does first.
func (d *directory) scanNow(ctx context.Context) []string {
	if d.only != nil {
		return d.only
	}
	d.mu.Lock()
	if d.scan == nil {
		d.scan = new(d.background.start(d.discover))
	}
	scan := d.scan
	d.mu.Unlock()
	select {
	case <-scan.done:
	case <-ctx.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.lastSeen))
}

func (d *directory) discover(ctx context.Context) {
	started := time.Now()
	found, err := admin.Discover(ctx, d.client)
	now := time.Now()

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.scan, d.err = nil, err; err != nil && len(found) == 0 {
		return
	}
	for _, queue := range found {
		d.list(queue.Name, now)
	}
	if d.scanned, d.nextScan = true, now.Add(minScanRest); err == nil { // a master that is down makes a scan long, but not costly
		d.nextScan = now.Add(max(minScanRest, scanRestFactor*now.Sub(started)))
	}
}

// add lists a queue without waiting for the next scan.
func (d *directory) add(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list(name, time.Now())
}

// list drops the name's twin, which an earlier scan may have guessed.
func (d *directory) list(name string, now time.Time) {
	delete(d.lastSeen, store.Twin(name))
	d.lastSeen[name] = now
}

// knows reports whether a scan has found the queue, which may since have only ready items.
func (d *directory) knows(name string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.lastSeen[name].IsZero() || !d.lastSeen[store.Twin(name)].IsZero()
}

// update keeps the queues that have items, which a scan misses if they are all ready
// and only Java has used them, and forgets those that have long been empty.
func (d *directory) update(queues []admin.QueueHealth) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	for _, queue := range queues {
		if _, listed := d.lastSeen[queue.Name]; !listed {
			continue // it has given way to its twin meanwhile
		}
		if queue.Items() > 0 || queue.Paused || queue.Err != nil {
			d.lastSeen[queue.Name] = now
		} else if now.Sub(d.lastSeen[queue.Name]) > emptyListed {
			delete(d.lastSeen, queue.Name)
		}
	}
}
