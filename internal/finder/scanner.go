package finder

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// SCAN costs Redis the same for each key, whether it matches or not, so the scanner
// sets its pace in keys.
const (
	// round is how often a pass may begin, and how long the scanner goes without
	// asking for a Cluster's masters.
	round       = 2 * time.Second
	keysPerStep = 2000

	// The rests between steps.
	hurriedRest = 10 * time.Millisecond  // while messages may have been missed
	earlyRest   = 50 * time.Millisecond  // so that a small database takes one round
	lateRest    = 250 * time.Millisecond // so that a large one stays cheap
	earlySteps  = 25
)

// scanner finds the queues that no message announces, by passes over each master.
type scanner struct {
	pattern   *Pattern
	skipLists bool
	pool      *link.Pool
	found     func(names ...string)

	hurries atomic.Int64  // how often a quick pass was asked for
	asked   chan struct{} // cuts the rest between rounds short

	mu     sync.Mutex
	passes map[string]*pass // by master
}

// pass is one walk over a master's keys, for ready lists and for sorted sets. Two
// cursors let Redis leave out the application's own keys, which may well match.
type pass struct {
	lists, sets string // empty once through
	steps       int
	hurries     int64 // the scanner's count when the pass began
	hurried     bool
}

// hurry makes each master's next whole pass a quick one, and the rest of this one.
func (s *scanner) hurry() {
	s.hurries.Add(1)
	signal(s.asked)
}

// run scans until ctx ends, and reports how each round went.
func (s *scanner) run(ctx context.Context, report func(error)) {
	for ctx.Err() == nil {
		select {
		case <-s.asked:
		default:
		}
		end := time.Now().Add(round)
		err := s.pool.ForEachMaster(ctx, func(ctx context.Context, master link.Master) error { return s.walk(ctx, master, end) })
		if ctx.Err() == nil {
			report(err)
		}
		select {
		case <-time.After(time.Until(end)):
		case <-s.asked:
		case <-ctx.Done():
		}
	}
}

// walk goes on with a master's pass until that ends, or the round does.
func (s *scanner) walk(ctx context.Context, master link.Master, end time.Time) error {
	p := s.passOf(master.Addr)
	for {
		if err := s.step(ctx, master, p); err != nil || p.done() {
			return err
		}
		rest := lateRest
		if p.steps++; p.hurried || p.hurries != s.hurries.Load() {
			rest = hurriedRest
		} else if p.steps < earlySteps {
			rest = earlyRest
		}
		if !backoff.Sleep(ctx, rest) || time.Now().After(end) {
			return nil
		}
	}
}

func (p *pass) done() bool { return p.lists == "" && p.sets == "" }

// passOf returns a master's pass, and begins one if there is none under way.
func (s *scanner) passOf(master string) *pass {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := s.passes[master]; last == nil || last.done() {
		hurries := s.hurries.Load()
		next := &pass{sets: "0", hurries: hurries, hurried: last == nil || last.hurries != hurries}
		if !s.skipLists {
			next.lists = "0"
		}
		s.passes[master] = next
	}
	return s.passes[master]
}

func (s *scanner) step(ctx context.Context, master link.Master, p *pass) error {
	err := advance(ctx, master, &p.sets, s.pattern.sets(), "zset", func(key string) { s.found(store.NamesWithWork(key)...) })
	if err != nil {
		return err
	}
	return advance(ctx, master, &p.lists, s.pattern.text, "list", func(key string) { s.found(key) })
}

func advance(ctx context.Context, master link.Master, cursor *string, glob, keyType string, visit func(key string)) error {
	if *cursor == "" {
		return nil
	}
	reply, err := master.Read(ctx, "scan", *cursor, "match", glob, "count", keysPerStep, "type", keyType)
	if err != nil {
		return err
	}
	for key := range reply.At(1).Rows(1) {
		visit(key.At(0).Text())
	}
	if *cursor = reply.At(0).Text(); *cursor == "0" {
		*cursor = ""
	}
	return nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
