package doctor

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/admin/internal/hashset"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

func (c *checkup) examine(ctx context.Context, q *store.Queue) error {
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
			c.findings = append(c.findings, Unreadable(c.queue, err))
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
	if !lengthsDisagree(stats) { // which Judge reports
		stray, err := listsAStray(ctx, q, stats.Listed)
		if err != nil {
			return err
		}
		if stray {
			c.add(SeverityError, TopicOrderList, "the order list holds other entries than the timeout set", c.repair())
		}
	}
	if stats.Pending == 0 {
		return nil
	}
	before := len(c.findings)
	if err := c.subscribers(ctx, q); err != nil || c.unanswered != nil {
		return err
	}
	MentionDoubts(ctx, Judged{q, stats.Recorded != "", c.findings[before:]})
	return nil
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
func (c *checkup) subscribers(ctx context.Context, q *store.Queue) (err error) {
	if c.nodes == nil {
		if c.nodes, err = link.NodesOf(ctx, c.rdb, (*redis.ClusterClient).ForEachShard); err != nil {
			return err
		}
	}
	for i := 0; i < len(c.nodes); i++ {
		counts, err := c.nodes[i].PubSubNumSub(ctx, q.Keys.Channel).Result()
		if counts[q.Keys.Channel] > 0 {
			return nil
		}
		if err != nil { // it is not asked again, as each try may take a timeout
			c.unanswered, c.nodes, i = err, slices.Delete(c.nodes, i, i+1), i-1
		}
	}
	if c.unanswered != nil {
		c.addOnce(SeverityNote, TopicSubscriber, "subscribers were not checked: "+c.unanswered.Error(),
			cure{"Make sure that some process has each queue open, as in redis-cli.", "PUBSUB CHANNELS " + store.ChannelPrefix() + "*"})
		return ctx.Err()
	}
	c.add(SeverityWarning, TopicSubscriber, "items are pending, and no process is subscribed to the queue's channel",
		cure{"Unless a Go process polls it, nothing will transfer them. Open the queue in a consumer, or run a transfer.", c.transfer()})
	return nil
}
