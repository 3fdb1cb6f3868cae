// Package indexer gives keys to the pending items that were stored without one, as Java's
// are. It reads them from Redis, asks a key function, and binds the answers in the queue's
// key index, which all processes share. scripts/lib/arrivals.lua says how it finds them.
package indexer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/batch"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	// The background looks for new items often while it finds some, and seldom when idle.
	minPause, maxPause = 100 * time.Millisecond, 5 * time.Second
	// A process that waits for another's scan looks at it every watchPause, and takes
	// over once it has stood still for takeOverAfter.
	watchPause, takeOverAfter = 50 * time.Millisecond, time.Second
	// stepTimeout stands in for the callers' deadlines, which a shared run cannot follow.
	stepTimeout = 30 * time.Second
	// After so many runs that found nothing, new items are no longer expected.
	emptyRuns = 3
)

// Config is what an Indexer needs of its queue.
type Config struct {
	Store *store.Queue
	Scope *scope.Scope
	Log   *slog.Logger

	// KeyOf returns a payload's key, which is empty if it has none, or an error if it
	// cannot be decoded.
	KeyOf func(payload []byte) (string, error)
}

// Undecodable is the pending items whose keys this process cannot know.
type Undecodable struct {
	Count int
	Last  error // from KeyOf
}

// Err returns nil if there are none, and otherwise why a key that is not found may yet be held.
func (u Undecodable) Err() error {
	if u.Count == 0 {
		return nil
	}
	return fmt.Errorf("the key was not found, but pending items that cannot be decoded may hold it (%d of them): %w", u.Count, u.Last)
}

// Indexer is safe for concurrent use.
type Indexer struct {
	config Config
	runs   *batch.Batcher[struct{}, run]

	expectArrivals atomic.Int32 // for so many more runs

	mu        sync.Mutex // held for a whole run
	undecoded store.Undecoded
	lastErr   error
}

// run is the result of reading up to the queue's newest item.
type run struct {
	Undecodable

	read int
}

// Start returns an Indexer that works in the background until the scope closes.
func Start(config Config) (*Indexer, error) {
	x := &Indexer{config: config}
	x.runs = batch.New(config.Scope, batch.Config[struct{}, run]{
		Fit: func(callers []struct{}) int { return len(callers) }, Send: x.runFor,
	})
	return x, config.Scope.Go(x.follow)
}

// CatchUp returns once each item that was pending when it was called has its key, has left,
// or cannot be decoded. Concurrent callers share the work.
func (x *Indexer) CatchUp(ctx context.Context) (Undecodable, error) {
	result, err := x.runs.Do(ctx, struct{}{})
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // no item has changed, so the outcome is known
	}
	return result.Undecodable, err
}

// Do makes a call by key, which is told to set AnyOrigin. If that finds the index behind,
// Do catches up and makes the call again without, since Java may never stop offering.
// While Java keeps offering, the first call would be in vain, so Do leaves it out.
func (x *Indexer) Do(ctx context.Context, call func(anyOrigin bool) error) (Undecodable, error) {
	if x.expectArrivals.Load() <= 0 {
		if err := call(true); !errors.Is(err, store.ErrBehind) {
			return Undecodable{}, err
		}
	}
	undecodable, err := x.CatchUp(ctx)
	if err != nil {
		return undecodable, err
	}
	return undecodable, call(false)
}

// follow keeps the work that is left for callers small, and shows the keys to processes
// that have no key function.
func (x *Indexer) follow(ctx context.Context) {
	for pause := minPause; ; pause = min(2*pause, maxPause) {
		result, err := x.runs.Do(ctx, struct{}{})
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			x.config.Log.Warn("cannot index the keys of new items; trying again", "error", err)
		case result.read > 0:
			pause = minPause
		}
		backoff.Sleep(ctx, pause)
	}
}

func (x *Indexer) runFor(ctx context.Context, callers []struct{}) ([]run, error) {
	ctx, cancel := x.config.Scope.Bind(ctx)
	defer cancel()
	x.mu.Lock()
	defer x.mu.Unlock()

	var r run
	var scan scan
	for done := false; !done; {
		read, last, err := x.step(ctx, &scan)
		if closed := x.config.Scope.Err(); closed != nil {
			return nil, closed
		} else if err != nil {
			x.expectArrivals.Store(0) // a run writes, which a call with a current index need not
			return nil, err
		}
		r.read, done = r.read+read, last
	}
	if r.read > 0 {
		x.expectArrivals.Store(emptyRuns)
	} else {
		x.expectArrivals.Store(max(x.expectArrivals.Load()-1, 0))
	}
	r.Undecodable = Undecodable{Count: x.undecoded.Count, Last: x.lastErr}
	results := make([]run, len(callers))
	for i := range results {
		results[i] = r
	}
	return results, nil
}

// scan is this process's part in the first scan of a queue.
type scan struct {
	own     string // the cursor from which it may scan
	watched string // the cursor of another's scan
	since   time.Time
}

func (s *scan) watch(ctx context.Context, cursor string) {
	if cursor != s.watched {
		s.watched, s.since = cursor, time.Now()
	}
	if time.Since(s.since) >= takeOverAfter {
		s.own = cursor
		return
	}
	backoff.Sleep(ctx, watchPause)
}

// step reads and binds one page, and reports whether that was the last.
func (x *Indexer) step(ctx context.Context, scan *scan) (read int, last bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	page, err := x.config.Store.ReadUnkeyed(ctx, scan.own, x.undecoded)
	if err != nil {
		return 0, false, err
	}
	if page.State == store.UnkeyedWatch {
		scan.watch(ctx, page.Cursor)
		return 0, false, nil
	}

	bindings, failures := x.bindingsOf(page.Items)
	whole := true
	if len(bindings) > 0 || page.State == store.UnkeyedScan {
		if whole, err = x.config.Store.BindKeys(ctx, page, bindings); err != nil {
			return 0, false, err
		}
	}
	switch {
	case page.State != store.UnkeyedScan:
		x.undecoded = store.Undecoded{UpTo: page.Undecoded.UpTo, Count: page.Undecoded.Count + failures}
	case whole:
		scan.own = page.NextCursor
	}
	return len(bindings), page.State == store.UnkeyedLast && whole, nil
}

func (x *Indexer) bindingsOf(items []store.Pending) (bindings []store.Binding, failures int) {
	for _, item := range items {
		key, err := x.config.KeyOf(item.Payload)
		if err != nil {
			failures, x.lastErr = failures+1, err
		}
		bindings = append(bindings, store.Binding{ID: item.ID, Decoded: err == nil, Key: key})
	}
	if failures > 0 {
		x.config.Log.Warn("pending items cannot be decoded, so their keys are unknown", "count", failures, "error", x.lastErr)
	}
	return bindings, failures
}
