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
	pattern *Pattern
	pool    *link.Pool
	found   func(names ...string)

	hurries atomic.Int64  // how often a quick pass was asked for
	asked   chan struct{} // cuts the rest between rounds short

	mu     sync.Mutex
	passes map[string]*pass // by master
}

// pass is one walk over a master's keys, for lists and for the keys that only queues
// have. Two cursors let Redis leave out the application's own keys, which may well match.
type pass struct {
	lists, keys string // empty once through
	steps       int
	hurries     int64 // the scanner's count when the pass began
	hurried     bool

	// Lists that are not queues may be many, and so may empty queues. Only a name that
	// both cursors have come by is worth a look.
	signs map[string]sign
}

type sign int

const (
	list sign = 1 << iota
	otherKey
)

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
		err := s.pool.ForEachMaster(ctx, func(ctx context.Context, master link.Node) error { return s.walk(ctx, master, end) })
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
func (s *scanner) walk(ctx context.Context, master link.Node, end time.Time) error {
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

func (p *pass) done() bool { return p.lists == "" && p.keys == "" }

// passOf returns a master's pass, and begins one if there is none under way.
func (s *scanner) passOf(master string) *pass {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := s.passes[master]; last == nil || last.done() {
		hurries := s.hurries.Load()
		s.passes[master] = &pass{
			lists: "0", keys: "0", hurries: hurries, hurried: last == nil || last.hurries != hurries, signs: map[string]sign{},
		}
	}
	return s.passes[master]
}

func (s *scanner) step(ctx context.Context, master link.Node, p *pass) error {
	saw := func(name string, seen sign) {
		if p.signs[name] |= seen; p.signs[name] == list|otherKey || seen == list && s.pattern.ListsCount() {
			s.found(name)
		}
	}
	err := advance(ctx, master, &p.keys, func(key string) {
		s.found(store.NamesWithWork(key)...)
		for _, name := range store.NamesOf(key) {
			saw(name, otherKey)
		}
	}, "match", s.pattern.Keys())
	if err != nil {
		return err
	}
	return advance(ctx, master, &p.lists, func(key string) { saw(key, list) }, "match", s.pattern.text, "type", "list")
}

func advance(ctx context.Context, master link.Node, cursor *string, visit func(key string), filter ...any) error {
	if *cursor == "" {
		return nil
	}
	reply, err := master.Read(ctx, append([]any{"scan", *cursor, "count", keysPerStep}, filter...)...)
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
