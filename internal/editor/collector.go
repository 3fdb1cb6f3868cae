package editor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// withdrawTime is how long a caller that gives up waits to learn what became of its edit.
const withdrawTime = 200 * time.Millisecond

// collector fetches the answers to this process's deferred edits. It asks whenever the
// order list's rest ends, and the first process to ask makes the walk for all.
type collector struct {
	editor *Editor
	hurry  chan struct{} // somebody has given up

	mu      sync.Mutex
	waiting []*waiter // oldest first; a goroutine runs while there are any
}

type waiter struct {
	edit    store.Edit
	ticket  string
	leaving bool
	done    chan store.Outcome
}

// await returns the outcome of a deferred edit. If ctx ends or the queue closes first, it
// withdraws the edit, and the outcome is then to send it again.
func (c *collector) await(ctx context.Context, edit store.Edit, deferred store.Outcome) store.Outcome {
	w := &waiter{edit: edit, ticket: deferred.Ticket, done: make(chan store.Outcome, 1)}
	if err := c.add(w, deferred.Wait); err != nil {
		return unknown(err)
	}
	select {
	case outcome := <-w.done:
		return outcome
	case <-ctx.Done():
	}
	c.mu.Lock()
	w.leaving = true
	c.mu.Unlock()
	select {
	case c.hurry <- struct{}{}:
	default:
	}
	select {
	case outcome := <-w.done:
		return outcome
	case <-time.After(withdrawTime):
		return unknown(ctx.Err())
	}
}

func unknown(cause error) store.Outcome {
	return store.Outcome{Err: fmt.Errorf("%w: %w", fault.ErrOutcomeUnknown, cause)}
}

func (c *collector) add(w *waiter, wait time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		if err := c.editor.config.Scope.Go(func(ctx context.Context) { c.run(ctx, wait) }); err != nil {
			return err
		}
	}
	c.waiting = append(c.waiting, w)
	return nil
}

func (c *collector) run(open context.Context, wait time.Duration) {
	var walkErr error // makes all leave, since no walk may ever succeed
	for more := true; more; {
		select {
		case <-time.After(wait):
		case <-c.hurry:
		case <-open.Done():
		}
		closed := open.Err() != nil
		waiters, leaving := c.next(closed || walkErr != nil)
		collected, err := c.collect(open, waiters, leaving)
		if err != nil {
			collected.Outcomes = slices.Repeat([]store.Outcome{unknown(err)}, len(waiters))
		}
		more = c.answer(waiters, collected.Outcomes, walkErr)
		if wait, walkErr = collected.Wait, collected.WalkErr; walkErr != nil {
			wait = 0
		}
	}
}

// next returns the waiters to ask for, and how many of the first ones are leaving.
func (c *collector) next(allLeave bool) (waiters []*waiter, leaving int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var staying []*waiter
	for _, w := range c.waiting {
		if w.leaving || allLeave {
			waiters = append(waiters, w)
		} else {
			staying = append(staying, w)
		}
	}
	return append(waiters, staying...)[:min(len(c.waiting), store.MaxCollect)], len(waiters)
}

// collect outlasts the queue's closing by withdrawTime.
func (c *collector) collect(open context.Context, waiters []*waiter, leaving int) (store.Collected, error) {
	queue := c.editor.config.Store
	ctx, cancel := context.WithTimeout(context.WithoutCancel(open), sharedCallTimeout+queue.ConfirmTime())
	defer cancel()
	defer context.AfterFunc(open, func() { time.AfterFunc(withdrawTime, cancel) })()

	edits, tickets := make([]store.Edit, len(waiters)), make([]string, len(waiters))
	for i, w := range waiters {
		edits[i], tickets[i] = w.edit, w.ticket
	}
	collected, err := queue.Collect(ctx, edits, tickets, leaving)
	c.editor.note(edits, collected.Outcomes, collected.SortWanted)
	return collected, err
}

// answer reports whether any waiters are left.
func (c *collector) answer(waiters []*waiter, outcomes []store.Outcome, walkErr error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, w := range waiters {
		if w.ticket = outcomes[i].Ticket; outcomes[i].Again && walkErr != nil {
			w.done <- store.Outcome{Err: walkErr}
		} else if w.ticket == "" {
			w.done <- outcomes[i]
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(w *waiter) bool { return w.ticket == "" })
	return len(c.waiting) > 0
}
