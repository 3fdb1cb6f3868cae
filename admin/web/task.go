package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// phase is how far a task has come.
type phase string

const (
	phaseSelecting phase = "selecting"
	phaseAsking    phase = "asking"
	phaseActing    phase = "acting"
	phaseDone      phase = "done"    // to the end, or until it was stopped or failed
	phaseDropped   phase = "dropped" // before it changed anything
)

func (p phase) busy() bool { return p == phaseSelecting || p == phaseActing }

// task is one action, from finding its items to its outcome. It acts on the very items
// that were counted for the viewer, and at most once.
type task struct {
	queue *admin.Queue

	// These do not change once it asks.
	selector  admin.Selector
	readyRefs map[string]string // of ticked pending items, by ID, in case they have fallen due

	mu        sync.Mutex
	status    taskStatus
	job       job
	selection *admin.Selection // only while it asks
	updated   time.Time
}

func newTask(queue *admin.Queue, status taskStatus) *task {
	status.Queue, status.Phase = queue.Name(), phaseSelecting
	return &task{queue: queue, status: status}
}

// taskStatus is a task at one instant.
type taskStatus struct {
	ID, Queue  string
	Action     frontend.Action
	State      state
	Conditions []condition
	Named      int  // the items that were ticked or otherwise listed; 0 for all that match
	Search     link // it finds the items; unset if no address can
	Back       link

	Phase       phase
	Done, Total int // of this phase

	Matched, Unreadable int
	Cause               string
	Sample              []itemRow
	skew                time.Duration // of Redis's clock

	NewTimes *admin.Forecast
	Outcome  admin.Outcome
	FellDue  []string // the refs of the items that it missed, and that are still ready
	Stopped  bool
	Failure  *pageError
}

// Link leads to the task's page.
func (s taskStatus) Link() link { return link{page: "action"}.With("task", s.ID) }

// Missing counts the named items that had gone when they were looked for.
func (s taskStatus) Missing() int { return max(s.Named-s.Matched-s.Unreadable, 0) }

// Unsampled counts the selected items that the page does not show.
func (s taskStatus) Unsampled() int { return s.Matched - len(s.Sample) }

// Gone counts the items that had left their state, and are not known to be ready.
func (s taskStatus) Gone() int { return max(max(s.Missing(), s.Outcome.Gone)-len(s.FellDue), 0) }

// Ready leads to the ready items, with those conditions of the search that they can meet.
func (s taskStatus) Ready() link {
	return stateNamed(admin.StateReady).in(queueLink(s.Queue)).With("contains", s.Back.Get("contains"))
}

// Copy leads to a download of the items, if an address can name them.
func (s taskStatus) Copy() *link {
	if !s.Action.Destroys || s.Search.page == "" {
		return nil
	}
	return new(s.Search.To("export").With("state", cmp.Or(string(s.State.Name), "all"), "unreadable", "skip"))
}

// name limits the task to some items.
func (t *task) name(refs []string) {
	refs = slices.Compact(slices.Sorted(slices.Values(refs)))
	s := &t.status
	t.selector = admin.Selector{States: []admin.State{s.State.Name}, IDs: refs}
	if s.Named, s.Conditions, s.Search = len(refs), nil, (link{}); len(refs) <= itemsPerPage {
		s.Search = queueLink(t.queue.Name()).With("id", strings.Join(refs, " "))
	}
}

// awaiting returns the items while the task asks, and otherwise nil.
func (t *task) awaiting() *admin.Selection {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.selection
}

func (t *task) snapshot() taskStatus {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

func (t *task) progress(done, total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Done, t.status.Total = done, max(total, done)
}

// enter needs the lock.
func (t *task) enter(p phase, err error) {
	t.status.Phase, t.selection, t.updated = p, nil, time.Now()
	if t.status.Stopped = errors.Is(err, context.Canceled); err != nil && !t.status.Stopped {
		t.status.Failure = explain(err)
	}
}

func (in *Inspector) startSelecting(t *task) job {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job = in.background.start(func(ctx context.Context) {
		var selection *admin.Selection
		var fellDue []string
		stats, err := t.queue.Stats(ctx)
		skew := time.Until(stats.Now)
		if err == nil {
			selection, err = t.queue.Select(ctx, t.selector, admin.SelectOptions{Progress: t.progress})
		}
		if err == nil {
			fellDue, err = t.tickedButReady(ctx, selection)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			t.enter(phaseDropped, err)
			return
		}
		s := &t.status
		s.FellDue = fellDue
		s.Matched, s.Unreadable, s.Sample, s.skew = selection.Matched, selection.Unreadable, in.rowsOf(s.Queue, t.selector, selection.Sample), skew
		if selection.Sample = nil; selection.Cause != nil {
			s.Cause = frontend.Shorten(messageOf(selection.Cause), 500)
		}
		if s.Matched == 0 {
			t.enter(phaseDone, nil)
			return
		}
		t.enter(phaseAsking, nil)
		t.selection = selection
	})
	return t.job
}

// tickedButReady returns the refs of the ticked items that had fallen due before they were counted.
func (t *task) tickedButReady(ctx context.Context, selection *admin.Selection) (refs []string, err error) {
	for id := range selection.Waiting() {
		if len(t.readyRefs) == 0 {
			break
		}
		delete(t.readyRefs, id)
	}
	if len(t.readyRefs) == 0 || t.snapshot().Action.Delivers {
		return nil, nil
	}
	missed := admin.Selector{States: []admin.State{admin.StateReady}, IDs: slices.Collect(maps.Values(t.readyRefs))}
	_, err = t.queue.Search(ctx, missed, nil, func(item admin.Item) bool {
		refs = append(refs, item.Ref())
		return true
	})
	return refs, err
}

// startActing does nothing unless the task is asking, so a second click is harmless.
func (in *Inspector) startActing(t *task, when admin.When, times *admin.Forecast, log *slog.Logger) job {
	t.mu.Lock()
	defer t.mu.Unlock()
	selection, action := t.selection, t.status.Action
	if selection == nil {
		return t.job
	}
	t.enter(phaseActing, nil)
	t.status.Done, t.status.Total, t.status.NewTimes = 0, t.status.Matched, times
	log.Info("rdelay: inspector: change started")
	t.job = in.background.start(func(ctx context.Context) {
		outcome, err := action.Run(ctx, selection, when, admin.ActionOptions{Progress: t.progress, KeepOrder: in.options.KeepOrder})
		if log = log.With("changed", outcome.Changed, "gone", outcome.Gone, "left", outcome.Left); outcome.Unknown > 0 {
			log = log.With("unknown", outcome.Unknown)
		}
		in.changed(log, err)
		var fellDue []string
		if err == nil && !action.Delivers {
			fellDue, err = selection.FellDue(ctx)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.status.Outcome, t.status.FellDue = outcome, slices.Concat(t.status.FellDue, fellDue)
		t.enter(phaseDone, err)
	})
	return t.job
}

func (t *task) stop() job {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job.stop()
	return t.job
}

// drop ends a task that has not been confirmed, and leaves any other alone.
func (t *task) drop() job {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dropIfAsking(); t.status.Phase == phaseSelecting {
		t.job.stop()
	}
	return t.job
}

// dropIfAsking needs the lock.
func (t *task) dropIfAsking() {
	if t.status.Phase == phaseAsking {
		t.enter(phaseDropped, nil)
	}
}
