package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
)

// rdelaySession is the library with every option at its default.
type rdelaySession struct {
	client *rdelay.Client
	queue  *delayed.Queue[[]byte]
	group  *worker.Group // that the queue's handlers join, if any
}

func (s *rdelaySession) open(ctx context.Context) (err error) {
	s.queue, err = delayed.Open(ctx, s.client, queueName, compat.Bytes())
	return err
}

func (s *rdelaySession) run(ctx context.Context, j job) (trace, error) {
	if j.acknowledge {
		return j.run(ctx, s.offer, s.work)
	}
	if j.keyed {
		return j.run(ctx, s.offerKeyed, taking(s.queue.Take))
	}
	return j.run(ctx, s.offer, taking(s.queue.Take))
}

func (s *rdelaySession) offer(ctx context.Context, it item, delay time.Duration) error {
	_, err := s.queue.Offer(ctx, it.payload(), delay)
	return err
}

func (s *rdelaySession) offerKeyed(ctx context.Context, it item, delay time.Duration) error {
	_, err := s.queue.Offer(ctx, it.payload(), delay, delayed.WithKey(it.key()))
	return err
}

// work returns once the last acknowledgement is in Redis.
func (s *rdelaySession) work(ctx context.Context, handlers int, record func(item)) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var pills atomic.Int64
	handler := func(_ context.Context, m worker.Message[[]byte]) error {
		if it := parseItem(m.Value); !it.isPill() {
			record(it)
		} else if int(pills.Add(1)) == handlers {
			stop()
		}
		return nil
	}
	if s.group != nil {
		if err := worker.Handle(s.group, s.queue.Ready(), handler); err != nil {
			return err
		}
		<-running.Done()
		return s.leaveGroup(ctx)
	}
	err := worker.Run(running, s.queue.Ready(), handler, worker.WithConcurrency(handlers))
	if err != nil {
		return err
	}
	left, err := worker.ReadStats(ctx, s.queue.Ready())
	if err == nil && left.InFlight+left.Retrying+left.Dead > 0 {
		return fmt.Errorf("the worker left items unacknowledged: %+v", left)
	}
	return err
}

// leaveGroup puts what the group had claimed, and not begun, back on the ready list.
func (s *rdelaySession) leaveGroup(ctx context.Context) error {
	if err := s.queue.Close(); err != nil {
		return err
	}
	queue, err := delayed.Open(ctx, s.client, queueName, compat.Bytes(), delayed.WithoutTransfer())
	if err == nil {
		_, err = worker.Retire(ctx, queue.Ready())
	}
	return err
}

func (s *rdelaySession) cancel(ctx context.Context, it item) (bool, error) {
	id, err := delayed.ParseID(fmt.Sprintf("%d-%x", it.score(), it.tag()))
	if err != nil {
		return false, err
	}
	return s.queue.Cancel(ctx, id)
}

func (s *rdelaySession) close() error { return s.client.Close() }
