package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

func (a *app) doctorCommand() *cobra.Command {
	var repair, yes bool
	cmd := &cobra.Command{
		Use:   "doctor [QUEUE...]",
		Short: "Check the server and the queues, and say what to do",
		Long: `Check each named queue or, with no name, every queue that is found, and the servers.
It changes nothing without --repair. The exit code is 3 if it finds an error or a warning.

Where Redis does not show whether anybody takes a queue's ready items, it watches them for
up to 5 seconds. Each finding has a command that can be pasted and, where that is not the
whole cure, a link to the steps.`,
		Example:           "  rdelay doctor\n  rdelay doctor orders --repair --yes",
		ValidArgsFunction: a.completeQueues,
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "mend each order list that disagrees with its timeout set")
	addYes(cmd, &yes)
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, names []string) error {
		if repair && !yes {
			return badInput("--repair changes the queues; confirm it with --yes")
		}
		names, unscanned := namedOrAll(ctx, client, names)
		if unscanned != nil && len(names) == 0 {
			return fmt.Errorf("%w; name the queues to check", unscanned)
		}
		findings, err := admin.Check(ctx, client, names...)
		if err == nil && repair {
			if err = a.repair(ctx, client, findings); err == nil {
				findings, err = admin.Check(ctx, client, names...)
			}
		}
		if err := errors.Join(err, a.printFindings(findings), unscanned); err != nil {
			return err
		}
		if problems := problemsAmong(findings); len(problems) > 0 {
			return answerNo("found %s", frontend.Count(len(problems), "problem"))
		}
		if !a.json {
			_, err = fmt.Fprintf(a.stdout, "Checked %s, and found no problem.\n", frontend.Count(len(names), "queue"))
		}
		return err
	})
	return cmd
}

func (a *app) repair(ctx context.Context, client *rdelay.Client, findings []admin.Finding) error {
	for _, finding := range findings {
		if finding.Topic != admin.TopicOrderList {
			continue
		}
		q, err := admin.Open(client, finding.Queue)
		if err != nil {
			return err
		}
		progress, wipe := a.progress("repairing")
		done, err := q.Repair(ctx, admin.RepairOptions{Progress: progress})
		wipe()
		fmt.Fprintf(a.stderr, "Repair of %s: %d listed again, %d set aside, %s removed.\n",
			printable(q.Name()), done.Relisted, done.SetAside, frontend.Count(done.Repeats, "duplicate"))
		if err != nil {
			return err
		}
	}
	return nil
}
