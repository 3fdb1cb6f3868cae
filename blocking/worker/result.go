package worker

import (
	"cmp"
	"errors"
	"time"

	"github.com/rdelay/rdelay/internal/runner"
	"github.com/rdelay/rdelay/internal/store"
)

// ErrSnoozed is found by [errors.Is] in the result of [Snooze], so that a [Middleware]
// can tell a snooze from a failure. A handler that returns it directly does not snooze.
var ErrSnoozed = errors.New("snoozed")

var errNoReason = errors.New("the handler gave no reason")

// RetryAfter returns an error that makes the next attempt wait for delay in place
// of the backoff. The failed attempt still counts. err, which may be nil, is why.
func RetryAfter(delay time.Duration, err error) error {
	return &runner.ChoiceError{Verdict: store.Retry, Delay: max(delay, 0), Err: cmp.Or(err, errNoReason)}
}

// NoRetry returns an error that makes the item a dead letter at once. err, which
// may be nil, is why.
func NoRetry(err error) error {
	return &runner.ChoiceError{Verdict: store.Bury, Err: cmp.Or(err, errNoReason)}
}

// Snooze returns a handler's result for an item that is not due after all, as in
// quiet hours. The item comes back after delay with the same ID and Attempt, so it
// can be snoozed any number of times. Meanwhile it counts as awaiting a retry.
//
// Items that are back from a snooze take turns with the ready list, so even
// Snooze(0) in a loop holds up nothing else. A negative delay is 0.
func Snooze(delay time.Duration) error {
	return &runner.ChoiceError{Verdict: store.Snooze, Delay: max(delay, 0), Err: ErrSnoozed}
}
