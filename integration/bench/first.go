package main

import (
	"context"

	"github.com/rdelay/rdelay/internal/testbed/firstrelease"
)

// firstSession is rdelay's first release, in a process of its own.
type firstSession struct {
	peer     *firstrelease.Peer
	lifetime *cleanups
	queue    *firstrelease.Queue
}

func (s *firstSession) open(context.Context) error {
	s.queue = s.peer.Open(s.lifetime, queueName, true)
	return nil
}

// run does a job of acknowledging handlers, which ends with the last item.
func (s *firstSession) run(_ context.Context, j job) (trace, error) {
	done := s.queue.Consume(j.consumers, j.firstSerial)
	t := trace{elapsed: done.Elapsed}
	for _, payload := range done.Payloads {
		t.arrivals = append(t.arrivals, arrival{item: parseItem(payload)})
	}
	return t, nil
}

func (s *firstSession) close() error {
	s.peer.Kill()
	return nil
}
