package testenv

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Must returns a value, or panics with the error that came with it.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Found is Must for a value that must also be there.
func Found[T any](value T, ok bool, err error) T {
	if !Must(ok, err) {
		panic("found nothing")
	}
	return value
}

// Present is Must for whether a value is there.
func Present[T any](_ T, ok bool, err error) bool { return Must(ok, err) }

// ErrOf drops a result and keeps its error.
func ErrOf[T any](_ T, err error) error { return err }

// ErrOfFind is ErrOf for a result that may be absent.
func ErrOfFind[T any](_ T, _ bool, err error) error { return err }

// Equal ends the test if two values differ. Empty and nil slices are equal.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		tb.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// OK ends the test on an error.
func OK(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Fails ends the test unless err is target and its text has each of the phrases.
func Fails(tb testing.TB, err, target error, phrases ...string) {
	tb.Helper()
	if !errors.Is(err, target) {
		tb.Fatalf("got the error %v, want %v", err, target)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			tb.Fatalf("the error %q does not say %q", err, phrase)
		}
	}
}

// Receive returns a channel's next value, or ends the test when ctx does.
func Receive[T any](ctx context.Context, tb testing.TB, c <-chan T) (value T) {
	tb.Helper()
	select {
	case value = <-c:
	case <-ctx.Done():
		tb.Fatal("gave up waiting on a channel")
	}
	return value
}
