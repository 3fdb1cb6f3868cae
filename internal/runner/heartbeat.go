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
// part of a round, so that no claim or poll delays them. It is a timer, since most
// lanes of a large group have settled their items long before it fires.
func (l *Lane) keepLeases() {
	if l.heartbeat == nil {
		l.heartbeat = time.AfterFunc(l.Lease/3, l.beat)
	}
}

// beat starts a renewal, or ends the heartbeat if there is nothing to renew.
func (l *Lane) beat() {
	r := l.runner
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(l.jobs) == 0 || l.upkeep.Err() != nil {
		l.heartbeat, l.renewFailures = nil, 0
		return
	}
	jobs := slices.Collect(maps.Keys(l.jobs))
	l.tasks.Go(func() {
		err := l.renew(l.upkeep, jobs, l.Lease)
		if err != nil && l.upkeep.Err() == nil {
			l.reportError(rdelay.StepRenew, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if err == nil {
			l.renewFailures = 0
			l.heartbeat.Reset(l.Lease / 3)
		} else {
			l.renewFailures++
			l.heartbeat.Reset(min(backoff.Reconnect.Delay(l.renewFailures), l.Lease/3))
		}
	})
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
