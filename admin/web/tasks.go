package web

import (
	"crypto/rand"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	taskKept     = 15 * time.Minute // after its last step
	maxTasks     = 100
	maxBusyTasks = 4
	// maxUnconfirmed bounds the memory of the selections that older tasks hold.
	maxUnconfirmed = 500_000
)

// tasks has the recent tasks, the newest first.
type tasks struct {
	mu  sync.Mutex
	all []*task
}

// add gives the task its ID, which cannot be guessed.
func (ts *tasks) add(t *task) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	busy, unconfirmed := 0, 0
	for _, old := range ts.all {
		old.mu.Lock()
		if old.status.Phase.busy() {
			busy++
		} else if old.status.Phase == phaseAsking {
			if unconfirmed += old.status.Matched; unconfirmed > maxUnconfirmed {
				unconfirmed -= old.status.Matched
				old.dropIfAsking()
			}
		}
		old.mu.Unlock()
	}
	if busy >= maxBusyTasks {
		return refuse(http.StatusTooManyRequests, "Too many actions", "%d actions are running. Wait for one to end, or stop it on its queue's page.", busy)
	}
	t.status.ID = rand.Text()
	ts.all = slices.Insert(ts.all, 0, t)
	return nil
}

// forgetOld frees what abandoned tasks hold.
func (ts *tasks) forgetOld(now time.Time) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	kept := 0
	ts.all = slices.DeleteFunc(ts.all, func(t *task) bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		kept++
		return !t.status.Phase.busy() && (kept > maxTasks || now.Sub(t.updated) > taskKept)
	})
}

func (ts *tasks) find(id string) *task {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if i := slices.IndexFunc(ts.all, func(t *task) bool { return t.snapshot().ID == id }); i >= 0 {
		return ts.all[i]
	}
	return nil
}

// runningOn lets a viewer who has left a task's page find it again.
func (ts *tasks) runningOn(queue string) (running []taskStatus) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.all {
		if status := t.snapshot(); status.Queue == queue && status.Phase.busy() {
			running = append(running, status)
		}
	}
	return running
}
