// Package finder finds the queues whose names match a pattern, has them served while
// they have work, and lets go of them when they stay empty.
//
// An offer to an empty queue publishes, so a pattern subscription finds it at once.
// A slow SCAN finds the rest: queues from before, and those that others push to.
package finder

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/subscriber"
)

const (
	// DefaultIdleTime is how long a queue stays empty before it is let go.
	DefaultIdleTime = time.Minute
	// looksPerIdleTime is how often served queues are looked at in that time.
	looksPerIdleTime = 12
	// subscribeWait is how long the first scan waits for the subscription. Otherwise a
	// second would have to cover the moment between them.
	subscribeWait = 500 * time.Millisecond
)

// Config says which queues to find, and what to do with them.
type Config struct {
	Session  *session.Session
	Pattern  *Pattern
	IdleTime time.Duration

	// Wants is asked whenever a queue is found, and again while it is served.
	Wants func(name string) bool
	// Serve starts work on a queue, and calls touch whenever that shows it in use. Its
	// stop waits for that work, and is nil if the queue is another's after all. The
	// context is Run's. Calls may overlap, with each other and with those of Wants.
	Serve func(ctx context.Context, name string, touch func()) (stop func(), err error)
	// Scanned, which may be nil, is called after each round of scanning that worked.
	Scanned func()
}

type finder struct {
	Config

	log     *slog.Logger
	noticed chan struct{}
	closing sync.WaitGroup

	mu         sync.Mutex
	candidates map[string]bool // true if it was announced on its channel
	served     map[string]*served
	doubts     map[string]time.Time // when each was last looked at
}

// Run finds queues until ctx ends, and returns when the work on them has stopped. It
// logs its failures, and outlasts them.
func Run(ctx context.Context, config Config) {
	f := &finder{
		Config: config, log: config.Session.Log.With("pattern", config.Pattern.text), noticed: make(chan struct{}, 1),
		candidates: map[string]bool{}, served: map[string]*served{}, doubts: map[string]time.Time{},
	}
	s := &scanner{
		pattern: f.Pattern, pool: f.Session.Link.Blocking, found: f.notice,
		asked: make(chan struct{}, 1), passes: map[string]*pass{},
	}
	var tasks sync.WaitGroup
	defer f.subscribe(s)()
	tasks.Go(func() {
		select {
		case <-s.asked:
		case <-time.After(subscribeWait):
		case <-ctx.Done():
		}
		s.run(ctx, f.scanned)
	})
	tasks.Go(func() {
		for tick := time.Tick(f.IdleTime / looksPerIdleTime); await(ctx, tick); {
			f.review(ctx)
			signal(f.noticed) // for the candidates that were put off
		}
	})
	for await(ctx, f.noticed) {
		f.admit(ctx)
	}
	tasks.Wait()
	for _, queue := range f.serving() {
		f.letGo(queue)
	}
	f.closing.Wait()
}

func await[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// subscribe hurries the scanner whenever the subscriptions have all been confirmed,
// since messages may have been missed before.
func (f *finder) subscribe(s *scanner) (stop func()) {
	globs := f.Pattern.channels()
	stops, confirmed := make([]func(), len(globs)), make([]int, len(globs))
	for i, glob := range globs {
		stops[i] = f.Session.Subscriber().ListenPattern(glob, subscriber.PatternListener{
			Heard: func(channel string) {
				if channel != "" {
					f.hear(channel)
				} else if confirmed[i]++; confirmed[i] == slices.Min(confirmed) {
					s.hurry()
				}
			},
			Refused: func(err error) {
				f.log.Error("PSUBSCRIBE refused; new queues are found only by SCAN", "channels", glob, "error", err)
			},
		})
	}
	return func() {
		for _, stop := range stops {
			stop()
		}
	}
}

func (f *finder) scanned(err error) {
	switch {
	case link.Denied(err):
		f.log.Error("SCAN refused; only a queue that gets its first pending item is found", "error", err)
	case err != nil:
		f.log.Warn("cannot scan for queues; trying again", "error", err)
	case f.Scanned != nil:
		f.Scanned()
	}
}

func (f *finder) hear(channel string) {
	names := store.NamesOfChannel(channel)
	f.consider(true, names...)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if queue := f.served[name]; queue != nil {
			queue.touch()
		}
	}
}

// notice takes names that may be queues with work.
func (f *finder) notice(names ...string) { f.consider(false, names...) }

func (f *finder) consider(announced bool, names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		putOff := !announced && time.Since(f.doubts[name]) < f.IdleTime/looksPerIdleTime
		if f.Pattern.Takes(name) && f.served[name] == nil && f.served[store.Twin(name)] == nil && !putOff {
			f.candidates[name] = f.candidates[name] || announced
			signal(f.noticed)
		}
	}
}
