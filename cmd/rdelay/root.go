package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	server     server
	json       bool
	zone       *time.Location
	maxPayload int // in MiB

	jsonLog bool // standard error is a log in JSON, the last complaint included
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

	group(root, "Look:", a.queuesCommand(), a.statCommand(), a.lsCommand(), a.doctorCommand())
	group(root, "Change:", a.offerCommand(), a.takeCommand(), a.cancelCommand(), a.rescheduleCommand(), a.deadCommand(), a.repeatCommand(), a.pauseCommand(), a.resumeCommand(), a.orderListCommand(), a.registerCommand())
	group(root, "Copy and move:", a.exportCommand(), a.importCommand(), a.backupCommand(), a.restoreCommand(), a.moveCommand(), a.migrateCommand())
	group(root, "Run:", a.transferCommand(), a.uiCommand(), a.demoCommand())
	group(root, "Java payloads:", a.genCommand())
	return root
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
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
		if err := refuseURLs(cmd, args); err != nil {
			return err
		}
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

// queueAction is an action on the queue that the first argument names.
type queueAction func(ctx context.Context, q target, rest []string) error

// target is the queue that a command works on.
type target struct {
	*admin.Queue

	client *rdelay.Client
}

// onQueue makes cmd run an action on a queue.
func (a *app) onQueue(cmd *cobra.Command, run queueAction) *cobra.Command {
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return a.completeQueues(cmd, args, typed)
	}
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, args []string) error {
		q, err := admin.Open(client, args[0])
		if err != nil {
			return err
		}
		if err := run(ctx, target{q, client}, args[1:]); err != nil {
			return err
		}
		a.warnOfOtherName(ctx, client, q.Name())
		return nil
	})
	return cmd
}

// open returns the queue as bytes, for the library's own operations.
func (q target) open(ctx context.Context, options ...delayed.Option) (*delayed.Queue[[]byte], error) {
	return delayed.Open(ctx, q.client, q.Name(), compat.Bytes(), options...)
}

// takes checks the number of arguments against the usage line, which an error quotes.
// A most of -1 is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("got %s; usage: %s", frontend.Count(len(args), "argument"), cmd.UseLine())
		}
		return nil
	}
}

var serverURL = regexp.MustCompile(`^(rediss?|unix)://`)

// refuseURLs catches a forgotten --url, after which the command would work on another
// server, and print the password as a name. Only a payload may be a URL.
func refuseURLs(cmd *cobra.Command, args []string) error {
	if cmd.Name() == "offer" {
		args = args[:min(1, len(args))]
	}
	if slices.ContainsFunc(args, serverURL.MatchString) {
		return badInput("an argument is a server's URL; put --url before it")
	}
	return nil
}

func addYes(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "confirm the change")
}

func (a *app) logger() *slog.Logger {
	if a.jsonLog {
		return slog.New(slog.NewJSONHandler(a.stderr, nil))
	}
	return slog.New(slog.NewTextHandler(a.stderr, nil))
}
