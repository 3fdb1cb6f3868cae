package doctor

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin/internal/hashset"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// maxOverdue allows for a few missed polls.
const maxOverdue = 5 * time.Second

func (c *checkup) queue(ctx context.Context, q *store.Queue) error {
	usable, err := c.permissions(ctx, q)
	if usable && err == nil {
		usable, err = c.keyTypes(ctx, q)
	}
	for _, check := range queueChecks {
		if usable && err == nil {
			err = check(c, ctx, q)
		}
	}
	if link.Denied(err) {
		c.unreadable(err)
	} else if err != nil {
		return err
	}
	return c.channel(ctx, q) // last, so that its own subscription is not counted
}

func (c *checkup) keyTypes(ctx context.Context, q *store.Queue) (usable bool, err error) {
	usable = true
	for _, key := range q.Keys.Lasting() {
		if err := q.CheckTypes(ctx, key); errors.Is(err, fault.ErrWrongType) {
			usable = false
			c.add(SeverityError, TopicKeyType, err.Error(), "Find out what wrote that key, rename or delete it, and check again.")
		} else if err != nil {
			return false, err
		}
	}
	return usable, nil
}

func (c *checkup) contents(ctx context.Context, q *store.Queue) error {
	stats, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	if overdue := stats.Overdue(); overdue > maxOverdue {
		c.add(SeverityError, TopicOverdue, fmt.Sprintf("the oldest pending item has been due for %v", overdue.Round(time.Second)),
			"Nothing is transferring, or not fast enough. Run rdelay transfer for this queue.")
	}
	if since := stats.PausedSince; !since.IsZero() {
		c.add(SeverityWarning, TopicPaused, fmt.Sprintf("workers have been paused for %v; items that wait for them: %d", max(stats.Now.Sub(since), 0).Round(time.Second), stats.Ready+stats.RetriesDue),
			"When they may go on, run rdelay resume.")
	}
	if stats.SetAside > 0 {
		c.add(SeverityWarning, TopicSetAside, fmt.Sprintf("entries set aside: %d", stats.SetAside),
			"See them with rdelay dead ls --set-aside, then send them back or purge them.")
	}
	if stats.Dead > 0 {
		c.add(SeverityWarning, TopicDead, fmt.Sprintf("dead letters: %d", stats.Dead),
			"See them with rdelay dead ls, then send them back or purge them.")
	}
	if err := c.orderList(ctx, q, stats); err != nil || stats.Pending == 0 {
		return err
	}
	return c.subscribers(ctx, q)
}

func (c *checkup) orderList(ctx context.Context, q *store.Queue, stats store.Stats) error {
	const advice = "Run rdelay doctor --repair --yes. It drops nothing, and the queue may stay in use."
	switch stats.OrderList {
	case store.OrderListOff:
		c.add(SeverityNote, TopicOrderListOff, "the order list is off, so Java cannot cancel, count or list the pending items",
			"If that is not meant, run rdelay order-list QUEUE on --yes.")
	case store.OrderListRebuilding:
		c.add(SeverityWarning, TopicOrderListOff, "the order list is being rebuilt, and until then Java cannot cancel",
			"A process that transfers finishes that. If this finding stays, run rdelay order-list QUEUE on --yes.")
	case store.OrderListOn:
	}
	if stats.Listed > stats.Pending || stats.Listed < stats.Pending && stats.OrderList == store.OrderListOn {
		c.add(SeverityError, TopicOrderList, fmt.Sprintf("the order list's length is %d and the timeout set's is %d, as after an eviction", stats.Listed, stats.Pending), advice)
		return nil
	}
	stray, err := listsAStray(ctx, q, stats.Listed)
	if stray {
		c.add(SeverityError, TopicOrderList, "the order list holds other entries than the timeout set", advice)
	}
	return err
}

// listsAStray looks for an orphan or a duplicate. A list of the right length with neither
// holds exactly the pending entries.
func listsAStray(ctx context.Context, q *store.Queue, length int) (bool, error) {
	seed, met, falseDuplicates := maphash.MakeSeed(), hashset.New(length), 0
	for page, err := range q.Audit(ctx, false) {
		if err != nil || page.Orphans > 0 {
			return err == nil, err
		}
		for _, entry := range page.Pending {
			if met.Add(maphash.String(seed, entry)) && falseDuplicates < maxFalseDuplicates {
				if twice, err := q.ListedTwice(ctx, entry); twice || err != nil {
					return twice, err
				}
				falseDuplicates++
			}
		}
	}
	return false, nil
}

// subscribers asks every node, as each knows only its own. One is enough, so a node
// that is down matters only if no other has any.
func (c *checkup) subscribers(ctx context.Context, q *store.Queue) error {
	nodes, err := link.NodesOf(ctx, c.rdb, (*redis.ClusterClient).ForEachShard)
	if err != nil {
		return err
	}
	var unanswered error
	for _, node := range nodes {
		counts, err := node.PubSubNumSub(ctx, q.Keys.Channel).Result()
		if counts[q.Keys.Channel] > 0 {
			return nil
		}
		if err != nil {
			unanswered = err
		}
	}
	if unanswered != nil {
		c.addOnce(SeverityNote, TopicSubscriber, "subscribers were not checked: "+unanswered.Error(), "Make sure that some process has the queue open.")
		return ctx.Err()
	}
	c.add(SeverityWarning, TopicSubscriber, "items are pending, and no process is subscribed to the queue's channel",
		"Unless a Go process polls it, nothing will transfer them. Open the queue in a consumer, or run rdelay transfer.")
	return nil
}

func (c *checkup) unfinishedMove(ctx context.Context, q *store.Queue) error {
	stats, err := q.Stats(ctx)
	if held := stats.InTransit; held > 0 {
		c.add(SeverityWarning, TopicMove, fmt.Sprintf("a move is under way or was cut off; items in transit: %d", held),
			"Unless it is still running, run the same rdelay move again. Until then nobody delivers those items.")
	}
	return err
}
