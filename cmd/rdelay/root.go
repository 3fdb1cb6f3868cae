package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	server     server
	json       bool
	zone       *time.Location
	maxPayload int // in MiB

	started bool // the command line was understood
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "rdelay",
		Short:         "Inspect and operate delayed queues on Redis, in Redisson's format",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Example: `  rdelay demo
  export REDIS_URL=redis://localhost:6379
  rdelay offer orders order-42 --in 30m --codec kryo
  rdelay stat orders`,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	a.zone = time.Local
	flags := root.PersistentFlags()
	a.server.addFlags(flags)
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line")
	flags.Func("tz", "the time `zone` to read and show times in, such as Asia/Shanghai (default local)", func(name string) (err error) {
		a.zone, err = time.LoadLocation(name)
		return err
	})
	flags.IntVar(&a.maxPayload, "max-payload", 16, "the largest payload to store, in `MiB`")

	root.AddCommand(a.demoCommand())
	return root
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	return fmt.Sprintf("%s (%s)", info.Main.Version, info.GoVersion)
}

// action is what a command does once it is connected.
type action func(ctx context.Context, client *rdelay.Client, args []string) error

// connected runs an action on the server that the flags name.
func (a *app) connected(run action, options ...rdelay.Option) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		if a.maxPayload < 1 || a.maxPayload > 500 {
			return badInput("--max-payload needs 1 to 500 MiB, not %d", a.maxPayload)
		}
		rdb, err := a.server.connect(cmd.Context())
		if err != nil {
			return err
		}
		defer rdb.Close()
		client := rdelay.NewClient(rdb, append(options, rdelay.WithLogger(a.logger()), rdelay.WithMaxPayload(a.maxPayload<<20))...)
		defer client.Close()
		return run(cmd.Context(), client, args)
	}
}

func (a *app) logger() *slog.Logger { return slog.New(slog.NewTextHandler(a.stderr, nil)) }
