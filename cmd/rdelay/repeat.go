package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/schedule"
)

// repeatPayloadWidth is how much of a payload the table shows.
const repeatPayloadWidth = 60

// repeatJSON is a repeat for programs.
type repeatJSON struct {
	Name     string `json:"name"`
	Schedule string `json:"schedule"`
	NextMS   *int64 `json:"next_ms,omitempty"`
	ID       string `json:"id,omitempty"`
	frontend.Payload
}

func describeRepeat(decoder compat.Decoder, r admin.Repeat) repeatJSON {
	return repeatJSON{r.Name, r.Schedule.String(), millis(r.Next), r.ID, frontend.Describe(decoder, r.Payload)}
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
	case r.Next.After(now) && schedule.Text(r.Schedule.String()).Has(schedule.SkipPart):
		return a.clock(r.Next) + " (unless busy)", "-"
	case r.Next.After(now) && r.ID == "":
		return a.clock(r.Next) + " (cancelled)", "-"
	case r.Next.After(now):
		return a.clock(r.Next), r.ID
	case r.ID == "":
		r.ID = "-"
	}
	return fmt.Sprintf("%s (%s behind)", a.clock(r.Next), frontend.Duration(now.Sub(r.Next))), r.ID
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
			line = "There is no repeat %s."
			missing++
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
