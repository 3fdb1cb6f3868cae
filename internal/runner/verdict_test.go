package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestWhereAFailedItemGoes(t *testing.T) {
	down := errors.New("down")
	choose := func(verdict store.Verdict, err error) error {
		return fmt.Errorf("wrapped: %w", &ChoiceError{Verdict: verdict, Delay: time.Hour, Err: err})
	}
	const retry, snooze, bury, keep = store.Retry, store.Snooze, store.Bury, store.Keep
	l := newPlanner(t, 1).lane("q", 0, nil)
	for name, c := range map[string]struct {
		result                     error
		first, last, lastAndDeploy store.Verdict
	}{
		"an error":                 {down, retry, bury, keep},
		"a retry":                  {choose(retry, down), retry, bury, retry},
		"a snooze":                 {choose(snooze, down), snooze, snooze, snooze},
		"no retry":                 {choose(bury, down), bury, bury, bury},
		"no retry, as cancelled":   {choose(bury, context.Canceled), bury, bury, keep},
		"a retry, as it is closed": {choose(retry, fault.ErrClosed), retry, bury, keep},
	} {
		judge := func(attempt int, graceOver bool) store.Verdict {
			l.graceOver.Store(graceOver)
			return l.judge(&Item{Claim: store.Claim{Attempt: attempt}}, l.explain(t.Context(), c.result)).Verdict
		}
		got := []store.Verdict{judge(1, false), judge(l.MaxAttempts, false), judge(l.MaxAttempts, true)}
		te.Equal(t, name, got, []store.Verdict{c.first, c.last, c.lastAndDeploy})
	}
}

func TestAnErrorAfterTheTimeoutNamesItOnce(t *testing.T) {
	l := newPlanner(t, 1).lane("q", 0, nil)
	ctx, cancel := context.WithTimeoutCause(t.Context(), 0, fault.ErrHandlerTimeout)
	defer cancel()
	for _, result := range []error{errors.New("down"), ctx.Err(), context.Cause(ctx)} {
		err := l.explain(ctx, result)
		te.Fails(t, err, result)
		te.Equal(t, "mentions", strings.Count(err.Error(), fault.ErrHandlerTimeout.Error()), 1)
	}
}

func TestAStoredErrorIsValidTextWithinItsLimit(t *testing.T) {
	for text, want := range map[string]string{
		"short":                       "short",
		"a\xffb":                      "a\uFFFDb",
		strings.Repeat("x", 5000):     strings.Repeat("x", 4096),
		strings.Repeat("订", 5000):     strings.Repeat("订", 1365),
		strings.Repeat("a\xff", 5000): strings.Repeat("a\uFFFD", 1024),
	} {
		te.Equal(t, "stored", store.CauseOf(errors.New(text)), want)
	}
}
