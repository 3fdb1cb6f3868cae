package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// grace lets the plain way poll once more after the last item falls due.
	grace = 1200 * time.Millisecond
	// lagging is the lateness from which a contender has not caught up.
	lagging = 100 * time.Millisecond
)

func scattered(behind int, span time.Duration) work {
	return func(ctx context.Context, t *trial) error {
		if err := t.preloadDistant(ctx, behind); err != nil {
			return err
		}
		j, window := t.scatter(span)
		return t.timeArrivals(ctx, j, 0, window)
	}
}

// scatter offers 100 items for each second of span at once, due at random within it.
func (t *trial) scatter(span time.Duration) (j job, window time.Duration) {
	const lead = 200 * time.Millisecond // for the offers themselves
	span = t.shrink.time(span)
	offers := int(100 * span.Seconds())
	return job{producers: 1, offers: offers, offerFor: patience, delays: t.delays(offers, lead, lead+span)}, span + lead + t.shrink.time(lead)
}

// shortDelays offers 2,000 items a second behind a million, until well after the
// first of the longest delays are over.
func shortDelays(least, most time.Duration) work {
	return func(ctx context.Context, t *trial) error {
		window := t.shrink.time(most + 4*time.Second)
		if err := t.preloadDistant(ctx, 1_000_000); err != nil {
			return err
		}
		j := paced(2000, window)
		j.delays = t.delays(j.offers, t.shrink.time(least), t.shrink.time(most))
		return t.timeArrivals(ctx, j, 0, window)
	}
}

// churning keeps offer, timer, transfer and take all busy, to warm a JVM up.
func churning(ctx context.Context, t *trial) error {
	window := max(t.shrink.time(3*time.Second), 100*time.Millisecond)
	j := paced(2000, window)
	j.delays = t.delays(j.offers, 0, 20*time.Millisecond)
	return t.timeArrivals(ctx, j, 0, window)
}

func paced(perSecond int, window time.Duration) job {
	interval := time.Second / time.Duration(perSecond)
	return job{producers: 8, offers: int(window / interval), offerFor: window, interval: interval}
}

func (t *trial) delays(n int, least, most time.Duration) []time.Duration {
	delays := make([]time.Duration, n)
	for i := range delays {
		delays[i] = t.between(least, most)
	}
	return delays
}

func (t *trial) preloadDistant(ctx context.Context, n int) error {
	later := time.Now().Add(distant)
	return t.preload(ctx, t.shrink.count(n), func(int) time.Time { return later.Add(t.between(0, distant)) })
}

// timeArrivals runs a job with at least one consumer, and records the lateness of the items that
// fall due between settle and window after the start.
func (t *trial) timeArrivals(ctx context.Context, j job, settle, window time.Duration) error {
	var (
		result         trace
		start, stopped time.Time
		settled, ended usage
	)
	j.consumers = max(j.consumers, 1)
	err := t.watch(ctx, func(ctx context.Context, opened time.Time) error {
		start = opened
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			result, err = t.run(ctx, j)
			return err
		})
		group.Go(func() error {
			var errSettled, errEnded error
			time.Sleep(time.Until(start.Add(settle)))
			settled, errSettled = t.usage(ctx)
			time.Sleep(time.Until(start.Add(window)))
			ended, errEnded = t.usage(ctx)
			return errors.Join(errSettled, errEnded)
		})
		group.Go(func() error {
			time.Sleep(time.Until(start.Add(window + t.shrink.time(grace))))
			stopped = time.Now()
			return t.stopConsumers(ctx, j.consumers)
		})
		return group.Wait()
	})
	if err != nil {
		return err
	}
	t.readings[redisCPU] = ended.cpuSince(settled)

	// What has not arrived is at least as late as the end of the trial.
	var missing []arrival
	note := func(it item) bool {
		if it.due.Before(start.Add(window)) {
			missing = append(missing, arrival{it, stopped})
		}
		return it.due.Before(stopped.Add(time.Minute))
	}
	if err := errors.Join(t.scanReady(ctx, note), t.scanPending(ctx, note)); err != nil {
		return err
	}
	return t.recordLateness(result.arrivals, missing, start, settle, window)
}

func (t *trial) recordLateness(arrived, missing []arrival, start time.Time, settle, window time.Duration) error {
	var (
		samples   []time.Duration
		tooSoon   int
		lastLag   time.Duration
		certainty = exact
	)
	if len(missing) > 0 {
		certainty = atLeast
	}
	for _, a := range slices.Concat(arrived, missing) {
		if a.lateness() < 0 {
			tooSoon++
		}
		if a.lateness() > lagging {
			lastLag = max(lastLag, a.at.Sub(start))
		}
		if offset := a.due.Sub(start); offset < window && (settle == 0 || offset >= settle) {
			samples = append(samples, a.lateness())
		}
	}
	t.readings[early] = reading{Value: float64(tooSoon)}
	t.readings[overdue] = reading{Value: float64(len(missing))}
	if settle > 0 {
		t.readings[caughtUp] = reading{lastLag.Seconds(), certainty}
	}
	if len(samples) == 0 {
		if t.shrink == 1 {
			return errors.New("nothing fell due within the window")
		}
		// A busy machine can miss a shrunk window altogether.
		samples, certainty = []time.Duration{0}, atLeast
	}
	t.readings.setPercentiles(samples, certainty)
	return nil
}
