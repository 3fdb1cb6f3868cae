//go:build integration

package interop_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestOrderListTurnsOffAndOnBesideRedisson(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	s := newStage(t, server, javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr())))
	java := s.openJava(moving)
	pending := s.switchOrderList(java)
	te.Equal(t, "Java's size", java.Size(), pending)
}

// switchOrderList turns the list off and on twice, under traffic from both sides: while only
// Java transfers, and while both do. It returns how many items are left pending.
func (s *stage) switchOrderList(java *javapeer.Queue) int {
	const loaded = 5000 // a rebuild takes several steps
	var serial atomic.Int64
	books, q := newBooks(), s.openGo(still).q
	next := func() string { return books.offer(fmt.Sprint("item-", serial.Add(1))) }
	distant := func() time.Duration { return time.Hour + rand.N(time.Hour).Truncate(time.Millisecond) }
	soon := func() time.Duration { return rand.N(30 * time.Millisecond).Truncate(time.Millisecond) }

	requests := make([]delayed.OfferRequest[string], loaded)
	for i := range requests {
		requests[i] = delayed.OfferRequest[string]{Value: next(), Delay: distant()}
	}
	results := te.Must(q.OfferBatch(s.ctx, requests))

	stopJava := s.repeat(func() error {
		time.Sleep(2 * time.Millisecond)
		java.Offer(next(), soon())
		java.Offer(next(), distant())
		return nil
	})
	defer stopJava()
	victim := 0
	stopGo := s.repeat(func() error {
		time.Sleep(5 * time.Millisecond)
		if victim < loaded {
			if found, err := q.Cancel(s.ctx, results[victim].ID); !found {
				return fmt.Errorf("%s was not cancelled: %w", requests[victim].Value, err)
			}
			books.cancel(requests[victim].Value)
			victim++
		}
		return te.ErrOf(q.Offer(s.ctx, next(), soon()))
	})
	defer stopGo()
	consume := func() (delivered int) {
		// Redisson can lose its timer in a race between two due times, and a message restarts it.
		te.OK(s, s.redis.Publish(s.ctx, compat.KeysOf(s.name).Channel, time.Now().UnixMilli()).Err())
		for _, value := range te.Must(q.Ready().Drain(s.ctx, 1000)) {
			books.deliver(value)
		}
		delivered, _ = books.totals()
		return delivered
	}
	goOn := func(check func()) {
		delivered, cancelled := books.totals()
		s.await("more items are delivered and cancelled", func() bool {
			check()
			_, cancelledNow := books.totals()
			return consume() >= delivered+30 && (cancelledNow >= cancelled+5 || cancelledNow >= loaded)
		})
	}
	cancelByJava := func(want bool) {
		value := next()
		java.Offer(value, 30*time.Minute) // near the head, where Java's search starts
		te.Must(q.Offer(s.ctx, next(), distant()))
		if te.Equal(s, "cancelled by Java", java.Remove(value), want); want {
			books.cancel(value)
		}
	}

	var mover goQueue
	for round := range 2 {
		if round == 1 {
			mover = s.openGo(moving)
		}
		te.OK(s, s.admin().SetOrderList(s.ctx, false))
		goOn(s.wantOnlyPendingListed)
		stats := s.stats()
		te.Equal(s, "the list is off, and short", stats.OrderList == admin.OrderListOff && stats.Listed < stats.Pending, true)
		cancelByJava(false) // Java searches the list

		te.OK(s, s.admin().SetOrderList(s.ctx, true))
		te.Equal(s, "the setting", s.stats().OrderList, admin.OrderListOn)
		goOn(func() { s.wantExactOrderList() })
		cancelByJava(true)
	}
	stopJava()
	stopGo()

	s.await("what was due is delivered", func() bool {
		consume()
		stats := s.stats()
		return stats.Ready == 0 && stats.NextDue.After(stats.Now.Add(time.Minute))
	})
	te.OK(s, mover.q.Close())
	pending := books.balance(s)
	te.Equal(s, "listed", s.wantExactOrderList(), pending)
	te.Equal(s, "warnings", s.warnings.Load(), 0)
	return pending
}

// wantOnlyPendingListed guards what doctor --repair would offer to deliver.
func (s *stage) wantOnlyPendingListed() {
	s.Helper()
	listed, pending := s.entries()
	for _, entry := range listed {
		if _, ok := slices.BinarySearch(pending, entry); !ok {
			s.Fatalf("the order list holds %q, which is not pending", entry)
		}
	}
}
