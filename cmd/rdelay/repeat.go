package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/timetext"
)

// repeatPayloadWidth is how much of a payload the table shows.
const repeatPayloadWidth = 60

// repeatJSON is a repeat for programs.
type repeatJSON struct {
	Name     string `json:"name"`
	Schedule string `json:"schedule"`
	NextMS   int64  `json:"next_ms,omitempty"`
	ID       string `json:"id,omitempty"`
	payloadJSON
}

func describeRepeat(decoder compat.Decoder, r admin.Repeat) repeatJSON {
	described := repeatJSON{Name: r.Name, Schedule: r.Schedule.String(), ID: r.ID, payloadJSON: describeWith(decoder, r.Payload)}
	if !r.Next.IsZero() {
		described.NextMS = r.Next.UnixMilli()
	}
	return described
}

func (a *app) repeatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repeat (ls | set | stop)",
		Short: "List, declare, change and stop repeats",
		Long: `A repeat makes a payload fall due again and again. It is stored in Redis. A Go process
that transfers for the queue, such as rdelay transfer, adds each next occurrence.`,
		Example: `  rdelay repeat set reports digest send-digest --cron '30 9 * * MON-FRI' --tz Europe/Paris --codec text
  rdelay repeat ls reports
  rdelay repeat stop reports digest`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("repeat needs ls, set or stop") },
	}
	cmd.AddCommand(
		a.listRepeatsCommand(),
		a.setRepeatCommand(),
		a.onQueue(&cobra.Command{Use: "stop QUEUE NAME...", Short: "End them, and cancel their pending occurrences", Args: takes(2, -1)}, a.stopRepeats),
	)
	return cmd
}

func (a *app) listRepeatsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "ls QUEUE", Short: "List them by name", Args: takes(1, 1)}
	var classpath classpathFlag
	classpath.addTo(cmd)
	return a.onQueue(cmd, func(ctx context.Context, q target, _ []string) error {
		decoder, err := classpath.decoder()
		if err != nil {
			return err
		}
		return a.listRepeats(ctx, q, decoder)
	})
}

func (a *app) listRepeats(ctx context.Context, q target, decoder compat.Decoder) error {
	stats, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	table, listed := newTable(a.stdout), 0
	for r, err := range q.Repeats(ctx) {
		described := describeRepeat(decoder, r)
		if err == nil && a.json {
			err = printJSON(a.stdout, described)
		}
		if err != nil {
			return errors.Join(err, table.Flush())
		}
		if listed++; a.json {
			continue
		}
		if listed == 1 {
			fmt.Fprintln(table, "NAME\tSCHEDULE\tNEXT\tID\tPAYLOAD")
		}
		next, id := a.nextOccurrence(r, stats.Now)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", printable(r.Name), printable(described.Schedule), next, id, frontend.Shorten(described.String(), repeatPayloadWidth))
	}
	if listed == 0 {
		fmt.Fprintf(a.stderr, "%s has no repeats.\n", printable(q.Name()))
	}
	return table.Flush()
}

// nextOccurrence returns two cells of the table.
func (a *app) nextOccurrence(r admin.Repeat, now time.Time) (next, id string) {
	switch {
	case r.Next.IsZero():
		return "never; set it again", "-"
	case r.Next.After(now) && r.ID == "":
		return a.clock(r.Next) + " (cancelled)", "-"
	case r.Next.After(now):
		return a.clock(r.Next), r.ID
	case r.ID == "":
		r.ID = "-"
	}
	return fmt.Sprintf("%s (%s behind)", a.clock(r.Next), frontend.Duration(now.Sub(r.Next))), r.ID
}

