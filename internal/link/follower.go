package link

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/scope"
)

const (
	// watchInterval is how often the user's client is looked at, in memory.
	watchInterval = 200 * time.Millisecond
	// lookupPause spaces out the questions to Sentinel that this leads to.
	lookupPause = time.Second
	// lookupWait is how long a new connection waits for Sentinel.
	lookupWait = 300 * time.Millisecond
	// lookupTimeout outlasts a dial's, because go-redis turns to another sentinel only
	// after several timeouts, and only if the caller is still waiting.
	lookupTimeout = time.Minute
)

// follower keeps private connections on the master that Sentinel names. go-redis tells
// only the user's client of a failover, and the old master takes writes for some ten
// seconds more. So the follower watches that client, and asks Sentinel when it changes.
type follower struct {
	onMove  func()
	scope   *scope.Scope
	started sync.Once
	stalled atomic.Int32 // lookups that have outlasted lookupWait

	ask  func(context.Context) error // has Sentinel's answer recorded; nil without Sentinel
	asks singleflight.Group

	mu     sync.Mutex
	master string
	moved  bool
}

func newFollower(onMove func()) *follower {
	return &follower{onMove: onMove, scope: scope.New()}
}

// record notes an answer of Sentinel's.
func (f *follower) record(master string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.moved = f.moved || f.master != "" && f.master != master
	f.master = master
}

// follow leaves the old master, and reports true, if Sentinel has named another.
func (f *follower) follow() bool {
	f.mu.Lock()
	moved := f.moved
	f.moved = false
	f.mu.Unlock()
	if moved {
		f.onMove()
	}
	return moved
}

// watch starts the one loop that calls lookup whenever changed reports true.
func (f *follower) watch(changed func(context.Context) bool, lookup func(context.Context) error) {
	loop := func(ctx context.Context) {
		for pause, stale := watchInterval, false; backoff.Sleep(ctx, pause); {
			pause = watchInterval
			if stale = changed(ctx) || stale; stale {
				lookupCtx, cancel := context.WithTimeout(ctx, lookupTimeout)
				stale, pause = lookup(lookupCtx) != nil, lookupPause
				cancel()
			}
			if f.follow() {
				pause = lookupPause
			}
		}
	}
	f.started.Do(func() { _ = f.scope.Go(loop) }) // once closed, nothing needs to follow
}

// refresh asks Sentinel now, and follows its answer unless that is slow to come.
func (f *follower) refresh() {
	if f.ask == nil {
		return
	}
	answered := f.asks.DoChan("", func() (any, error) {
		if err := f.scope.Enter(); err != nil {
			return nil, err
		}
		defer f.scope.Leave()
		ctx, cancel := context.WithTimeout(f.scope.Context(), lookupTimeout)
		defer cancel()
		err := f.ask(ctx)
		f.follow()
		return nil, err
	})
	select {
	case <-answered:
	case <-time.After(lookupWait):
	}
}

// close does not wait out a silent sentinel, as go-redis cannot interrupt a read.
func (f *follower) close() {
	closed := make(chan struct{})
	go func() {
		f.scope.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(lookupPause):
	}
}

// source is one way to get what depends on the master's address.
type source[T any] func(context.Context) (T, error)

// askSentinel returns what lookup gives or, while Sentinel is slow, what lastKnown
// does. A lookup that is left behind runs on, and its result goes to discard.
func askSentinel[T any](ctx context.Context, f *follower, lookup, lastKnown source[T], discard func(T)) (none T, _ error) {
	if f.stalled.Load() > 0 {
		if value, err := lastKnown(ctx); err == nil {
			return value, nil
		}
	}
	type result struct {
		value T
		err   error
	}
	results, left := make(chan result), make(chan struct{})
	defer close(left)
	unanswered, answered := context.WithCancel(ctx)
	defer answered()
	err := f.scope.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		slow := time.AfterFunc(lookupWait, func() { f.stalled.Add(1) })
		value, err := lookup(ctx)
		if !slow.Stop() {
			f.stalled.Add(-1)
		}
		answered()
		select {
		case results <- result{value, err}:
		case <-left:
			if err == nil {
				discard(value)
			}
		}
	})
	if err != nil {
		return none, err
	}
	if backoff.Sleep(unanswered, lookupWait) {
		if value, err := lastKnown(unanswered); err == nil {
			return value, nil
		}
	}
	select {
	case r := <-results:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
