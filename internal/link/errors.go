package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/fault"
)

// temporaryRefusals begin the errors by which a server declines to run a command
// that it, or its successor, may soon accept.
var temporaryRefusals = []string{
	"LOADING", "BUSY ", "READONLY", "MASTERDOWN", "NOREPLICAS", "UNBLOCKED",
	"TRYAGAIN", "CLUSTERDOWN", "MOVED", "ASK", "max number of clients",
}

// unsentError marks a failure that came before the command was written.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// answered reports whether err is the server's reply, so that the outcome is known.
func answered(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// notRun reports whether the command certainly did not run, and the cause is temporary.
func notRun(err error) bool {
	if answered(err) {
		return redis.IsReadOnlyError(err) ||
			slices.ContainsFunc(temporaryRefusals, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return true
	}
	if _, unsent := errors.AsType[unsentError](err); unsent && fromNetwork(err) {
		return true
	}
	return errors.Is(err, redis.ErrPoolTimeout) || errors.Is(err, redis.ErrPoolExhausted) ||
		errors.Is(err, redis.ErrClusterTopologyUnhealthy) || errors.Is(err, redis.ErrAutoPipelineQueueFull)
}

func fromNetwork(err error) bool {
	_, ok := errors.AsType[net.Error](err)
	return ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func redirected(err error) bool {
	return redis.HasErrorPrefix(err, "MOVED") || redis.HasErrorPrefix(err, "ASK")
}

func isReadTimeout(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "read" && op.Timeout()
}

func isTimeout(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout() || errors.Is(err, context.DeadlineExceeded)
}

// Permanent reports whether err will last until someone changes the data, the
// credentials or the program, so that waiting is pointless.
func Permanent(err error) bool {
	return errors.Is(err, fault.ErrWrongType) || errors.Is(err, redis.ErrClosed) ||
		redis.IsAuthError(err) || Denied(err) || errors.Is(err, fault.ErrInvalid)
}

// Denied reports whether err is an ACL's refusal, inside a script or out.
func Denied(err error) bool {
	return err != nil && (redis.IsPermissionError(err) || DeniesCommand(err.Error()))
}

// DeniesCommand reports whether an error's text is an ACL's refusal of a command,
// and not of a key or a channel. Inside a script, Redis before 7.2 has its own wording.
func DeniesCommand(text string) bool {
	return strings.Contains(text, "no permissions to run") || strings.Contains(text, "can't run this command")
}

// LacksCommand reports whether an error's text says that the server has no such
// command, inside a script or out, because it is too old or the command was renamed.
func LacksCommand(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "unknown command") || strings.Contains(text, "unknown redis command")
}

// Refused reports whether the server declined a command in the form that it had, so that
// another form may work. The command may be missing or denied, and servers word that
// in many ways; or its keys may not go together, as while a slot migrates.
func Refused(err error) bool {
	if _, asked := redis.IsAskError(err); asked || redis.IsTryAgainError(err) {
		return true
	}
	return answered(err) && !notRun(err) && !redis.IsAuthError(err) && !errors.Is(err, fault.ErrWrongType)
}

// wrapKnown wraps a server's error in rdelay's own for that cause, if there is one.
func wrapKnown(err error) error {
	switch {
	case mentions(err, "WRONGTYPE"):
		return fmt.Errorf("%w: %w", fault.ErrWrongType, err)
	case mentions(err, "OOM command not allowed"), mentions(err, "Out of memory"): // the second is Dragonfly's
		return fmt.Errorf("%w: %w", fault.ErrOutOfMemory, err)
	case redis.HasErrorPrefix(err, "CROSSSLOT"):
		return fmt.Errorf("%w: on Cluster these queues need the same hash tag, as in {shop}:a and {shop}:b: %w", fault.ErrInvalid, err)
	}
	return err
}

// mentions looks past the start, because each server has its own prefix for an
// error raised inside a script.
func mentions(err error, text string) bool {
	return strings.Contains(err.Error(), text)
}
