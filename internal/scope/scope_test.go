package scope_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/scope"
)

// closing starts Close, and returns whether that has returned once everything else waits.
func closing(s *scope.Scope) (closed func() bool) {
	done := make(chan struct{})
	go func() {
		s.Close()
		close(done)
	}()
	return func() bool {
		synctest.Wait()
		select {
		case <-done:
			return true
		default:
			return false
		}
	}
}

func TestCloseCancelsAndAwaitsTheWorkOfEveryDescendant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, release := scope.New(), make(chan struct{})
		cause := make(chan error, 1)
		err := root.Child().Child().Go(func(ctx context.Context) {
			<-ctx.Done()
			cause <- context.Cause(ctx)
			<-release
		})
		if err != nil {
			t.Fatal(err)
		}
		closed := closing(root)
		if err := <-cause; !errors.Is(err, fault.ErrClosed) {
			t.Errorf("the context's cause is %v", err)
		}
		if closed() {
			t.Error("Close returned before the task")
		}
		close(release)
		if !closed() {
			t.Error("Close still waits")
		}
	})
}

func TestClosingAChildLeavesItsParentAndSibling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root := scope.New()
		child, sibling := root.Child(), root.Child()
		if err := sibling.Enter(); err != nil {
			t.Fatal(err)
		}
		defer sibling.Leave()
		if !closing(child)() {
			t.Error("Close waits for a sibling's work")
		}
		if err := errors.Join(root.Err(), sibling.Err()); err != nil {
			t.Error(err)
		}
	})
}

func TestAClosedScopeStartsNothing(t *testing.T) {
	root := scope.New()
	early := root.Child()
	root.Close()
	root.Close()
	for name, s := range map[string]*scope.Scope{"itself": root, "an earlier child": early, "a later child": root.Child()} {
		for _, err := range []error{s.Err(), s.Enter(), s.Go(func(context.Context) { t.Error("a task ran") })} {
			if !errors.Is(err, fault.ErrClosed) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestABoundContextEndsWithEitherSide(t *testing.T) {
	s := scope.New()
	caller, giveUp := context.WithCancelCause(t.Context())
	first, release := s.Bind(caller)
	defer release()
	second, release := s.Bind(t.Context())
	defer release()

	reason := errors.New("the caller left")
	giveUp(reason)
	if cause := context.Cause(first); !errors.Is(cause, reason) || second.Err() != nil {
		t.Errorf("after a caller left: %v, and for the other %v", cause, second.Err())
	}
	s.Close()
	<-second.Done()
	if cause := context.Cause(second); !errors.Is(cause, fault.ErrClosed) {
		t.Errorf("after Close: %v", cause)
	}
}
