package admin

import (
	"context"
	"time"

	"github.com/rdelay/rdelay/internal/handle"
)

// Forecast is what [Selection.Reschedule] would do to the items' due times.
type Forecast struct {
	OldFirst, OldLast time.Time // a ready item counts as due now
	First, Last       time.Time

	Sample []time.Time // the new times of [Selection.Sample], and maybe of a few more

	// AtOnce counts the items that are not yet due, and that a [By] would move into the
	// past. They would be delivered at once, which cannot be undone.
	AtOnce int
}

// Forecast works out the times that [Selection.Reschedule] would give. It changes nothing.
func (s *Selection) Forecast(ctx context.Context, when When) (Forecast, error) {
	return handle.Call(s.queue.core, "forecast", func() (f Forecast, err error) {
		if err := when.validate(); err != nil {
			return f, err
		}
		stats, err := s.queue.store.Stats(ctx)
		if err != nil {
			return f, err
		}
		now, before, total := stats.Now.Truncate(time.Millisecond), 0, s.length()
		for state, t := range s.allTargets() {
			old := now
			if state != StateReady {
				old = t.score.Time()
			}
			due := when.due(now, old, float64(before)/float64(total)).Time()
			widen(&f.OldFirst, &f.OldLast, old)
			widen(&f.First, &f.Last, due)
			if before++; before <= sampleSize {
				f.Sample = append(f.Sample, due)
			}
			if when.base == fromDue && old.After(now) && !due.After(now) {
				f.AtOnce++
			}
		}
		return f, nil
	})
}

// widen makes a period include t.
func widen(first, last *time.Time, t time.Time) {
	if first.IsZero() || t.Before(*first) {
		*first = t
	}
	if t.After(*last) {
		*last = t
	}
}
