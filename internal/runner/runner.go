// Package runner claims, leases and settles the items of any number of queues, as
// bytes. Package worker has the types, the options and the documentation.
//
// A [Lane] is one queue's state. A route is the lanes on one server: it sends their
// acknowledgements and claims together, one round trip at a time, and polls those
// that are idle. A slot is the right to run one handler, on one item or one batch, and
// plan shares out the free ones. To learn whether a queue has work, a lane calls claim
// with a limit of 0; that is a look.
//
// Runner.mu guards all of this state, and is never held across a call to Redis, a
// handler, a logger or an observer.
package runner

import (
	"context"
	"fmt"
	"sync"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/session"
)

// ErrHandled is the result of adding a queue that the runner has already.
var ErrHandled = fmt.Errorf("%w: the group handles this queue already", fault.ErrInvalid)

// Runner runs handlers for the queues that are added to it.
type Runner struct {
	concurrency int
	tasks       sync.WaitGroup

	mu       sync.Mutex
	reports  []func() // to run once mu is released
	ctx      context.Context
	base     context.Context // of handlers: it has ctx's values, and outlasts it
	cancel   context.CancelCauseFunc
	stopped  bool
	onRun    []func()
	sessions map[*session.Session]func() bool // those still open, each with how to stop watching it

	lanes    map[named]*Lane
	routes   map[named]*route
	limiters map[named]*limiter

	runnable  laneHeap   // lanes that want slots, and wait for no rate limit
	opened    []*limiter // those whose blocked lanes may be able to go on
	turn      float64    // the position at which a lane was last served
	arrivals  uint64
	running   int
	waiting   []*job // claimed on a stalled route, after their slots were given away
	asking    int    // slots that are held while a rate limit is asked
	abandoned int
}

// named is a queue, a server or a rate limit of one client.
type named struct {
	session *session.Session
	name    string
}

// New returns a runner with that many slots.
func New(concurrency int) *Runner {
	return &Runner{
		concurrency: concurrency,
		sessions:    map[*session.Session]func() bool{},
		lanes:       map[named]*Lane{},
		routes:      map[named]*route{},
		limiters:    map[named]*limiter{},
	}
}

// Run works until ctx ends or every client in use is closed, and then drains. It
// can be called once.
func (r *Runner) Run(ctx context.Context) error {
	if err := r.start(ctx); err != nil {
		return err
	}
	<-r.ctx.Done()

	r.mu.Lock()
	r.stopped = true
	for _, l := range r.lanes {
		l.stop()
	}
	for _, stopWatching := range r.sessions {
		stopWatching()
	}
	r.unlock()
	r.tasks.Wait()
	if ctx.Err() == nil {
		return fault.ErrClosed
	}
	return nil
}

func (r *Runner) start(ctx context.Context) error {
	r.mu.Lock()
	defer r.unlock()
	if r.ctx != nil {
		return fault.Invalid("a group runs only once")
	}
	r.base = context.WithoutCancel(ctx)
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	for _, start := range r.onRun {
		start()
	}
	r.onRun = nil
	return nil
}

func (r *Runner) whenRunning(start func()) {
	if r.ctx == nil {
		r.onRun = append(r.onRun, start)
	} else {
		start()
	}
}

// Add starts to serve a queue, once the runner runs. It does so until the lane is
// stopped or the queue's Scope closes.
func (r *Runner) Add(q Queue) (*Lane, error) {
	core := q.Core
	server := core.Session.Link.Background.Server(core.Scope.Context(), core.Store.Keys.Ready)
	r.mu.Lock()
	defer r.unlock()
	if r.stopped {
		return nil, errStopped
	}
	id := named{core.Session, core.Name}
	holder := r.lanes[id]
	if holder != nil && (q.Provisional || !holder.Provisional) && holder.Core.Scope.Err() == nil {
		return nil, ErrHandled
	}
	if err := r.checkRates(core.Session, q.Rates); err != nil {
		return nil, err
	}
	if err := core.Scope.Enter(); err != nil {
		return nil, err
	}
	if holder != nil {
		holder.stop()
	}
	l := r.newLane(q, r.routeTo(core.Session, server))
	r.lanes[id] = l
	r.watch(core.Session)
	r.whenRunning(l.start)
	return l, nil
}

var errStopped = fmt.Errorf("the group has stopped: %w", fault.ErrClosed)

// Go runs a task while the runner runs and the session is open. Both wait for it.
func (r *Runner) Go(s *session.Session, task func(context.Context)) error {
	r.mu.Lock()
	defer r.unlock()
	if r.stopped {
		return errStopped
	}
	if err := s.Scope.Err(); err != nil {
		return err
	}
	r.watch(s)
	r.whenRunning(func() {
		r.spawn(s, func() {
			ctx, release := s.Scope.Bind(r.ctx)
			defer release()
			task(ctx)
		})
	})
	return nil
}

// spawn runs a task that both Run and the client's Close wait for, unless the
// client is closed.
func (r *Runner) spawn(s *session.Session, task func()) {
	if s.Scope.Enter() == nil {
		r.tasks.Go(func() {
			defer s.Scope.Leave()
			task()
		})
	}
}

// watch ends Run when the last open client closes.
func (r *Runner) watch(s *session.Session) {
	if _, known := r.sessions[s]; known {
		return
	}
	r.sessions[s] = nil
	r.whenRunning(func() {
		r.sessions[s] = context.AfterFunc(s.Scope.Context(), func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if delete(r.sessions, s); len(r.sessions) == 0 {
				r.cancel(fault.ErrClosed)
			}
		})
	})
}

// unlock releases mu, and then makes the reports that came up under it.
func (r *Runner) unlock() {
	reports := r.reports
	r.reports = nil
	r.mu.Unlock()
	for _, report := range reports {
		report()
	}
}
