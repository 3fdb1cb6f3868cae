package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

const (
	maxReturnWait = 24 * time.Hour
	// returnMemory is how long a returned payload may wait in the ready list and keep its count.
	returnMemory = time.Hour
)

// ChoiceError is a handler's own choice of where its item goes.
type ChoiceError struct {
	Verdict store.Verdict // Retry, Snooze or Bury
	Delay   time.Duration
	Err     error
}

func (e *ChoiceError) Error() string { return e.Err.Error() }
func (e *ChoiceError) Unwrap() error { return e.Err }

// UndecodableError tells the codec's failure from a DecodeError that a handler
// met in work of its own.
type UndecodableError struct{ Err error }

func (e UndecodableError) Error() string { return e.Err.Error() }
func (e UndecodableError) Unwrap() error { return e.Err }

// explain replaces a handler's error that says nothing about its item, and adds the
// timeout to one that came after it.
func (l *Lane) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if results, ok := err.(Results); ok { //nolint:errorlint // wrapped, it would apply to all
		for i := range results {
			results[i] = l.explain(ctx, results[i])
		}
		return results
	}
	_, chosen := errors.AsType[*ChoiceError](err)
	closed := errors.Is(err, fault.ErrClosed)
	interrupted := closed || errors.Is(err, context.Canceled) || ctx.Err() != nil && errors.Is(err, ctx.Err())
	switch {
	case closed && l.Core.Scope.Err() != nil, l.graceOver.Load() && (!chosen || interrupted):
		return errUnfinished
	case errors.Is(context.Cause(ctx), fault.ErrHandlerTimeout) && !errors.Is(err, fault.ErrHandlerTimeout):
		return fmt.Errorf("%w: %w", fault.ErrHandlerTimeout, err)
	}
	return err
}

// judge decides where an item goes after a handler's error.
func (l *Lane) judge(item *Item, result error) store.Settlement {
	s := store.Settlement{Lease: item.Lease, Key: item.Key()}
	switch {
	case errors.Is(result, errUnfinished):
		s.Verdict = store.Keep
	case l.MaxReturns > 0 && errors.As(result, new(UndecodableError)):
		s.Verdict, s.Delay = l.afterUndecodable(item)
	default:
		s.Verdict, s.Delay = l.afterFailure(item.Attempt, result)
	}
	if s.Verdict == store.Retry || s.Verdict == store.Bury {
		s.Cause = store.CauseOf(result)
	}
	return s
}

func (l *Lane) afterFailure(attempt int, err error) (store.Verdict, time.Duration) {
	verdict, delay := store.Retry, l.Backoff.Delay(attempt)
	choice, chosen := errors.AsType[*ChoiceError](err)
	if chosen {
		verdict, delay = choice.Verdict, choice.Delay
	}
	// A handler that a deploy cut short has not had its last attempt.
	if cutShort := chosen && l.graceOver.Load(); verdict == store.Retry && attempt >= l.MaxAttempts && !cutShort {
		verdict = store.Bury
	}
	return verdict, delay
}

// afterUndecodable holds an item among the retries before each return but its
// first. Otherwise an idle worker would use up the returns within milliseconds.
func (l *Lane) afterUndecodable(item *Item) (store.Verdict, time.Duration) {
	if waited := item.Attempt > 1; waited {
		return store.ToTail, 0
	}
	memory := min(l.Backoff.Longest(l.MaxReturns), maxReturnWait) + returnMemory
	switch returns, err := l.Core.Store.CountReturn(l.upkeep, item.Payload, memory); {
	case link.Permanent(err): // uncounted, it would go round for ever
	case err != nil:
		return store.Retry, l.Backoff.Delay(1)
	case returns == 1:
		return store.ToTail, 0
	case returns <= l.MaxReturns:
		return store.Retry, min(l.Backoff.Delay(returns-1), maxReturnWait)
	}
	return store.Bury, 0
}
