package finder

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const maxOpening = 16

// served is a queue that the finder has taken.
type served struct {
	store      *store.Queue
	announced  bool
	stop       func() // nil once it has been called
	emptyLooks atomic.Int32
}

func (q *served) name() string { return q.store.Keys.Ready }
func (q *served) touch()       { q.emptyLooks.Store(0) }

// look visits queues with what Redis has of each.
func look(ctx context.Context, queues []*served, visit func(*served, store.Presence)) {
	stores := make([]*store.Queue, len(queues))
	for i, q := range queues {
		stores[i] = q.store
	}
	for i, presence := range store.PresenceOf(ctx, stores) {
		if ctx.Err() == nil {
			visit(queues[i], presence)
		}
	}
}

// admit serves the candidates that have work. A message alone does not show that:
// channels are shared with the server's other databases.
func (f *finder) admit(ctx context.Context) {
	var opening errgroup.Group
	opening.SetLimit(maxOpening)
	look(ctx, f.wanted(), func(q *served, presence store.Presence) {
		presence.IsQueue = presence.IsQueue || q.announced
		switch verdict := f.Pattern.Judge(q.name(), presence); {
		case link.Temporary(presence.Err), presence.Err != nil && !presence.HasWork:
			f.failed(q, presence.Err)
		case !presence.HasWork:
		case verdict == Queue:
			opening.Go(func() error {
				f.serve(ctx, q)
				return nil
			})
		case verdict == Twin && presence.Name != "":
			f.reportTwin(q.name())
		case verdict == InDoubt:
			f.mu.Lock()
			defer f.mu.Unlock()
			f.doubts[q.name()] = time.Now()
		}
	})
	_ = opening.Wait() // the tasks log their failures
	f.reportDoubts()
}

// wanted takes the candidates, and returns those that are to be served.
func (f *finder) wanted() (queues []*served) {
	f.mu.Lock()
	candidates := f.candidates
	maps.DeleteFunc(candidates, func(name string, _ bool) bool { return f.served[name] != nil })
	f.candidates = map[string]bool{}
	f.mu.Unlock()
	for name, announced := range candidates {
		if !f.Wants(name) {
			continue
		}
		if queue, err := store.New(f.Session.Link, f.Session.Tags, name); err != nil {
			f.log.Error("a key matches the pattern but cannot be a queue", "key", name[:min(len(name), store.MaxNameSize)], "error", err)
		} else {
			queues = append(queues, &served{store: queue, announced: announced})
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
		delete(f.doubts, q.name())
		delete(f.doubts, store.Twin(q.name()))
	}
}

// failed keeps a queue as a candidate if the error is temporary, since the next scan
// can be minutes away.
func (f *finder) failed(q *served, err error) {
	f.log.Error("cannot serve a queue that was found; trying again", "queue", q.name(), "error", err)
	if !link.Permanent(err) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.candidates[q.name()] = f.candidates[q.name()] || q.announced
	}
}

// reportTwin is silent if the pattern takes the queue under its other name.
func (f *finder) reportTwin(name string) {
	if twin := store.Twin(name); !f.Pattern.Takes(twin) && f.Pattern.Says(name) {
		f.log.Warn("not serving a queue, since Redis has it under a name that the pattern does not fit", "queue", twin, "not", name)
	}
}

func (f *finder) reportDoubts() {
	f.mu.Lock()
	maps.DeleteFunc(f.doubts, func(_ string, lookedAt time.Time) bool { return time.Since(lookedAt) > f.IdleTime })
	names := slices.Collect(maps.Keys(f.doubts))
	f.mu.Unlock()
	if len(names) > 0 {
		f.log.Error("not serving some queues", "error", Doubts(names))
	}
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
		case q.store.CheckName(presence.Name) != nil, !f.Wants(q.name()):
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
