package taker

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// source chooses how to pop: in batches while there is a backlog, blocking while
// there is none, and polling while Redis refuses to block, as it does when a slot
// migrates, when the queues are in different slots, or when BLPOP is disabled.
type source struct {
	queues    []*store.Queue
	waiter    *store.Waiter
	backlog   bool
	pollUntil time.Time
}

// limit returns how many items to ask for on behalf of the consumers.
func (s *source) limit(consumers int) int {
	if s.backlog {
		return min(consumers, store.MaxPop)
	}
	return min(consumers, 1)
}

// pop returns up to limit items, and may return none.
func (s *source) pop(ctx context.Context, limit int) ([]Item, error) {
	polling := time.Now().Before(s.pollUntil)
	if limit > 1 || polling {
		items, err := s.popWithoutWaiting(ctx, limit)
		s.backlog = len(items) == limit
		if polling && len(items) == 0 && err == nil {
			backoff.Sleep(ctx, store.PollInterval)
		}
		return items, err
	}

	from, payload, err := s.waiter.Pop(ctx)
	s.backlog = from >= 0
	switch {
	case link.Refused(err):
		s.pollUntil = time.Now().Add(link.BlockTime)
		return nil, nil
	case from < 0:
		return nil, err
	}
	return []Item{{From: from, Payload: payload}}, nil
}

func (s *source) popWithoutWaiting(ctx context.Context, limit int) ([]Item, error) {
	for from, q := range s.queues {
		payloads, err := q.PopForWaiters(ctx, limit)
		if err != nil || len(payloads) > 0 {
			items := make([]Item, len(payloads))
			for i, payload := range payloads {
				items[i] = Item{From: from, Payload: payload}
			}
			return items, err
		}
	}
	return nil, nil
}
