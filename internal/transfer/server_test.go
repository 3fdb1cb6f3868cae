package transfer

import (
	"slices"
	"testing"

	"github.com/rdelay/rdelay/internal/scope"
)

func queueOf(pending int) *queue {
	return &queue{Queue: Queue{Scope: scope.New()}, plan: plan{pending: pending}}
}

func batchSizes(l *line) (sizes []int) {
	for batch := l.next(); len(batch) > 0; batch = l.next() {
		sizes = append(sizes, len(batch))
	}
	return sizes
}

func TestAPipelineHasAboutOneFullTransferOfWork(t *testing.T) {
	for name, c := range map[string]struct{ pending, want []int }{
		"nearly empty": {slices.Repeat([]int{1}, 40), []int{15, 15, 10}},
		"not yet seen": {slices.Repeat([]int{unknown}, 10), []int{8, 2}},
		"long":         {[]int{1, 1, 1_000_000, 1000, 400, 400, 400}, []int{2, 1, 1, 2, 1}},
	} {
		s := newServer("")
		for _, pending := range c.pending {
			s.due.join(queueOf(pending))
		}
		if got := batchSizes(&s.due); !slices.Equal(got, c.want) {
			t.Errorf("%s: pipelines of %v, want %v", name, got, c.want)
		}
	}
}

func TestALineSkipsThoseThatLeftOrClosed(t *testing.T) {
	s := newServer("")
	promoted, closed, staying := queueOf(0), queueOf(0), queueOf(0)
	for _, q := range []*queue{promoted, closed, staying, staying} {
		s.polls.join(q)
	}
	s.due.join(promoted)
	closed.Scope.Close()
	if polls, due := s.polls.next(), s.due.next(); !slices.Equal(polls, []*queue{staying}) || !slices.Equal(due, []*queue{promoted}) {
		t.Errorf("%d polls and %d transfers", len(polls), len(due))
	}
}

func TestEveryQueueGetsItsTurnAtTheScript(t *testing.T) {
	s := newServer("")
	s.queues = 10 * auditsPerInterval
	for pending, want := range map[int]int{5: 3, 1_000_000: 30} {
		q, audits := queueOf(pending), 0
		for range 30 {
			if s.pollLine(q) == &s.audits {
				audits++
			}
		}
		if audits != want {
			t.Errorf("with %d pending, %d of 30 polls ran the script, want %d", pending, audits, want)
		}
	}
}
