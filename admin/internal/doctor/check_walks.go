package doctor

import (
	"context"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/store"
)

const (
	// longWalk is that of a little over a million entries of 64 bytes.
	longWalk = 15 * time.Millisecond
	// maxWalkPercent is reached by some 1,500 cancels a second among 500,000.
	maxWalkPercent = 20
)

// walks says when a queue would do better without its order list.
func (c *checkup) walks(ctx context.Context, q *store.Queue) error {
	advice := cure{
		"If Java cancels, counts or lists the pending items, spread them over several queues. If it does not, turn the list off.",
		c.rdelay("order-list", "off --yes"),
	}
	cost, err := q.WalkCost(ctx)
	switch longest := cost.Longest.Round(100 * time.Microsecond); {
	case cost.Percent >= maxWalkPercent:
		c.add(SeverityWarning, TopicOrderListCost, fmt.Sprintf("cancels keep Redis %d%% busy with walking the order list", cost.Percent), advice)
	case longest >= longWalk:
		c.add(SeverityNote, TopicOrderListCost, fmt.Sprintf("a cancel can hold Redis for about %v while it walks the order list", longest), advice)
	}
	return err
}
