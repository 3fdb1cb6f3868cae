package worker

import (
	"context"
	"fmt"

	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/runner"
)

// Group is a worker for many queues, which share its handlers and a few connections.
// Queues that have work take turns by their weights, so a flooded one never starves a
// quiet one, and one that is broken does not stop the others. It is safe for
// concurrent use.
//
// A running handler is never interrupted, so cap a queue whose handlers are slow. A Cluster
// master that goes silent keeps handlers from the other masters' queues for half a second.
//
// A delayed item wakes the group at once if this process transfers for its queue, even if
// Java moved it. So does a retry of its own. It has to look for other work:
//
//   - With up to 16 queues, it blocks one connection on each idle queue. So it sees an item
//     that another process pushes at once, or within 50 ms if Redis has no BLMOVE.
//   - With more queues it blocks on none, and checks them together every 250 ms.
//   - It finds an expired lease, or a retry that another process left or
//     rescheduled, within about 2 s.
//
// Beyond 2,500 queues on one server those two delays grow: at 10,000 they are 1 s and 8 s.
type Group struct {
	defaults config
	runner   *runner.Runner
	owners   owners
}

// NewGroup returns a group with no queues. [WithConcurrency] sets its total of
// handlers, which is 1 by default. The other options are the defaults of every queue.
func NewGroup(options ...Option) (*Group, error) {
	c, err := defaults().with(inGroup, options)
	if err != nil {
		return nil, fmt.Errorf("rdelay: new group: %w", err)
	}
	return &Group{defaults: c, runner: runner.New(c.Concurrency)}, nil
}

var errNoGroup = fault.Invalid("the group must come from worker.NewGroup")

// Handle adds a queue to a group, before [Group.Run] or while it runs. The options
// replace the group's defaults, except that rate limits and middleware add to them.
//
// Closing the queue takes it out of the group, once its handlers have drained. A queue
// that the group has from Handle already is [rdelay.ErrInvalid]; one that it has from a
// pattern passes to this handler. A group that has stopped is [rdelay.ErrClosed].
func Handle[T any](group *Group, queue *blocking.Queue[T], handler Handler[T], options ...Option) error {
	return handleWith(group, queue, options, func(h *handle.Queue[T], c config) error { return add(group, h, handler, c, false) })
}

func handleWith[T any](group *Group, queue *blocking.Queue[T], options []Option, add func(*handle.Queue[T], config) error) error {
	h, err := inside("handle", queue)
	if err != nil {
		return err
	}
	return h.Do("handle", func() error {
		c, err := group.configFor(inHandle, options)
		if err == nil {
			err = add(h, c)
		}
		if err == nil {
			group.owners.addHandled(h.Core)
		}
		return err
	})
}

// Run handles the items of the group's queues until ctx ends, and then drains as the
// function [Run] does and returns nil.
//
// When the last client whose queues it was given is closed, Run drains too, and returns
// [rdelay.ErrClosed]. It outlasts every other fault, which it logs and reports to the
// client's observer. A group runs once; a second call is [rdelay.ErrInvalid].
func (g *Group) Run(ctx context.Context) error {
	err := errNoGroup
	if g != nil && g.runner != nil {
		err = g.runner.Run(ctx)
	}
	if err != nil {
		return fmt.Errorf("rdelay: run group: %w", err)
	}
	return nil
}

func (g *Group) configFor(given place, options []Option) (config, error) {
	if g == nil || g.runner == nil {
		return config{}, errNoGroup
	}
	return g.defaults.with(given, options)
}

// add hides the value's type from the runner. A provisional queue is one that a pattern found.
func add[T any](g *Group, h *handle.Queue[T], handler Handler[T], c config, provisional bool) error {
	handler, err := wrap(handler, c.middleware)
	if err != nil {
		return err
	}
	return addLane(g, h, c, provisional, func(ctx context.Context, items []*runner.Item) error {
		m, err := messageOf(h, items[0])
		if err != nil {
			return err
		}
		return handler(ctx, m)
	})
}

func addLane[T any](g *Group, h *handle.Queue[T], c config, provisional bool, handler func(context.Context, []*runner.Item) error) error {
	q := runner.Queue{Core: h.Core, Policy: c.Policy, Provisional: provisional, Handler: handler}
	if h.HasKeyFunc() {
		q.FindKey = func(item *runner.Item) { _, _ = messageOf(h, item) } // what cannot be decoded has no key
	}
	_, err := g.runner.Add(q)
	return err
}

func messageOf[T any](h *handle.Queue[T], item *runner.Item) (Message[T], error) {
	value, err := h.Decode(item.Payload)
	if err != nil {
		return Message[T]{}, runner.UndecodableError{Err: err}
	}
	if h.HasKeyFunc() {
		findKey(h, item, value)
	}
	return Message[T]{ID: item.ID, Value: value, Attempt: item.Attempt, Queue: h.Name, Key: item.Key()}, nil
}

// findKey leaves an item without a key if the key function fails, as its handler may not.
func findKey[T any](h *handle.Queue[T], item *runner.Item, value T) {
	key, err := h.KeyOf(value)
	if err != nil {
		h.Log.Error("the key function failed, so an item goes on without a key", item.LogAttrs("error", err)...)
	}
	item.SetKey(key)
}
