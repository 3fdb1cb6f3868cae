package compat

// Codec converts between a Go value and the payload that Redis stores.
//
// Redisson finds an item by comparing encoded bytes, so a codec that shares a
// queue with Java must write exactly what its Java counterpart would.
//
// A Codec must be safe for concurrent use. Decode may keep its argument; the
// caller does not use it again unless Decode fails.
//
// A codec may also have any of these methods:
//
//	Validate() error
//	CheckFormat(payload []byte) error
//	DescribeFormat() string
//	Canonical(payload []byte) ([]byte, error)
//
// Opening a queue calls Validate, to find a wrong configuration before the first
// item does. It then gives CheckFormat a few of the queue's items, and fails if most
// give an error. DescribeFormat returns the text that docs/wire-format.md specifies.
// The queue's record keeps it, so that a wrong codec is refused on an empty queue too.
//
// Canonical is for a codec that can write one value in several ways, as a
// compressing one does. Remove and Contains then compare its results, in place of
// the payloads.
type Codec[T any] interface {
	Encode(value T) ([]byte, error)
	Decode(payload []byte) (T, error)
}
