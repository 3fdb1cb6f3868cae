package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/timetext"
)

var release = bulkAction{verb: "release", doing: "releasing", done: "Released", run: (*admin.Selection).Release}

// newTimeFlags say when rescheduled items fall due.
type newTimeFlags struct{ in, at, by, spread string }

// newTime is what the flags mean: a fixed time, or else a delay from now or from each
// item's due time.
type newTime struct {
	at            *time.Time
	delay, spread time.Duration
	relative      bool
}

func (f newTimeFlags) parse(a *app) (t newTime, err error) {
	switch {
	case isNow(f.at):
	case f.at != "":
		var at time.Time
		at, err = timetext.ParseTime(f.at, a.zone)
		t.at = &at
	case f.by != "":
		size, earlier := strings.CutPrefix(f.by, "-")
		if t.delay, err = timetext.ParseDelay(size); earlier {
			t.delay = -t.delay
		}
		t.relative = true
	default:
		t.delay, err = timetext.ParseDelay(f.in)
	}
	if err == nil && f.spread != "" {
		t.spread, err = timetext.ParseDelay(f.spread)
	}
	return t, err
}

func (t newTime) when() admin.When {
	switch {
	case t.at != nil:
		return admin.At(*t.at).Spread(t.spread)
	case t.relative:
		return admin.By(t.delay).Spread(t.spread)
	}
	return admin.In(t.delay).Spread(t.spread)
}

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
	var due newTimeFlags
	cmd.Flags().StringVar(&due.in, "in", "", "due after this `delay`, such as 45s, 30m or 2d")
	cmd.Flags().StringVar(&due.at, "at", "", "due at this `time`, such as '2027-01-05 09:00:00'; or now")
	cmd.Flags().StringVar(&due.by, "by", "", "due this `delay` later than each is, or earlier with a minus sign")
	cmd.Flags().StringVar(&due.spread, "spread", "", "spread the items evenly over this `period`, from their new time on")
	cmd.MarkFlagsOneRequired("in", "at", "by")
	cmd.MarkFlagsMutuallyExclusive("in", "at", "by")
	var f bulkFlags
	f.addTo(cmd)
	f.addWaitingStates(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, ids []string) error {
		to, err := due.parse(a)
		switch {
		case f.key != "" && len(ids) > 0, f.named() && f.key == "" && len(ids) == 0:
			return badInput("give either an ID or --key, or a selector such as --due-within, or --all")
		case err != nil:
			return err
		case isNow(due.at) && to.spread == 0:
			return a.release(ctx, q, ids, &f)
		case f.named() && f.states == nil && len(ids) <= 1 && to.spread == 0:
			return a.rescheduleOne(ctx, q, ids, f.key, to)
		}
		return a.act(ctx, q, ids, &f, rescheduleAll(to))
	})
}

func rescheduleAll(to newTime) bulkAction {
	return bulkAction{
		verb: "reschedule", doing: "rescheduling", done: "Rescheduled",
		onRepeat: "Running it again would also move those again that still match.",
		run: func(s *admin.Selection, ctx context.Context, options admin.ActionOptions) (admin.Outcome, error) {
			return s.Reschedule(ctx, to.when(), options)
		},
	}
}

func (a *app) release(ctx context.Context, q target, ids []string, f *bulkFlags) error {
	if f.states != nil {
		if f.states = slices.DeleteFunc(f.states, func(state admin.State) bool { return state == admin.StateReady }); len(f.states) == 0 {
			return badInput("ready items need no release")
		}
	}
	return a.act(ctx, q, ids, f, release)
}

var errNotPending = answerNo("the item is not pending: too late, or unknown")

func (a *app) rescheduleOne(ctx context.Context, q target, ids []string, key string, to newTime) (err error) {
	var id delayed.ID
	if key == "" {
		if id, err = parsePendingID(ids[0]); err != nil {
			return err
		}
	}
	at, err := to.resolve(ctx, q, id, key)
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
func (t newTime) resolve(ctx context.Context, q target, id delayed.ID, key string) (time.Time, error) {
	switch {
	case t.at != nil:
		return *t.at, nil
	case !t.relative:
		stats, err := q.Stats(ctx) // a delay counts from Redis's clock, as in an offer
		return stats.Now.Add(t.delay), err
	case key == "":
		return id.Due().Add(t.delay), nil
	}
	item, found, err := q.LookupKey(ctx, key)
	if err == nil && !found {
		err = errNotPending
	}
	return item.Time.Add(t.delay), err
}
