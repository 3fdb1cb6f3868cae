package link

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func answerAfter(delay time.Duration, value string) source[string] {
	return func(context.Context) (string, error) {
		time.Sleep(delay)
		return value, nil
	}
}

func TestADialDoesNotWaitForAFrozenSentinel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, discarded := newFollower(nil), make(chan string, 1)
		defer f.close()
		want := func(lookup, lastKnown source[string], answer string, after time.Duration) {
			t.Helper()
			start := time.Now()
			got, err := askSentinel(t.Context(), f, lookup, lastKnown, func(late string) { discarded <- late })
			if err != nil || got != answer || time.Since(start) != after {
				t.Errorf("got %q, %v after %v; want %q after %v", got, err, time.Since(start), answer, after)
			}
		}
		known := answerAfter(0, "known")
		unknown := func(context.Context) (string, error) { return "", errNoKnownMaster }

		want(answerAfter(time.Millisecond, "fresh"), known, "fresh", time.Millisecond)
		want(answerAfter(time.Second, "fresh"), unknown, "fresh", time.Second)
		want(answerAfter(10*time.Second, "late"), known, "known", lookupWait)
		synctest.Wait()
		want(answerAfter(0, "fresh"), known, "known", 0)
		if late := <-discarded; late != "late" {
			t.Errorf("discarded %q", late)
		}
		want(answerAfter(0, "fresh"), known, "fresh", 0)
	})
}

func TestTheFollowerAsksOnlyAfterAChangeAndUntilItIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var moves, lookups atomic.Int32
		var changed atomic.Bool
		answers := []string{"old", "", "", "new"}
		f := newFollower(func() { moves.Add(1) })
		defer f.close()
		f.record("old")
		f.watch(func(context.Context) bool { return changed.Swap(false) }, func(context.Context) error {
			master := answers[lookups.Add(1)-1]
			if master == "" {
				return errors.New("no sentinel answers")
			}
			f.record(master)
			return nil
		})
		for _, step := range []struct {
			change         bool
			lookups, moves int32
		}{{false, 0, 0}, {true, 1, 0}, {true, 4, 1}} {
			changed.Store(step.change)
			time.Sleep(time.Minute)
			if lookups.Load() != step.lookups || moves.Load() != step.moves {
				t.Errorf("%d lookups and %d moves, want %+v", lookups.Load(), moves.Load(), step)
			}
		}
	})
}
