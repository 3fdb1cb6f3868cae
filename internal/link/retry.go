package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/backoff"
	"github.com/rdelay/rdelay/internal/fault"
)

// retryWindow is how long a call is retried after temporary errors.
const retryWindow = 3 * time.Second

// temporaryError marks a failure after which another attempt is safe and may succeed.
type temporaryError struct{ error }

func (e temporaryError) Unwrap() error { return e.error }

// Temporary reports whether another attempt after err is safe, and may succeed.
func Temporary(err error) bool {
	_, ok := errors.AsType[temporaryError](err)
	return ok
}

// Retry repeats a single attempt, such as [Pool.Attempt], while that is safe and
// may help.
func Retry(ctx context.Context, attempt func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	started := time.Now()
	for failures := 1; ; failures++ {
		err := attempt()
		temporary, again := errors.AsType[temporaryError](err)
		switch {
		case !again:
			return err
		case time.Since(started) > retryWindow:
			return temporary.error
		case !backoff.Sleep(ctx, backoff.Reconnect.Delay(failures)):
			return Interrupted(ctx, temporary.error)
		}
	}
}

// Interrupted returns why ctx ended, with the failure that was being retried, if any.
func Interrupted(ctx context.Context, last error) error {
	err := ctx.Err()
	if cause := context.Cause(ctx); errors.Is(cause, fault.ErrClosed) {
		err = cause
	}
	if last == nil || errors.Is(last, err) {
		return err
	}
	// The last failure is only a hint: its sentinels must not match.
	return fmt.Errorf("%w (last attempt: %s)", err, last.Error())
}
