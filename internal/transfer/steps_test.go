package transfer

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

// slowRedis runs one step at a time, in a synctest bubble's time.
type slowRedis struct {
	roundTrip, stepTime time.Duration
	left                int
	end                 store.SortState
	err                 error

	mu          sync.Mutex
	freeAt      time.Time
	longestWait time.Duration // of another client's command
	starts      int
}

func (r *slowRedis) ping(context.Context) error {
	time.Sleep(r.roundTrip)
	return nil
}

func (r *slowRedis) step(_ context.Context, first bool) (state store.SortState, err error) {
	time.Sleep(r.roundTrip / 2)
	r.mu.Lock()
	if first {
		r.starts++
	}
	if now := time.Now(); r.freeAt.Before(now) {
		r.freeAt = now
	}
	switch r.left--; {
	case r.left > 0:
		state = store.SortCopying
	case r.left == 0:
		state, err = r.end, r.err
	default:
		state = store.SortIdle
	}
	r.freeAt = r.freeAt.Add(r.stepTime)
	busy := time.Until(r.freeAt)
	r.longestWait = max(r.longestWait, busy)
	r.mu.Unlock()
	if state == r.end {
		busy += r.roundTrip // so that later steps answer first
	}
	time.Sleep(busy + r.roundTrip/2)
	return state, err
}

func TestStepsKeepRedisBusyWithoutHoldingIt(t *testing.T) {
	for _, c := range []struct{ roundTrip, stepTime time.Duration }{
		{ms / 10, 3 * ms}, {2 * ms, 3 * ms}, {30 * ms, 3 * ms}, {30 * ms, 10 * ms}, {40 * ms, 5 * ms},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := &slowRedis{roundTrip: c.roundTrip, stepTime: c.stepTime, left: 500, end: store.SortDone}
			started := time.Now()
			state, err := runSteps(t.Context(), r.ping, r.step)
			if state != store.SortDone || err != nil || r.starts != 1 {
				t.Errorf("%+v: ended with %q, %v, after %d starts", c, state, err, r.starts)
			}
			if took, work := time.Since(started), 500*c.stepTime; took > work*7/4 {
				t.Errorf("%+v: took %v for %v of work", c, took, work)
			}
			if r.longestWait > 3*c.stepTime {
				t.Errorf("%+v: held Redis for %v", c, r.longestWait)
			}
		})
	}
}

func TestAnAbortIsNotHiddenByTheStepsBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full := errors.New("full")
		r := &slowRedis{roundTrip: 30 * ms, stepTime: 3 * ms, left: 50, end: store.SortAborted, err: full}
		if state, err := runSteps(t.Context(), r.ping, r.step); state != store.SortAborted || !errors.Is(err, full) {
			t.Errorf("ended with %q, %v", state, err)
		}
		if r.left >= 0 {
			t.Error("no step was behind it")
		}
	})
}
