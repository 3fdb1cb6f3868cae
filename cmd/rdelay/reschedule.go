package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
)

func (a *app) rescheduleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reschedule QUEUE (ID... | --key KEY | SELECTOR... --yes) (--in DELAY | --at TIME | --by DELAY)",
		Short: "Give items new due times, or release them now",
		Long: `Move the item with the ID or the key, and print its new ID. With other selectors or
--all, show a count and a sample, and move the items only with --yes, each one once.

--at now makes pending items ready, even if no process is transferring.

` + selectorHelp,
		Example: `  rdelay reschedule reminders --key ann --in 2d
  rdelay reschedule reminders --key ann --at now
  rdelay reschedule orders --due-within 1h --by 5m --yes
  rdelay reschedule orders --state ready --all --in 10m --spread 30m --yes`,
		Args: takes(1, -1),
	}
	var due dueFlags
	due.addWithShifts(cmd)
	var f bulkFlags
	f.addTo(cmd)
	f.addWaitingStates(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		to, err := due.parse(a.zone)
		if err == nil {
			err = to.RefusePast(a.zone)
		}
		switch {
		case f.key() != "" && len(ids) > 0, f.named() && f.key() == "" && len(ids) == 0:
			return badInput("give either an ID or --key, or a selector such as --due-within, or --all")
		case err != nil:
			return err
		case frontend.IsNow(due.at) && to.Spread == 0:
			return a.release(ctx, q, ids, &f)
		case f.named() && f.states == nil && len(ids) <= 1 && to.Spread == 0:
			return a.rescheduleOne(ctx, q, ids, f.key(), to)
		}
		f.shift = due.shiftFlags()
		return a.act(ctx, q, ids, &f, frontend.Reschedule, to.When())
	})
}

func (a *app) release(ctx context.Context, q target, ids []string, f *bulkFlags) error {
	if f.states != nil {
		if f.states = slices.DeleteFunc(f.states, func(state admin.State) bool { return state == admin.StateReady }); len(f.states) == 0 {
			return badInput("ready items need no release")
		}
	}
	return a.act(ctx, q, ids, f, frontend.Release, admin.When{})
}

var errNotPending = answerNo("the item is not pending: too late, or unknown")

func (a *app) rescheduleOne(ctx context.Context, q target, ids []string, key string, to frontend.Due) (err error) {
	var id delayed.ID
	if key == "" {
		if id, err = parsePendingID(ids[0]); err != nil {
			return err
		}
	}
	at, err := resolve(ctx, q, to, id, key)
	if err != nil {
		return err
	}
	queue, err := q.open(ctx, delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	var found bool
	if key == "" {
		id, found, err = queue.Reschedule(ctx, id, at)
	} else {
		id, found, err = queue.RescheduleKey(ctx, key, at)
	}
	switch {
	case err != nil:
		return err
	case !found:
		return errNotPending
	case id.IsZero(): // a retry
		return report(a, placedJSON{TimeMS: at.UnixMilli()}, fmt.Sprintf("The retry is due at %s.", a.clock(at)))
	}
	return a.reportPlaced(id)
}

// resolve returns the new time of the item with the key or else the ID.
func resolve(ctx context.Context, q target, to frontend.Due, id delayed.ID, key string) (time.Time, error) {
	switch {
	case to.At != nil:
		return *to.At, nil
	case !to.Relative:
		stats, err := q.Stats(ctx) // a delay counts from Redis's clock, as in an offer
		return stats.Now.Add(to.Delay), err
	case key == "":
		return id.Due().Add(to.Delay), nil
	}
	item, found, err := q.LookupKey(ctx, key)
	if err == nil && !found {
		err = errNotPending
	}
	return item.Time.Add(to.Delay), err
}
