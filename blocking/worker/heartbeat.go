package worker

import (
	"context"
	"slices"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
)

// heartbeat renews the running jobs' leases until ctx ends.
func (w *worker) heartbeat(ctx context.Context) {
	interval := w.lease / 3
	for failures, pause := 0, interval; backoff.Sleep(ctx, pause); {
		err := w.renewLeases(ctx)
		if err == nil || ctx.Err() != nil {
			failures, pause = 0, interval
			continue
		}
		w.core.Log.Warn("renewing leases failed; trying again", "error", err)
		failures++
		pause = min(backoff.Reconnect.Delay(failures), interval)
	}
}

func (w *worker) renewLeases(ctx context.Context) error {
	for jobs := range slices.Chunk(w.runningJobs(), store.MaxLeases) {
		leases := make([]string, len(jobs))
		for i, j := range jobs {
			leases[i] = j.Lease
		}
		sent := time.Now()
		held, err := w.core.Store.Renew(ctx, leases, w.lease)
		if err != nil {
			return err
		}
		w.mu.Lock()
		for i, j := range jobs {
			if _, running := w.jobs[j]; running && held[i] {
				j.expiry.Reset(w.lease - time.Since(sent))
			} else {
				j.cancel(fault.ErrLeaseLost)
			}
		}
		w.mu.Unlock()
	}
	return nil
}
