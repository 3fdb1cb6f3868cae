package store

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/link"
)

var wakeScript = link.NewScript("wake", link.Repeatable)

// PollInterval is the pace of a consumer that Redis will not let block.
const PollInterval = 50 * time.Millisecond

// Waiter pops from the first non-empty of some ready lists, one call at a time.
type Waiter struct {
	queues []*Queue
	keys   []string // a private wake key, then the ready lists
}

// NewWaiter returns a Waiter on at least one queue.
func NewWaiter(queues ...*Queue) *Waiter {
	keys := []string{sideKey("wake-"+rand.Text(), queues[0].Keys.Ready)}
	for _, q := range queues {
		keys = append(keys, q.Keys.Ready)
	}
	return &Waiter{queues: queues, keys: keys}
}

// Pop waits up to link.BlockTime for a payload, and returns its queue's index, or
// -1 if none came. When ctx ends, a push to the wake key cuts the wait short; so
// the server decides between the item and the wake-up, and neither is lost.
func (w *Waiter) Pop(ctx context.Context) (from int, payload []byte, err error) {
	l := w.queues[0].link
	stop := context.AfterFunc(ctx, func() {
		l.Detach(func(ctx context.Context) {
			_, _ = l.Blocking.Run(ctx, wakeScript, w.keys[:1]) // failing that, the pop times out
		})
	})
	defer stop()
	key, element, err := l.Blocking.BlockingPop(w.keys...)
	for _, q := range w.queues {
		err = q.explain(ctx, err, q.Keys.Ready)
	}
	return slices.Index(w.keys[1:], key), []byte(element), err
}

// AwaitReady signals when the ready list may have an item, or after
// link.BlockTime. It takes nothing, so the caller may walk away. Where Redis
// refuses the wait, as a full one does, it signals the error after PollInterval.
func (q *Queue) AwaitReady() <-chan singleflight.Result {
	return q.link.Share(q.Keys.Ready, func(ctx context.Context) error {
		err := q.link.Blocking.AwaitElement(ctx, q.Keys.Ready)
		if err != nil {
			backoff.Sleep(ctx, PollInterval)
		}
		return err
	})
}
