// Package repeatwatch checks that a repeat's occurrences are neither doubled nor lost. They
// all have the same payload, so only their due times tell them apart.
package repeatwatch

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
)

// Watch follows a queue whose only items come from one repeat by interval.
type Watch struct {
	rdb      redis.UniversalClient
	key      string
	interval time.Duration
	began    time.Time
	entries  map[float64]any // by due time
}

// New is called before the repeat is declared.
func New(rdb redis.UniversalClient, queue string, interval time.Duration) *Watch {
	return &Watch{rdb, compat.KeysOf(queue).Timeout, interval, time.Now(), map[float64]any{}}
}

// Look fails if it sees a second entry for one due time. Call it several times an interval.
func (w *Watch) Look(ctx context.Context) error {
	pending, err := w.rdb.ZRangeWithScores(ctx, w.key, 0, -1).Result()
	for _, z := range pending {
		if known, ok := w.entries[z.Score]; ok && known != z.Member {
			return fmt.Errorf("the occurrence at %.0f is doubled: %q and %q", z.Score, known, z.Member)
		}
		w.entries[z.Score] = z.Member
	}
	return err
}

// Judge takes the number of occurrences that were handled, once the repeat is stopped and
// its queue is empty.
func (w *Watch) Judge(handled int) error {
	least := len(w.entries) - 1 // stopping cancels the last
	if most := int(time.Since(w.began) / w.interval); handled < least || handled > most {
		return fmt.Errorf("%d occurrences were handled, though at least %d fell due and only %d could", handled, least, most)
	}
	return nil
}
