package rdelay

import (
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
)

// The causes that a caller may want to tell apart, with [errors.Is]. A context's
// error and an error from go-redis are found in the same way.
var (
	// ErrInvalid means that an argument or an option breaks the rule that the
	// message names. Nothing was changed.
	ErrInvalid = fault.ErrInvalid

	// ErrTooLarge means that an encoded value is above the client's limit; see
	// [WithMaxPayload]. Nothing was changed.
	ErrTooLarge = fault.ErrTooLarge

	// ErrClosed means that the queue or its client has been closed.
	ErrClosed = fault.ErrClosed

	// ErrWrongType means that one of the queue's keys holds another kind of Redis
	// value. The message names the key. Nothing was lost.
	ErrWrongType = fault.ErrWrongType

	// ErrWrongCodec means that a queue was not opened, because its items or its record
	// show another format than the codec's. The message has the first difference. For a
	// deliberate change, see [WithoutCodecCheck].
	ErrWrongCodec = fault.ErrWrongCodec

	// ErrOutOfMemory means that Redis has reached maxmemory and refused to store
	// more. Transfer and consumption go on.
	ErrOutOfMemory = fault.ErrOutOfMemory

	// ErrOutcomeUnknown means that a write was sent but no reply came, or that the
	// master changed before a replica had it. So it took effect once or not at all.
	// rdelay never sends it again. A caller can safely repeat a
	// cancel, and an offer with a key for as long as the first would still be pending.
	ErrOutcomeUnknown = fault.ErrOutcomeUnknown

	// ErrNotDurable means that the master made a change, but the replicas or the
	// disk that an option asks for did not confirm it in time. The change holds unless
	// the master fails first.
	ErrNotDurable = fault.ErrNotDurable

	// ErrDuplicate means that a keyed offer was not stored, because an item with
	// that key is pending.
	ErrDuplicate = fault.ErrDuplicate

	// ErrLeaseLost is the [context.Cause] of a handler's context once its item may
	// have passed to another worker.
	ErrLeaseLost = fault.ErrLeaseLost

	// ErrHandlerTimeout is the [context.Cause] of a handler's context once its worker's
	// timeout has passed, and is found in the error of that attempt.
	ErrHandlerTimeout = fault.ErrHandlerTimeout
)

// Error is the type of every error from an operation on a queue.
type Error struct {
	Op    string // what was attempted, such as "offer"
	Queue string // the queue's name
	Err   error  // the cause
}

func (e *Error) Error() string {
	return fmt.Sprintf("rdelay: queue %.100q: %s: %v", e.Queue, e.Op, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// DecodeError is the cause of an [Error] when the codec cannot read a payload.
type DecodeError struct {
	Payload []byte
	Err     error // from the codec

	// Outcome is empty unless the operation took the item out of Redis, as Take does. The
	// item is then kept as the dead letter ID, which is [OutcomeDead]. If Redis refuses
	// that, it is [OutcomeReturned] to the ready list's tail. After [OutcomeUnknown],
	// Payload may be the only copy.
	Outcome Outcome
	ID      string
}

func (e *DecodeError) Error() string {
	text := fmt.Sprintf("cannot decode a payload of %d bytes: %v", len(e.Payload), e.Err)
	switch e.Outcome {
	case "":
		return text
	case OutcomeDead:
		return text + "; it is kept as the dead letter " + e.ID
	case OutcomeReturned:
		return text + "; Redis refused it as a dead letter, so it is back on the ready list"
	default:
		return text + "; Redis did not take it back, so this error may hold the only copy"
	}
}

func (e *DecodeError) Unwrap() error { return e.Err }
