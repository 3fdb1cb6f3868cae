package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/sealed"
	"github.com/rdelay/rdelay/internal/timetext"
)

func (a *app) setRepeatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set QUEUE NAME [PAYLOAD] [--every INTERVAL | --cron EXPRESSION --tz ZONE]",
		Short: "Declare one, or change its payload or its schedule",
		Long: `Declare a repeat, or change the one of that name. What you leave out stays as it is.
A new payload keeps the time of the next occurrence, and a new schedule replaces it.`,
		Example: `  rdelay repeat set cache refresh all --every 15m --skip-if-busy --codec text
  rdelay repeat set reports digest send-digest --cron '30 9 * * MON-FRI' --tz Europe/Paris --codec kryo
  rdelay repeat set reports digest --cron '0 0 18 L * *' --tz UTC --until 2030-01-01`,
		Args: takes(2, 3),
	}
	var codec codecFlag
	codec.addTo(cmd)
	var flags scheduleFlags
	flags.addTo(cmd)

	return a.onQueue(cmd, func(ctx context.Context, q target, args []string) error {
		name, hasPayload := args[0], len(args) == 2
		if !hasPayload && !flags.given("every", "cron", "from", "until", "skip-if-busy") {
			return badInput("give a payload, a schedule with --every or --cron, or both")
		}
		r, found, err := q.LookupRepeat(ctx, name)
		if err != nil {
			return err
		}
		text, err := flags.change(sealed.Open(&r.Schedule), a.zone)
		switch {
		case err != nil:
			return err
		case !found && (!hasPayload || !flags.given("every", "cron")):
			return answerNo("there is no repeat %q; a new one needs both a payload and --every or --cron", name)
		case !hasPayload && r.Payload == nil:
			return answerNo("the payload of the repeat %q is lost; give it again", name)
		}
		if _, err := schedule.Parse(text); err != nil {
			return err
		}
		if hasPayload {
			encoder, err := codec.codecFor(ctx, q)
			if err != nil {
				return err
			}
			if r.Payload, err = encoder.Encode(args[1]); err != nil {
				return badInput("%w", err)
			}
		}
		return a.setRepeat(ctx, q, name, r.Payload, text)
	})
}

func (a *app) setRepeat(ctx context.Context, q target, name string, payload []byte, text schedule.Text) error {
	if err := q.Repeat(ctx, name, payload, *sealed.New[delayed.Schedule](text)); err != nil {
		return err
	}
	stored, found, err := q.LookupRepeat(ctx, name)
	switch {
	case err != nil:
		return err
	case !found && text.Has(schedule.UntilPart):
		return answerNo("the repeat %q has ended: no occurrence is left before its end", name)
	case !found:
		return answerNo("the repeat %q was stored, and someone has stopped it since", name)
	}
	return report(a, describeRepeat(nil, stored), fmt.Sprintf("%s repeats %s; the next is due at %s.", printable(name), text, a.clock(stored.Next)))
}

// scheduleFlags each change one part of a schedule.
type scheduleFlags struct {
	cmd                      *cobra.Command
	every, cron, from, until string
	skipIfBusy               bool
}

func (f *scheduleFlags) addTo(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringVar(&f.every, "every", "", "fall due after each `interval`, such as 90s, 15m or 1d")
	cmd.Flags().StringVar(&f.cron, "cron", "", "fall due by this `expression`, in the zone of --tz: five fields as in a crontab, or six as in Spring")
	cmd.Flags().StringVar(&f.from, "from", "", "start at this `time`; '' removes the start")
	cmd.Flags().StringVar(&f.until, "until", "", "end at this `time`; '' removes the end")
	cmd.Flags().BoolVar(&f.skipIfBusy, "skip-if-busy", false, "add no occurrence while the last is ready, running or awaiting a retry; =false undoes that")
	cmd.MarkFlagsMutuallyExclusive("every", "cron")
}

func (f *scheduleFlags) given(names ...string) bool {
	return slices.ContainsFunc(names, f.cmd.Flags().Changed)
}

func (f *scheduleFlags) change(text schedule.Text, zone *time.Location) (schedule.Text, error) {
	switch {
	case f.given("every"):
		interval, err := timetext.ParseDelay(f.every)
		if err != nil {
			return "", err
		}
		text = text.WithRule(schedule.Every(interval))
	case f.given("cron") && zone == time.Local:
		return "", badInput("--cron needs --tz with the zone whose clocks it follows, such as Europe/Paris or UTC")
	case f.given("cron"):
		text = text.WithRule(schedule.Cron(f.cron, zone.String()))
	}
	for _, bound := range []struct {
		flag, value string
		part        schedule.Part
		set         func(schedule.Text, time.Time) schedule.Text
	}{{"from", f.from, schedule.FromPart, schedule.Text.From}, {"until", f.until, schedule.UntilPart, schedule.Text.Until}} {
		if f.given(bound.flag) {
			text = text.Without(bound.part)
		}
		if bound.value != "" {
			at, err := timetext.ParseTime(bound.value, zone)
			if err != nil {
				return "", err
			}
			text = bound.set(text, at)
		}
	}
	if f.skipIfBusy {
		return text.SkipIfBusy(), nil
	}
	if f.given("skip-if-busy") {
		text = text.Without(schedule.SkipPart)
	}
	return text, nil
}
