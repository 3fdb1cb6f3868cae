package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/timetext"
)

type takeFlags struct {
	count     uint
	timeout   time.Duration
	raw       bool
	classpath classpathFlag
}

func (a *app) takeCommand() *cobra.Command {
	var f takeFlags
	cmd := a.onQueue(&cobra.Command{
		Use:   "take QUEUE",
		Short: "Wait for due items, remove them and print them",
		Long: `Take items as a consumer does, at most once, and print one a line as ls shows it.
It transfers while it waits. An item that it cannot print goes back to the ready list.`,
		Example: "  rdelay take orders --timeout 5s\n  rdelay take orders --count 0 --json\n  rdelay take orders --classpath app.jar",
		Args:    takes(1, 1),
	}, func(ctx context.Context, q target, _ []string) error {
		return a.take(ctx, q, f)
	})
	cmd.Flags().UintVarP(&f.count, "count", "n", 1, "how many to take, or 0 for no limit")
	cmd.Flags().Func("timeout", "stop if no item comes for this `delay` (default never)", func(text string) (err error) {
		if f.timeout, err = timetext.ParseDelay(text); err == nil && f.timeout == 0 {
			return errors.New("it must be more than 0")
		}
		return err
	})
	cmd.Flags().BoolVar(&f.raw, "raw", false, "write one payload byte for byte, to a file or a pipe")
	f.classpath.addTo(cmd)
	cmd.MarkFlagsMutuallyExclusive("raw", "classpath")
	return cmd
}

func (a *app) take(ctx context.Context, q target, f takeFlags) error {
	if f.raw && (a.json || f.count != 1 || isTerminal(a.stdout)) {
		return badInput("--raw writes one payload to a file or a pipe, so it suits no terminal, --json or --count")
	}
	decoder, err := f.classpath.decoder()
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not kill the process with an item in hand
	queue, err := q.open(ctx)
	if err != nil {
		return err
	}
	endless := f.count == 0
	for taken := uint(0); endless || taken < f.count; taken++ {
		payload, err := takeWithin(ctx, queue, f.timeout)
		if f.timeout > 0 && errors.Is(err, context.DeadlineExceeded) {
			// Take waits through an outage, which must not pass for an empty queue.
			if _, err = queue.Ready().Len(ctx); err == nil && !endless {
				return answerNo("no item came within %v", f.timeout)
			}
			return unlessStopped(ctx, endless, err)
		}
		if err != nil {
			return unlessStopped(ctx, endless, err)
		}
		if err := a.printTaken(payload, decoder, f.raw); err != nil {
			if lost := queue.Ready().Put(context.WithoutCancel(ctx), payload); lost != nil {
				return fmt.Errorf("%w, and the item %q cannot be put back: %w", err, payload, lost)
			}
			return fmt.Errorf("%w; the item is back at the end of the ready list", err)
		}
	}
	return nil
}

func takeWithin(ctx context.Context, queue *delayed.Queue[[]byte], timeout time.Duration) ([]byte, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return queue.Take(ctx)
}

func (a *app) printTaken(payload []byte, decoder compat.Decoder, raw bool) error {
	if raw {
		_, err := a.stdout.Write(payload)
		return err
	}
	described := frontend.Describe(decoder, payload)
	line := described.String()
	if described.Value == nil && described.Text == nil && described.Class != "" {
		// The item has left Redis, and its class and strings are not all of it.
		line += " " + strconv.QuoteToASCII(string(payload))
	}
	return report(a, described, line)
}
