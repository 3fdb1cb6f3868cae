package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/session"
	"github.com/rdelay/rdelay/internal/store"
	"github.com/rdelay/rdelay/internal/transfer"
)

// TransferOptions configures [NewTransferrer]. It needs a queue or a pattern.
type TransferOptions struct {
	// Queues are names, which are transferred whether or not they exist.
	Queues []string

	// Patterns are Redis globs for names, such as "tenant:*". A queue that matches is
	// found when it has work, and let go after a minute with none. One whose name is
	// in doubt is logged and left alone; see [NameForm].
	Patterns []string

	// Names is the form of the names that neither Redis nor a pattern shows.
	Names NameForm

	// KeepOrder is delayed.WithoutSorting for every queue.
	KeepOrder bool
}

// Transferrer moves due items to their ready lists, for queues that no other Go program
// has open. It reads no payload and consumes nothing. Any number may run at once, beside
// Java. It is safe for concurrent use.
type Transferrer struct {
	client   *rdelay.Client
	session  *session.Session
	options  transfer.Options
	names    []string // sorted
	patterns []*finder.Pattern

	started atomic.Bool
	health  transferHealth
}

// NewTransferrer checks the names and the patterns. It does not ask Redis.
func NewTransferrer(client *rdelay.Client, options TransferOptions) (*Transferrer, error) {
	t := &Transferrer{
		client: client, names: slices.Compact(slices.Sorted(slices.Values(options.Queues))),
		options: transfer.Options{PollInterval: transfer.DefaultPollInterval, KeepOrder: options.KeepOrder},
	}
	for _, name := range t.names {
		if _, err := handle.Attach(client, name); err != nil {
			return nil, err
		}
		t.health.add(TransferSource{Name: name}, false)
	}
	var err error
	if t.patterns, err = options.parse(); err == nil {
		t.session, err = handle.SessionOf(client)
	}
	if err != nil {
		return nil, fmt.Errorf("rdelay: transfer: %w", err)
	}
	for _, pattern := range t.patterns {
		t.health.add(TransferSource{Name: pattern.String(), Pattern: true}, false)
	}
	return t, nil
}

// Validate returns [rdelay.ErrInvalid] for a bad pattern, or if there is nothing to
// transfer. It is for a program that wants to know before it has a client.
func (o TransferOptions) Validate() error {
	_, err := o.parse()
	return err
}

func (o TransferOptions) parse() (patterns []*finder.Pattern, err error) {
	if len(o.Queues)+len(o.Patterns) == 0 {
		return nil, fault.Invalid("there is no queue and no pattern to transfer")
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(o.Patterns))) {
		pattern, err := MatchOptions{Names: o.Names}.parse(text)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	// The first pattern that fits takes a queue, so those that settle its name go first.
	vague := func(p *finder.Pattern) bool { return !p.NamesItsForm() }
	return slices.Concat(slices.DeleteFunc(slices.Clone(patterns), vague), slices.DeleteFunc(patterns, (*finder.Pattern).NamesItsForm)), nil
}

// Run transfers until ctx ends, and returns nil. If the client is closed first, it returns
// [rdelay.ErrClosed]. A second call, or a server that is too old, is [rdelay.ErrInvalid].
//
// It outlasts an outage of Redis, and a queue that is broken does not stop the others.
// Such faults go to the client's logger and observer, and show in [Transferrer.Stalled].
func (t *Transferrer) Run(ctx context.Context) error {
	if err := t.run(ctx); ctx.Err() == nil {
		return fmt.Errorf("rdelay: transfer: %w", err)
	}
	return nil
}

func (t *Transferrer) run(ctx context.Context) error {
	if t.started.Swap(true) {
		return fault.Invalid("a Transferrer runs only once")
	}
	lifetime := t.session.Scope.Child()
	defer lifetime.Close()
	ctx, release := lifetime.Bind(ctx)
	var finders sync.WaitGroup
	defer finders.Wait()
	defer release()

	if err := t.startNamed(ctx, lifetime); err != nil {
		return err
	}
	for i := range t.patterns {
		finders.Go(func() { t.find(ctx, t.patterns[i], t.patterns[:i]) })
	}
	<-ctx.Done()
	return fault.ErrClosed
}

// startNamed holds back the transfer of a queue that Redis has under its other name.
func (t *Transferrer) startNamed(ctx context.Context, lifetime *scope.Scope) (err error) {
	cores, stores := make([]*handle.Core, len(t.names)), make([]*store.Queue, len(t.names))
	for i, name := range t.names {
		if cores[i], err = handle.Attach(t.client, name); err == nil && i == 0 {
			err = t.verify(ctx, name)
		}
		if err != nil {
			return err
		}
		cores[i].Scope, stores[i] = lifetime, cores[i].Store
	}
	for i, presence := range store.PresenceOf(ctx, stores) {
		var known store.Noted
		if stores[i].CheckName(presence.Name) != nil {
			known.Name = presence.Name
		}
		cores[i].KeepRecord(store.Server, known)
		if err := t.start(cores[i], t.health.of(TransferSource{Name: t.names[i]}), func() {}); err != nil {
			return err
		}
	}
	return nil
}

// verify fails only for a server or a client that can never work. Transfer reports the rest.
func (t *Transferrer) verify(ctx context.Context, name string) error {
	if err := t.session.Link.Verify(ctx, name); errors.Is(err, fault.ErrInvalid) {
		return err
	}
	return nil
}

func (t *Transferrer) start(core *handle.Core, health *sourceHealth, touch func()) error {
	return core.StartWatchedTransfer(t.options, func(result store.Transferred) {
		health.worked()
		if result.Pending+result.Ready+result.SetAside > 0 {
			health.seen.Store(true)
			touch()
		}
	})
}

func (t *Transferrer) isNamed(name string) bool {
	_, found := slices.BinarySearch(t.names, name)
	return found
}

// find transfers the queues that a pattern takes, and no earlier one does.
func (t *Transferrer) find(ctx context.Context, pattern *finder.Pattern, earlier []*finder.Pattern) {
	health := t.health.of(TransferSource{Name: pattern.String(), Pattern: true})
	finder.Run(ctx, finder.Config{
		Session: t.session, Pattern: pattern, IdleTime: finder.DefaultIdleTime,
		Scanned: health.worked,
		Wants: func(name string) bool {
			health.seen.Store(true)
			// A transfer for shop would take the pending items of {shop}.
			return !t.isNamed(name) && !t.isNamed(store.Twin(name)) &&
				!slices.ContainsFunc(earlier, func(other *finder.Pattern) bool { return other.Takes(name) || other.Says(store.Twin(name)) })
		},
		Serve: t.serve,
	})
}

func (t *Transferrer) serve(ctx context.Context, name string, touch func()) (stop func(), err error) {
	core, err := handle.Attach(t.client, name)
	if err == nil {
		err = t.verify(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	source := TransferSource{Name: name}
	core.Scope = core.Scope.Child()
	core.KeepRecord(store.Server, store.Noted{})
	stop = func() {
		core.Scope.Close()
		t.health.remove(source)
		if ctx.Err() == nil {
			core.Observe(rdelay.ReleaseEvent{Queue: name})
		}
	}
	if err := t.start(core, t.health.add(source, true), touch); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}
