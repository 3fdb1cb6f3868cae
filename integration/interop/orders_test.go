//go:build integration

package interop_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var openOrders = flag.Int("orders", 25_000, "the number of open orders in TestOrdersArePaidAtAnyAgeBesideRedisson")

// The README's job. Four orders in five are paid, in random order, and each payment is
// followed by a new order. Meanwhile the oldest quarter times out, so cancels race
// with the transfers of Go and of two JVMs. At full size:
//
//	go test -tags integration ./integration/interop -v -timeout 20m -run OrdersArePaid -orders 500000
func TestOrdersArePaidAtAnyAgeBesideRedisson(t *testing.T) {
	t.Parallel()
	const (
		payers      = 256
		pageSize    = 500
		timeoutPace = 400 * time.Microsecond
	)
	javaEvery := max(*openOrders/50, 1) // paying one of Java's orders searches the whole queue
	server := redisserver.Start(t)
	s := newStage(t, server, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute+time.Duration(*openOrders)*time.Millisecond)
	defer cancel()
	s.ctx = ctx
	jvms := []*javapeer.Peer{
		javapeer.Start(t, javapeer.Redisson4_8, javapeer.Single(server.Addr())),
		javapeer.Start(t, javapeer.Redisson3_52, javapeer.Single(server.Addr())),
	}
	producer, consumer := jvms[0].Open(t, s.name), jvms[1].Open(t, s.name)
	q := te.Must(delayed.Open(ctx, s.client, s.name, compat.String()))
	books := newBooks()
	order := func(n int) string { return fmt.Sprintf("order-%058d", n) }

	opening := time.Now().Add(time.Second + time.Duration(*openOrders)*30*time.Microsecond) // about when loading ends
	timeouts := *openOrders / 4
	var page []delayed.OfferRequest[string]
	for n := range *openOrders {
		delay := time.Hour
		if n < timeouts {
			delay = max(time.Until(opening.Add(time.Duration(n)*timeoutPace)), 0)
		}
		if value := books.offer(order(n)); n%javaEvery == 0 {
			producer.Offer(value, delay)
		} else {
			page = append(page, delayed.OfferRequest[string]{Value: value, Delay: delay, Options: []delayed.OfferOption{delayed.WithKey(value)}})
		}
		if (n+1)%pageSize == 0 || n+1 == *openOrders {
			te.Must(q.OfferBatch(ctx, page))
			page = nil
		}
	}
	lastTimeout := slices.MaxFunc([]time.Time{time.Now(), opening.Add(time.Duration(timeouts) * timeoutPace)}, time.Time.Compare).Add(time.Minute)

	stopConsumer := s.repeat(func() error {
		if value, ok := consumer.PollReady(time.Second); ok {
			books.deliver(value)
		}
		return nil
	})
	defer stopConsumer()

	began := time.Now()
	var payments errgroup.Group
	payments.SetLimit(payers)
	for i, n := range rand.New(rand.NewPCG(1, 1)).Perm(*openOrders)[:*openOrders*4/5] {
		payments.Go(func() error {
			pay := q.CancelKey
			if n%javaEvery == 0 {
				pay = q.Remove // Java's orders have no key
			}
			inTime, err := pay(ctx, order(n))
			if inTime {
				books.cancel(order(n))
			} else if n >= timeouts || err != nil {
				return fmt.Errorf("order %d was not cancelled: %w", n, err)
			}
			next := books.offer(order(*openOrders + i))
			if i%50 == 0 {
				producer.Offer(next, time.Hour)
				return nil
			}
			return te.ErrOf(q.Offer(ctx, next, time.Hour, delayed.WithKey(next)))
		})
	}
	te.OK(t, payments.Wait())
	paying := time.Since(began)

	s.await("every timeout is delivered", func() bool {
		stats := s.stats()
		return stats.NextDue.After(lastTimeout) && stats.Ready == 0
	})
	stopConsumer()
	pending := books.balance(s)
	delivered, paid := books.totals()
	t.Logf("%d orders paid in %v; of the %d oldest, %d timed out, and Go moved %d of those; %d open",
		paid, paying.Round(time.Millisecond), timeouts, delivered, s.movedByGo.Load(), pending)
	te.Equal(t, "most were paid, and some timed out", paid > *openOrders/2 && delivered > 0, true)
	te.Equal(t, "Java's size", []int{producer.Size(), consumer.Size()}, []int{pending, pending})
	s.wantExactOrderList()
}
