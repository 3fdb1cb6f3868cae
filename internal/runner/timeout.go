package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
)

// windDown is how long a handler has to return once its timeout or the grace period
// has ended its context.
const windDown = time.Second

var (
	errAbandoned        = fmt.Errorf("%w, and ignored its context", fault.ErrHandlerTimeout)
	errTooManyAbandoned = errors.New("too many handlers are still running after their timeouts")
)

// maxAbandoned is how many abandoned handlers stop a queue from claiming.
func maxAbandoned(concurrency int) int { return max(concurrency, 16) }

// tooManyAbandoned reports whether they stop every queue, which takes several.
func (r *Runner) tooManyAbandoned() bool { return r.abandoned >= 4*maxAbandoned(r.concurrency) }

// limitTime returns the context of a handler that has a timeout.
func (l *Lane) limitTime(j *job) (ctx context.Context, stop func()) {
	if !j.deadline.IsZero() {
		return testDeadline{j.ctx}, func() {}
	}
	ctx, cancel := context.WithTimeoutCause(j.ctx, l.Timeout, fault.ErrHandlerTimeout)
	watchdog := time.AfterFunc(max(l.Timeout+windDown, l.Timeout), func() { l.abandon(j) })
	return ctx, func() {
		watchdog.Stop()
		cancel()
	}
}

// abandon fails the attempt of a handler that is still running, and frees its slot.
func (l *Lane) abandon(j *job) {
	if j.decided.Swap(true) {
		return
	}
	r := l.runner
	r.mu.Lock()
	if !j.returned && j.state != retired {
		j.abandoned = true
		l.abandoned++
		r.abandoned++
		l.refresh()
	}
	r.mu.Unlock()
	l.finish(j, errAbandoned, l.Timeout+windDown)
}

// returnedLate notes the return of a handler whose result no longer counts.
func (l *Lane) returnedLate(j *job) {
	r := l.runner
	r.mu.Lock()
	defer r.unlock()
	if j.returned = true; j.abandoned {
		l.abandoned--
		r.abandoned--
		l.refresh()
		r.plan()
	}
}
