package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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

--at now makes pending items ready, even if no process is transferring. A --by that
moves any item into the past delivers it at once, and so always needs --yes.

A ready item becomes pending, with no key, and --by counts from now for it. On a full Redis,
--at now works, and other changes of pending or ready items fail.

A --by lists its items in the user's cache folder until it has finished. If it fails or is
killed, the same command on the same machine moves only the items that are left.

` + selectorHelp,
		Example: `  rdelay reschedule reminders --key ann --in 2d
  rdelay reschedule reminders --key ann --at now
  rdelay reschedule orders --due-within 1h --by 5m --yes
  rdelay reschedule orders --state ready --all --in 10m --spread 30m --yes`,
		Args: takes(1, -1),
	}
	var f bulkFlags
	f.due.addWithShifts(cmd)
	f.addTo(cmd)
	f.addWaitingStates(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		to, err := f.due.parse(a.zone)
		if f.key() != "" && len(ids) > 0 || f.named() && f.key() == "" && len(ids) == 0 {
			return badInput("give either an ID or --key, or a selector such as --due-within, or --all")
		}
		if err = cmp.Or(err, to.RefusePast(a.zone)); err == nil && to.Delay < 0 && f.named() && !f.yes {
			f.alwaysAsks, err = a.deliversAtOnce(ctx, q, ids, &f, to.When())
		}
		switch {
		case err != nil:
			return err
		case frontend.IsNow(f.due.at) && to.Spread == 0:
			return a.release(ctx, q, ids, &f)
		case f.named() && !f.alwaysAsks && f.states == nil && len(ids) <= 1 && to.Spread == 0:
			return a.rescheduleOne(ctx, q, ids, f.key(), to)
		}
		return a.act(ctx, q, ids, &f, frontend.Reschedule, to.When())
	})
}

// deliversAtOnce reports whether a shift would move any of the items into the past.
func (a *app) deliversAtOnce(ctx context.Context, q target, ids []string, f *bulkFlags, when admin.When) (bool, error) {
	selector, err := f.selector(a, ids)
	if err != nil {
		return false, err
	}
	selection, err := q.Select(ctx, selector, admin.SelectOptions{})
	if err != nil {
		return false, err
	}
	forecast, err := selection.Forecast(ctx, when)
	return forecast.AtOnce > 0, err
}

// forecastJSON is the part of a preview that has the new times.
type forecastJSON struct {
	FirstMS int64 `json:"new_first_ms"`
	LastMS  int64 `json:"new_last_ms"`
	AtOnce  int   `json:"at_once,omitempty"`
}

func describeForecast(f *admin.Forecast) *forecastJSON {
	if f == nil {
		return nil
	}
	return &forecastJSON{f.First.UnixMilli(), f.Last.UnixMilli(), f.AtOnce}
}

func (a *app) showForecast(f admin.Forecast) {
	period := func(first, last time.Time) string {
		return strings.Join(slices.Compact([]string{a.clock(first), a.clock(last)}), " to ")
	}
	fmt.Fprintf(a.stderr, "Old times: %s\nNew times: %s\n", period(f.OldFirst, f.OldLast), period(f.First, f.Last))
	if f.AtOnce > 0 {
		fmt.Fprintln(a.stderr, frontend.AtOnce(f.AtOnce))
	}
}

func (a *app) release(ctx context.Context, q target, ids []string, f *bulkFlags) error {
	if f.states != nil {
		if f.states = slices.DeleteFunc(f.states, func(state admin.State) bool { return state == admin.StateReady }); len(f.states) == 0 {
			return badInput("ready items need no release")
		}
	}
	return a.act(ctx, q, ids, f, frontend.Release, admin.When{})
}

var errNotPending = answerNo("the item is not pending: too late, or unknown; %s", mayBeReady)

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