func (a *app) setRepeatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set QUEUE NAME [PAYLOAD] [--every INTERVAL | --cron EXPRESSION --tz ZONE]",
		Short: "Declare one, or change its payload or its schedule",
		Long: `Declare a repeat, or change the one of that name. What you leave out stays as it is.
A new payload keeps the time of the next occurrence, and a new schedule replaces it.`,
		Example: `  rdelay repeat set cache refresh all --every 15m --codec text
  rdelay repeat set reports digest send-digest --cron '30 9 * * MON-FRI' --tz Europe/Paris --codec kryo
  rdelay repeat set reports digest --cron @weekly --tz UTC`,
		Args: takes(2, 3),
	}
	var codec codecFlag
	codec.addTo(cmd)
	every := cmd.Flags().String("every", "", "fall due after each `interval`, such as 90s, 15m or 1d")
	cron := cmd.Flags().String("cron", "", "fall due by this `expression` of five fields, in the zone of --tz")
	cmd.MarkFlagsMutuallyExclusive("every", "cron")

	return a.onQueue(cmd, func(ctx context.Context, q target, args []string) error {
		r := admin.Repeat{Name: args[0]}
		switch {
		case cmd.Flags().Changed("every"):
			interval, err := timetext.ParseDelay(*every)
			if err != nil {
				return err
			}
			r.Schedule = delayed.Every(interval)
		case cmd.Flags().Changed("cron") && a.zone == time.Local:
			return badInput("--cron needs --tz with the zone whose clocks it follows, such as Europe/Paris or UTC")
		case cmd.Flags().Changed("cron"):
			r.Schedule = delayed.Cron(*cron, a.zone.String())
		case len(args) == 1:
			return badInput("give a payload, a schedule with --every or --cron, or both")
		}
		if len(args) == 2 {
			encoder, err := codec.codecFor(ctx, q)
			if err != nil {
				return err
			}
			payload, err := encoder.Encode(args[1])
			if err != nil {
				return badInput("%w", err)
			}
			r.Payload = append([]byte{}, payload...) // not nil, which means that it is left out
		}
		return a.setRepeat(ctx, q, r)
	})
}

// setRepeat takes a payload or a schedule that r lacks from the stored repeat.
func (a *app) setRepeat(ctx context.Context, q target, r admin.Repeat) error {
	if keepSchedule := r.Schedule == (delayed.Schedule{}); keepSchedule || r.Payload == nil {
		stored, found, err := q.LookupRepeat(ctx, r.Name)
		switch {
		case err != nil:
			return err
		case !found:
			return answerNo("there is no repeat %q; a new one needs both a payload and --every or --cron", r.Name)
		case keepSchedule:
			r.Schedule = stored.Schedule
		case stored.Payload == nil:
			return answerNo("the payload of the repeat %q is lost; give it again", r.Name)
		default:
			r.Payload = stored.Payload
		}
	}
	if err := q.Repeat(ctx, r.Name, r.Payload, r.Schedule); err != nil {
		return err
	}
	stored, found, err := q.LookupRepeat(ctx, r.Name)
	if err != nil {
		return err
	}
	if !found {
		return answerNo("the repeat %q was stored, and someone has stopped it since", r.Name)
	}
	return report(a, describeRepeat(bareDecoder(), stored), fmt.Sprintf("%s repeats %s; the next is due at %s.", printable(r.Name), r.Schedule, a.clock(stored.Next)))
}

type stoppedJSON struct {
	Name    string `json:"name"`
	Stopped bool   `json:"stopped"`
}

func (a *app) stopRepeats(ctx context.Context, q target, names []string) error {
	missing := 0
	for _, name := range names {
		stopped, err := q.StopRepeat(ctx, name)
		if err != nil {
			return err
		}
		line := "Stopped %s."
		if !stopped {
			line, missing = "There is no repeat %s.", missing+1
		}
		if err := report(a, stoppedJSON{name, stopped}, fmt.Sprintf(line, printable(name))); err != nil {
			return err
		}
	}
	if missing > 0 {
		return answerNo("did not find %s", frontend.Count(missing, "repeat"))
	}
	return nil
}
