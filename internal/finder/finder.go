// Package finder finds the queues whose names match a pattern, has them served while
// they have work, and lets go of them when they stay empty.
//
// An offer to an empty queue publishes, so a pattern subscription finds it at once.
// A slow SCAN finds the rest: queues from before, and lists that others push to.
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

	// Wants is asked, one name at a time, whenever a queue is found that is not served.
	Wants func(name string) bool
	// Serve starts work on a queue, and calls touch whenever that shows it in use. It
	// returns nil if the queue is another's after all. Calls may overlap.
	Serve func(ctx context.Context, name string, touch func()) (Service, error)
}

// Service is the work on one queue.
type Service interface {
	// Ended reports whether the work has stopped by itself.
	Ended() bool
	// Close stops it, and waits.
	Close()
}

type finder struct {
	Config

	log     *slog.Logger
	noticed chan struct{}
	closing sync.WaitGroup

	mu         sync.Mutex
	candidates map[string]bool
	served     map[string]*served
	banned     map[string]bool
}

// Run finds queues until ctx ends, and returns when their services have closed. It
// logs its failures, and outlasts them.
func Run(ctx context.Context, config Config) {
	f := &finder{
		Config: config, log: config.Session.Log.With("pattern", config.Pattern.text), noticed: make(chan struct{}, 1),
		candidates: map[string]bool{}, served: map[string]*served{}, banned: map[string]bool{},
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
		s.run(ctx, f.scanFailed)
	})
	tasks.Go(func() {
		for tick := time.Tick(f.IdleTime / looksPerIdleTime); await(ctx, tick); {
			f.review(ctx)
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

func (f *finder) scanFailed(err error) {
	if link.Denied(err) {
		f.log.Error("SCAN refused; only a queue that gets its first pending item is found", "error", err)
	} else {
		f.log.Warn("cannot scan for queues; trying again", "error", err)
	}
}

func (f *finder) hear(channel string) {
	names := store.NamesOfChannel(channel)
	f.notice(names...)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if queue := f.served[name]; queue != nil {
			queue.touch()
		}
	}
}

// notice takes names that may be queues with work.
func (f *finder) notice(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if f.served[name] == nil && !f.banned[name] && f.Pattern.Takes(name) {
			f.candidates[name] = true
			signal(f.noticed)
		}
	}
}
