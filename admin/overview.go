package admin

import (
	"context"
	"slices"
	"time"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	queuesPerPipeline = 250
	maxPeriodBounds   = 1000
)

// QueueStats is one queue's counts, or why they could not be read.
type QueueStats struct {
	Stats

	Name string
	Err  error
}

// StatsOf is [Queue.Stats] for many queues, in one round trip for each 250, and returns
// a result for each name. A bad name, or a key of the wrong type, is an error of that
// queue alone.
func StatsOf(ctx context.Context, client *rdelay.Client, names []string) []QueueStats {
	results := make([]QueueStats, len(names))
	for i, name := range names {
		results[i].Name = name
	}
	for chunk := range slices.Chunk(results, queuesPerPipeline) {
		var opened []*QueueStats
		var stores []*store.Queue
		for i := range chunk {
			var core *handle.Core
			if core, chunk[i].Err = handle.Attach(client, chunk[i].Name); chunk[i].Err == nil {
				opened, stores = append(opened, &chunk[i]), append(stores, core.Store)
			}
		}
		stats, errs := store.StatsOfAll(ctx, stores)
		for i, result := range opened {
			if result.Stats = statsOf(result.Name, stats[i]); errs[i] != nil {
				result.Err = &rdelay.Error{Op: "stats", Queue: result.Name, Err: errs[i]}
			}
		}
	}
	return results
}

// CountByPeriod counts the pending items between times, at one instant, as for a chart.
// The bounds must rise, and there may be 1,000. It returns one count more: those due
// before the first bound, those from each bound until before the next, and those from
// the last on. A [Selector] with two bounds as DueAfter and DueBefore picks the same items.
func (q *Queue) CountByPeriod(ctx context.Context, bounds ...time.Time) ([]int, error) {
	return handle.Call(q.core, "count", func() (counts []int, err error) {
		if len(bounds) > maxPeriodBounds || !slices.IsSortedFunc(bounds, time.Time.Compare) {
			return nil, fault.Invalid("the bounds must be up to %d times in rising order", maxPeriodBounds)
		}
		scores := make([]store.Score, len(bounds))
		for i, bound := range bounds {
			if scores[i], err = store.ScoreAt(bound); err != nil {
				return nil, err
			}
		}
		counts, err = q.store.CountDueBefore(ctx, scores)
		for i := len(counts) - 1; i > 0; i-- {
			counts[i] -= counts[i-1]
		}
		return counts, err
	})
}
