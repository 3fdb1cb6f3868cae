package transfer

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// alarm collects hints of when something falls due. A hint can only bring the
// next transfer forward, so a wrong one costs a call and nothing else.
type alarm struct {
	moved chan struct{}

	mu       sync.Mutex
	earliest store.Score
}

func newAlarm() *alarm {
	return &alarm{moved: make(chan struct{}, 1), earliest: store.MaxDue}
}

func (a *alarm) expect(due store.Score) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if due < a.earliest {
		a.earliest = due
		select {
		case a.moved <- struct{}{}:
		default:
		}
	}
}

// hear takes a pub/sub message. Anything but a time means now.
func (a *alarm) hear(message string) {
	due, _ := strconv.ParseInt(message, 10, 64)
	a.expect(store.Score(due))
}

// reset forgets the hints, before a transfer that will see what they announced.
func (a *alarm) reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.earliest = store.MaxDue
}

// wait returns at the earliest hint, or after limit. It counts from Redis's clock
// as last read, so this host's clock need not be right.
func (a *alarm) wait(ctx context.Context, clock redisClock, limit time.Duration) {
	deadline := time.Now().Add(limit)
	for {
		a.mu.Lock()
		due := a.earliest.Time()
		a.mu.Unlock()
		sleep := min(clock.until(due), time.Until(deadline))
		if sleep <= 0 {
			return
		}
		select {
		case <-a.moved:
		case <-time.After(sleep):
			return
		case <-ctx.Done():
			return
		}
	}
}

// redisClock is a reading of Redis's clock, and when it arrived here.
type redisClock struct{ reading, arrived time.Time }

func (c redisClock) until(t time.Time) time.Duration {
	return t.Sub(c.reading.Add(time.Since(c.arrived)))
}
