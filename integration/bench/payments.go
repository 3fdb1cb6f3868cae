package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rdelay/rdelay/delayed"
)

// payments is what happened to orders.
type payments struct {
	offered            int
	cancelled, tooLate []int // serials, by what their cancel reported
	cancels, offers    []response
	elapsed            time.Duration
}

// response times a request from when it was to start, so a stalled sender counts too.
type response struct{ start, took time.Duration }

// shop sends the requests of orders through rdelay. bullmq/peer.js does it in the same way.
type shop struct {
	orders
	t     *trial
	began time.Time

	mu sync.Mutex
	payments
	// Each open order has a place, which its successor takes over. A place that is not
	// here holds the serial of its own number, so the books weigh little in Go's memory.
	places map[int32]int32
}

// vacant marks a place whose next order has not been offered.
const vacant = -1

func (o orders) payInGo(ctx context.Context, t *trial) (payments, error) {
	queues, err := o.queues(ctx, t)
	if err != nil {
		return payments{}, err
	}
	s := &shop{orders: o, t: t, began: time.Now(), places: map[int32]int32{}}
	length := o.settle + o.window
	requests, ctx := errgroup.WithContext(ctx)
	var picked atomic.Int64
	for i := range o.callers {
		queue := queues[i%len(queues)]
		requests.Go(func() error {
			for time.Since(s.began) < length && int(picked.Add(1)) <= o.pending/2 {
				_, serial := s.pick()
				if err := s.cancel(ctx, queue, serial, time.Now()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for i := 0; float64(i) < float64(o.perSecond)*length.Seconds() && ctx.Err() == nil; i++ {
		start := s.began.Add(time.Duration(i) * time.Second / time.Duration(o.perSecond))
		time.Sleep(time.Until(start))
		queue := queues[i%len(queues)]
		place, serial := s.pick()
		requests.Go(func() error { return s.cancel(ctx, queue, serial, start) })
		requests.Go(func() error { return s.offer(ctx, queue, place, start) })
	}
	err = requests.Wait()
	if s.elapsed = time.Since(s.began); o.perSecond > 0 {
		s.elapsed = max(s.elapsed, length)
	}
	return s.payments, err
}

// pick takes a random order out of its place.
func (s *shop) pick() (place int32, serial int) {
	for {
		s.mu.Lock()
		place = s.t.random.Int32N(int32(s.pending))
		holder, replaced := s.places[place]
		s.places[place] = vacant
		s.mu.Unlock()
		if !replaced {
			return place, int(place)
		}
		if holder != vacant {
			return place, int(holder)
		}
	}
}

func (s *shop) cancel(ctx context.Context, queue *delayed.Queue[[]byte], serial int, start time.Time) error {
	found, err := queue.CancelKey(ctx, item{serial: serial}.key())
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancels = append(s.cancels, response{start.Sub(s.began), took})
	if found {
		s.cancelled = append(s.cancelled, serial)
	} else {
		s.tooLate = append(s.tooLate, serial)
	}
	return err
}

func (s *shop) offer(ctx context.Context, queue *delayed.Queue[[]byte], place int32, start time.Time) error {
	s.mu.Lock()
	delay := s.t.between(s.delays())
	it := item{s.pending + s.offered, start.Add(delay)}
	s.offered++
	s.mu.Unlock()

	_, err := queue.Offer(ctx, s.payload(it), delay, delayed.WithKey(it.key()))
	took := time.Since(start)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offers = append(s.offers, response{start.Sub(s.began), took})
	s.places[place] = int32(it.serial)
	return err
}
