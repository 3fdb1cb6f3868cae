package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
)

// mayBeReady ends the complaint about an item that is not pending.
const mayBeReady = "one that fell due has lost its ID and its key, but may still be found with --state ready --contains TEXT"

// cancelledJSON is the answer to one cancel.
type cancelledJSON struct {
	ID        string `json:"id,omitempty"`
	Key       string `json:"key,omitempty"`
	Cancelled bool   `json:"cancelled"`
}

func (a *app) cancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel QUEUE [ID... | --key KEY | SELECTOR... --yes]",
		Short: "Remove items, so that they are never delivered",
		Long: `Cancel the item with the key, or each ID or, with neither, each ID on standard input.
The exit code is 3 if any was not pending.

With other selectors or --all, show a count and a sample, and cancel only with --yes.

--save writes and syncs its file before any item is removed. It then drops from the file the
items that it did not remove, and says how many are in doubt. After a kill, the file has them all.

` + selectorHelp,
		Example: `  rdelay cancel reminders --key ann
  rdelay offer numbers 4 --in 1h --codec text | rdelay cancel numbers
  rdelay cancel orders --classpath app.jar --where 'value.kind == "COUPON"' --save coupons.jsonl --yes`,
		Args: takes(1, -1),
	}
	var f bulkFlags
	f.addTo(cmd)
	f.addWaitingStates(cmd)
	f.addSave(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		switch {
		case f.key() != "" && len(ids) > 0:
			return badInput("give IDs or --key, not both")
		case f.named() && f.states == nil && f.save == "":
			return a.cancelEach(ctx, q, ids, f.key())
		}
		return a.act(ctx, q, ids, &f, frontend.Cancel, admin.When{})
	})
}

// cancelEach answers for each item, as its ID arrives.
func (a *app) cancelEach(ctx context.Context, q target, ids []string, key string) error {
	queue, err := q.open(ctx, delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	missed := 0
	tell := func(result cancelledJSON, cancelled bool, err error) error {
		if err != nil {
			return err
		}
		verdict := "cancelled"
		if result.Cancelled = cancelled; !cancelled {
			missed, verdict = missed+1, "not pending"
		}
		return report(a, result, printable(result.ID+result.Key)+" "+verdict)
	}
	if key != "" {
		cancelled, failure := queue.CancelKey(ctx, key)
		err = tell(cancelledJSON{Key: key}, cancelled, failure)
	} else {
		err = a.eachArgument(ctx, ids, func(text string) error {
			id, err := parsePendingID(strings.TrimSpace(text))
			if err != nil {
				return err
			}
			cancelled, err := queue.Cancel(ctx, id)
			return tell(cancelledJSON{ID: id.String()}, cancelled, err)
		})
	}
	if err == nil && missed > 0 {
		return answerNo("could not cancel %s: too late, or unknown; %s", frontend.Count(missed, "item"), mayBeReady)
	}
	return err
}

func parsePendingID(text string) (delayed.ID, error) {
	id, err := delayed.ParseID(text)
	if err != nil {
		return id, fmt.Errorf("%w; the ID of a retry needs --state retrying", err)
	}
	return id, nil
}
