package web

import (
	"context"
	"errors"
	"log/slog"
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
	queue    *admin.Queue
	selector admin.Selector

	mu        sync.Mutex
	status    taskStatus
	job       job
	selection *admin.Selection // only while it asks
	updated   time.Time
}

// taskStatus is a task at one instant.
type taskStatus struct {
	ID, Queue  string
	Action     action
	State      state
	Conditions []condition
	Ticked     int // 0 for all that match
	Back       link

	Phase       phase
	Done, Total int // of this phase

	Matched, Unreadable int
	Cause               string
	Sample              []itemRow
	skew                time.Duration // of Redis's clock

	Due     whenForm
	Outcome admin.Outcome
	Stopped bool
	Failure *pageError
}

// Link leads to the task's page.
func (s taskStatus) Link() link { return link{page: "action"}.With("task", s.ID) }

// Missing counts the ticked items that had gone when they were looked for.
func (s taskStatus) Missing() int { return max(s.Ticked-s.Matched-s.Unreadable, 0) }

// Unsampled counts the selected items that the page does not show.
func (s taskStatus) Unsampled() int { return s.Matched - len(s.Sample) }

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
		stats, err := t.queue.Stats(ctx)
		skew := time.Until(stats.Now)
		if err == nil {
			selection, err = t.queue.Select(ctx, t.selector, admin.SelectOptions{Progress: t.progress})
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if err != nil {
			t.enter(phaseDropped, err)
			return
		}
		s := &t.status
		s.Matched, s.Unreadable, s.Sample, s.skew = selection.Matched, selection.Unreadable, in.rowsOf(s.Queue, selection.Sample), skew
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

// startActing does nothing unless the task is asking, so a second click is harmless.
func (in *Inspector) startActing(t *task, when admin.When, due whenForm, log *slog.Logger) job {
	t.mu.Lock()
	defer t.mu.Unlock()
	selection, action := t.selection, t.status.Action
	if selection == nil {
		return t.job
	}
	t.enter(phaseActing, nil)
	t.status.Done, t.status.Total, t.status.Due = 0, t.status.Matched, due
	log.Info("rdelay: inspector: change started")
	t.job = in.background.start(func(ctx context.Context) {
		outcome, err := action.Run(ctx, selection, when, admin.ActionOptions{Progress: t.progress, KeepOrder: in.options.KeepOrder})
		in.changed(log.With("changed", outcome.Changed, "gone", outcome.Gone, "left", outcome.Left), err)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.status.Outcome = outcome
		t.enter(phaseDone, err)
	})
	return t.job
}

func (t *task) stop() job {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropIfAsking()
	t.job.stop()
	return t.job
}

// dropIfAsking needs the lock.
func (t *task) dropIfAsking() {
	if t.status.Phase == phaseAsking {
		t.enter(phaseDropped, nil)
	}
}
