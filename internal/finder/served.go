package finder

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	queuesPerLook = 200
	maxOpening    = 16
)

// served is a queue that the finder has taken.
type served struct {
	store      *store.Queue
	stop       func() // nil once it has been called
	emptyLooks atomic.Int32
}

func (q *served) name() string { return q.store.Keys.Ready }
func (q *served) touch()       { q.emptyLooks.Store(0) }

// look visits queues with what Redis has of each.
func look(ctx context.Context, queues []*served, visit func(*served, store.Presence)) {
	for chunk := range slices.Chunk(queues, queuesPerLook) {
		stores := make([]*store.Queue, len(chunk))
		for i, q := range chunk {
			stores[i] = q.store
		}
		for i, presence := range store.PresenceOf(ctx, stores) {
			if ctx.Err() != nil {
				return
			}
			visit(chunk[i], presence)
		}
	}
}

// admit serves the candidates that have work. A message alone does not show that:
// channels are shared with the server's other databases.
func (f *finder) admit(ctx context.Context) {
	var opening errgroup.Group
	opening.SetLimit(maxOpening)
	look(ctx, f.wanted(), func(q *served, presence store.Presence) {
		switch {
		case presence.Name == store.Twin(q.name()) && presence.Name != "":
			f.ban(q.name())
		case presence.HasWork:
			opening.Go(func() error {
				f.serve(ctx, q)
				return nil
			})
		case presence.Err != nil:
			f.failed(q, presence.Err)
		}
	})
	_ = opening.Wait() // the tasks log their failures
}

// wanted takes the candidates, and returns those that are to be served.
func (f *finder) wanted() (queues []*served) {
	f.mu.Lock()
	names := slices.DeleteFunc(slices.Collect(maps.Keys(f.candidates)), func(name string) bool {
		return f.served[name] != nil || f.banned[name]
	})
	f.candidates = map[string]bool{}
	f.mu.Unlock()
	for _, name := range names {
		if !f.Wants(name) {
			continue
		}
		if queue, err := store.New(f.Session.Link, f.Session.Tags, name); err != nil {
			f.log.Error("a key matches the pattern but cannot be a queue", "key", name[:min(len(name), store.MaxNameSize)], "error", err)
		} else {
			queues = append(queues, &served{store: queue})
		}
	}
	return queues
}

func (f *finder) serve(ctx context.Context, q *served) {
	stop, err := f.Serve(ctx, q.name(), q.touch)
	if err != nil && ctx.Err() == nil {
		f.failed(q, err)
	}
	if err == nil && stop != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		q.stop, f.served[q.name()] = stop, q
	}
}

// failed keeps a queue as a candidate if the error is temporary, since the next scan
// can be minutes away.
func (f *finder) failed(q *served, err error) {
	f.log.Error("cannot serve a queue that was found; trying again", "queue", q.name(), "error", err)
	if !link.Permanent(err) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.candidates[q.name()] = true
	}
}

// ban gives up a name for good. Its keys may be its twin's, whose items a transfer
// would then move to the wrong list.
func (f *finder) ban(name string) {
	f.Session.Log.With("queue", name).Error(
		"not serving a queue, since the name with or without braces has a ready list too, and they share their other keys",
		"other", store.Twin(name), "pattern", f.Pattern.text)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.banned[name] = true
}

func (f *finder) serving() (queues []*served) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, q := range f.served {
		if q.stop != nil {
			queues = append(queues, q)
		}
	}
	return queues
}

// review lets go of the queues that are no longer to be served.
func (f *finder) review(ctx context.Context) {
	look(ctx, f.serving(), func(q *served, presence store.Presence) {
		switch {
		case presence.Name == store.Twin(q.name()) && presence.Name != "":
			f.ban(q.name())
			f.letGo(q)
		case !f.Wants(q.name()):
			f.letGo(q)
		case presence.HasWork || presence.Err != nil:
			q.touch()
		case q.emptyLooks.Add(1) > looksPerIdleTime:
			f.letGo(q)
		}
	})
}

func (f *finder) letGo(q *served) {
	f.mu.Lock()
	stop := q.stop
	q.stop = nil
	f.mu.Unlock()
	f.closing.Go(func() {
		stop()
		f.mu.Lock()
		delete(f.served, q.name())
		f.mu.Unlock()
		f.notice(q.name()) // an item may have come since the last look
	})
}
