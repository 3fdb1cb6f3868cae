//go:build integration

package production

import (
	"context"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/testbed/testenv"
)

// blocked returns a condition that holds while a Take is blocked on the server.
func (a *app) blocked(server *redis.Client) func() bool {
	return func() bool { return a.blockedTakes(server) > 0 }
}

func (a *app) blockedTakes(server *redis.Client) (n int) {
	for client := range strings.Lines(server.ClientList(a.ctx).Val()) {
		if strings.Contains(client, " flags=b") && strings.Contains(client, " cmd=blpop") {
			n++
		}
	}
	return n
}

// timeCancel returns how long a Take needs to return, once it waits and is cancelled.
func (a *app) timeCancel(q *queue, waiting func() bool) time.Duration {
	a.t.Helper()
	var err error
	cancel := a.background(func(ctx context.Context) { _, err = q.Take(ctx) })
	a.await("Take waits", waiting)
	start := time.Now()
	cancel()
	testenv.Fails(a.t, err, context.Canceled)
	return time.Since(start)
}

// expectPromptCancel tells a wake-up from a pop that ran out its time. The best of
// several tries cannot be spoilt by a busy machine.
func (a *app) expectPromptCancel(q *queue, waiting func() bool) {
	a.t.Helper()
	best := time.Hour
	for range 3 {
		best = min(best, a.timeCancel(q, waiting))
	}
	a.t.Logf("a cancelled Take returned in %v", best)
	if best > link.BlockTime/4 {
		a.t.Error("so nothing woke it")
	}
}

// raceCancellations cancels takes just as items arrive, and checks that each item
// is either returned or still in Redis.
func (a *app) raceCancellations(q *queue) {
	a.t.Helper()
	const races = 50
	var l ledger
	for i := range races {
		cancel := a.background(func(ctx context.Context) {
			if value, err := q.Take(ctx); err == nil {
				l.deliver(value)
			}
		})
		value, answer := l.enter(0)
		time.Sleep(time.Duration(i) * 20 * time.Microsecond) // to vary who wins
		answer(q.Ready().Put(a.ctx, value))
		cancel()
		for _, value := range testenv.Must(q.Ready().Drain(a.ctx, 1)) {
			l.deliver(value)
		}
	}
	if total := l.total(); total.confirmed != races || !total.within(harm{}) {
		a.t.Errorf("cancelled takes: %v", total)
	}
}
