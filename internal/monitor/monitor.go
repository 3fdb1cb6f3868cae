// Package monitor reads the counts of a client's queues for its observer. Those of workers'
// items, and the wait of ready ones, change with no transfer or claim in this process.
package monitor

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/scope"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	interval = 5 * time.Second
	// These bound what very many queues cost Redis.
	queuesPerRound = 50
	rest           = 100 * time.Millisecond
)

// Queue is a queue to read until its scope closes.
type Queue struct {
	Store  *store.Queue
	Scope  *scope.Scope
	Report func(store.Stats, error)
}

// Monitor has a goroutine from its first queue until its scope closes.
type Monitor struct {
	scope *scope.Scope
	pool  *link.Pool

	mu     sync.Mutex
	queues map[*store.Queue]Queue
}

// New returns a monitor with no queues.
func New(s *scope.Scope, pool *link.Pool) *Monitor { return &Monitor{scope: s, pool: pool} }

// Watch adds a queue, unless it is there already.
func (m *Monitor) Watch(q Queue) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queues == nil {
		m.queues = map[*store.Queue]Queue{}
		_ = m.scope.Go(m.run) // once closed, nobody is left to tell
	}
	m.queues[q.Store] = q
}

func (m *Monitor) run(ctx context.Context) {
	for next := time.Now().Add(interval); backoff.Sleep(ctx, time.Until(next)); {
		next = time.Now().Add(interval)
		for queues := range slices.Chunk(m.open(), queuesPerRound) {
			if m.read(ctx, queues); !backoff.Sleep(ctx, rest) {
				return
			}
		}
	}
}

func (m *Monitor) open() []Queue {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.queues, func(_ *store.Queue, q Queue) bool { return q.Scope.Err() != nil })
	return slices.Collect(maps.Values(m.queues))
}

func (m *Monitor) read(ctx context.Context, queues []Queue) {
	var round store.Round
	answers := make([]*store.Answer[store.Stats], len(queues))
	for i, q := range queues {
		answers[i] = round.Stats(q.Store)
	}
	round.Send(ctx, m.pool)
	for i, q := range queues {
		if q.Scope.Enter() == nil { // so that no report follows the queue's Close
			q.Report(answers[i].Value, answers[i].Err)
			q.Scope.Leave()
		}
	}
}
