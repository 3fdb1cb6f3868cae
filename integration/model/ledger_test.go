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

// fate is how an item left, or that it did not.
type fate string

const (
	delivered     fate = "delivered"
	cancelled     fate = "cancelled by Go"
	removedByJava fate = "removed by Java"
	stillPending  fate = "still pending"
)

type history struct {
	due     time.Time // the last one that was accepted
	exact   bool      // Java picks its own, which is no earlier
	missed  bool      // Cancel or Reschedule did not find it
	fates   []fate
	fatedAt time.Time
}

// ledger is the model. Clients report in any order, so it judges only at the end.
type ledger struct {
	mu     sync.Mutex
	items  map[string]*history
	totals map[fate]int
}

func newLedger() *ledger { return &ledger{items: map[string]*history{}, totals: map[fate]int{}} }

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

func (l *ledger) record(value string, f fate, at time.Time) {
	l.update(value, func(h *history) {
		h.fates, h.fatedAt = append(h.fates, f), at
		l.totals[f]++
	})
}

func (l *ledger) total(f fate) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals[f]
}

func (l *ledger) judge(t *testing.T) {
	t.Helper()
	if faults := l.faults(); len(faults) > 0 {
		t.Errorf("%d faults, among them:\n%s", len(faults), strings.Join(faults[:min(len(faults), 10)], "\n"))
	}
}

// faults lists every broken promise. The time of a pending item's fate is its score.
func (l *ledger) faults() []string {
	var faults []string
	for value, h := range l.items {
		var fault string
		switch {
		case len(h.fates) == 0:
			fault = "lost"
		case len(h.fates) > 1:
			fault = "doubled"
		case h.fates[0] == delivered && h.fatedAt.Before(h.due):
			fault = "early"
		case h.fates[0] == stillPending && h.missed:
			fault = "pending, though an edit did not find it"
		case h.fates[0] == stillPending && (h.fatedAt.Before(h.due) || h.exact && h.fatedAt.After(h.due)):
			fault = "pending for the wrong time"
		default:
			continue
		}
		faults = append(faults, fmt.Sprintf("item %s is %s: due %v, %v at %v", value, fault, h.due, h.fates, h.fatedAt))
	}
	return faults
}
