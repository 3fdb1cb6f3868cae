//go:build integration

package model

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// outcome is how an item left, or that it did not.
type outcome string

const (
	delivered     outcome = "delivered"
	cancelled     outcome = "cancelled by Go"
	removedByJava outcome = "removed by Java"
	stillPending  outcome = "still pending"
)

type history struct {
	due      time.Time // the last one that was accepted
	exact    bool      // Java picks its own, which is no earlier
	missed   bool      // Cancel or Reschedule did not find it
	outcomes []outcome
	endedAt  time.Time
}

// ledger is the model. Clients report in any order, so it judges only at the end.
type ledger struct {
	mu     sync.Mutex
	items  map[string]*history
	totals map[outcome]int
}

func newLedger() *ledger { return &ledger{items: map[string]*history{}, totals: map[outcome]int{}} }

func (l *ledger) add(due time.Time, exact bool) (value string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	value = strconv.Itoa(len(l.items))
	l.items[value] = &history{due: due, exact: exact}
	return value
}

func (l *ledger) update(value string, change func(*history)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h, ok := l.items[value]
	if !ok {
		panic(fmt.Sprintf("nobody offered %q", value))
	}
	change(h)
}

func (l *ledger) record(value string, o outcome, at time.Time) {
	l.update(value, func(h *history) {
		h.outcomes, h.endedAt = append(h.outcomes, o), at
		l.totals[o]++
	})
}

func (l *ledger) total(o outcome) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals[o]
}

func (l *ledger) judge(t *testing.T) {
	t.Helper()
	if faults := l.faults(); len(faults) > 0 {
		t.Errorf("%d faults, among them:\n%s", len(faults), strings.Join(faults[:min(len(faults), 10)], "\n"))
	}
}

// faults lists every broken promise. The time of a pending item's outcome is its score.
func (l *ledger) faults() []string {
	var faults []string
	for value, h := range l.items {
		var fault string
		switch {
		case len(h.outcomes) == 0:
			fault = "lost"
		case len(h.outcomes) > 1:
			fault = "doubled"
		case h.outcomes[0] == delivered && h.endedAt.Before(h.due):
			fault = "early"
		case h.outcomes[0] == stillPending && h.missed:
			fault = "pending, though an edit did not find it"
		case h.outcomes[0] == stillPending && (h.endedAt.Before(h.due) || h.exact && h.endedAt.After(h.due)):
			fault = "pending for the wrong time"
		default:
			continue
		}
		faults = append(faults, fmt.Sprintf("item %s is %s: due %v, %v at %v", value, fault, h.due, h.outcomes, h.endedAt))
	}
	return faults
}
