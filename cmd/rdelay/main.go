// Command rdelay inspects and operates delayed queues on Redis, whether Go or
// Redisson writes them. Run "rdelay help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata"

	"github.com/redis/go-redis/v9/logging"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

// The exit codes.
const (
	exitOK          = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitNo          = 3
	exitUnknown     = 4
	exitInterrupted = 130
)

func main() {
	logging.Disable() // whatever go-redis would log also comes back as an error
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	os.Exit((&app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}).run(ctx, os.Args[1:]))
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	code := exitCode(err)
	if !a.started {
		code, err = exitBadInput, fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	}
	if errors.Is(err, rdelay.ErrTooLarge) {
		err = fmt.Errorf("%w; see --max-payload", err)
	}
	if code == exitInterrupted {
		err = errors.New("interrupted")
	}
	a.complain(err)
	return code
}

// exitError is an error with an exit code of its own.
type exitError struct {
	error

	code int
}

func badInput(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitBadInput}
}

// answerNo is for a command that worked, and whose answer is no.
func answerNo(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitNo}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	switch {
	case errors.Is(err, rdelay.ErrOutcomeUnknown):
		return exitUnknown
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, rdelay.ErrInvalid), errors.Is(err, rdelay.ErrTooLarge):
		return exitBadInput
	case errors.Is(err, rdelay.ErrDuplicate), errors.Is(err, admin.ErrNoQueue), errors.Is(err, admin.ErrNotWhole):
		return exitNo
	}
	return exitFailed
}

// unlessStopped drops the error of a command that only Ctrl-C ends, once that has come.
func unlessStopped(ctx context.Context, endless bool, err error) error {
	if !endless || ctx.Err() == nil {
		return err
	}
	return nil
}
