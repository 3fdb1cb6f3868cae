// Package fault declares the sentinel errors, so that the packages beneath
// rdelay can return them. Package rdelay exports and documents them.
package fault

import (
	"errors"
	"fmt"
)

// The sentinel errors.
var (
	ErrInvalid        = errors.New("invalid argument")
	ErrTooLarge       = errors.New("payload too large")
	ErrClosed         = errors.New("closed")
	ErrWrongType      = errors.New("wrong key type")
	ErrWrongCodec     = errors.New("wrong codec")
	ErrNameInDoubt    = errors.New("nothing in Redis shows the queue's exact name")
	ErrOutOfMemory    = errors.New("no memory left on Redis")
	ErrOutcomeUnknown = errors.New("outcome unknown")
	ErrNotDurable     = errors.New("stored but not confirmed")
	ErrDuplicate      = errors.New("an item with this key is already pending")
	ErrLeaseLost      = errors.New("lease lost")
	ErrHandlerTimeout = errors.New("the handler timed out")
)

// Invalid returns an ErrInvalid that names the broken rule.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// InvalidAt says where bad input is, and makes sure that the error has a sentinel.
func InvalidAt(where string, err error) error {
	if errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge) {
		return fmt.Errorf("%s: %w", where, err)
	}
	return fmt.Errorf("%s: %w: %w", where, ErrInvalid, err)
}
