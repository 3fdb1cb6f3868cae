//go:build integration

package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
)

// randomDue is within a second, or too far off for any test to reach.
func randomDue(random *rand.Rand) time.Time {
	if random.IntN(2) == 0 {
		return after(time.Duration(random.Int64N(int64(time.Second))))
	}
	return distantDue(random)
}

func distantDue(random *rand.Rand) time.Time {
	// Whole seconds give many ties.
	return time.Now().Add(time.Hour + time.Duration(random.IntN(3600))*time.Second).Truncate(time.Second)
}

func after(delay time.Duration) time.Time { return time.Now().Add(delay).Truncate(time.Millisecond) }

type owned struct {
	value string
	id    delayed.ID
}

// goClient edits only its own items, but races transfers and Java's poll for them.
type goClient struct {
	*round
	queue  *delayed.Queue[string]
	random *rand.Rand
	items  []owned
}

func (c *goClient) step(ctx context.Context) error {
	action := c.random.IntN(4)
	if action < 2 || len(c.items) == 0 {
		due := randomDue(c.random)
		value := c.ledger.add(due, true)
		id, err := c.queue.OfferAt(ctx, value, due)
		c.items = append(c.items, owned{value, id})
		return err
	}

	// Half of the edits go to recent offers, where the sort keeps its marker.
	span := len(c.items)
	if c.random.IntN(2) == 0 {
		span = min(span, 20)
	}
	i := len(c.items) - 1 - c.random.IntN(span)
	item := c.items[i]
	c.items = slices.Delete(c.items, i, i+1)

	var found bool
	var err error
	if action == 2 {
		if found, err = c.queue.Cancel(ctx, item.id); found {
			c.ledger.record(item.value, cancelled, time.Now())
		}
	} else {
		due := randomDue(c.random)
		if item.id, found, err = c.queue.Reschedule(ctx, item.id, due); found {
			c.ledger.update(item.value, func(h *history) { h.due = due })
			c.items = append(c.items, item)
			c.rescheduled.Add(1)
		}
	}
	c.ledger.update(item.value, func(h *history) { h.missed = !found })
	return err
}

// javaClient offers and removes. Its Redisson also transfers, in the background.
type javaClient struct {
	*round
	queue     *javapeer.Queue
	random    *rand.Rand
	removable []string
	polls     int // left; each one is likely to abort a sort
}

func (c *javaClient) step(ctx context.Context) error {
	sorting, err := c.rdb.Exists(ctx, compat.PrefixName("rdelay:sort-state", c.name)).Result()
	switch {
	case err != nil:
		return err
	case sorting == 1 && c.polls > 0:
		c.polls--
		value, ok := c.queue.Poll()
		if !ok {
			return errors.New("poll found nothing in Java")
		}
		c.ledger.record(value, removedByJava, time.Now())
		c.removable = slices.DeleteFunc(c.removable, func(other string) bool { return other == value })
	case len(c.removable) > 0 && c.random.IntN(5) == 0:
		value := c.removable[0]
		c.removable = c.removable[1:]
		if !c.queue.Remove(value) {
			return fmt.Errorf("item %s is pending, but Java could not remove it", value)
		}
		c.ledger.record(value, removedByJava, time.Now())
	default:
		delay := max(time.Until(randomDue(c.random)), 0).Truncate(time.Millisecond)
		c.queue.Offer(c.ledger.add(after(delay), false), delay)
	}
	return nil
}
