package web

import (
	"context"
	"errors"
	"time"

	"github.com/rdelay/rdelay/admin"
)

// overview is every queue and its master at about one instant.
type overview struct {
	admin.Health // the queues are by name

	now      time.Time // by Redis's clock
	read     time.Time // by this host's
	scanning bool      // there may be more queues
	scanErr  error     // so there may be more
}

// readOverview returns an error if Redis cannot be read at all.
func (in *Inspector) readOverview(ctx context.Context) (*overview, error) {
	return in.overviews.get(ctx, struct{}{}, func(ctx context.Context) (*overview, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(in.background.ctx, cancel)() // Close waits for the sampler

		names, complete, scanErr := in.directory.names()
		health, err := in.watcher.Read(ctx, names...)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		in.directory.update(health.Queues)
		o := &overview{Health: health, now: time.Now(), read: time.Now(), scanning: !complete && scanErr == nil, scanErr: scanErr}
		for _, queue := range health.Queues {
			if queue.Err == nil {
				in.depths.record(queue.Name, queue.Stats, o.read)
				o.now = queue.Now
			}
		}
		in.lastOverview.Store(o)
		return o, nil
	})
}

// clockIn goes on running while the overview is kept.
func (o *overview) clockIn(zone *time.Location) clock {
	return clock{o.now.Add(time.Since(o.read)), zone}
}
