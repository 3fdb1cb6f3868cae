package format

import "errors"

// ErrUnknown means that a payload was to be written in a queue's own format, and
// neither its items nor its record show which that is.
var ErrUnknown = errors.New("the queue's format is not known")

// ErrContradicts marks the errors for what a queue's consumers could not read.
var ErrContradicts = errors.New("consumers would fail on this item")

// ErrNeedsClass ends the message about an object that was to be written with no classpath.
var ErrNeedsClass = errors.New("can be written only with its class, from a classpath")

// Encoder writes payloads for one queue, from what a person has typed. It refuses those
// that contradict the queue's format. Package compat/jar has the one implementation.
type Encoder interface {
	// Proposal returns the arguments for Encode that give an item like the others.
	// The codec is empty if the format is not known.
	Proposal() (codec, class string)
	// Encode is as in compat.Encoder, except that an empty codec or class means the queue's.
	Encode(codec, class, text string) ([]byte, error)
	// Check is for a payload that is already bytes.
	Check(payload []byte) error
}

// Prover is a compat.Encoder that can follow a queue's format.
type Prover interface {
	ForQueue(recorded Description, sample [][]byte) Encoder
}
