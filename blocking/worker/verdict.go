package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// maxErrorSize is how much of an error's text is kept with an item, in bytes.
const maxErrorSize = 4096

var errNoReason = errors.New("the handler gave no reason")

// RetryAfter returns an error that makes the next attempt wait for delay in place
// of the backoff. The failed attempt still counts. err, which may be nil, is why.
func RetryAfter(delay time.Duration, err error) error {
	return &retryError{error: cmp.Or(err, errNoReason), delay: max(delay, 0)}
}

// NoRetry returns an error that makes the item a dead letter at once. err, which
// may be nil, is why.
func NoRetry(err error) error {
	return &retryError{error: cmp.Or(err, errNoReason), never: true}
}

type retryError struct {
	error

	delay time.Duration
	never bool
}

func (e *retryError) Unwrap() error { return e.error }

// undecodableError tells the codec's failure from a DecodeError that a handler
// met in work of its own.
type undecodableError struct{ error }

func (e undecodableError) Unwrap() error { return e.error }

// judge decides where an item goes after a handler's error.
func (w *worker) judge(claim store.Claim, result error) store.Settlement {
	if errors.Is(result, errUnfinished) {
		return store.Settlement{Lease: claim.Lease, Verdict: store.ToHead}
	}
	if errors.As(result, new(undecodableError)) {
		return w.afterUndecodable(claim, result)
	}
	return w.afterFailure(claim, result)
}

func (w *worker) afterFailure(claim store.Claim, err error) store.Settlement {
	s := store.Settlement{Lease: claim.Lease, Verdict: store.Retry, Delay: w.backoff.Delay(claim.Attempt), Cause: describe(err)}
	wish, wished := errors.AsType[*retryError](err)
	if wished {
		s.Delay = wish.delay
	}
	if claim.Attempt >= w.maxAttempts || wished && wish.never {
		s.Verdict = store.Bury
	}
	return s
}

// afterUndecodable pauses an item among the retries before each return but its
// first. Otherwise an idle worker would use up the returns within milliseconds.
func (w *worker) afterUndecodable(claim store.Claim, err error) store.Settlement {
	s := store.Settlement{Lease: claim.Lease, Verdict: store.Bury, Cause: describe(err)}
	if w.maxReturns == 0 {
		return s
	}
	if paused := claim.Attempt > 1; paused {
		s.Verdict = store.ToTail
		return s
	}
	memory := min(w.backoff.Longest(w.maxReturns), maxReturnWait) + returnMemory
	returns, err := w.core.Store.CountReturn(w.upkeepCtx, claim.Payload, memory)
	switch {
	case link.Permanent(err): // uncounted, it would go round for ever
	case err != nil:
		s.Verdict, s.Delay = store.Retry, w.backoff.Delay(1)
	case returns == 1:
		s.Verdict = store.ToTail
	case returns <= w.maxReturns:
		s.Verdict, s.Delay = store.Retry, min(w.backoff.Delay(returns-1), maxReturnWait)
	}
	return s
}

const (
	maxReturnWait = 24 * time.Hour
	// returnMemory is how long a returned payload may stand in line and keep its count.
	returnMemory = time.Hour
)

func describe(err error) string {
	text := fmt.Sprint(err) // unlike err.Error, this survives a typed nil
	return strings.ToValidUTF8(text[:min(len(text), maxErrorSize)], "\uFFFD")
}
