package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/delayed"
)

// cancelledJSON is the answer to one cancel.
type cancelledJSON struct {
	ID        string `json:"id,omitempty"`
	Key       string `json:"key,omitempty"`
	Cancelled bool   `json:"cancelled"`
}

func (a *app) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel QUEUE [ID... | --key KEY]",
		Short: "Remove pending items, so that they are never delivered",
		Long: `Cancel the item with the key, or each ID or, with neither, each ID on standard input.
The exit code is 3 if any was not pending.`,
		Example: "  rdelay cancel reminders --key ann\n  rdelay offer numbers 4 --in 1h | rdelay cancel numbers",
		Args:    takes(1, -1),
	}
	key := cmd.Flags().String("key", "", "the item's offer key")
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		queue, err := q.open(ctx, delayed.WithoutTransfer())
		if err != nil {
			return err
		}
		c := canceller{app: a, queue: queue}
		switch keyed := cmd.Flags().Changed("key"); {
		case keyed && len(ids) > 0:
			return badInput("give IDs or --key, not both")
		case keyed:
			err = c.byKey(ctx, *key)
		default:
			err = a.eachArgument(ctx, ids, func(id string) error { return c.byID(ctx, id) })
		}
		if err == nil && c.missed > 0 {
			return answerNo("could not cancel %s: too late, or unknown", count(c.missed, "item"))
		}
		return err
	})
}

type canceller struct {
	app    *app
	queue  *delayed.Queue[[]byte]
	missed int
}

func (c *canceller) byKey(ctx context.Context, key string) error {
	cancelled, err := c.queue.CancelKey(ctx, key)
	if err != nil {
		return err
	}
	return c.tell(cancelledJSON{Key: key, Cancelled: cancelled})
}

func (c *canceller) byID(ctx context.Context, text string) error {
	id, err := delayed.ParseID(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	cancelled, err := c.queue.Cancel(ctx, id)
	if err != nil {
		return err
	}
	return c.tell(cancelledJSON{ID: id.String(), Cancelled: cancelled})
}

func (c *canceller) tell(result cancelledJSON) error {
	verdict := "cancelled"
	if !result.Cancelled {
		c.missed++
		verdict = "not pending"
	}
	return report(c.app, result, printable(result.ID+result.Key)+" "+verdict)
}

func (a *app) rescheduleCommand() *cobra.Command {
	var due dueFlags
	cmd := &cobra.Command{
		Use:     "reschedule QUEUE (ID | --key KEY) (--in DELAY | --at TIME)",
		Short:   "Give a pending item a new due time, and print its new ID",
		Example: "  rdelay reschedule reminders --key ann --in 2d",
		Args:    takes(1, 2),
	}
	key := cmd.Flags().String("key", "", "the item's offer key")
	due.addTo(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		if cmd.Flags().Changed("key") == (len(ids) > 0) {
			return badInput("give either an ID or --key")
		}
		return a.reschedule(ctx, q, ids, *key, due)
	})
}

func (a *app) reschedule(ctx context.Context, q target, ids []string, key string, due dueFlags) error {
	at, delay, err := due.parse(a)
	if err != nil {
		return err
	}
	if at == nil {
		stats, err := q.Stats(ctx) // a delay counts from Redis's clock, as in an offer
		if err != nil {
			return err
		}
		at = new(stats.Now.Add(delay))
	}
	queue, err := q.open(ctx, delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	var id delayed.ID
	var pending bool
	if len(ids) == 0 {
		id, pending, err = queue.RescheduleKey(ctx, key, *at)
	} else if id, err = delayed.ParseID(ids[0]); err == nil {
		id, pending, err = queue.Reschedule(ctx, id, *at)
	}
	switch {
	case err != nil:
		return err
	case !pending:
		return answerNo("the item is not pending: too late, or unknown")
	}
	return a.reportPlaced(id)
}
