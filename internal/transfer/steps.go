package transfer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	maxStepsInFlight = 16
	// minStepTime guards against a round trip that was measured too long.
	minStepTime = 2 * time.Millisecond
)

// step runs one step of a long job that any process may continue, such as a sort.
type step func(ctx context.Context, first bool) (store.SortState, error)

// runSteps runs a job to its end. On a distant server it keeps several steps in
// flight, each a call of its own. They leave one step's time apart, so that Redis
// has the next at hand, and yet serves other clients between any two.
func runSteps(ctx context.Context, ping func(context.Context) error, step step) (store.SortState, error) {
	type result struct {
		state   store.SortState
		err     error
		latency time.Duration
	}
	results := make(chan result, maxStepsInFlight)
	inFlight := 0
	launch := func(first bool) {
		inFlight++
		go func() {
			sent := time.Now()
			state, err := step(ctx, first)
			results <- result{state, err, time.Since(sent)}
		}()
	}

	sent := time.Now()
	if err := ping(ctx); err != nil {
		return store.SortAborted, err
	}
	pace := pacer{roundTrip: time.Since(sent)}
	end := result{state: store.SortCopying}
	var tick <-chan time.Time // nil once the next step may leave
	for launch(true); inFlight > 0; {
		select {
		case <-tick:
			tick = nil
		case r := <-results:
			inFlight--
			pace.note(r.latency)
			// The steps behind the one that ends the job find nothing to do.
			if r.state != store.SortCopying && (end.state == store.SortCopying || end.state == store.SortIdle) {
				end.state, end.err = r.state, cmp.Or(end.err, r.err)
			}
		}
		if end.state == store.SortCopying && (inFlight == 0 || tick == nil && inFlight < pace.window()) {
			launch(false)
			tick = time.After(pace.untilNext())
		}
	}
	return end.state, end.err
}

// pacer works out from the steps' latencies how many keep Redis busy. Too many wait
// for each other there, which looks like slower steps and so narrows the window.
type pacer struct {
	roundTrip time.Duration
	recent    []time.Duration
	next      time.Time
}

func (p *pacer) note(latency time.Duration) {
	p.roundTrip = min(p.roundTrip, latency)
	p.recent = append(p.recent[max(len(p.recent)-7, 0):], latency)
}

// stepTime goes by the quickest recent step, since others may have had to connect.
func (p *pacer) stepTime() time.Duration {
	return max(slices.Min(p.recent)-p.roundTrip, minStepTime)
}

// untilNext counts from when this step was to leave, which makes up for late timers.
func (p *pacer) untilNext() time.Duration {
	if time.Since(p.next).Abs() > p.stepTime()/2 {
		p.next = time.Now()
	}
	p.next = p.next.Add(p.stepTime())
	return time.Until(p.next)
}

func (p *pacer) window() int { return min(1+int(p.roundTrip/p.stepTime()), maxStepsInFlight) }
