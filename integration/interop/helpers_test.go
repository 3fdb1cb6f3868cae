//go:build integration

package interop_test

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func (s *stage) admin() *admin.Queue { return te.Must(admin.Open(s.client, s.name)) }
func (s *stage) stats() admin.Stats  { return te.Must(s.admin().Stats(s.ctx)) }

func (s *stage) await(what string, holds func() bool) {
	s.Helper()
	for tick := time.Tick(2 * time.Millisecond); !holds(); <-tick {
		if s.Failed() || s.ctx.Err() != nil {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

// background runs f until stop, which ends its context and waits for it.
func (s *stage) background(f func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := f(ctx); err != nil {
			s.Error(err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// repeat calls step until stop, which lets the last one finish, so that no outcome is unknown.
func (s *stage) repeat(step func() error) (stop func()) {
	return s.background(func(ctx context.Context) (err error) {
		for ctx.Err() == nil && err == nil {
			err = step()
		}
		return err
	})
}

// entries returns the order list and the timeout set at one instant, each sorted by bytes.
func (s *stage) entries() (listed, pending []string) {
	keys, tx := compat.KeysOf(s.name), s.redis.TxPipeline()
	list, set := tx.LRange(s.ctx, keys.Order, 0, -1), tx.ZRange(s.ctx, keys.Timeout, 0, -1)
	te.Must(tx.Exec(s.ctx))
	return sorted(list.Val()), sorted(set.Val())
}

// wantExactOrderList returns the number of pending items.
func (s *stage) wantExactOrderList() int {
	s.Helper()
	listed, pending := s.entries()
	if !slices.Equal(listed, pending) {
		s.Fatalf("the order list's %d entries are not the %d that are pending", len(listed), len(pending))
	}
	return len(pending)
}

// books counts what was offered, and what became of it.
type books struct {
	mu                   sync.Mutex
	fates                map[string][]string
	delivered, cancelled int
}

func newBooks() *books { return &books{fates: map[string][]string{}} }

func (b *books) offer(value string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fates[value] = append(b.fates[value], "offered")
	return value
}

func (b *books) deliver(value string) { b.note(value, "delivered", &b.delivered) }
func (b *books) cancel(value string)  { b.note(value, "cancelled", &b.cancelled) }

func (b *books) note(value, fate string, total *int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fates[value] = append(b.fates[value], fate)
	*total++
}

func (b *books) totals() (delivered, cancelled int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.delivered, b.cancelled
}

// balance checks, once all is at rest, that each item was delivered, was cancelled or is
// pending, and only one of those. It returns the number pending.
func (b *books) balance(s *stage) (pending int) {
	s.Helper()
	for item, err := range s.admin().Items(s.ctx, admin.StatePending) {
		te.OK(s, err)
		b.note(string(item.Payload), "pending", &pending)
	}
	for value, fates := range b.fates {
		if len(fates) != 2 || fates[0] != "offered" {
			s.Fatalf("the item %q was %q", value, fates)
		}
	}
	return pending
}
