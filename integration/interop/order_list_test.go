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
	"github.com/rdelay/rdelay/internal/testbed/firstrelease"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// neighbour shares a queue, and has never heard that its order list can be off.
type neighbour struct {
	offer  func(value string, delay time.Duration)
	cancel func(value string) bool
	// cancelsWithoutList is false for Java, which searches the list.
	cancelsWithoutList bool
}

func TestOrderListTurnsOffAndOnBesideRedisson(t *testing.T) {
	t.Parallel()
	server := redisserver.Start(t)
	s := newStage(t, server, javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr())))
	java := s.openJava(moving)
	pending := s.switchOrderList(neighbour{offer: java.Offer, cancel: java.Remove})
	te.Equal(t, "Java's size", java.Size(), pending)
}

func TestOrderListTurnsOffAndOnBesideTheFirstRelease(t *testing.T) {
	t.Parallel()
	s := newStage(t, redisserver.Start(t, redisserver.WithConfig("appendonly yes")), nil) // or doctor warns
	old := s.openFirst(moving)
	s.switchOrderList(neighbour{
		offer: func(value string, delay time.Duration) {
			old.Offer(firstrelease.Offer{Value: value, Delay: delay, Key: value})
		},
		cancel: old.CancelKey, cancelsWithoutList: true,
	})
	te.Equal(t, "the first release moved items", old.Moved() > 0, true)
	s.firstCommand("", "doctor", s.name) // it fails if it finds damage
}

// switchOrderList turns the list off and on twice, under traffic from both sides: while only
// the neighbour transfers, and while both do. It returns how many items are left pending.
func (s *stage) switchOrderList(other neighbour) int {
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

	stopOther := s.repeat(func() error {
		time.Sleep(2 * time.Millisecond)
		other.offer(next(), soon())
		other.offer(next(), distant())
		return nil
	})
	defer stopOther()
	victim := 0
	stopToday := s.repeat(func() error {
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
	defer stopToday()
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
	cancelByOther := func(want bool) {
		value := next()
		other.offer(value, 30*time.Minute) // near the head, where Java's search starts
		te.Must(q.Offer(s.ctx, next(), distant()))
		if te.Equal(s, "cancelled by the neighbour", other.cancel(value), want); want {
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
		cancelByOther(other.cancelsWithoutList)

		te.OK(s, s.admin().SetOrderList(s.ctx, true))
		te.Equal(s, "the setting", s.stats().OrderList, admin.OrderListOn)
		goOn(func() { s.wantExactOrderList() })
		cancelByOther(true)
	}
	stopOther()
	stopToday()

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

// wantOnlyPendingListed guards what an older doctor --repair would offer to deliver.
func (s *stage) wantOnlyPendingListed() {
	s.Helper()
	listed, pending := s.entries()
	for _, entry := range listed {
		if _, ok := slices.BinarySearch(pending, entry); !ok {
			s.Fatalf("the order list holds %q, which is not pending", entry)
		}
	}
}
