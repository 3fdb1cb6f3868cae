package runner

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// keepLeases starts the lane's heartbeat, unless it is running. Renewals are not
// part of a round, so that no claim or poll delays them.
func (l *Lane) keepLeases() {
	if !l.hasHeartbeat {
		l.hasHeartbeat = true
		l.tasks.Go(l.heartbeat)
	}
}

// heartbeat renews the jobs' leases until it finds none.
func (l *Lane) heartbeat() {
	interval := l.Lease / 3
	for failures, pause := 0, interval; backoff.Sleep(l.upkeep, pause); {
		l.runner.mu.Lock()
		jobs := slices.Collect(maps.Keys(l.jobs))
		l.hasHeartbeat = len(jobs) > 0
		l.runner.mu.Unlock()
		if len(jobs) == 0 {
			return
		}
		if err := l.renew(l.upkeep, jobs, l.Lease); err == nil || l.upkeep.Err() != nil {
			failures, pause = 0, interval
		} else {
			l.reportError(rdelay.StepRenew, err)
			failures++
			pause = min(backoff.Reconnect.Delay(failures), interval)
		}
	}
}

func (l *Lane) renew(ctx context.Context, all []*job, lease time.Duration) error {
	for jobs := range slices.Chunk(all, store.MaxLeases) {
		sent := time.Now()
		held, err := l.Core.Store.Renew(ctx, leasesOf(jobs), lease)
		if err != nil {
			return err
		}
		l.runner.mu.Lock()
		for i, j := range jobs {
			if j.state != retired && held[i] {
				j.expiry.Reset(lease - time.Since(sent))
			} else {
				j.cancel(fault.ErrLeaseLost)
			}
		}
		l.runner.mu.Unlock()
	}
	return nil
}
